package train

import (
	"math"

	"github.com/tphakala/simd/f32"
)

const (
	meanKeep   = 0.9
	squareKeep = 0.98
	longest    = 1 // a longer gradient is cut to this length
)

// adam is AdamW. Gorgonia's own solver cannot save its state or decouple the decay.
type adam struct {
	mean, square []float32
	steps        int
}

func newAdam(size int) *adam {
	return &adam{mean: make([]float32, size), square: make([]float32, size)}
}

// step moves the weights, and destroys the gradient.
func (a *adam) step(weights, gradient []float32, rate, decay float32) {
	a.steps++
	if length := float32(math.Sqrt(float64(f32.SumOfSquares(gradient)))); length > longest {
		f32.Scale(gradient, gradient, longest/length)
	}
	const floor = 1e-25 // keeps the moments of unused weights from going denormal
	f32.Affine(a.mean, a.mean, meanKeep, floor)
	f32.AddScaled(a.mean, 1-meanKeep, gradient)
	f32.Mul(gradient, gradient, gradient)
	f32.Affine(a.square, a.square, squareKeep, floor)
	f32.AddScaled(a.square, 1-squareKeep, gradient)

	warmed := func(keep float64) float64 { return 1 - math.Pow(keep, float64(a.steps)) }
	f32.Sqrt(gradient, a.square)
	f32.Affine(gradient, gradient, float32(1/math.Sqrt(warmed(squareKeep))), 1e-8)
	f32.Div(gradient, a.mean, gradient)
	f32.Scale(weights, weights, 1-rate*decay)
	f32.AddScaled(weights, -rate/float32(warmed(meanKeep)), gradient)
}
