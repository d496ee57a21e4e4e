package train

import (
	"math"

	"github.com/tphakala/simd/f32"

	"continuo/model/layer"
)

const (
	squareKeep = 0.98
	longest    = 1 // a longer gradient is cut to this length
)

type adam struct{ *layer.Adam }

func newAdam(size int) adam { return adam{layer.NewAdam(size, squareKeep, 1e-25)} }

// step moves the weights by that share of the gradient, which it destroys. It refuses one that is not finite.
func (a adam) step(weights, gradient []float32, share, rate, decay float32) (finite bool) {
	length := share * float32(math.Sqrt(float64(f32.SumOfSquares(gradient))))
	if !(length <= math.MaxFloat32) {
		return false
	}
	if length > longest {
		share *= longest / length
	}
	a.Step(weights, gradient, share, rate, decay)
	return true
}
