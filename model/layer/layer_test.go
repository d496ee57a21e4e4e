package layer

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
	"continuo/model/modelfile"
)

func noise(random *rand.Rand, rows, cols int) kernel.Matrix {
	m := kernel.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = 2*random.Float32() - 1
	}
	return m
}

func requireClose(t *testing.T, what string, got, want []float32) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) < 1e-4) {
			t.Fatalf("%s: element %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

// requireSlopes compares some of a gradient's elements with finite differences.
func requireSlopes(t *testing.T, what string, values, gradient []float32, loss func() float32) {
	t.Helper()
	const nudge = 0.01
	for i := 0; i < len(values); i += 1 + len(values)/40 {
		original := values[i]
		values[i] = original + nudge
		up := loss()
		values[i] = original - nudge
		slope := (up - loss()) / (2 * nudge)
		if values[i] = original; !(math.Abs(float64(slope-gradient[i])) < 5e-3) {
			t.Fatalf("%s: the gradient of element %d is %v, but the loss slopes by %v", what, i, gradient[i], slope)
		}
	}
}

func TestPackedProductsMatchPlainOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, cols := range []int{1, 64, 65, 200} {
		a, b, base := noise(random, 7, 30), noise(random, 30, cols), noise(random, 7, cols)
		got, want := kernel.NewMatrix(7, cols), kernel.NewMatrix(7, cols)
		var flipped Transpose
		var packed Packed
		flipped.Of(b)
		packed.Of(flipped.T())
		packed.Product(got, base, a)
		kernel.Sgemm(want, base, a, b)
		requireClose(t, "product", got.Data, want.Data)

		got, want = kernel.NewMatrix(30, cols), kernel.NewMatrix(30, cols)
		LearnProduct(got, a, base)
		kernel.Mul(want, a.T(), base)
		requireClose(t, "gradient", got.Data, want.Data)
	}
}

func TestUnrolledLSTMMatchesLiveStepsAndFiniteDifferences(t *testing.T) {
	const rows, steps, in, hidden = 2, 4, 5, 70
	random, lay := rand.New(rand.NewPCG(1, 1)), func(a *Arena) LSTM { return NewLSTM(a, "lstm", in, hidden) }
	weights, lstm := Lay(lay)
	weights.Randomise(random)
	x, dOut, out := noise(random, rows*steps, in), noise(random, rows*steps, hidden), kernel.NewMatrix(rows*steps, hidden)
	for _, dropout := range []float32{0.3, 0} {
		gradients, gradient := Lay(lay)
		unrolled, dx := lstm.Unroll(&gradient, rows, steps, dropout), kernel.NewMatrix(rows*steps, in)
		loss := func() float32 {
			unrolled.Forward(out.Data, x, NewState(rows*hidden), rand.New(rand.NewPCG(2, 2)))
			return f32.DotProduct(out.Data, dOut.Data)
		}
		loss()
		unrolled.Backward(dx, x, dOut.Data)
		requireSlopes(t, "weights", weights.Data, gradients.Data, loss)
		requireSlopes(t, "input", x.Data, dx.Data, loss)
		loss()
	}
	state := NewState(rows * hidden)
	for step := range steps {
		lstm.Step(state, state, x.Slice(step*rows, (step+1)*rows), make([]float32, Gates*rows*hidden))
		requireClose(t, "live step", state.Output, out.Data[step*rows*hidden:][:rows*hidden])
	}
}

func TestNormWeighsRowsByTheirShares(t *testing.T) {
	random, lay := rand.New(rand.NewPCG(1, 1)), func(a *Arena) Norm { return NewNorm(a, "norm", 3) }
	_, norm := Lay(lay)
	_, gradient := Lay(lay)
	copy(norm.Gain, []float32{1, 0, -0.5})
	x, dy, y, dx := noise(random, 5, 3), noise(random, 5, 3), kernel.NewMatrix(5, 3), kernel.NewMatrix(5, 3)
	f32.Scale(x.Data, x.Data, 5) // far above the variance's floor
	shares, run := []float32{0.4, 0.1, 0.1, 0.2, 0.2}, norm.NewNormaliser()
	loss := func() float32 {
		run.Measure(x, shares)
		run.Apply(y, x)
		return f32.DotProduct(y.Data, dy.Data)
	}
	loss()
	run.Keep()
	live, mean, square := kernel.NewMatrix(5, 3), make([]float32, 3), make([]float32, 3)
	norm.NewNormaliser().Apply(live, x)
	for i, value := range live.Data {
		mean[i%3], square[i%3] = mean[i%3]+shares[i/3]*value, square[i%3]+shares[i/3]*value*value/4
	}
	requireClose(t, "mean", mean, []float32{0, 0, 0})
	requireClose(t, "variance", square, []float32{1, 1.0 / 4, 1.0 / 16})
	run.Learn(gradient, dx, x, dy, shares)
	requireSlopes(t, "input", x.Data, dx.Data, loss)
	requireSlopes(t, "gain", norm.Gain, gradient.Gain, loss)
	requireSlopes(t, "shift", norm.Shift, gradient.Shift, loss)
}

func TestLogisticLossStaysFiniteAtAnyLogit(t *testing.T) {
	questions := NewLogistic(4)
	copy(questions.Truth, []float32{1, 0, 1, 0})
	copy(questions.Weight, []float32{2, 1, 1, 0})
	logits := []float32{0, 1e30, 1e30, 1e30}
	requireClose(t, "loss", []float32{questions.Loss(logits)}, []float32{2*math.Ln2 + 80})
	questions.Gradient(logits)
	requireClose(t, "gradient", logits, []float32{-1, 1, 0, 0})
}

func TestArenaLoadsOnlyItsOwnShapes(t *testing.T) {
	of := func(cols int) *Arena {
		a, _ := Lay(func(a *Arena) Dense { return NewDense(a, "dense", 3, cols) })
		return a
	}
	stored, loaded, file := of(5), of(5), &modelfile.File{Tensors: map[string]modelfile.Tensor{}}
	stored.Randomise(rand.New(rand.NewPCG(1, 1)))
	stored.Store(file)
	if err := loaded.Load(file); err != nil || !slices.Equal(loaded.Data, stored.Data) {
		t.Errorf("the weights changed on the way: %v", err)
	}
	if of(6).Load(file) == nil {
		t.Error("a wider layer loaded them")
	}
}
