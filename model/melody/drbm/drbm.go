// Package drbm is the discriminative restricted Boltzmann machine of the poster
// "A Neural Network for Predicting Musical Pitch". Its visible layer holds n
// pitches, each one-of-m. With the first n-1 given, the hidden units sum out,
// which leaves the exact distribution of the last.
package drbm

import (
	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
)

// Hidden is the number of hidden units.
const Hidden = 64

// outside is the probability shared by the pitches that have no visible unit.
const outside = 1e-3

// Machine is a trained RBM. It is safe to read from many goroutines.
type Machine struct {
	Order int // n: the context and the predicted note
	// Low and Pitches give the range that has visible units. Each of the n
	// groups has one unit more, which is on before the melody has begun.
	Low     music.Pitch
	Pitches int
	// All holds every parameter; the fields below are views of it.
	All []float32

	weights                 kernel.Matrix // a row for each visible unit, oldest group first
	hiddenBias, visibleBias []float32
}

// Size returns the number of parameters of a machine.
func Size(order, pitches int) int { return order*(pitches+1)*(Hidden+1) + Hidden }

// New returns a machine over the parameters, of which there must be Size.
func New(order int, low music.Pitch, pitches int, all []float32) *Machine {
	n := order * (pitches + 1) * Hidden
	return &Machine{order, low, pitches, all, kernel.Dense(all[:n], Hidden), all[n : n+Hidden], all[n+Hidden:]}
}

// first returns the first visible unit of a group.
func (m *Machine) first(group int) int { return group * (m.Pitches + 1) }

// group returns the weights and biases of the first size units of a group.
func (m *Machine) group(group, size int) (kernel.Matrix, []float32) {
	at := m.first(group)
	return m.weights.Slice(at, at+size), m.visibleBias[at : at+size]
}

// context sets the active units of the first n-1 groups from the end of a line,
// transposed. A pitch out of range is heard in the nearest octave that has a unit.
func (m *Machine) context(units []int, line []music.Pitch, up music.Pitch) {
	for group := range m.Order - 1 {
		unit := m.Pitches
		if i := len(line) - (m.Order - 1) + group; i >= 0 {
			unit = int((line[i]+up).Within(m.Low, m.Low+music.Pitch(m.Pitches-1)) - m.Low)
		}
		units[group] = m.first(group) + unit
	}
}

// drive sets input to what the hidden units get from their biases and these visible units.
func (m *Machine) drive(input []float32, units []int) {
	copy(input, m.hiddenBias)
	for _, unit := range units {
		f32.Add(input, input, m.weights.Row(unit))
	}
}

// inference is the working memory of one prediction.
type inference struct {
	units  []int
	input  []float32
	off    kernel.Matrix // for each next pitch, the chance that each hidden unit is off
	folded kernel.Matrix
	next   []float32
}

// fold is how many hidden units' chances are multiplied before one logarithm is taken.
const fold = 4

func (m *Machine) newInference() *inference {
	return &inference{
		make([]int, m.Order), kernel.Floats(Hidden), kernel.NewMatrix(m.Pitches, Hidden),
		kernel.NewMatrix(m.Pitches, Hidden/fold), kernel.Floats(m.Pitches),
	}
}

var one = []float32{1}

// infer sets in.next from the context in in.units. A pitch's log-probability is
// its bias plus the softplus of each hidden input, which is -log of the chance of being off.
func (m *Machine) infer(in *inference) {
	weights, bias := m.group(m.Order-1, m.Pitches)
	m.drive(in.input, in.units[:m.Order-1])
	off := in.off.Flat()
	kernel.Sgemm(in.off, weights, kernel.Repeat(one, m.Pitches), kernel.Dense(in.input, Hidden))
	f32.Clamp(off, off, -20, 20)
	f32.Neg(off, off)
	f32.SigmoidInPlace(off)
	part := Hidden / fold
	for y := range m.Pitches {
		row, product := off[y*Hidden:][:Hidden], in.folded.Row(y)
		f32.Mul(product, row[:part], row[part:2*part])
		for at := 2 * part; at < Hidden; at += part {
			f32.Mul(product, product, row[at:at+part])
		}
	}
	f32.LogInPlace(in.folded.Flat())
	for y := range in.next {
		in.next[y] = bias[y] - f32.Sum(in.folded.Row(y))
	}
	layer.Softmax(in.next)
}

// chance returns the probability of any MIDI pitch after infer.
func (m *Machine) chance(in *inference, p music.Pitch) float32 {
	chance := float32(outside / 128)
	if y := int(p - m.Low); y >= 0 && y < m.Pitches {
		chance += (1 - outside) * in.next[y]
	}
	return chance
}

// Next returns the distribution of the pitch that follows a line.
func (m *Machine) Next(line []music.Pitch) (next [128]float32) {
	in := m.newInference()
	m.context(in.units, line, 0)
	m.infer(in)
	for p := range next {
		next[p] = m.chance(in, music.Pitch(p))
	}
	return next
}
