// Package model says what every network can do, so that the engine, the
// trainer and the scorer work with any architecture on any device.
package model

import (
	"continuo/model/music"
)

// Dimensions is the size of the chord space.
const Dimensions = 50

// In the space of a Turning network, the first Turned numbers of a point are PerClass for each pitch class from C.
const (
	PerClass = 4
	Turned   = 12 * PerClass
)

// Point is a chord's place in the space: for lanes, four numbers for each
// pitch class from C, then register and size.
type Point [Dimensions]float32

// Kind says what one step of a stream is.
type Kind uint8

const (
	// Frames step by sixteenth notes.
	Frames Kind = iota
	// Changes step from chord to chord, however long each lasts.
	Changes
)

// Cue is what is known of a step before it sounds.
type Cue struct {
	Style music.Style
	Place music.Place
}

// Names holds a chance for each chord symbol.
type Names [music.Symbols]float32

// Chances holds a chance for each key of the piano, from A0.
type Chances [music.PianoKeys]float32

// Network is a set of weights. It is safe to share between goroutines.
type Network interface {
	// NewStream returns a stream that has heard nothing.
	NewStream(Kind) Stream
	// NewEmbedder returns an embedder for one goroutine.
	NewEmbedder() Embedder
}

// Turning is a network in whose space transposing a chord rotates its point.
type Turning interface{ Turns() }

// Heavy is a network whose steps are so costly that fewer futures should be drawn.
type Heavy interface{ Heavy() }

// Embedder places chords in the space without allocating.
type Embedder interface {
	Embed(music.Keys) Point
}

// Stream follows one piece of music and predicts its next step. It belongs to
// one goroutine, and no method allocates, blocks or locks. Keys beyond the
// piano are folded into it by octaves.
type Stream interface {
	// Reset forgets everything; first describes the first step.
	Reset(first Cue)
	// Hear advances by one step of the player's, and remembers it.
	Hear(frame music.Frame, next Cue)
	// Imagine advances without remembering: a network that recalls its own output freezes.
	Imagine(frame music.Frame, next Cue)
	// Fork makes this stream a copy of another of the same network and kind.
	// The copy borrows its memories, so it may only Imagine until it is Reset.
	Fork(from Stream)
	// Score returns the negative log-likelihood of the next step, in nats.
	Score(music.Frame) float32
	// Sample draws the next step.
	Sample(*Draw) music.Frame
	// Names returns the chance of each chord at the next step. The stream keeps the result.
	Names() *Names
}
