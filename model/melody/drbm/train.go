package drbm

import (
	"math/rand/v2"

	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/melody/adam"
	"continuo/model/music"
)

// Options says what to train.
type Options struct {
	Order int // at least 1
	// Contrastive learns the joint distribution by one-step contrastive
	// divergence, as the poster does, in place of the exact discriminative gradient.
	Contrastive bool
	// Transpose shows the machine some windows in other keys, fewer as training goes on.
	Transpose bool
	Seed      uint64
}

// recipe is how a machine is trained. Both were chosen on excerpts of the training corpus.
type recipe struct {
	epochs, batch int
	rate, spread  float32 // the peak learning rate, and the size of the first weights
}

var exact, contrastive = recipe{20, 32, 0.03, 0.05}, recipe{40, 64, 0.06, 0.3}

const (
	decay      = 0.02
	plainDecay = 0.15 // for the exact gradient without transposition, which overfits most
	maxShift   = 7    // semitones of transposition, either way
	// usualNotes is the size of set that the recipes suit. A far larger one needs
	// fewer epochs and larger batches, and a far smaller one more epochs.
	usualNotes = 6000
)

// transposedShare falls from 1 as training goes on. It ends higher for long windows,
// which are rarely seen twice in one key; short ones gain more from knowing the usual keys.
func transposedShare(order int, done float32) float32 {
	last := min(max(0.15*float32(order-2), 0), 0.5)
	return 1 + (last-1)*done
}

// window is a note of a line, which is predicted from those before it.
type window struct{ line, note int32 }

type trainer struct {
	*Machine
	*inference
	gradient *Machine
	random   *rand.Rand
	hidden   []float32
}

// Train fits a machine to lines that hold at least one note between them.
func Train(lines [][]music.Pitch, o Options) *Machine {
	var windows []window
	var heard music.Keys
	for i, line := range lines {
		for j, p := range line {
			windows = append(windows, window{int32(i), int32(j)})
			heard = heard.With(p)
		}
	}
	r := exact
	if o.Contrastive {
		r = contrastive
	}
	t := newTrainer(o, heard, r.spread)
	optimiser := adam.New(t.All, t.gradient.All)
	total := max(r.epochs*min(max(len(windows), usualNotes/10), 10*usualNotes), 5*len(windows))
	large := max(float32(len(windows))/(2*usualNotes), 1)
	r.batch *= int(min(large, 8))
	shrink := float32(decay)
	if !o.Transpose && !o.Contrastive {
		shrink = plainDecay
	}
	for seen := range total {
		if seen%len(windows) == 0 {
			t.random.Shuffle(len(windows), func(i, j int) { windows[i], windows[j] = windows[j], windows[i] })
		}
		w, done := windows[seen%len(windows)], float32(seen)/float32(total)
		t.show(lines[w.line][:w.note+1], o.Transpose && t.random.Float32() < transposedShare(o.Order, done))
		if o.Contrastive {
			t.contrast()
		} else {
			t.discriminate()
		}
		if (seen+1)%r.batch == 0 {
			optimiser.Step(r.rate*adam.Rate(done), shrink)
		}
	}
	return t.Machine
}

func newTrainer(o Options, heard music.Keys, spread float32) *trainer {
	const margin = 2
	low := min(max(heard.Lowest()-margin, 0), 128-12)
	pitches := max(int(min(heard.Highest()+margin, 127)-low)+1, 12)
	blank := func() *Machine { return New(o.Order, low, pitches, kernel.Floats(Size(o.Order, pitches))) }
	t := &trainer{Machine: blank(), gradient: blank(), random: rand.New(rand.NewPCG(o.Seed, 0)), hidden: kernel.Floats(Hidden)}
	t.inference = t.newInference()
	for i := range t.weights.Data {
		t.weights.Data[i] = spread * float32(t.random.NormFloat64())
	}
	return t
}

// show puts the end of a line on the visible units.
func (t *trainer) show(line []music.Pitch, transposed bool) {
	last := len(line) - 1
	target := int(line[last] - t.Low)
	up := 0
	if transposed {
		up = t.random.IntN(2*maxShift+1) - maxShift
		if target+up < 0 || target+up >= t.Pitches {
			up = 0
		}
	}
	t.context(t.units, line[:last], music.Pitch(up))
	t.units[t.Order-1] = t.first(t.Order-1) + target + up
}

// discriminate adds the exact gradient of -log p(last pitch | context).
func (t *trainer) discriminate() {
	t.infer(t.inference)
	last := t.Order - 1
	wrong := t.next
	wrong[t.units[last]-t.first(last)]--
	weights, bias := t.gradient.group(last, t.Pitches)
	f32.Add(bias, bias, wrong)
	on := t.off
	f32.SubFromScalar(on.Flat(), on.Flat(), 1)
	for y, by := range wrong {
		f32.AddScaled(weights.Row(y), by, on.Row(y))
	}
	kernel.Mul(kernel.Dense(t.hidden, Hidden), kernel.Dense(wrong, t.Pitches), on)
	t.connect(t.units[:last], 1)
}

// contrast adds the CD-1 estimate of the gradient of -log p(window).
func (t *trainer) contrast() {
	t.associate(-1)
	var noise uint64
	for j, p := range t.hidden {
		if j%4 == 0 {
			noise = t.random.Uint64()
		}
		// The sign bit says whether 16 bits of noise fall below p, with no branch to mispredict.
		t.input[j] = float32(uint32(int32(uint16(noise))-int32(p*(1<<16))) >> 31)
		noise >>= 16
	}
	var room [129]float32
	for group := range t.units {
		weights, bias := t.group(group, t.Pitches+1)
		chances := room[:len(bias)]
		f32.DotProductStrided(chances, weights.Data, t.input, len(bias), Hidden, Hidden)
		f32.Add(chances, chances, bias)
		layer.Softmax(chances)
		unit := 0
		for left := t.random.Float32() - chances[0]; left > 0 && unit < t.Pitches; left -= chances[unit] {
			unit++
		}
		t.units[group] = t.first(group) + unit
	}
	t.associate(1)
}

// associate infers the hidden units from the visible ones, and adds their statistics to the gradient.
func (t *trainer) associate(sign float32) {
	t.drive(t.hidden, t.units)
	f32.SigmoidInPlace(t.hidden)
	t.connect(t.units, sign)
	for _, unit := range t.units {
		t.gradient.visibleBias[unit] += sign
	}
}

// connect adds t.hidden to the gradient of the hidden biases and of these units' weights.
func (t *trainer) connect(units []int, sign float32) {
	f32.AddScaled(t.gradient.hiddenBias, sign, t.hidden)
	for _, unit := range units {
		f32.AddScaled(t.gradient.weights.Row(unit), sign, t.hidden)
	}
}
