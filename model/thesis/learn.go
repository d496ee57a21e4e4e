package thesis

import (
	"math/rand/v2"

	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/graph"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
)

// learner is the training graph: encoder, two LSTMs and the keys' loss. It runs
// windows side by side, for batch norm and so that each weight is read once for them all.
type learner struct {
	network *Network
	steps   int
	graph   *graph.Graph // built for as many windows as the first batch has
	state   [depth]layer.State

	windows []*model.Window
	random  *rand.Rand
}

// NewLearner returns a learner whose batches must all have the same number of windows.
func (n *Network) NewLearner(steps int) (model.Learner, error) {
	return &learner{network: n, steps: steps}, nil
}

func (l *learner) build() error {
	n, rows := l.network, l.steps*len(l.windows)
	arena, gradient := layer.Lay(n.lay)
	l.graph, l.state = graph.New(n.arena, arena), newStates(len(l.windows)*n.Width)
	value, width := l.encode(&gradient.encoder), inputs
	for i := range n.lstm {
		unrolled, cols := n.lstm[i].Unroll(&gradient.lstm[i], len(l.windows), l.steps, n.Dropout), width
		value, width = l.graph.Apply(graph.Layer{
			Name: lstmName(i), Size: rows * n.Width,
			Forward: func(out []float32, in [][]float32) {
				unrolled.Forward(out, kernel.Dense(in[0], cols), l.state[i], l.random)
			},
			Backward: func(dIn [][]float32, dOut []float32, in [][]float32) {
				unrolled.Backward(kernel.Dense(dIn[0], cols), kernel.Dense(in[0], cols), dOut)
			},
		}, value, l.graph.Weights(lstmName(i))), n.Width
	}
	head := newKeyLearner(n.keys, gradient.keys, rows)
	l.graph.AddLoss("keys", func(dIn, in [][]float32) float32 {
		clear(head.questions.Weight)
		eachStep(l.windows, func(row int, w *model.Window, at int) {
			weight, _ := w.Kind.Emphasis()
			ask(head.questions, row, w.Steps[at].Target.OnPiano().Sounding, weight)
		})
		return head.learn(kernel.Dense(dIn[0], n.Width), kernel.Dense(in[0], n.Width))
	}, value, l.graph.Weights("keys"))
	return l.graph.Compile()
}

// eachStep visits the windows' steps with their rows, which are grouped by time. Rows past a window's end are left out.
func eachStep(windows []*model.Window, visit func(row int, w *model.Window, at int)) {
	for i, w := range windows {
		for at := w.From; at < w.To; at++ {
			visit((at-w.From)*len(windows)+i, w, at)
		}
	}
}

// encode adds the layer that gives the LSTM the frame before each step.
func (l *learner) encode(gradient *encoderWeights) *graph.Value {
	e := newEncoder(&l.network.encoder)
	var frames []music.Keys
	var rows []int
	return l.graph.Apply(graph.Layer{
		Name: "encode", Size: l.steps * len(l.windows) * inputs,
		Forward: func(out []float32, _ [][]float32) {
			clear(out)
			frames, rows = frames[:0], rows[:0]
			eachStep(l.windows, func(row int, w *model.Window, at int) {
				var before music.Keys
				if at > 0 {
					before = w.Steps[at-1].Heard.OnPiano().Sounding
				}
				frames, rows, out[row*inputs+model.Dimensions] = append(frames, before), append(rows, row), float32(w.Kind)
			})
			e.encodeBatch(frames)
			for frame, row := range rows {
				copy(out[row*inputs:], e.pointOf(frame))
			}
		},
		Backward: func(_ [][]float32, dOut []float32, _ [][]float32) {
			e.learn(gradient, func(frame int) []float32 { return dOut[rows[frame]*inputs:][:model.Dimensions] })
		},
	}, l.graph.Weights("encoder"))
}

// Learn runs the graph once on all the windows.
func (l *learner) Learn(windows []*model.Window, gradient []float32, random *rand.Rand) (float32, error) {
	if l.windows, l.random = windows, random; l.graph == nil {
		if err := l.build(); err != nil {
			return 0, err
		}
	}
	for _, w := range windows {
		if w.From == 0 || w.Carry == nil {
			w.Carry = newStates(l.network.Width)
		}
	}
	l.eachState(func(row, carried layer.State) { row.Set(carried) })
	loss, err := l.graph.Run(gradient)
	l.eachState(func(row, carried layer.State) { carried.Set(row) })
	return loss, err
}

func (l *learner) eachState(visit func(row, carried layer.State)) {
	for i, w := range l.windows {
		from, to := i*l.network.Width, (i+1)*l.network.Width
		for j, carried := range w.Carry.([depth]layer.State) {
			visit(layer.State{Output: l.state[j].Output[from:to], Cell: l.state[j].Cell[from:to]}, carried)
		}
	}
}

// keyLearner is a last layer that gives each key a logit, with its loss.
type keyLearner struct {
	weights, gradient layer.Dense
	transposed        layer.Transpose
	logits            kernel.Matrix
	questions         layer.Logistic
}

func newKeyLearner(weights, gradient layer.Dense, rows int) *keyLearner {
	return &keyLearner{weights: weights, gradient: gradient, logits: kernel.NewMatrix(rows, piano), questions: layer.NewLogistic(rows * piano)}
}

// learn answers the questions from x, sets dx and returns the loss.
func (k *keyLearner) learn(dx, x kernel.Matrix) float32 {
	k.weights.Apply(k.logits, x)
	f32.AddScalar(k.logits.Data, k.logits.Data, priorLogit)
	loss := k.questions.Loss(k.logits.Data)
	k.questions.Gradient(k.logits.Data)
	k.gradient.Learn(x, k.logits)
	k.transposed.Of(k.weights.Weight)
	kernel.Mul(dx, k.logits, k.transposed.Matrix)
	return loss
}
