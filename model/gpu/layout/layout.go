// Package layout holds the values that pass between Go and the kernels, and
// writes them out, with the networks' constants, as the kernels' header.
package layout

import (
	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/compose"
	"continuo/model/lanes"
	"continuo/model/music"
	"continuo/model/recall"
	"continuo/model/space"
)

const (
	// Threads is the size of every block.
	Threads = 256
	// Columns is how many columns of a large matrix one block multiplies.
	Columns = 8
)

// Steering is a model.Draw.
type Steering struct {
	Seed                    uint64
	Allowed, Decided        music.Keys
	Given                   music.Frame
	Onset                   [128]float32
	Temperature, Stir, Hold float32
}

// SteeringOf copies a draw.
func SteeringOf(d *model.Draw, seed uint64) Steering {
	return Steering{seed, d.Allowed, d.Decided, d.Given, d.Onset, d.Temperature, d.Stir, d.Hold}
}

// Drawn is one sampled step.
type Drawn struct {
	Frame   music.Frame
	Chances model.Chances
	Cost    float32
	// Loss is the step's whole negative log-likelihood, restrikes included.
	Loss float32
}

// AddTo counts the step in the draw that steered it, and returns it.
func (drawn *Drawn) AddTo(d *model.Draw) music.Frame {
	if d.Cost += drawn.Cost; d.Chances != nil {
		f32.Add(d.Chances[:], d.Chances[:], drawn.Chances[:])
	}
	return drawn.Frame
}

// LanesStep is a lanes stream, and what is asked of it.
type LanesStep struct {
	State    lanes.State
	Past     lanes.Past
	Ballot   lanes.Ballot
	Prospect lanes.Prospect
	Steering Steering
}

// LanesFan is a compose.Fan.
type LanesFan struct {
	From                LanesStep
	Paths, Steps, Entry int32
	Spread              float32
	Held                music.Keys
	Stir                [compose.LongestPath]float32
	Next                [compose.LongestPath]lanes.Prospect
	Recall              recall.Frozen
}

// ThesisDraw asks for a sample of a thesis stream.
type ThesisDraw struct {
	Last     music.Keys
	Logits   [music.PianoKeys]float32
	Steering Steering
}

// shared lists the types that kernels take pointers to.
var shared = []any{Drawn{}, LanesFan{}, compose.Path{}, ThesisDraw{}, space.Match{}}
