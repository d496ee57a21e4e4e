package thesis

import (
	"fmt"

	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
)

const mlpLayers = 3

// encoderWeights take a chord to its point. Batch norm follows every product, so none has a bias.
type encoderWeights struct {
	simple bool
	first  kernel.Matrix
	// A reader's weights come in two parts: for the first convolution's channels, and for those grown since.
	stem, grown [readers]stageWeights
	mlp         [mlpLayers]stageWeights
	point       layer.Norm
}

func (s Shape) layEncoder(a *layer.Arena) (w encoderWeights) {
	filters, channels := stemChannels, compressed
	if w.simple = s.Simple; s.Simple {
		filters, channels = simpleChannels, simpleChannels
	}
	w.first = a.Matrix("encoder.first", taps, filters, layer.Spread(taps))
	for r := 0; r < readers && !s.Simple; r++ {
		name, out, spread := fmt.Sprint("dense", r), taps*growth, layer.Spread(taps*(stemChannels+r*growth))
		if r == denseLayers {
			name, out, spread = "transition", compressed, layer.Spread(stemChannels+grownAll)
		}
		w.stem[r] = layStage(a, name+".stem", stemChannels, stemChannels, out, spread)
		if r > 0 {
			w.grown[r] = layStage(a, name+".grown", r*growth, r*growth, out, spread)
		}
	}
	in := features
	for i, out := range [mlpLayers]int{s.Width, s.Width / 3, model.Dimensions} {
		w.mlp[i] = layStage(a, fmt.Sprint("mlp", i), channels, in, out, layer.Spread(in))
		channels, in = out, out
	}
	w.point = layer.NewNorm(a, "encoder.point", model.Dimensions)
	return w
}

// encoder runs the weights on one goroutine, for a batch or for one live chord.
type encoder struct {
	weights     *encoderWeights
	stem, grown [readers]stage
	mlp         [mlpLayers]stage
	point       *layer.Normaliser
	norms       []*layer.Normaliser

	bits, first, dFirst kernel.Matrix
	tables              [readers]kernel.Matrix
	rowOf               []int // for each key of each chord, its pattern's row in the tables

	sums, grownChannels, dGrown, pooled kernel.Matrix
	hidden, dHidden                     [mlpLayers]kernel.Matrix
	points, dPoints, dFeatures          kernel.Matrix

	chords   distinct[music.Keys]
	patterns distinct[pattern]
	chordOf  []int // for each frame of the batch
}

func newEncoder(w *encoderWeights) *encoder {
	e := &encoder{weights: w, point: w.point.NewNormaliser()}
	e.norms = append(e.norms, e.point)
	bind := func(stages []stage, weights []stageWeights) {
		for i, s := range weights {
			if s.weight.Rows > 0 {
				stages[i] = stage{weight: s.weight, norm: s.norm.NewNormaliser()}
				e.norms = append(e.norms, stages[i].norm)
			}
		}
	}
	bind(e.stem[:], w.stem[:])
	bind(e.grown[:], w.grown[:])
	bind(e.mlp[:], w.mlp[:])
	return e
}

// distinct lists each value of a batch once, with its share of the batch.
type distinct[T comparable] struct {
	values []T
	shares []float32
	index  map[T]int
}

func (d *distinct[T]) reset() { *d = distinct[T]{d.values[:0], d.shares[:0], map[T]int{}} }

func (d *distinct[T]) add(value T, share float32) int {
	i, seen := d.index[value]
	if !seen {
		i = len(d.values)
		d.index[value], d.values, d.shares = i, append(d.values, value), append(d.shares, 0)
	}
	d.shares[i] += share
	return i
}

// sharesOf divides the chords' shares among that many rows.
func (e *encoder) sharesOf(rows int) []float32 {
	shares, each := make([]float32, rows), rows/len(e.chords.shares)
	for i := range shares {
		shares[i] = e.chords.shares[i/each] / float32(each)
	}
	return shares
}

// encodeBatch normalises by the batch's own statistics. pointOf gives the results.
func (e *encoder) encodeBatch(frames []music.Keys) {
	e.chords.reset()
	e.patterns.reset()
	e.chordOf, e.rowOf = e.chordOf[:0], e.rowOf[:0]
	for _, keys := range frames {
		e.chordOf = append(e.chordOf, e.chords.add(keys, 1/float32(len(frames))))
	}
	for i, keys := range e.chords.values {
		for key := range piano {
			e.rowOf = append(e.rowOf, e.patterns.add(patternAt(keys, key), e.chords.shares[i]/piano))
		}
	}
	e.tabulate(e.patterns.values, e.patterns.shares)
	x := e.convolve(e.sharesOf(len(e.rowOf)))
	for i := range e.mlp {
		e.mlp[i].addTo(zeroed(&e.hidden[i], len(e.chords.values), e.mlp[i].weight.Cols), x, e.sharesOf(x.Rows))
		x = e.hidden[i]
	}
	e.point.Measure(x, e.chords.shares)
	e.point.Apply(resize(&e.points, x.Rows, x.Cols), x)
}

func (e *encoder) pointOf(frame int) []float32 { return e.points.Row(e.chordOf[frame]) }

// learn takes the gradient of each frame's point in the last batch.
func (e *encoder) learn(gradient *encoderWeights, dPointOf func(frame int) []float32) {
	zeroed(&e.dPoints, e.points.Rows, e.points.Cols)
	for frame, chord := range e.chordOf {
		f32.Add(e.dPoints.Row(chord), e.dPoints.Row(chord), dPointOf(frame))
	}
	const last = mlpLayers - 1
	dy := zeroed(&e.dHidden[last], e.points.Rows, e.points.Cols)
	e.point.Learn(gradient.point, dy, e.hidden[last], e.dPoints, e.chords.shares)
	for i := last; i >= 0; i-- {
		dx := &e.dFeatures
		if i > 0 {
			dx = &e.dHidden[i-1]
		}
		e.mlp[i].learn(gradient.mlp[i], zeroed(dx, e.mlp[i].x.Rows, e.mlp[i].x.Cols), dy)
		dy = *dx
	}
	e.learnConvolutions(gradient, dy)
}

// embedder is the encoder on live weights.
type embedder struct {
	*encoder
	live    *liveWeights
	scratch kernel.ByteScratch
	result  model.Point
}

// NewEmbedder returns an embedder for one goroutine.
func (n *Network) NewEmbedder() model.Embedder {
	e := &embedder{encoder: newEncoder(&n.encoder), live: n.live}
	e.tables, e.rowOf = n.live.tables, make([]int, piano)
	e.Embed(music.Keys{}) // the buffers grow now, and never again
	return e
}

// Embed places a chord in the space.
func (e *embedder) Embed(keys music.Keys) model.Point {
	keys = keys.OnPiano()
	for key := range e.rowOf {
		e.rowOf[key] = int(patternAt(keys, key))
	}
	x := e.convolve(nil)
	for i := range e.mlp {
		active := e.mlp[i].activate(x, nil)
		x = zeroed(&e.hidden[i], 1, e.mlp[i].weight.Cols)
		e.live.mlp[i].MulAdd(x.Data, active.Data, &e.scratch)
	}
	e.point.Apply(kernel.Dense(e.result[:], model.Dimensions), x)
	return e.result
}
