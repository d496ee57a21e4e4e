package words

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/layer"
)

// known returns the ids of the steps' words. Other chords are dropped, as word2vec drops rare words.
func (n *Network) known(steps []model.ExampleStep) (ids []int) {
	for _, keys := range sentence(steps) {
		if id, found := n.ids[keys]; found {
			ids = append(ids, id)
		}
	}
	return ids
}

// around visits the words within the context of one place in a sentence.
func (n *Network) around(ids []int, at int, visit func(id int, nearness float32)) {
	for other := max(at-n.Context, 0); other <= min(at+n.Context, len(ids)-1); other++ {
		if other != at {
			visit(ids[other], n.nearness(max(other-at, at-other)))
		}
	}
}

// cell is one entry of the co-occurrence matrix.
type cell struct {
	word, other uint16
	count       float32
}

// Study must come before training. For GloVe it counts the co-occurrences in the examples.
func (n *Network) Study(draw func(*rand.Rand) *model.Example, frames int) {
	if n.method != GloVe {
		return
	}
	counts := map[uint32]float32{} // the matrix is symmetric, so half of it
	sample(draw, frames, func(example *model.Example) {
		ids := n.known(example.Steps)
		for at, id := range ids {
			n.around(ids, at, func(other int, nearness float32) {
				if id <= other {
					counts[uint32(id<<16|other)] += nearness
				}
			})
		}
	})
	n.cells = make([]cell, 0, len(counts))
	for _, pair := range slices.Sorted(maps.Keys(counts)) {
		n.cells = append(n.cells, cell{uint16(pair >> 16), uint16(pair), counts[pair]})
	}
}

// noise is how often a word is drawn as a negative sample, up to a factor.
func noise(count float32) float64 { return math.Pow(float64(count), 0.75) }

type learner struct {
	*Network
	arena      *layer.Arena
	gradient   weights
	negatives  []uint16 // each word as often as its noise
	mean, dSum model.Point
	random     *rand.Rand
}

// NewLearner returns a learner for one goroutine.
func (n *Network) NewLearner(int) (model.Learner, error) {
	if n.method == GloVe && len(n.cells) == 0 {
		return nil, errors.New("the music never changes chord, so there is nothing for glove to count")
	}
	l := &learner{Network: n}
	l.arena, l.gradient = layer.Lay(n.lay)
	for id, count := range n.counts {
		l.negatives = append(l.negatives, slices.Repeat([]uint16{uint16(id)}, int(math.Round(4*noise(count))))...)
	}
	return l, nil
}

func (l *learner) Learn(windows []*model.Window, gradient []float32, random *rand.Rand) (loss float32, err error) {
	l.random = random
	clear(l.arena.Data)
	for _, w := range windows {
		ids := l.known(w.Steps[w.From:w.To])
		for at, id := range ids {
			switch l.method {
			case SkipGram:
				l.around(ids, at, func(other int, nearness float32) {
					if random.Float32() < nearness {
						loss += l.contrast(l.gradient.in.Row(id), l.in.Row(id), other)
					}
				})
			case CBOW:
				loss += l.learnBag(ids, at)
			default:
				loss += l.learnCells()
			}
		}
	}
	f32.Add(gradient, gradient, l.arena.Data)
	return loss, nil
}

// contrast is negative sampling: x must tell the right word from five drawn as noise. It adds to dx.
func (l *learner) contrast(dx, x []float32, right int) (loss float32) {
	const negatives = 5
	id, sign := right, float32(-1)
	for range 1 + negatives {
		logit := float64(f32.DotProduct(x, l.out.Row(id))) - math.Log(negatives) // so that the vectors need not learn the odds of five to one
		odds := math.Exp(min(float64(sign)*logit, 30))                           // of being wrong
		slope := sign * float32(odds/(1+odds))
		f32.AddScaled(dx, slope, l.out.Row(id))
		f32.AddScaled(l.gradient.out.Row(id), slope, x)
		loss += float32(math.Log(1 + odds))
		id, sign = int(l.negatives[l.random.IntN(len(l.negatives))]), 1
	}
	return loss
}

// learnBag predicts one word from the mean of those around it.
func (l *learner) learnBag(ids []int, at int) float32 {
	var total float32
	l.mean, l.dSum = model.Point{}, model.Point{}
	l.around(ids, at, func(id int, nearness float32) {
		total += nearness
		f32.AddScaled(l.mean[:], nearness, l.in.Row(id))
	})
	if total == 0 {
		return 0
	}
	f32.Scale(l.mean[:], l.mean[:], 1/total)
	loss := l.contrast(l.dSum[:], l.mean[:], ids[at])
	l.around(ids, at, func(id int, nearness float32) { f32.AddScaled(l.gradient.in.Row(id), nearness/total, l.dSum[:]) })
	return loss
}

// learnCells is GloVe's weighted least squares, the thesis's equation 16, on a few random cells.
func (l *learner) learnCells() (loss float32) {
	const cells, fullWeightAt = 8, 100
	for range cells {
		c := l.cells[l.random.IntN(len(l.cells))]
		weight, target := float32(noise(min(c.count/fullWeightAt, 1))), float32(math.Log(float64(c.count)))
		for _, pair := range [...][2]uint16{{c.word, c.other}, {c.other, c.word}} {
			i, j := int(pair[0]), int(pair[1])
			miss := f32.DotProduct(l.in.Row(i), l.out.Row(j)) + l.inBias.Data[i] + l.outBias.Data[j] - target
			slope := 2 * weight * miss
			f32.AddScaled(l.gradient.in.Row(i), slope, l.out.Row(j))
			f32.AddScaled(l.gradient.out.Row(j), slope, l.in.Row(i))
			l.gradient.inBias.Data[i] += slope
			l.gradient.outBias.Data[j] += slope
			loss += weight * miss * miss
		}
	}
	return loss
}
