package train

import "math"

// Recipe says how to train. The same recipe and data give the same weights on any number of cores.
type Recipe struct {
	Steps  int     // of the optimiser
	Batch  int     // windows in each step
	Shard  int     // windows that one core takes at once; it divides Batch
	Length int     // of a window
	Rate   float32 // the peak: it warms up, then falls along a cosine
	Decay  float32
	// Average is the share of the run over which the weights are averaged; 0 keeps them as they are.
	Average float32
	Checks  int // how many times the valid examples are scored
	// Patience is how many checks in a row may bring no gain before the run ends; 0 is any number.
	Patience int
	Seed     uint64
}

// Default is the recipe for lanes.
var Default = Recipe{Steps: 3000, Batch: 16, Shard: 1, Length: 128, Rate: 6e-3, Decay: 0.05, Checks: 10}

func (r Recipe) rateAt(step int) float32 {
	warm := float64(step) / float64(min(100, r.Steps/10+1))
	return r.Rate * float32(min(warm, 0.5+0.5*math.Cos(math.Pi*float64(step)/float64(r.Steps))))
}

// Thesis is the recipe for the thesis networks. All the windows run side by side, and share the cores within each product.
var Thesis = Recipe{Steps: 400, Batch: 24, Shard: 24, Length: 16, Rate: 3e-3, Decay: 0.05, Checks: 3}

// Words is the recipe for the word embeddings.
var Words = Recipe{Steps: 400, Batch: 32, Shard: 16, Length: 128, Rate: 0.02, Decay: 0.1, Checks: 5}

// ForLanes suits Default to that many frames of music. Bare piano rolls, and
// small collections, do best on faster learning with more decay and averaging.
func ForLanes(frames int, bare bool) Recipe {
	const small = 100_000
	r := Default
	r.Steps = min(max(frames/16, 200), r.Steps)
	if bare || frames < small {
		r.Rate, r.Decay, r.Average = 0.015, 0.3, 0.1
	}
	return r
}

// FineTuning shortens and softens a recipe for a network that is trained already.
func (r Recipe) FineTuning(frames int) Recipe {
	r.Steps, r.Rate, r.Decay = min(max(frames/300, 60), r.Steps), r.Rate/10, 0.02
	r.Average, r.Patience = 0.1, 3
	return r
}
