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

// step moves the weights by that share of the gradient, which it destroys. It refuses one that is not finite.
func (a *adam) step(weights, gradient []float32, share, rate, decay float32) (finite bool) {
	const block = 2048 // the passes over one block stay in the first-level cache
	length := share * float32(math.Sqrt(float64(f32.SumOfSquares(gradient))))
	if !(length <= math.MaxFloat32) {
		return false
	}
	if a.steps++; length > longest {
		share *= longest / length
	}
	warmed := func(keep float64) float64 { return 1 - math.Pow(keep, float64(a.steps)) }
	unbias, stride := float32(1/math.Sqrt(warmed(squareKeep))), rate/float32(warmed(meanKeep))
	for from := 0; from < len(weights); from += block {
		to := min(from+block, len(weights))
		w, g, mean, square := weights[from:to], gradient[from:to], a.mean[from:to], a.square[from:to]
		f32.Scale(g, g, share)
		const floor = 1e-25 // keeps the moments of unused weights from going denormal
		f32.Affine(mean, mean, meanKeep, floor)
		f32.AddScaled(mean, 1-meanKeep, g)
		f32.Mul(g, g, g)
		f32.Affine(square, square, squareKeep, floor)
		f32.AddScaled(square, 1-squareKeep, g)

		f32.Sqrt(g, square)
		f32.Affine(g, g, unbias, 1e-8)
		f32.Div(g, mean, g)
		f32.Scale(w, w, 1-rate*decay)
		f32.AddScaled(w, -stride, g)
	}
	return true
}
