package drbm

import (
	"math"
	"slices"
	"testing"

	"continuo/model/music"
)

var arpeggio = slices.Repeat([]music.Pitch{60, 64, 67, 64}, 8)

func randomTrainer() *trainer {
	t := newTrainer(Options{Order: 3, Seed: 1}, music.KeysOf(55, 70), 0.5)
	for i := range t.All[len(t.weights.Data):] {
		t.All[len(t.weights.Data)+i] = float32(t.random.NormFloat64())
	}
	return t
}

// byFreeEnergy is the conditional distribution straight from its definition.
func byFreeEnergy(m *Machine, context []int) []float64 {
	chances, sum := make([]float64, m.Pitches), 0.0
	for y := range chances {
		unit := m.first(m.Order-1) + y
		chances[y] = math.Exp(float64(m.visibleBias[unit]))
		for j := range Hidden {
			input := float64(m.hiddenBias[j])
			for _, on := range append(slices.Clone(context), unit) {
				input += float64(m.weights.Row(on)[j])
			}
			chances[y] *= 1 + math.Exp(input)
		}
		sum += chances[y]
	}
	for y := range chances {
		chances[y] /= sum
	}
	return chances
}

func TestDistributionIsExact(t *testing.T) {
	r := randomTrainer()
	r.show([]music.Pitch{62, 60}, false)
	r.infer(r.inference)
	for y, want := range byFreeEnergy(r.Machine, r.units[:2]) {
		if got := float64(r.next[y]); math.Abs(got-want) > 1e-3*want+1e-9 {
			t.Errorf("pitch %d: %v, want %v", y, got, want)
		}
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	r := randomTrainer()
	r.show([]music.Pitch{65, 62, 60}, false)
	r.discriminate()
	loss := func() float64 { return -math.Log(byFreeEnergy(r.Machine, r.units[:2])[60-r.Low]) }
	const step = 1.0 / 128
	for i := 0; i < len(r.All); i += 7 {
		was := r.All[i]
		r.All[i] = was + step
		above := loss()
		r.All[i] = was - step
		want := (above - loss()) / (2 * step)
		r.All[i] = was
		if got := float64(r.gradient.All[i]); math.Abs(got-want) > 1e-3 {
			t.Fatalf("parameter %d: gradient %v, want %v", i, got, want)
		}
	}
}

func TestBothRulesLearnWhatNeedsTwoNotesOfContext(t *testing.T) {
	for _, contrastive := range []bool{false, true} {
		m := Train([][]music.Pitch{arpeggio}, Options{Order: 3, Contrastive: contrastive})
		up, down := m.Next([]music.Pitch{60, 64})[67], m.Next([]music.Pitch{67, 64})[60]
		if up < 0.7 || down < 0.7 {
			t.Errorf("contrastive %v: chances %v and %v", contrastive, up, down)
		}
	}
}

func TestPictureShowsBothSigns(t *testing.T) {
	picture := randomTrainer().Picture(0, 127)
	red, blue := 0, 0
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if r, _, b, _ := picture.At(x, y).RGBA(); r > b {
				red++
			} else if b > r {
				blue++
			}
		}
	}
	if red < 1000 || blue < 1000 {
		t.Errorf("%d red and %d blue pixels", red, blue)
	}
}

// BenchmarkWindow is the cost of learning from one window of RBM-6 over three octaves.
func BenchmarkWindow(b *testing.B) {
	r := newTrainer(Options{Order: 6}, music.KeysOf(52, 84), 0.5)
	for name, learn := range map[string]func(){"exact": r.discriminate, "cd": r.contrast} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r.show(arpeggio, true)
				learn()
			}
		})
	}
}
