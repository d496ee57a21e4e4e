// Package adam is the optimiser of the melody models.
package adam

import (
	"math"

	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
)

const (
	momentum, patience = 0.9, 0.99
	// floor keeps the moments of an idle weight out of the slow subnormal range.
	floor = 1e-12
	block = 1024 // floats that stay in the first-level cache through one update
)

// Optimiser is Adam over one flat slice of weights, with decoupled weight decay.
type Optimiser struct {
	weights, gradient, mean, square []float32
	scratch                         [block]float32
	steps                           float64
}

// New returns an optimiser that reads the gradient and writes the weights.
func New(weights, gradient []float32) *Optimiser {
	return &Optimiser{weights: weights, gradient: gradient, mean: kernel.Floats(len(weights)), square: kernel.Floats(len(weights))}
}

// Step moves the weights against the gradient, shrinks them by rate times decay, and clears the gradient.
func (o *Optimiser) Step(rate, decay float32) {
	o.steps++
	size := rate * float32((1-momentum)/(1-math.Pow(momentum, o.steps))*math.Sqrt((1-math.Pow(patience, o.steps))/(1-patience)))
	for at := 0; at < len(o.weights); at += block {
		n := min(block, len(o.weights)-at)
		w, g, mean, square, t := o.weights[at:][:n], o.gradient[at:][:n], o.mean[at:][:n], o.square[at:][:n], o.scratch[:n]
		f32.Affine(mean, mean, momentum, floor)
		f32.Add(mean, mean, g)
		f32.Affine(square, square, patience, floor*1e4)
		f32.FMA(square, g, g, square)
		f32.Sqrt(t, square)
		f32.Div(t, mean, t)
		f32.Scale(w, w, 1-rate*decay)
		f32.AddScaled(w, -size, t)
		clear(g)
	}
}

// Rate returns the share of the peak learning rate to use when that share of
// training is done: a short rise, then a straight fall to zero.
func Rate(done float32) float32 { return min(0.05+done*25, 1-done) }
