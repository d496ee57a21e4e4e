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
	// Noise is the deviation of the random shift that every weight has while a step's gradient is found.
	Noise float32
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

// ForLanes suits Default to that many frames of music, and to a network that is trained already.
func ForLanes(frames int, trained bool) Recipe {
	r := Default
	r.Steps = min(max(frames/12, 200), r.Steps)
	if trained {
		r.Steps, r.Rate, r.Patience = min(max(frames/200, 60), r.Steps), 2e-3, 3
	}
	return r
}
