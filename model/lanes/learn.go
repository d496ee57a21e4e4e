package lanes

import (
	"math/rand/v2"

	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/graph"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
)

// carry is what one window of an example hands to the next.
type carry struct {
	history *history
	state   [depth]layer.State
}

// learner is the training graph: embed, two LSTMs, the heads' loss, and the space's.
type learner struct {
	network *Network
	graph   *graph.Graph
	embed   embedLearner
	keys    *keyLearner
	names   *nameLearner
	space   *spaceLearner

	window *model.Window
	carry  *carry
	random *rand.Rand
}

// NewLearner builds the training graph.
func (n *Network) NewLearner(steps int) (model.Learner, error) { return n.newLearner(steps, true) }

func (n *Network) newLearner(steps int, shapeSpace bool) (*learner, error) {
	arena, gradient := layer.Lay(n.lay)
	g, size := graph.New(n.arena, arena), steps*lanes*width
	l := &learner{
		network: n, graph: g,
		embed: embedLearner{embedder: embedder{embedWeights: &n.embed}, gradient: &gradient.embed},
		keys:  newKeyLearner(n, &gradient.keys), names: newNameLearner(n, &gradient.names), space: newSpaceLearner(n.space, gradient.space),
	}
	views := g.Apply(graph.Layer{Name: "embed", Size: size, Forward: l.embedForward, Backward: l.embedBackward}, g.Weights("embed"))
	state := views
	for i := range n.lstm {
		unrolled := n.lstm[i].Unroll(&gradient.lstm[i], lanes, steps, n.Dropout)
		state = g.Apply(graph.Layer{
			Name: lstmName(i), Size: size,
			Forward: func(out []float32, in [][]float32) {
				unrolled.Forward(out, l.rows(in[0]), l.carry.state[i], l.random)
			},
			Backward: func(dIn [][]float32, dOut []float32, in [][]float32) {
				unrolled.Backward(l.rows(dIn[0]), l.rows(in[0]), dOut)
			},
		}, state, g.Weights(lstmName(i)))
	}
	g.AddLoss("heads", l.learnHeads, state, g.Weights("heads"))
	if shapeSpace {
		g.AddLoss("space", l.learnSpace, views, g.Weights("space"))
	}
	return l, g.Compile()
}

// Learn runs the graph on each window in turn.
func (l *learner) Learn(windows []*model.Window, gradient []float32, random *rand.Rand) (total float32, err error) {
	for _, window := range windows {
		if window.Carry == nil {
			window.Carry = &carry{l.network.newHistory(window.Kind), newStates()}
		}
		l.window, l.carry, l.random = window, window.Carry.(*carry), random
		if window.From == 0 {
			l.carry.history.kind = window.Kind
			l.carry.history.reset(window.Steps[0].Cue)
			for _, state := range l.carry.state {
				state.Clear()
			}
		}
		loss, err := l.graph.Run(gradient)
		if err != nil {
			return 0, err
		}
		total += loss
	}
	return total, nil
}

func (l *learner) steps() int { return l.window.To - l.window.From }

// rows views the part of a value that this window uses, a row for each lane of each step.
func (l *learner) rows(value []float32) kernel.Matrix {
	return kernel.Dense(value[:l.steps()*lanes*width], width)
}

func lanesAt(value []float32, t int) kernel.Matrix {
	return kernel.Dense(value[t*lanes*width:][:lanes*width], width)
}

// before returns what was heard just before a step of the window.
func (l *learner) before(t int) music.Frame {
	if t += l.window.From; t > 0 {
		return l.window.Steps[t-1].Heard.OnPiano()
	}
	return music.Frame{}
}

func (l *learner) embedForward(out []float32, _ [][]float32) {
	for t := range l.steps() {
		last := l.before(t)
		if t == 0 || last.Sounding != l.before(t-1).Sounding {
			l.embed.Embed(last.Sounding)
		}
		l.network.laneInputs(lanesAt(out, t), &l.embed.point, last, l.window.Kind, l.window.Steps[l.window.From+t].Cue)
	}
}

func (l *learner) embedBackward(_ [][]float32, dOut []float32, _ [][]float32) {
	l.embed.mixT.Of(l.embed.mix.Weight)
	l.embed.eachT.Of(l.embed.each.Weight)
	var dPoint [2 * turning]float32
	for t := range l.steps() {
		foldLanes(dPoint[:], lanesAt(dOut, t))
		if keys := l.before(t).Sounding; t == l.steps()-1 || keys != l.before(t+1).Sounding {
			l.embed.learn(keys, dPoint[:])
			clear(dPoint[:])
		}
	}
}

func (l *learner) learnHeads(dIn, in [][]float32) (loss float32) {
	l.keys.refresh()
	if l.network.Extras {
		l.names.refresh()
	}
	clear(l.rows(dIn[0]).Flat())
	h, steps := l.carry.history, l.window.Steps
	keyWeight, nameWeight := l.window.Kind.Emphasis()
	for t := range l.steps() {
		at, state, dState := l.window.From+t, lanesAt(in[0], t).Data, lanesAt(dIn[0], t).Data
		if at > 0 {
			h.hear(l.before(t), steps[at].Cue, !steps[at-1].Imagined)
		}
		h.vote()
		loss += l.keys.learn(dState, state, steps[at].Target.OnPiano(), keyWeight, h)
		if l.network.Extras && steps[at].Name != music.NoSymbol {
			loss += l.names.learn(dState, state, steps[at].Name, nameWeight, h)
		}
	}
	return loss
}

func (l *learner) learnSpace(dIn, in [][]float32) (loss float32) {
	clear(l.rows(dIn[0]).Flat())
	l.space.rebuildT.Of(l.space.rebuild.Weight)
	gap := 2 + l.random.IntN(15)
	for t := range l.steps() {
		views, dViews := lanesAt(in[0], t), lanesAt(dIn[0], t)
		loss += l.space.learnRebuild(dViews, views, l.before(t).Sounding)
		if t >= gap {
			loss += learnNeighbour(dViews, views, lanesAt(dIn[0], t-gap).Row(0)[:turning], lanesAt(in[0], t-gap).Row(0)[:turning])
		}
	}
	return loss
}

// Two side losses shape the chord space.
const (
	rebuildWeight   = 0.1
	neighbourWeight = 0.3
	octaves         = 8
)

type spaceLearner struct {
	rebuild, gradient layer.Dense
	rebuildT          layer.Transpose
	logits            kernel.Matrix
	questions         layer.Logistic
}

func newSpaceLearner(rebuild, gradient layer.Dense) *spaceLearner {
	l := &spaceLearner{rebuild: rebuild, gradient: gradient, logits: kernel.NewMatrix(lanes, octaves), questions: layer.NewLogistic(lanes * octaves)}
	for key := range piano {
		l.questions.Weight[rebuilt(key)] = rebuildWeight
	}
	return l
}

func rebuilt(key int) int { return int(classOf[key])*octaves + key/12 }

// learnRebuild asks each lane for the octaves in which its pitch class sounds.
func (l *spaceLearner) learnRebuild(dViews, views kernel.Matrix, keys music.Keys) float32 {
	clear(l.questions.Truth)
	for p := range keys.All() {
		l.questions.Truth[rebuilt(int(p-music.LowestKey))] = 1
	}
	points := views.Columns(0, model.Dimensions)
	l.rebuild.Apply(l.logits, points)
	loss := l.questions.Loss(l.logits.Flat())
	l.questions.Gradient(l.logits.Flat())
	l.gradient.Learn(points, l.logits)
	kernel.MulAdd(dViews.Columns(0, turning), l.logits, l.rebuildT.Columns(0, turning))
	return loss
}

// learnNeighbour asks an earlier chord to pick out a later one from its twelve
// transpositions, which is what makes the circle of fifths appear.
func learnNeighbour(dViews, views kernel.Matrix, dEarlier, earlier []float32) float32 {
	const scale = 0.1
	var agreement [lanes]float32
	for lane := range agreement {
		agreement[lane] = scale * f32.DotProduct(views.Row(lane)[:turning], earlier)
	}
	layer.Softmax(agreement[:])
	loss := layer.Choose(agreement[:], 0, neighbourWeight)
	for lane, d := range agreement {
		f32.AddScaled(dViews.Row(lane)[:turning], scale*d, earlier)
		f32.AddScaled(dEarlier, scale*d, views.Row(lane)[:turning])
	}
	return loss
}
