package layer

import (
	"math"

	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
)

// Adam is AdamW over one flat slice of weights. Gorgonia's own solver cannot save its state or decouple the decay.
type Adam struct {
	Mean, Square []float32
	Steps        int

	squareKeep float64
	floor      float32
}

// NewAdam returns an optimiser whose mean square keeps squareKeep of itself at each step and gains floor.
// The floor keeps an unused weight's moments from going denormal, and a high one damps weights that are seldom used.
func NewAdam(size int, squareKeep float64, floor float32) *Adam {
	return &Adam{Mean: kernel.Floats(size), Square: kernel.Floats(size), squareKeep: squareKeep, floor: floor}
}

// Step moves the weights against that share of the gradient, shrinks them by rate times decay, and clears the gradient.
func (a *Adam) Step(weights, gradient []float32, share, rate, decay float32) {
	const (
		meanKeep = 0.9
		block    = 2048 // the passes over one block stay in the first-level cache
	)
	a.Steps++
	warmed := func(keep float64) float64 { return 1 - math.Pow(keep, float64(a.Steps)) }
	unbias, stride := float32(1/math.Sqrt(warmed(a.squareKeep))), rate/float32(warmed(meanKeep))
	for from := 0; from < len(weights); from += block {
		to := min(from+block, len(weights))
		w, g, mean, square := weights[from:to], gradient[from:to], a.Mean[from:to], a.Square[from:to]
		f32.Scale(g, g, share)
		f32.Affine(mean, mean, meanKeep, 1e-25)
		f32.AddScaled(mean, 1-meanKeep, g)
		f32.Mul(g, g, g)
		f32.Affine(square, square, float32(a.squareKeep), a.floor)
		f32.AddScaled(square, float32(1-a.squareKeep), g)

		f32.Sqrt(g, square)
		f32.Affine(g, g, unbias, 1e-8)
		f32.Div(g, mean, g)
		f32.Scale(w, w, 1-rate*decay)
		f32.AddScaled(w, -stride, g)
		clear(g)
	}
}
