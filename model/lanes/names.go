package lanes

import (
	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
	"continuo/model/recall"
)

// Clues say something of each chord symbol, in a stream of changes.
const (
	voteClue     = 0
	sureVoteClue = voteClue + recall.Scales
	usageClue    = sureVoteClue + recall.Scales
	lastClue     = usageClue + 1
	clues        = lastClue + 1

	qualities = music.BasicQualities
)

type nameWeights struct {
	readout     readoutWeights
	clues       kernel.Matrix // into the hidden layer, a block of rows for each clue
	direct      kernel.Matrix // straight to the symbol's logit
	second, out layer.Dense
}

func layNames(a *layer.Arena) nameWeights {
	return nameWeights{
		layReadout(a, "heads.names", profiles),
		a.Matrix("heads.names.clues", clues*qualities, width, 0.05),
		a.Matrix("heads.names.direct", 1, clues, 0),
		layer.NewDense(a, "heads.names.second", width, width),
		layer.NewDense(a, "heads.names.out", width, qualities),
	}
}

// nameHead names the next step's chord: each lane speaks for the chords on its own root.
type nameHead struct {
	*nameWeights
	lanes   readout
	deeper  kernel.Matrix
	found   kernel.Matrix // a row for each clue
	chances model.Names
}

func newNameHead(n *Network) nameHead {
	return nameHead{nameWeights: &n.names, lanes: newReadout(&n.names.readout), deeper: kernel.NewMatrix(lanes, width), found: kernel.NewMatrix(clues, music.Symbols)}
}

func (n *nameHead) clue(i int) kernel.Matrix { return kernel.Dense(n.found.Row(i), qualities) }

func clueBlock(m kernel.Matrix, i int) kernel.Matrix { return m.Slice(i*qualities, (i+1)*qualities) }

func (n *nameHead) run(state []float32, h *history) {
	n.lanes.apply(state, h, true)
	hidden := n.lanes.sums
	if h.kind == model.Changes {
		n.findClues(h)
		for i := range clues {
			kernel.MulAdd(hidden, n.clue(i), clueBlock(n.clues, i))
		}
	}
	f32.ReLUInPlace(hidden.Flat())
	n.second.Apply(n.deeper, hidden)
	f32.ReLUInPlace(n.deeper.Flat())
	n.out.Apply(kernel.Dense(n.chances[:], qualities), n.deeper)
	if h.kind == model.Changes {
		kernel.MulAdd(kernel.Dense(n.chances[:], music.Symbols), n.direct, n.found)
	}
	layer.Softmax(n.chances[:])
}

func (n *nameHead) findClues(h *history) {
	logShare := func(clue int, shares []float32) []float32 {
		row := n.found.Row(clue)
		f32.Affine(row, shares, 50, 1)
		f32.LogInPlace(row)
		f32.Scale(row, row, 0.5)
		return row
	}
	sure := h.votes.Sure
	trust := [recall.Scales]float32{sure[0] * sure[0] * sure[0] * sure[0], sure[1] * sure[1], sure[2]}
	for s := range recall.Scales {
		f32.Scale(n.found.Row(sureVoteClue+s), logShare(voteClue+s, h.votes.Names[s][:]), 2*trust[s])
	}
	logShare(usageClue, h.nameUsage[:])
	clear(n.found.Row(lastClue))
	if h.name != music.NoSymbol {
		n.found.Row(lastClue)[h.name] = 3
	}
}

// nameLearner finds the name head's gradient.
type nameLearner struct {
	nameHead
	gradient         *nameWeights
	readout          readoutLearner
	secondT, outT    layer.Transpose
	dHidden, dDeeper kernel.Matrix
}

func newNameLearner(n *Network, gradient *nameWeights) *nameLearner {
	return &nameLearner{
		nameHead: newNameHead(n), gradient: gradient,
		readout: readoutLearner{gradient: &gradient.readout}, dHidden: kernel.NewMatrix(lanes, width), dDeeper: kernel.NewMatrix(lanes, width),
	}
}

func (l *nameLearner) refresh() {
	l.readout.refresh(l.lanes.readoutWeights)
	l.secondT.Of(l.second.Weight)
	l.outT.Of(l.out.Weight)
}

// learn scores the name, and adds to the gradient of the state.
func (l *nameLearner) learn(dState, state []float32, name music.Symbol, weight float32, h *history) float32 {
	l.run(state, h)
	loss := layer.Choose(l.chances[:], int(name), weight)
	dLogits := kernel.Dense(l.chances[:], qualities)
	l.gradient.out.Learn(l.deeper, dLogits)
	kernel.Mul(l.dDeeper, dLogits, l.outT.Matrix)
	layer.ThroughReLU(l.dDeeper.Flat(), l.deeper.Flat())
	l.gradient.second.Learn(l.lanes.sums, l.dDeeper)
	kernel.Mul(l.dHidden, l.dDeeper, l.secondT.Matrix)
	layer.ThroughReLU(l.dHidden.Flat(), l.lanes.sums.Flat())
	if h.kind == model.Changes {
		for i := range clues {
			l.gradient.direct.Data[i] += f32.DotProduct(l.found.Row(i), l.chances[:])
			kernel.MulAdd(clueBlock(l.gradient.clues, i), l.clue(i).T(), l.dHidden)
		}
	}
	l.readout.learn(dState, &l.lanes, l.dHidden)
	return loss
}
