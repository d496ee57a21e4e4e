package melody

import (
	"math/rand/v2"

	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
	"continuo/model/layer"
)

// width is the number of units in each layer. Twice as many did no better on small training sets.
const width = kernel.RowWidth

// network scores each candidate with the same two rectified layers, and takes a softmax over them.
type network struct {
	all       []float32 // every parameter; the other fields are views of it
	mix       kernel.Matrix
	bias, out []float32
	table     []float32 // the first layer: a row for each feature
}

func networkSize(origins int) int { return (width + 2 + int(fixedRows) + origins*originRows) * width }

func newNetwork(all []float32) *network {
	rows := kernel.Dense(all, width)
	return &network{all, rows.Slice(0, width), rows.Row(width), rows.Row(width + 1), all[(width+2)*width:]}
}

func (n *network) randomise(random *rand.Rand) {
	fill := func(weights []float32, spread float32) {
		for i := range weights {
			weights[i] = spread * float32(random.NormFloat64())
		}
	}
	fill(n.table, 0.05)
	fill(n.mix.Flat(), root(2.0/width))
	fill(n.out, 0.1)
}

// activity is the state of the network's units for one question, a row for each candidate.
type activity struct {
	moment        []float32
	first, second kernel.Matrix
	chances       []float32
}

func newActivity() activity {
	const most = maxCandidates + 1
	return activity{kernel.Floats(width), kernel.NewMatrix(most, width), kernel.NewMatrix(most, width), kernel.Floats(most)}
}

// answer returns the chance of each candidate.
func (n *network) answer(a *activity, q *question) []float32 {
	count := len(q.ends) - 1
	first, second, chances := a.first.Slice(0, count), a.second.Slice(0, count), a.chances[:count]
	clear(a.moment)
	kernel.Gather(a.moment, n.table, q.part(0))
	for i := range count {
		copy(first.Row(i), a.moment)
		kernel.Gather(first.Row(i), n.table, q.part(i+1))
	}
	f32.ReLUInPlace(first.Flat())
	kernel.Sgemm(second, kernel.Repeat(n.bias, count), first, n.mix)
	f32.ReLUInPlace(second.Flat())
	for i := range chances {
		chances[i] = f32.DotProduct(second.Row(i), n.out)
	}
	layer.Softmax(chances)
	return chances
}

// learner adds up a network's gradient.
type learner struct {
	*network
	gradient    *network
	unmix       kernel.Matrix // mix transposed; refresh it after each update
	state, back activity
}

func newLearner(n *network) *learner {
	l := &learner{n, newNetwork(kernel.Floats(len(n.all))), kernel.NewMatrix(n.mix.Cols, n.mix.Rows), newActivity(), newActivity()}
	l.refresh()
	return l
}

func (l *learner) refresh() { l.unmix.Copy(l.mix.T()) }

// learn adds the gradient of -log of the right candidate's chance.
func (l *learner) learn(q *question, right int) {
	wrong := l.answer(&l.state, q)
	wrong[right]--
	count := len(wrong)
	first, second := l.state.first.Slice(0, count), l.state.second.Slice(0, count)
	toFirst, toSecond := l.back.first.Slice(0, count), l.back.second.Slice(0, count)

	kernel.MulAdd(kernel.Dense(l.gradient.out, width), kernel.Dense(wrong, count), second)
	kernel.Mul(toSecond, kernel.Dense(wrong, 1), kernel.Dense(l.out, width))
	layer.ThroughReLU(toSecond.Flat(), second.Flat())
	kernel.MulAdd(l.gradient.mix, first.T(), toSecond)
	kernel.Mul(toFirst, toSecond, l.unmix)
	layer.ThroughReLU(toFirst.Flat(), first.Flat())
	clear(l.back.moment)
	for i := range count {
		f32.Add(l.gradient.bias, l.gradient.bias, toSecond.Row(i))
		f32.Add(l.back.moment, l.back.moment, toFirst.Row(i))
		kernel.Scatter(toFirst.Row(i), l.gradient.table, q.part(i+1))
	}
	kernel.Scatter(l.back.moment, l.gradient.table, q.part(0))
}
