package kernel

import (
	"math"

	"github.com/tphakala/simd/f32"
)

// squashKernel sets vectors of 16 floats to height/(1 + 2^(rate·src)) + floor.
// Only AVX-512 has one: there the library's 8-wide code was a sixth of a live step.
type squashKernel func(dst, src *float32, vectors int, rate, height, floor float32)

// Sigmoid sets dst to the logistic function of src, which may be dst.
func Sigmoid(dst, src []float32) {
	done := active.squashFront(dst, src, -math.Log2E, 1, 0)
	f32.Sigmoid(dst[done:], src[done:])
}

// Tanh sets dst to the hyperbolic tangent of src, which may be dst.
func Tanh(dst, src []float32) {
	done := active.squashFront(dst, src, -2*math.Log2E, 2, -1)
	f32.Tanh(dst[done:], src[done:])
}

func (s *set) squashFront(dst, src []float32, rate, height, floor float32) (done int) {
	vectors := min(len(dst), len(src)) / 16
	if s.squash == nil || vectors == 0 {
		return 0
	}
	s.squash(&dst[0], &src[0], vectors, rate, height, floor)
	return 16 * vectors
}
