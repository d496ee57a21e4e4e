package thesis

import (
	"math/rand/v2"

	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
)

// Autoencoder pre-trains a network's encoder: the MLP's mirror image must rebuild
// each frame from its point. It predicts nothing, so train it with no valid examples.
type Autoencoder struct {
	model.Network
	parent *Network
	arena  *layer.Arena
	autoWeights
}

type autoWeights struct {
	encoder encoderWeights
	widen   [mlpLayers - 1]layer.Dense
	keys    layer.Dense
}

func (s Shape) layAutoencoder(a *layer.Arena) autoWeights {
	return autoWeights{
		s.layEncoder(a),
		[...]layer.Dense{layer.NewDense(a, "decoder.0", model.Dimensions, s.Width/3), layer.NewDense(a, "decoder.1", s.Width/3, s.Width)},
		layer.NewDense(a, "decoder.keys", s.Width, piano),
	}
}

// NewAutoencoder returns one with the network's encoder and a random decoder.
func (n *Network) NewAutoencoder(random *rand.Rand) *Autoencoder {
	a := &Autoencoder{Network: n, parent: n}
	a.arena, a.autoWeights = layer.Lay(n.layAutoencoder)
	a.arena.Randomise(random)
	copy(encoderOf(a.arena), encoderOf(n.arena))
	return a
}

func encoderOf(a *layer.Arena) []float32 {
	from, to := a.Span("encoder")
	return a.Data[from:to]
}

// HandBack gives the network the encoder as it now is.
func (a *Autoencoder) HandBack() { copy(encoderOf(a.parent.arena), encoderOf(a.arena)) }

// Weights returns the encoder's and the decoder's.
func (a *Autoencoder) Weights() *layer.Arena { return a.arena }

type autoLearner struct {
	*Autoencoder
	steps           int
	gradientArena   *layer.Arena
	gradient        autoWeights
	encoding        *encoder
	head            *keyLearner
	hidden, dHidden [mlpLayers]kernel.Matrix // the points, then each layer's output
	transposed      [mlpLayers - 1]layer.Transpose
}

// NewLearner returns a learner whose batches must all have the same number of windows.
func (a *Autoencoder) NewLearner(steps int) (model.Learner, error) {
	l := &autoLearner{Autoencoder: a, steps: steps, encoding: newEncoder(&a.encoder)}
	l.gradientArena, l.gradient = layer.Lay(a.parent.layAutoencoder)
	return l, nil
}

func (l *autoLearner) Learn(windows []*model.Window, gradient []float32, _ *rand.Rand) (float32, error) {
	rows := l.steps * len(windows)
	if l.head == nil {
		l.head = newKeyLearner(l.keys, l.gradient.keys, rows)
	}
	clear(l.gradientArena.Data)
	clear(l.head.questions.Weight)
	var frames []music.Keys
	eachStep(windows, func(_ int, w *model.Window, at int) {
		keys := w.Steps[at].Target.OnPiano().Sounding
		ask(l.head.questions, len(frames), keys, 1)
		frames = append(frames, keys)
	})
	l.encoding.encodeBatch(frames)
	x := zeroed(&l.hidden[0], rows, model.Dimensions)
	for frame := range frames {
		copy(x.Row(frame), l.encoding.pointOf(frame))
	}
	for i, dense := range l.widen {
		y := resize(&l.hidden[i+1], rows, dense.Weight.Cols)
		dense.Apply(y, x)
		f32.ReLUInPlace(y.Data)
		x = y
	}
	dy := resize(&l.dHidden[len(l.widen)], rows, x.Cols)
	loss := l.head.learn(dy, x)
	for i := len(l.widen) - 1; i >= 0; i-- {
		layer.ThroughReLU(dy.Data, l.hidden[i+1].Data)
		l.gradient.widen[i].Learn(l.hidden[i], dy)
		l.transposed[i].Of(l.widen[i].Weight)
		dx := resize(&l.dHidden[i], rows, l.hidden[i].Cols)
		kernel.Mul(dx, dy, l.transposed[i].Matrix)
		dy = dx
	}
	l.encoding.learn(&l.gradient.encoder, dy.Row)
	f32.Add(gradient, gradient, l.gradientArena.Data)
	return loss, nil
}
