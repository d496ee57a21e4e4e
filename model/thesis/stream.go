package thesis

import (
	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
)

// Stream runs the network live. It takes no notice of cues, and has no memory but the LSTM's.
type Stream struct {
	network  *Network
	kind     model.Kind
	embedder model.Embedder
	last     music.Keys
	input    [inputs]float32 // holds the point of last
	state    [depth]layer.State
	logits   [piano]float32

	gates     []float32
	scratch   kernel.ByteScratch
	questions layer.Logistic
	chances   model.Chances
	names     model.Names
}

// NewStream returns a stream that has heard nothing.
func (n *Network) NewStream(kind model.Kind) model.Stream {
	s := &Stream{
		network: n, kind: kind, embedder: n.NewEmbedder(), state: newStates(n.Width),
		gates: kernel.Floats(layer.Gates * n.Width), questions: layer.NewLogistic(piano),
	}
	s.input[model.Dimensions] = float32(kind)
	s.Reset(model.Cue{})
	return s
}

func newStates(size int) (states [depth]layer.State) {
	for i := range states {
		states[i] = layer.NewState(size)
	}
	return states
}

// Reset starts from a silent frame.
func (s *Stream) Reset(model.Cue) {
	for _, state := range s.state {
		state.Clear()
	}
	s.embed(music.Keys{})
	s.advance()
}

func (s *Stream) Hear(frame music.Frame, _ model.Cue) {
	if keys := frame.OnPiano().Sounding; keys != s.last {
		s.embed(keys)
	}
	s.advance()
}

func (s *Stream) Imagine(frame music.Frame, next model.Cue) { s.Hear(frame, next) }

func (s *Stream) embed(keys music.Keys) {
	s.last, *(*model.Point)(s.input[:]) = keys, s.embedder.Embed(keys)
}

func (s *Stream) advance() {
	n, x := s.network, s.input[:]
	for i, state := range s.state {
		for g := range layer.Gates {
			sum := s.gates[g*n.Width:][:n.Width]
			copy(sum, n.lstm[i].Input[g].Bias.Data)
			n.live.input[i][g].MulAdd(sum, x, &s.scratch)
			n.live.recurrent[i][g].MulAdd(sum, state.Output, &s.scratch)
		}
		state.Gate(state, s.gates)
		x = state.Output
	}
	n.keys.Apply(kernel.Dense(s.logits[:], piano), kernel.Dense(x, n.Width))
	f32.AddScalar(s.logits[:], s.logits[:], priorLogit)
}

func (s *Stream) Fork(from model.Stream) {
	parent := from.(*Stream)
	s.last, s.input, s.logits = parent.last, parent.input, parent.logits
	for i, state := range s.state {
		state.Set(parent.state[i])
	}
}

func (s *Stream) Score(frame music.Frame) float32 {
	ask(s.questions, 0, frame.OnPiano().Sounding, 1)
	return s.questions.Loss(s.logits[:])
}

// ask sets one row of questions: whether each key sounds.
func ask(questions layer.Logistic, row int, keys music.Keys, weight float32) {
	truth, weights := questions.Truth[row*piano:][:piano], questions.Weight[row*piano:][:piano]
	for key := range piano {
		truth[key], weights[key] = 0, weight
	}
	for p := range keys.All() {
		truth[p-music.LowestKey] = 1
	}
}

func (s *Stream) Sample(d *model.Draw) (frame music.Frame) {
	for p := music.HighestKey; p >= music.LowestKey; p-- {
		d.Decide(&frame, model.Choice{Pitch: p, Sounds: s.logits[p-music.LowestKey], Restrike: model.Restrikes[s.kind], WasSounding: s.last.Has(p)})
	}
	return frame
}

func (s *Stream) Names() *model.Names {
	f32.Sigmoid(s.chances[:], s.logits[:])
	s.names.FromChances(&s.chances)
	return &s.names
}
