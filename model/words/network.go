// Package words treats each distinct chord as a word, as in section 4.2 of Prang's
// thesis, and embeds the words by skip-gram, CBOW or GloVe. Repeats are removed,
// so all that it knows of rhythm is how often a frame is held.
package words

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/modelfile"
	"continuo/model/music"
)

// The names of the three methods in model files.
const (
	SkipGram = "skipgram"
	CBOW     = "cbow"
	GloVe    = "glove"
)

const (
	// MaxContext is the most words on either side that count as a word's context.
	MaxContext = 32
	mostWords  = 1 << 14
	piano      = music.PianoKeys
)

// Network is a list of words with their vectors. It plays only once it is loaded or settled.
type Network struct {
	// Context is how many words on either side it learns from, and how many it predicts from.
	Context int
	method  string
	words   []music.Keys // in the order of topDown
	counts  []float32
	ids     map[music.Keys]int
	held    float32 // the share of frames that repeat the last
	unknown float32 // the share of chords that are not among the words
	arena   *layer.Arena
	weights
	cells []cell // GloVe's co-occurrences, once Study has counted them

	outT    kernel.Matrix
	prior   []float32                         // of each word, as a logit
	keys    [piano]model.Point                // the mean vector of the words that hold each key
	classes [music.AllClasses + 1]model.Point // and of those with just these pitch classes
	usage   [piano]float64                    // each key's chance in a word
}

type weights struct{ in, out, inBias, outBias kernel.Matrix }

func (n *Network) lay(a *layer.Arena) weights {
	const spread = 0.05
	words := len(n.words)
	return weights{
		a.Matrix("in", words, model.Dimensions, spread), a.Matrix("out", words, model.Dimensions, spread),
		a.Matrix("in.bias", 1, words, 0), a.Matrix("out.bias", 1, words, 0),
	}
}

// topDown orders chords as binary numbers, so that those which agree above any key are neighbours.
func topDown(a, b music.Keys) int {
	switch differ := a.Or(b).Minus(a.And(b)); {
	case differ.Empty():
		return 0
	case a.Has(differ.Highest()):
		return 1
	}
	return -1
}

// sample visits a fixed draw of about as many frames as the music has in all its transpositions.
func sample(draw func(*rand.Rand) *model.Example, frames int, visit func(*model.Example)) {
	const transpositions, most = 13, 2_000_000
	random := rand.New(rand.NewPCG(0, 0))
	for left := min(transpositions*frames, most); left > 0; {
		example := draw(random)
		visit(example)
		left -= len(example.Steps)
	}
}

// sentence returns the chords of some steps, without repeats.
func sentence(steps []model.ExampleStep) []music.Keys {
	chords := make([]music.Keys, len(steps))
	for i := range steps {
		chords[i] = steps[i].Target.OnPiano().Sounding
	}
	return slices.Compact(chords)
}

// New returns a network of zeros for the commonest chords in training examples of that many frames.
func New(method string, draw func(*rand.Rand) *model.Example, frames int) *Network {
	counts := map[music.Keys]float32{}
	var chords, known, steps, held float32
	sample(draw, frames, func(example *model.Example) {
		words := sentence(example.Steps)
		for _, keys := range words {
			counts[keys]++
		}
		if chords += float32(len(words)); example.Kind == model.Frames {
			steps, held = steps+float32(len(example.Steps)), held+float32(len(example.Steps)-len(words))
		}
	})
	n := &Network{method: method}
	n.words = slices.SortedFunc(maps.Keys(counts), func(a, b music.Keys) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), topDown(a, b)) })
	n.words = n.words[:min(len(n.words), mostWords)]
	slices.SortFunc(n.words, topDown)
	for _, keys := range n.words {
		n.counts, known = append(n.counts, counts[keys]), known+counts[keys]
	}
	n.held, n.unknown = held/max(steps, 1), 1-known/chords
	n.index()
	return n
}

func (n *Network) index() {
	const least = 0.01 // nothing is impossible
	n.held, n.unknown = min(max(n.held, least), 1-least), min(max(n.unknown, least), 1-least)
	n.ids = map[music.Keys]int{}
	for id, keys := range n.words {
		n.ids[keys] = id
	}
	n.arena, n.weights = layer.Lay(n.lay)
}

// Weights returns the network's own weights, for the trainer to change.
func (n *Network) Weights() *layer.Arena { return n.arena }

// Heavy implements model.Heavy.
func (n *Network) Heavy() {}

// Settle prepares to play with the weights as they are.
func (n *Network) Settle(func(*rand.Rand) *model.Example) {
	n.outT, n.prior = kernel.NewMatrix(model.Dimensions, len(n.words)), slices.Clone(n.outBias.Data)
	n.outT.Copy(n.out.T())
	var holders, uses [piano]float32
	var voiced [len(n.classes)]float32
	clear(n.keys[:])
	clear(n.classes[:])
	for id, keys := range n.words {
		if n.method != GloVe { // negative sampling learns the odds against its own noise
			n.prior[id] = float32(math.Log(noise(n.counts[id])))
		}
		voiced[keys.Classes()] += n.counts[id]
		f32.AddScaled(n.classes[keys.Classes()][:], n.counts[id], n.in.Row(id))
		for p := range keys.All() {
			key := p - music.LowestKey
			holders[key], uses[key] = holders[key]+1, uses[key]+n.counts[id]
			f32.AddScaled(n.keys[key][:], 1, n.in.Row(id))
		}
	}
	for classes, count := range voiced {
		f32.Scale(n.classes[classes][:], n.classes[classes][:], 1/max(count, 1))
	}
	total := float64(f32.Sum(n.counts))
	for key := range n.keys {
		f32.Scale(n.keys[key][:], n.keys[key][:], 1/max(holders[key], 1))
		n.usage[key] = float64(uses[key]+1) / (total + 2)
	}
}

// NewEmbedder returns the network itself, which needs no working memory.
func (n *Network) NewEmbedder() model.Embedder { return n }

// Embed returns a word's vector. A chord that is no word lies with the words
// of the same pitch classes, moved by the mean of its keys' vectors.
func (n *Network) Embed(keys music.Keys) (point model.Point) {
	keys = keys.OnPiano()
	if id, known := n.ids[keys]; known {
		return model.Point(n.in.Row(id))
	}
	point = n.classes[keys.Classes()]
	for p := range keys.All() {
		for i, value := range &n.keys[p-music.LowestKey] {
			point[i] += value / float32(keys.Count())
		}
	}
	return point
}

// A word is stored as its count, then its keys in groups small enough for a float32 to hold exactly.
const (
	groupKeys  = 22
	wordFloats = 1 + piano/groupKeys
)

// Store writes the network into a model file.
func (n *Network) Store(file *modelfile.File) {
	file.Arch, file.Meta["context"] = n.method, strconv.Itoa(n.Context)
	var data []float32
	for id, keys := range n.words {
		data = append(data, n.counts[id])
		for low := music.LowestKey; low < music.HighestKey; low += groupKeys {
			data = append(data, float32(keys.Window(low, groupKeys)))
		}
	}
	file.Tensors["words"] = modelfile.Tensor{Shape: []int{len(n.words), wordFloats}, Data: data}
	file.Tensors["shares"] = modelfile.Tensor{Shape: []int{2}, Data: []float32{n.held, n.unknown}}
	n.arena.Store(file)
}

// Load reads a network from a model file.
func Load(file *modelfile.File) (n *Network, err error) {
	n = &Network{method: file.Arch}
	if n.Context, err = strconv.Atoi(file.Meta["context"]); err != nil || n.Context < 1 || n.Context > MaxContext {
		return nil, fmt.Errorf("the context must be from 1 to %d words", MaxContext)
	}
	shares, err := file.Tensor("shares", 2)
	if err != nil {
		return nil, err
	}
	n.held, n.unknown = shares[0], shares[1]
	if err := n.loadWords(file); err != nil {
		return nil, err
	}
	n.index()
	if err := n.arena.Load(file); err != nil {
		return nil, err
	}
	n.Settle(nil)
	return n, nil
}

func (n *Network) loadWords(file *modelfile.File) error {
	words := len(file.Tensors["words"].Data) / wordFloats
	data, err := file.Tensor("words", words, wordFloats)
	if err != nil {
		return err
	}
	if words == 0 || words > mostWords {
		return fmt.Errorf("there must be 1 to %d words", mostWords)
	}
	for row := range slices.Chunk(data, wordFloats) {
		var keys music.Keys
		for key := range piano {
			if int32(row[1+key/groupKeys])>>(key%groupKeys)&1 == 1 {
				keys = keys.With(music.LowestKey + music.Pitch(key))
			}
		}
		n.words, n.counts = append(n.words, keys), append(n.counts, min(max(row[0], 1), 1<<24))
	}
	if !slices.IsSortedFunc(n.words, topDown) {
		return errors.New("the words are out of order")
	}
	return nil
}
