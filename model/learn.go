package model

import (
	"math/rand/v2"

	"continuo/model/layer"
	"continuo/model/music"
)

// Example is a run of steps to learn from or to score.
type Example struct {
	Kind  Kind
	Steps []ExampleStep
}

// ExampleStep is one step of an Example.
type ExampleStep struct {
	Cue
	Target   music.Frame  // what should be predicted
	Heard    music.Frame  // what the network is then told; it may hold mistakes
	Name     music.Symbol // the chord in force, or NoSymbol
	Imagined bool         // heard as the network's own output, and so not remembered
}

// Play resets the stream and walks it through the example, calling visit before each step is heard.
func (e *Example) Play(s Stream, visit func(*ExampleStep)) {
	for i := range e.Steps {
		step := &e.Steps[i]
		if i == 0 {
			s.Reset(step.Cue)
		} else if last := &e.Steps[i-1]; last.Imagined {
			s.Imagine(last.Heard, step.Cue)
		} else {
			s.Hear(last.Heard, step.Cue)
		}
		visit(step)
	}
}

// Emphasis returns the weights of a step's keys and of its name in the training loss.
// A frame's name repeats for a bar or so, and a chord's voicing matters less than its name.
func (k Kind) Emphasis() (keys, name float32) {
	if k == Changes {
		return 0.15, 3
	}
	return 1, 1.5
}

// Window is the part of an example that one training step learns from.
type Window struct {
	*Example
	From, To int
	// Carry belongs to the learner, which keeps in it the state between one
	// window of an example and the next. From is 0 when the example is new.
	Carry any
}

// Trainable is a network that the trainer can improve in place.
type Trainable interface {
	Network
	Weights() *layer.Arena
	// NewLearner returns a learner for one goroutine, for windows of at most that many steps.
	NewLearner(steps int) (Learner, error)
}

// Learner computes gradients.
type Learner interface {
	// Learn returns the loss summed over the windows' steps, and adds its
	// gradient to a slice laid out like the weights.
	Learn(windows []*Window, gradient []float32, random *rand.Rand) (float32, error)
}
