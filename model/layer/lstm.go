package layer

import (
	"math/rand/v2"

	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
)

// The gates, with the three logistic ones first so that one call squashes them.
const (
	inputGate = iota
	forgetGate
	outputGate
	candidate
	// Gates is how many numbers an LSTM computes for each number of its output.
	Gates
)

// LSTM is one recurrent layer, run on several rows at once.
type LSTM struct {
	Input     [Gates]Dense
	Recurrent [Gates]kernel.Matrix
}

// NewLSTM claims a layer's weights.
func NewLSTM(a *Arena, name string, in, hidden int) (l LSTM) {
	for gate, label := range [Gates]string{"input", "forget", "output", "candidate"} {
		l.Input[gate] = NewDense(a, name+"."+label, in, hidden)
		l.Recurrent[gate] = a.Matrix(name+"."+label+".recurrent", hidden, hidden, Spread(hidden))
	}
	return l
}

// State is what an LSTM carries from step to step, a row for each sequence.
type State struct{ Output, Cell []float32 }

// NewState returns a state of zeros; size is rows times the layer's width.
func NewState(size int) State { return State{kernel.Floats(size), kernel.Floats(size)} }

// Set copies another state.
func (s State) Set(from State) {
	copy(s.Output, from.Output)
	copy(s.Cell, from.Cell)
}

// Clear returns to the start of a sequence.
func (s State) Clear() {
	clear(s.Output)
	clear(s.Cell)
}

// Step computes next from last, which may be the same state. gates has room for Gates states.
func (l *LSTM) Step(next, last State, x kernel.Matrix, gates []float32) {
	size, hidden := len(last.Output), l.Recurrent[0].Cols
	for g := range Gates {
		sum := kernel.Dense(gates[g*size:][:size], hidden)
		l.Input[g].Apply(sum, x)
		kernel.MulAdd(sum, kernel.Dense(last.Output, hidden), l.Recurrent[g])
	}
	next.Gate(last, gates)
}

// Gate finishes a step from the gates' sums, and leaves their activations in place.
func (s State) Gate(last State, gates []float32) {
	size := len(s.Output)
	kernel.Sigmoid(gates[:candidate*size], gates[:candidate*size])
	kernel.Tanh(gates[candidate*size:][:size], gates[candidate*size:][:size])
	f32.Mul(s.Cell, last.Cell, gates[forgetGate*size:][:size])
	f32.MulAdd(s.Cell, gates[inputGate*size:][:size], gates[candidate*size:][:size])
	kernel.Tanh(s.Output, s.Cell)
	f32.Mul(s.Output, s.Output, gates[outputGate*size:][:size])
}

// Unrolled runs an LSTM over a window with dropout on its output, and keeps what the gradient needs.
type Unrolled struct {
	weights, gradient  *LSTM
	rows, hidden       int
	outputs, cells     []float32 // the state before the window, then after each step
	gates              []float32
	dGates             [Gates][]float32
	input, recurrent   [Gates]Packed
	inputT, recurrentT [Gates]Packed
	dState             State
	squashed, slope    []float32
	keep               []float32 // a long random mask; each step uses a stretch of it
	keepAt             []int
}

// Unroll makes room for that many steps of that many rows.
func (l *LSTM) Unroll(gradient *LSTM, rows, steps int, dropout float32) *Unrolled {
	hidden := l.Recurrent[0].Cols
	size := rows * hidden
	u := &Unrolled{
		weights: l, gradient: gradient, rows: rows, hidden: hidden,
		outputs: kernel.Floats((steps + 1) * size), cells: kernel.Floats((steps + 1) * size),
		gates: kernel.Floats(steps * Gates * size), dState: NewState(size),
		squashed: kernel.Floats(size), slope: kernel.Floats(size),
		keep: make([]float32, size+1<<14), keepAt: make([]int, steps),
	}
	for g := range u.dGates {
		u.dGates[g] = kernel.Floats(steps * size)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range u.keep {
		if random.Float32() >= dropout {
			u.keep[i] = 1 / (1 - dropout)
		}
	}
	return u
}

func (u *Unrolled) at(data []float32, step int) []float32 {
	size := u.rows * u.hidden
	return data[step*size:][:size]
}

func (u *Unrolled) state(step int) State { return State{u.at(u.outputs, step), u.at(u.cells, step)} }

// Forward runs every step of x, whose rows are grouped by step, from the carried state, which it advances.
func (u *Unrolled) Forward(out []float32, x kernel.Matrix, carried State, random *rand.Rand) {
	steps, size := x.Rows/u.rows, u.rows*u.hidden
	u.state(0).Set(carried)
	for g := range Gates {
		u.input[g].Of(u.weights.Input[g].Weight)
		u.recurrent[g].Of(u.weights.Recurrent[g])
	}
	for t := range steps {
		for g := range Gates {
			sum := kernel.Dense(u.at(u.gates, t*Gates+g), u.hidden)
			u.input[g].Product(sum, kernel.Repeat(u.weights.Input[g].Bias.Data, u.rows), x.Slice(t*u.rows, (t+1)*u.rows))
			u.recurrent[g].Product(sum, sum, kernel.Dense(u.at(u.outputs, t), u.hidden))
		}
		u.state(t+1).Gate(u.state(t), u.gates[t*Gates*size:])
		u.keepAt[t] = random.IntN(len(u.keep) - size)
		f32.Mul(u.at(out, t), u.at(u.outputs, t+1), u.keep[u.keepAt[t]:][:size])
	}
	carried.Set(u.state(steps))
}

// Backward sets dx, and adds to the layer's gradient.
func (u *Unrolled) Backward(dx, x kernel.Matrix, dOut []float32) {
	for g := range Gates {
		u.inputT[g].Of(u.weights.Input[g].Weight.T())
		u.recurrentT[g].Of(u.weights.Recurrent[g].T())
	}
	u.dState.Clear()
	dOutput := kernel.Dense(u.dState.Output, u.hidden)
	for t := x.Rows/u.rows - 1; t >= 0; t-- {
		f32.MulAdd(u.dState.Output, u.at(dOut, t), u.keep[u.keepAt[t]:][:len(u.slope)])
		u.throughGates(t)
		clear(u.dState.Output)
		for g := range Gates {
			u.recurrentT[g].Product(dOutput, dOutput, kernel.Dense(u.at(u.dGates[g], t), u.hidden))
		}
	}
	clear(dx.Flat())
	before := kernel.Dense(u.outputs, u.hidden).Slice(0, x.Rows)
	for g := range Gates {
		dGate := kernel.Dense(u.dGates[g], u.hidden).Slice(0, x.Rows)
		u.inputT[g].Product(dx, dx, dGate)
		u.gradient.Input[g].Learn(x, dGate)
		LearnProduct(u.gradient.Recurrent[g], before, dGate)
	}
}

// throughGates turns the state's gradient at one step into the gates', and carries the cell's a step back.
func (u *Unrolled) throughGates(t int) {
	gate := func(g int) []float32 { return u.at(u.gates, t*Gates+g) }
	logistic := func(g int, partner, dProduct []float32) {
		d := u.at(u.dGates[g], t)
		f32.SubFromScalar(d, gate(g), 1)
		f32.Mul(d, d, gate(g))
		f32.Mul(d, d, partner)
		f32.Mul(d, d, dProduct)
	}
	tanhSlope := func(value, partner []float32) []float32 {
		f32.Mul(u.slope, value, value)
		f32.SubFromScalar(u.slope, u.slope, 1)
		f32.Mul(u.slope, u.slope, partner)
		return u.slope
	}
	dOutput, dCell := u.dState.Output, u.dState.Cell
	kernel.Tanh(u.squashed, u.at(u.cells, t+1))
	logistic(outputGate, u.squashed, dOutput)
	f32.MulAdd(dCell, tanhSlope(u.squashed, gate(outputGate)), dOutput)
	logistic(inputGate, gate(candidate), dCell)
	logistic(forgetGate, u.at(u.cells, t), dCell)
	f32.Mul(u.at(u.dGates[candidate], t), tanhSlope(gate(candidate), gate(inputGate)), dCell)
	f32.Mul(dCell, dCell, gate(forgetGate))
}
