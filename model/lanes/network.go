// Package lanes is the default network: a CNN that embeds a chord, a two-layer
// LSTM run as twelve lanes with shared weights, one for each pitch class, and
// heads that choose the next step's keys from the top down and name its chord.
//
// A step flows through embed.go, history.go, readout.go, then keys.go or
// names.go. stream.go drives them live and learn.go drives them in training.
package lanes

import (
	"strconv"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/modelfile"
	"continuo/model/music"
)

// Arch names this architecture in model files.
const Arch = "lanes"

const (
	lanes = 12
	// width is that of the LSTM's input and state, and of each head's first layer.
	width = kernel.RowWidth
	depth = 2
	piano = music.PianoKeys
)

// Network is a set of lanes weights.
type Network struct {
	// Extras adds style, place in the bar, struck keys and chord names.
	// Without them the network sees and predicts bare piano rolls.
	Extras bool
	// Dropout is the share of each LSTM layer's output that training hides.
	Dropout float32
	arena   *layer.Arena
	weights
}

type weights struct {
	embed embedWeights
	lstm  [depth]layer.LSTM
	space layer.Dense // rebuilds a chord from its point, in training only
	keys  keyWeights
	names nameWeights
}

func (n *Network) lay(a *layer.Arena) (w weights) {
	w.embed = layEmbed(a)
	for i := range w.lstm {
		w.lstm[i] = layer.NewLSTM(a, lstmName(i), width, width)
	}
	w.space = layer.NewDense(a, "space.rebuild", model.Dimensions, octaves)
	if w.keys = layKeys(a); n.Extras {
		w.names = layNames(a)
	}
	return w
}

func lstmName(i int) string { return "lstm" + strconv.Itoa(i) }

// New returns a network whose weights are all zero.
func New(extras bool) *Network {
	n := &Network{Extras: extras, Dropout: 0.1}
	n.arena, n.weights = layer.Lay(n.lay)
	return n
}

// Turns implements model.Turning.
func (n *Network) Turns() {}

// Weights returns the network's own weights, for the trainer to change.
func (n *Network) Weights() *layer.Arena { return n.arena }

// Load reads a network from a model file.
func Load(file *modelfile.File) (*Network, error) {
	n := New(file.Meta["extras"] == "true")
	return n, n.arena.Load(file)
}

// Store writes the network into a model file.
func (n *Network) Store(file *modelfile.File) {
	file.Arch, file.Meta["extras"] = Arch, strconv.FormatBool(n.Extras)
	n.arena.Store(file)
}

// around views twelve groups, stored twice over, as twelve rows: row c holds all the groups, starting at c.
func around(twice []float32) kernel.Matrix {
	group := len(twice) / (2 * lanes)
	return kernel.Matrix{Data: twice, Rows: lanes, Cols: lanes * group, RowStride: group, ColStride: 1}
}

// double copies the first half of a buffer to the second.
func double(twice []float32) { copy(twice[len(twice)/2:], twice) }

func flag(set bool) float32 {
	if set {
		return 1
	}
	return 0
}

// classOf gives the lane of each key of the piano.
var classOf = func() (classes [piano]uint8) {
	for key := range classes {
		classes[key] = uint8(pitchOf(key).Class())
	}
	return classes
}()

func pitchOf(key int) music.Pitch { return music.LowestKey + music.Pitch(key) }
