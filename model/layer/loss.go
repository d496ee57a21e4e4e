package layer

import (
	"math"

	"github.com/tphakala/simd/f32"
)

// Logistic is a set of weighted yes-or-no questions, answered by logits.
type Logistic struct {
	Truth, Weight []float32
	scratch       []float32
}

// NewLogistic makes n questions, all false and weightless.
func NewLogistic(n int) Logistic {
	return Logistic{make([]float32, n), make([]float32, n), make([]float32, n)}
}

// Loss returns the weighted negative log-likelihood.
func (l Logistic) Loss(logits []float32) float32 {
	against := l.scratch // each logit, signed so that positive is wrong
	f32.Affine(against, l.Truth, -2, 1)
	f32.Mul(against, against, logits)
	f32.Clamp(against, against, -30, 80)
	f32.ExpInPlace(against)
	f32.AddScalar(against, against, 1)
	f32.LogInPlace(against)
	return f32.DotProduct(against, l.Weight)
}

// Gradient replaces the logits with the gradient of Loss.
func (l Logistic) Gradient(logits []float32) {
	f32.Clamp(logits, logits, -20, 20) // smaller chances would breed denormals
	f32.SigmoidInPlace(logits)
	f32.Sub(logits, logits, l.Truth)
	f32.Mul(logits, logits, l.Weight)
}

// Softmax turns logits into chances.
func Softmax(logits []float32) {
	f32.AddScalar(logits, logits, -f32.Max(logits))
	f32.Clamp(logits, logits, -30, 0)
	f32.ExpInPlace(logits)
	f32.Scale(logits, logits, 1/f32.Sum(logits))
}

// Choose returns the weighted loss of softmax chances against the right
// choice, and replaces them with the gradient of their logits.
func Choose(chances []float32, right int, weight float32) float32 {
	loss := -weight * float32(math.Log(float64(chances[right])))
	chances[right]--
	f32.Scale(chances, chances, weight)
	return loss
}
