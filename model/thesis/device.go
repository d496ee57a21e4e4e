package thesis

import (
	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
)

// A GPU keeps nothing between calls. It is handed a State, so the Stream is
// always up to date and can go on alone. It computes in float32 throughout.

// State is everything that a stream knows.
type State struct {
	Last         music.Keys
	Input        [(inputs + 3) / 4 * 4]float32 // begins with the point of Last
	Output, Cell [depth][FullWidth]float32
	Logits       [piano]float32
}

// Constants names what a GPU's kernels must know of this network.
func Constants() map[string]any {
	return map[string]any{"taps": taps, "tapsBelow": below, "growth": growth, "grownAll": grownAll, "restrikes": model.Restrikes}
}

// Describe fills in the state. It leaves alone what lies beyond the network's width.
func (s *Stream) Describe(state *State) {
	state.Last, state.Logits = s.last, s.logits
	copy(state.Input[:], s.input[:])
	for i := range s.state {
		layer.State{Output: state.Output[i][:], Cell: state.Cell[i][:]}.Set(s.state[i])
	}
}

// Adopt takes the state that a GPU reached.
func (s *Stream) Adopt(state *State) {
	s.last, s.logits = state.Last, state.Logits
	copy(s.input[:], state.Input[:])
	for i := range s.state {
		s.state[i].Set(layer.State{Output: state.Output[i][:], Cell: state.Cell[i][:]})
	}
}

// Affine is a batch norm as it is played: each channel times Scale, plus Offset.
type Affine struct{ Scale, Offset []float32 }

func affineOf(norm layer.Norm) Affine {
	const huge = 1 << 60 // an input that drowns the offset
	x := kernel.NewMatrix(2, len(norm.Gain))
	f32.AddScalar(x.Row(0), x.Row(0), huge)
	norm.NewNormaliser().Apply(x, x)
	f32.Scale(x.Row(0), x.Row(0), 1.0/huge)
	return Affine{x.Row(0), x.Row(1)}
}

// Stage is batch norm, ReLU, then a product.
type Stage struct {
	Norm   Affine
	Weight kernel.Matrix
}

// Reader is a layer of the CNN: a row of Table for each key's pattern, plus
// a Stage on the channels grown so far, if there are any.
type Reader struct {
	Table kernel.Matrix
	Stage
}

// Parts is the network's weights in the order that they are played.
type Parts struct {
	Growers []Reader
	Pooler  Reader // whose result is the mean over Pooled keys at a time
	Pooled  int
	MLP     [mlpLayers]Stage
	Point   Affine
	LSTM    [depth]layer.LSTM
	Keys    layer.Dense
	Prior   float32 // added to every logit
}

// Parts returns the weights of a network that is ready to play.
func (n *Network) Parts() Parts {
	p := Parts{Pooler: Reader{Table: n.live.tables[0]}, Pooled: 1, Point: affineOf(n.encoder.point), LSTM: n.lstm, Keys: n.keys, Prior: priorLogit}
	for i, s := range n.encoder.mlp {
		p.MLP[i] = Stage{affineOf(s.norm), s.weight}
	}
	for r := 1; r < readers && !n.Simple; r++ {
		grown := n.encoder.grown[r]
		p.Growers = append(p.Growers, p.Pooler)
		p.Pooler, p.Pooled = Reader{n.live.tables[r], Stage{affineOf(grown.norm), grown.weight}}, 2
	}
	return p
}

// Unrounded returns Hear as the CPU does it in float32, on a State and with no allowance for speed.
// A GPU is checked against it.
func (n *Network) Unrounded() func(*State, music.Keys) {
	e, gates := n.NewEmbedder().(*embedder), kernel.Floats(layer.Gates*n.Width)
	return func(state *State, keys music.Keys) {
		state.Last = keys.OnPiano()
		for key := range e.rowOf {
			e.rowOf[key] = int(patternAt(state.Last, key))
		}
		x := e.convolve(nil)
		for i := range e.mlp {
			e.mlp[i].addTo(zeroed(&e.hidden[i], 1, e.mlp[i].weight.Cols), x, nil)
			x = e.hidden[i]
		}
		e.point.Apply(kernel.Dense(state.Input[:], model.Dimensions), x)
		x = kernel.Dense(state.Input[:inputs], inputs)
		for i := range n.lstm {
			own := layer.State{Output: state.Output[i][:n.Width], Cell: state.Cell[i][:n.Width]}
			n.lstm[i].Step(own, own, x, gates)
			x = kernel.Dense(own.Output, n.Width)
		}
		n.keys.Apply(kernel.Dense(state.Logits[:], piano), x)
		f32.AddScalar(state.Logits[:], state.Logits[:], priorLogit)
	}
}
