// Package adam is how the melody models set up and schedule their optimiser.
package adam

import "continuo/model/layer"

// Optimiser is layer.Adam bound to one slice of weights and its gradient.
type Optimiser struct {
	adam              *layer.Adam
	weights, gradient []float32
}

// New returns an optimiser that reads the gradient and writes the weights.
func New(weights, gradient []float32) *Optimiser {
	return &Optimiser{layer.NewAdam(len(weights), 0.99, 1e-10), weights, gradient}
}

// Step moves the weights against the gradient, shrinks them by rate times decay, and clears the gradient.
func (o *Optimiser) Step(rate, decay float32) { o.adam.Step(o.weights, o.gradient, 1, rate, decay) }

// Rate returns the share of the peak learning rate to use when that share of
// training is done: a short rise, then a straight fall to zero.
func Rate(done float32) float32 { return min(0.05+done*25, 1-done) }
