package thesis

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"continuo/model"
	"continuo/model/dataset"
	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
	"continuo/model/testkit"
)

func randomExample(random *rand.Rand) *model.Example {
	roll := make([]music.Keys, 3+random.IntN(4))
	for i := range roll {
		for range random.IntN(6) {
			roll[i] = roll[i].With(music.LowestKey + music.Pitch(random.IntN(piano)))
		}
	}
	roll[1] = roll[0]
	return dataset.Roll(roll, 0)
}

// scrambled returns a network whose gains and shifts are random too.
func scrambled(shape Shape) *Network {
	n, random := New(shape), rand.New(rand.NewPCG(1, 2))
	n.arena.Randomise(random)
	n.arena.Each(func(name string, _ int, values []float32) {
		if strings.HasSuffix(name, "gain") || strings.HasSuffix(name, "shift") {
			for i := range values {
				values[i] = 0.6 * (random.Float32() - 0.5)
			}
		}
	})
	return n
}

func forEachShape(t *testing.T, test func(*testing.T, *Network)) {
	for _, simple := range []bool{false, true} {
		if simple || !testkit.Racing() { // the reference DenseNet is slow under the race detector
			t.Run(fmt.Sprint("simple=", simple), func(t *testing.T) { test(t, scrambled(Shape{simple, 72})) })
		}
	}
}

// The reference is the network as a textbook gives it, in float64, with no tables, folding or sharing.
type rows = [][]float64

func weight(m kernel.Matrix, i, j int) float64 { return float64(m.Row(i)[j]) }

func times(x []float64, m kernel.Matrix) []float64 {
	y := make([]float64, m.Cols)
	for i, value := range x {
		for j, w := range m.Row(i) {
			y[j] += value * float64(w)
		}
	}
	return y
}

func normalised(x rows, floor float64, norms ...layer.Norm) rows {
	var gain, shift []float32
	for _, n := range norms {
		gain, shift = append(gain, n.Gain...), append(shift, n.Shift...)
	}
	y := make(rows, len(x))
	for j := range x[0] {
		var mean, square float64
		for _, row := range x {
			mean, square = mean+row[j]/float64(len(x)), square+row[j]*row[j]/float64(len(x))
		}
		for i, row := range x {
			y[i] = append(y[i], max(floor, (row[j]-mean)/math.Sqrt(square-mean*mean+1e-5)*float64(1+gain[j])+float64(shift[j])))
		}
	}
	return y
}

func convolved(x rows, filters int, w func(tap, in int) []float32) rows {
	y := make(rows, len(x))
	for at := range x {
		y[at] = make([]float64, filters)
		for tap := range taps {
			if key := at%piano + tap - below; key >= 0 && key < piano {
				for in, value := range x[at+tap-below] {
					for out, factor := range w(tap, in) {
						y[at][out] += value * float64(factor)
					}
				}
			}
		}
	}
	return y
}

func referencePoints(w *encoderWeights, frames []music.Keys) rows {
	var x rows
	for _, keys := range frames {
		for p := range music.Piano.All() {
			x = append(x, []float64{float64(keys.Window(p, 1))})
		}
	}
	x = convolved(x, w.first.Cols, func(tap, _ int) []float32 { return w.first.Row(tap) })
	for r := 0; r < readers && !w.simple; r++ {
		both := kernel.Dense(slices.Concat(w.stem[r].weight.Data, w.grown[r].weight.Data), w.stem[r].weight.Cols)
		active := normalised(x, 0, w.stem[r].norm, w.grown[r].norm)
		if r < denseLayers {
			for at, fresh := range convolved(active, growth, func(tap, in int) []float32 { return both.Row(in)[tap*growth:][:growth] }) {
				x[at] = append(x[at], fresh...)
			}
			continue
		}
		x = nil
		for pair := range slices.Chunk(active, 2) {
			for j := range pair[0] {
				pair[0][j] = (pair[0][j] + pair[1][j]) / 2
			}
			x = append(x, times(pair[0], both))
		}
	}
	for _, s := range w.mlp {
		active := slices.Concat(normalised(x, 0, s.norm)...)
		x = nil
		for row := range slices.Chunk(active, s.weight.Rows) {
			x = append(x, times(row, s.weight))
		}
	}
	return normalised(x, math.Inf(-1), w.point)
}

// heard returns the frame before each step.
func heard(examples []*model.Example) (frames []music.Keys) {
	for _, e := range examples {
		frames = append(frames, music.Keys{})
		for _, step := range e.Steps[:len(e.Steps)-1] {
			frames = append(frames, step.Heard.Sounding)
		}
	}
	return frames
}

func referenceLoss(n *Network, examples []*model.Example) (loss float64) {
	points, logistic := referencePoints(&n.encoder, heard(examples)), func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	for _, e := range examples {
		var output, cell [depth][FullWidth]float64
		for _, step := range e.Steps {
			x := points[0]
			for i, lstm := range n.lstm {
				var sums [layer.Gates][]float64
				for g := range sums {
					sums[g] = times(x, lstm.Input[g].Weight)
					for j, recurrent := range times(output[i][:n.Width], lstm.Recurrent[g]) {
						sums[g][j] += recurrent + weight(lstm.Input[g].Bias, 0, j)
					}
				}
				for j := range n.Width {
					cell[i][j] = logistic(sums[1][j])*cell[i][j] + logistic(sums[0][j])*math.Tanh(sums[3][j])
					output[i][j] = logistic(sums[2][j]) * math.Tanh(cell[i][j])
				}
				x = output[i][:n.Width]
			}
			for key, logit := range times(x, n.keys.Weight) {
				sign := 2*float64(step.Target.Sounding.Window(music.LowestKey+music.Pitch(key), 1)) - 1
				loss -= math.Log(logistic(sign * (logit + weight(n.keys.Bias, 0, key) + priorLogit)))
			}
			points = points[1:]
		}
	}
	return loss
}

// lossOf returns a function that learns from two fixed examples of different lengths.
func lossOf(t *testing.T, n model.Trainable) (learn func(gradient []float32) float64, examples []*model.Example) {
	t.Helper()
	random := rand.New(rand.NewPCG(3, 4))
	learner, err := n.NewLearner(6)
	if err != nil {
		t.Fatal(err)
	}
	examples = []*model.Example{randomExample(random), randomExample(random)}
	examples[1].Steps = examples[1].Steps[:2]
	return func(gradient []float32) float64 {
		loss, err := learner.Learn([]*model.Window{{Example: examples[0], To: len(examples[0].Steps)}, {Example: examples[1], To: 2}}, gradient, random)
		if err != nil {
			t.Fatal(err)
		}
		return float64(loss)
	}, examples
}

func requireReferenceLoss(t *testing.T, n *Network) {
	learn, examples := lossOf(t, n)
	if got, want := learn(make([]float32, len(n.arena.Data))), referenceLoss(n, examples); math.Abs(got-want) > 1e-5*want {
		t.Errorf("the graph's loss is %v, and the textbook's %v", got, want)
	}
}

func TestTrainingComputesTheTextbookNetwork(t *testing.T) { forEachShape(t, requireReferenceLoss) }

// Gorgonia's silent faults depend on sizes, so a small network cannot vouch for the large one.
func TestTrainingComputesItAtFullSize(t *testing.T) {
	if testing.Short() || testkit.Racing() {
		t.Skip("37 million weights")
	}
	requireReferenceLoss(t, scrambled(Shape{Width: FullWidth}))
}

// requireGradients nudges each tensor along its own gradient.
func requireGradients(t *testing.T, n model.Trainable) {
	learn, _ := lossOf(t, n)
	gradient, spare := make([]float32, len(n.Weights().Data)), make([]float32, len(n.Weights().Data))
	learn(gradient)
	n.Weights().Each(func(name string, offset int, values []float32) {
		if strings.HasSuffix(name, "mean") || strings.HasSuffix(name, "variance") {
			return
		}
		part, original, length := gradient[offset:][:len(values)], slices.Clone(values), 0.0
		for _, g := range part {
			length += float64(g * g)
		}
		length = math.Sqrt(length)
		nudge := min(0.004/length, 0.02)
		at := func(by float64) float64 {
			for i := range values {
				values[i] = original[i] + float32(by/length)*part[i]
			}
			defer copy(values, original)
			return learn(spare)
		}
		if slope := (at(nudge) - at(-nudge)) / (2 * nudge); !(math.Abs(slope-length) < 0.08*length+1e-3) {
			t.Errorf("%s: the gradient's length is %.4f, but the loss slopes by %.4f", name, length, slope)
		}
	})
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	if testkit.Racing() {
		t.Skip("arithmetic alone, and slow under the race detector")
	}
	requireGradients(t, scrambled(Shape{Width: 72}))
	requireGradients(t, scrambled(Shape{Simple: true, Width: 12}).NewAutoencoder(rand.New(rand.NewPCG(1, 1))))
}

func TestLivePlayMatchesTraining(t *testing.T) {
	forEachShape(t, func(t *testing.T, n *Network) {
		learn, examples := lossOf(t, n)
		want := learn(make([]float32, len(n.arena.Data)))
		frames := heard(examples)
		n.settleOn(frames)
		embedder := n.NewEmbedder()
		for i, point := range referencePoints(&n.encoder, frames) {
			var squares float64
			for j, got := range embedder.Embed(frames[i]) {
				squares += math.Pow(float64(got)-point[j], 2)
			}
			if miss := math.Sqrt(squares / model.Dimensions); miss > 0.2 { // so small a batch magnifies the rounding
				t.Errorf("%v: 8 bits move coordinates of unit size by %v", frames[i], miss)
			}
		}
		got, s := 0.0, n.NewStream(model.Frames)
		for _, e := range examples {
			e.Play(s, func(step *model.ExampleStep) { got += float64(s.Score(step.Target)) })
		}
		if math.Abs(got-want) > 0.02 {
			t.Errorf("the stream's loss is %v, and training's %v", got, want)
		}
	})
}

func TestStateCarriesFromWindowToWindow(t *testing.T) {
	n := scrambled(Shape{Simple: true, Width: MinWidth})
	example := dataset.Roll(slices.Repeat([]music.Keys{{}}, 6), 0) // silence, so that every batch has the same statistics
	lossBy := func(length int) (total float32) {
		learner, _ := n.NewLearner(length)
		for w := (&model.Window{Example: example}); w.To < len(example.Steps); {
			w.From, w.To = w.To, w.To+length
			loss, err := learner.Learn([]*model.Window{w}, make([]float32, len(n.arena.Data)), rand.New(rand.NewPCG(1, 1)))
			if err != nil {
				t.Fatal(err)
			}
			total += loss
		}
		return total
	}
	if whole, parts := lossBy(6), lossBy(2); math.Abs(float64(whole-parts)) > 1e-3 {
		t.Errorf("the loss is %v in one window and %v in three", whole, parts)
	}
}

func BenchmarkFullSize(b *testing.B) {
	n := scrambled(Shape{Width: FullWidth})
	n.Settle(randomExample)
	s, embedder := n.NewStream(model.Frames), n.NewEmbedder()
	chord := func(i int) music.Keys { return music.KeysOf(43, 55, 62, 71).Up(i % 12) }
	b.Run("step", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			s.Hear(music.Strike(chord(i)), model.Cue{})
		}
	})
	b.Run("embed", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			embedder.Embed(chord(i))
		}
	})
}
