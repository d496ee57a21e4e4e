package words

import (
	"math"
	"math/rand/v2"
	"sort"

	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
)

// past is all that a stream remembers.
type past struct {
	last   music.Keys
	points [MaxContext]model.Point // newest first
	heard  int
}

// stream predicts the next word from the mean of the last few. It takes no notice of cues.
type stream struct {
	network *Network
	kind    model.Kind
	past
	context model.Point
	chances []float32
	before  []float64 // the chance of all the words before each one
	ready   bool

	source rand.PCG
	draw   model.Draw
	keys   model.Chances
	names  model.Names
}

// NewStream returns a stream that has heard nothing.
func (n *Network) NewStream(kind model.Kind) model.Stream {
	s := &stream{network: n, kind: kind, chances: make([]float32, len(n.words)), before: make([]float64, len(n.words)+1)}
	s.draw.Random = rand.New(&s.source)
	return s
}

func (s *stream) Reset(model.Cue) { s.past, s.ready = past{}, false }

func (s *stream) Hear(frame music.Frame, _ model.Cue) {
	if keys := frame.OnPiano().Sounding; s.heard == 0 || keys != s.last {
		copy(s.points[1:s.network.Context], s.points[:])
		s.last, s.points[0], s.heard, s.ready = keys, s.network.Embed(keys), min(s.heard+1, s.network.Context), false
	}
}

func (s *stream) Imagine(frame music.Frame, next model.Cue) { s.Hear(frame, next) }

func (s *stream) Fork(from model.Stream) { s.past, s.ready = from.(*stream).past, false }

// nearness is how much a word counts at a distance from 1 to Context, in training and in prediction.
func (n *Network) nearness(distance int) float32 {
	if n.method == GloVe {
		return 1 / float32(distance)
	}
	return float32(n.Context+1-distance) / float32(n.Context)
}

// predict gives every word its chance. The last word has none, since no word follows itself.
func (s *stream) predict() {
	n := s.network
	var total float32
	s.context = model.Point{}
	for i := range s.heard {
		total += n.nearness(i + 1)
		f32.AddScaled(s.context[:], n.nearness(i+1), s.points[i][:])
	}
	f32.Scale(s.context[:], s.context[:], 1/max(total, 1))
	kernel.Sgemm(kernel.Dense(s.chances, len(n.words)), kernel.Repeat(n.prior, 1), kernel.Dense(s.context[:], model.Dimensions), n.outT)
	if id, known := n.ids[s.last]; known && s.heard > 0 {
		s.chances[id] = -math.MaxFloat32
	}
	layer.Softmax(s.chances)
	var sum float64
	for id, chance := range s.chances {
		sum += float64(chance)
		s.before[id+1] = sum
	}
	s.ready = true
}

// descend decides the keys from the top down, each given those above it. The next step
// is a word, or the last frame held, or else keys that sound apart at their usual rates.
func (s *stream) descend(decide func(p music.Pitch, logit float32) (sounds bool)) {
	if !s.ready {
		s.predict()
	}
	n, held := s.network, 0.0
	if s.kind == model.Frames && s.heard > 0 {
		held = float64(n.held)
	}
	apart := (1 - held) * float64(n.unknown)
	word, low, high := 1-held-apart, 0, len(n.words)
	for p := music.HighestKey; p >= music.LowestKey; p-- {
		split := low + sort.Search(high-low, func(i int) bool { return n.words[low+i].Has(p) })
		usage := n.usage[p-music.LowestKey]
		yes, no := word*(s.before[high]-s.before[split])+apart*usage, word*(s.before[split]-s.before[low])+apart*(1-usage)
		if s.last.Has(p) {
			yes += held
		} else {
			no += held
		}
		const tiny = 1e-300
		sounds := decide(p, float32(math.Log((yes+tiny)/(no+tiny))))
		if sounds {
			low, apart = split, apart*usage
		} else {
			high, apart = split, apart*(1-usage)
		}
		if sounds != s.last.Has(p) {
			held = 0
		}
	}
}

func (s *stream) Score(frame music.Frame) float32 {
	keys, loss := frame.OnPiano().Sounding, 0.0
	s.descend(func(p music.Pitch, logit float32) bool {
		if keys.Has(p) {
			logit = -logit
		}
		loss += softplus(logit)
		return keys.Has(p)
	})
	return float32(loss)
}

func softplus(x float32) float64 {
	return float64(max(x, 0)) + math.Log1p(math.Exp(-math.Abs(float64(x))))
}

func (s *stream) Sample(d *model.Draw) (frame music.Frame) {
	s.descend(func(p music.Pitch, logit float32) bool {
		sounds, _ := d.Decide(&frame, model.Choice{Pitch: p, Sounds: logit, Restrike: model.Restrikes[s.kind], WasSounding: s.last.Has(p)})
		return sounds
	})
	return frame
}

func (s *stream) Names() *model.Names {
	const draws = 16
	s.source.Seed(0, 0)
	model.NextChances(s, &s.draw, draws, &s.keys)
	s.names.FromChances(&s.keys)
	return &s.names
}
