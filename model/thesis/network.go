// Package thesis is the CNN-LSTM of Prang's thesis, section 4.3: a DenseNet or a
// single convolution, an MLP down to 50 numbers, and a two-layer LSTM that gives
// each key its own chance. It trains in float32 and plays in 8 bits.
//
// A chord flows through convolve.go and encode.go. stream.go drives them live,
// learn.go in training, and pretrain.go as half of an autoencoder.
package thesis

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/modelfile"
	"continuo/model/music"
)

// The names of the two architectures in model files.
const (
	Arch       = "thesis"
	SimpleArch = "thesis-simple"
)

// The width of the MLP's first layer and of the LSTM. The MLP's second layer is a third of it.
const (
	FullWidth = 1500
	MinWidth  = 12
)

const (
	depth = 2
	piano = music.PianoKeys
	// The LSTM hears a point, and whether its steps are chord changes.
	inputs = model.Dimensions + 1
	// priorLogit says that most keys are silent, so that the weights can start near zero.
	priorLogit = -3
)

// Shape is what sets a network's size.
type Shape struct {
	Simple bool // one convolution in place of the DenseNet
	Width  int
}

// Network is a set of thesis weights. It plays only once it is loaded or settled.
type Network struct {
	Shape
	// Dropout is the share of each LSTM layer's output that training hides.
	Dropout float32
	arena   *layer.Arena
	weights
	live *liveWeights
}

type weights struct {
	encoder encoderWeights
	lstm    [depth]layer.LSTM
	keys    layer.Dense
}

func (s Shape) lay(a *layer.Arena) (w weights) {
	w.encoder = s.layEncoder(a)
	for i, in := range [depth]int{inputs, s.Width} {
		w.lstm[i] = layer.NewLSTM(a, lstmName(i), in, s.Width)
	}
	w.keys = layer.NewDense(a, "keys", s.Width, piano)
	return w
}

func lstmName(i int) string { return "lstm" + strconv.Itoa(i) }

// New returns a network whose weights are all zero.
func New(shape Shape) *Network {
	n := &Network{Shape: shape}
	n.arena, n.weights = layer.Lay(shape.lay)
	return n
}

// Weights returns the network's own weights, for the trainer to change.
func (n *Network) Weights() *layer.Arena { return n.arena }

// Heavy implements model.Heavy.
func (n *Network) Heavy() {}

// Load reads a network from a model file.
func Load(file *modelfile.File) (*Network, error) {
	width, err := strconv.Atoi(file.Meta["width"])
	if err != nil || width < MinWidth || width > FullWidth {
		return nil, fmt.Errorf("the network's width must be from %d to %d", MinWidth, FullWidth)
	}
	n := New(Shape{Simple: file.Arch == SimpleArch, Width: width})
	if err := n.arena.Load(file); err != nil {
		return nil, err
	}
	n.live = n.round()
	return n, nil
}

// Store writes the network into a model file.
func (n *Network) Store(file *modelfile.File) {
	file.Arch, file.Meta["width"] = Arch, strconv.Itoa(n.Width)
	if n.Simple {
		file.Arch = SimpleArch
	}
	n.arena.Store(file)
}

// Settle measures batch normalisation's statistics on a fixed sample of training
// frames, which unlike a running mean always match the weights, and prepares to play.
func (n *Network) Settle(draw func(*rand.Rand) *model.Example) {
	const examples, each = 256, 4
	random, chords := rand.New(rand.NewPCG(0, 0)), []music.Keys{{}}
	for range examples {
		steps := draw(random).Steps
		for range each {
			chords = append(chords, steps[random.IntN(len(steps))].Heard.OnPiano().Sounding)
		}
	}
	n.settleOn(chords)
}

func (n *Network) settleOn(chords []music.Keys) {
	e := newEncoder(&n.encoder)
	e.encodeBatch(chords)
	for _, norm := range e.norms {
		norm.Keep()
	}
	n.live = n.round()
}

// liveWeights is what streams share, beyond the small weights that they read as they are.
type liveWeights struct {
	tables           [readers]kernel.Matrix // a row for every pattern of twelve keys
	mlp              [mlpLayers]*kernel.Bytes
	input, recurrent [depth][layer.Gates]*kernel.Bytes
}

func (n *Network) round() *liveWeights {
	live, patterns := &liveWeights{}, make([]pattern, 1<<taps)
	for i := range patterns {
		patterns[i] = pattern(i)
	}
	e := newEncoder(&n.encoder)
	e.tabulate(patterns, nil)
	live.tables = e.tables
	for i, s := range n.encoder.mlp {
		live.mlp[i] = kernel.Round(s.weight)
	}
	for i, lstm := range n.lstm {
		for g := range layer.Gates {
			live.input[i][g], live.recurrent[i][g] = kernel.Round(lstm.Input[g].Weight), kernel.Round(lstm.Recurrent[g])
		}
	}
	return live
}
