package lanes

import (
	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
)

// A key has two logits: that it sounds, and that it is struck again if it was sounding.
const (
	soundsLogit = iota
	restrikeLogit
	logitsPerKey
)

// priorLogit says that most keys are silent, so that the weights can start near zero.
const priorLogit = -3

type keyWeights struct {
	readout     readoutWeights
	table       kernel.Matrix
	second, out layer.Dense
}

func layKeys(a *layer.Arena) keyWeights {
	return keyWeights{
		layReadout(a, "heads.keys", keyProfiles),
		a.Matrix("heads.keys.table", int(keyRows), width, 0.1),
		layer.NewDense(a, "heads.keys.second", width, width/2),
		layer.NewDense(a, "heads.keys.out", width/2, logitsPerKey),
	}
}

// keyHead is one small network shared by all keys. Its matrices have a row for each.
type keyHead struct {
	*keyWeights
	extras                         bool
	lanes                          readout
	past, present                  *inputs
	context, first, hidden, logits kernel.Matrix
	questions                      layer.Logistic
}

func newKeyHead(n *Network) keyHead {
	// Spare rows let every product run on whole tiles.
	const rows = piano + 2
	return keyHead{
		keyWeights: &n.keys, extras: n.Extras, lanes: newReadout(&n.keys.readout), past: newInputs(), present: newInputs(),
		context: kernel.NewMatrix(piano, width), first: kernel.NewMatrix(rows, width),
		hidden: kernel.NewMatrix(rows, width/2), logits: kernel.NewMatrix(rows, logitsPerKey),
		questions: layer.NewLogistic(piano * logitsPerKey),
	}
}

// prepare sums everything that is known before the step.
func (k *keyHead) prepare(state []float32, h *history) {
	k.lanes.apply(state, h, k.extras)
	k.past.fillPast(h, k.extras)
	for key, class := range classOf {
		row := k.context.Row(key)
		copy(row, k.lanes.sums.Row(int(class)))
		kernel.Gather(row, k.table.Data, k.past.of(key))
	}
}

// run finds the logits of the keys from low up to high, supposing that they
// turn out as in frame. a describes the keys from high upward.
func (k *keyHead) run(low, high int, frame music.Frame, a above, h *history) {
	copy(k.first.Slice(low, high).Flat(), k.context.Slice(low, high).Flat())
	k.present.count = 0
	for key := high - 1; key >= low; key-- {
		k.present.fillPresent(key, &a, k.extras)
		kernel.Gather(k.first.Row(key), k.table.Data, k.present.of(key))
		a.pass(key, frame.Sounding.Has(pitchOf(key)), frame.Struck.Has(pitchOf(key)), h)
	}
	top := min(low+(high-low+5)/6*6, k.first.Rows)
	first, hidden := k.first.Slice(low, top), k.hidden.Slice(low, top)
	f32.ReLUInPlace(first.Flat())
	k.second.Apply(hidden, first)
	f32.ReLUInPlace(hidden.Flat())
	k.out.Apply(k.logits.Slice(low, top), hidden)
	logits := k.logits.Slice(low, high).Flat()
	f32.AddScalar(logits, logits, priorLogit)
}

// score returns the frame's negative log-likelihood times weight.
func (k *keyHead) score(frame music.Frame, weight float32, h *history) float32 {
	k.run(0, piano, frame, above{}, h)
	truth, weights := k.questions.Truth, k.questions.Weight
	clear(truth)
	for key := range piano {
		weights[key*logitsPerKey+soundsLogit], weights[key*logitsPerKey+restrikeLogit] = weight, 0
	}
	for p := range frame.Sounding.All() {
		at := int(p-music.LowestKey) * logitsPerKey
		truth[at+soundsLogit] = 1
		if k.restrikes(h) && h.frames[0].Sounding.Has(p) {
			truth[at+restrikeLogit], weights[at+restrikeLogit] = flag(frame.Struck.Has(p)), weight
		}
	}
	return k.questions.Loss(k.logits.Slice(0, piano).Flat())
}

// restrikes reports whether the network chooses between holding a key and striking it again.
func (k *keyHead) restrikes(h *history) bool { return k.extras && h.kind == model.Frames }

// sample works down the piano a block at a time. Each block is computed on the
// guess that nothing changes, and abandoned at the first key where something does.
func (k *keyHead) sample(d *model.Draw, h *history) (frame music.Frame) {
	const block = 12
	last := h.frames[0].Sounding
	guess := music.Frame{Sounding: last.Minus(d.Decided).And(d.Allowed).Or(d.Given.Sounding.And(d.Decided)), Struck: d.Given.Struck.And(d.Decided)}
	restrike := model.Restrikes[h.kind]
	if h.kind == model.Changes {
		guess.Struck = guess.Sounding
	}
	guess.Struck = guess.Struck.Or(guess.Sounding.Minus(last))
	var a above
	possible := d.Allowed.Or(d.Given.Sounding.And(d.Decided)).And(music.Piano)
	key, floor := piano-1, int(possible.Lowest()-music.LowestKey)
	for ; key >= floor && !possible.Has(pitchOf(key)); key-- {
		a.pass(key, false, false, h)
	}
	for key >= floor {
		low := max(key+1-block, floor)
		k.run(low, key+1, guess, a, h)
		for asGuessed := true; asGuessed && key >= low; key-- {
			p, logits := pitchOf(key), k.logits.Row(key)
			if k.restrikes(h) {
				restrike = logits[restrikeLogit]
			}
			sounds, struck := d.Decide(&frame, model.Choice{Pitch: p, Sounds: logits[soundsLogit], Restrike: restrike, WasSounding: last.Has(p)})
			a.pass(key, sounds, struck, h)
			asGuessed = sounds == guess.Sounding.Has(p) && struck == guess.Struck.Has(p)
		}
	}
	return frame
}

// keyLearner finds the key head's gradient.
type keyLearner struct {
	keyHead
	gradient                *keyWeights
	readout                 readoutLearner
	secondT, outT           layer.Transpose
	dHidden, dFirst, dLanes kernel.Matrix
}

func newKeyLearner(n *Network, gradient *keyWeights) *keyLearner {
	l := &keyLearner{keyHead: newKeyHead(n), gradient: gradient, readout: readoutLearner{gradient: &gradient.readout}}
	l.dHidden, l.dFirst, l.dLanes = kernel.NewMatrix(l.first.Rows, width/2), kernel.NewMatrix(l.first.Rows, width), kernel.NewMatrix(lanes, width)
	return l
}

func (l *keyLearner) refresh() {
	l.readout.refresh(l.lanes.readoutWeights)
	l.secondT.Of(l.second.Weight)
	l.outT.Of(l.out.Weight)
}

// learn scores the frame, and adds to the gradient of the state.
func (l *keyLearner) learn(dState, state []float32, frame music.Frame, weight float32, h *history) float32 {
	l.prepare(state, h)
	loss := l.score(frame, weight, h)
	l.questions.Gradient(l.logits.Slice(0, piano).Flat())
	clear(l.logits.Slice(piano, l.logits.Rows).Flat())
	l.gradient.out.Learn(l.hidden, l.logits)
	kernel.Mul(l.dHidden, l.logits, l.outT.Matrix)
	layer.ThroughReLU(l.dHidden.Flat(), l.hidden.Flat())
	l.gradient.second.Learn(l.first, l.dHidden)
	kernel.Mul(l.dFirst, l.dHidden, l.secondT.Matrix)
	layer.ThroughReLU(l.dFirst.Flat(), l.first.Flat())
	clear(l.dLanes.Flat())
	for key, class := range classOf {
		row, lane := l.dFirst.Row(key), l.dLanes.Row(int(class))
		kernel.Scatter(row, l.gradient.table.Data, l.past.of(key))
		kernel.Scatter(row, l.gradient.table.Data, l.present.of(key))
		f32.Add(lane, lane, row)
	}
	l.readout.learn(dState, &l.lanes, l.dLanes)
	return loss
}
