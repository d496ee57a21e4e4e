// Package model says what every network can do, so that the engine, the
// trainer and the scorer work with any architecture on any device.
package model

import (
	"math"
	"math/rand/v2"

	"continuo/model/music"
)

// Dimensions is the size of the chord space.
const Dimensions = 50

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

// Draw steers Sample. Keys are decided from the top down.
type Draw struct {
	Random      *rand.Rand
	Temperature float32    // 1 is the network's own belief
	Allowed     music.Keys // no other key is chosen
	Given       music.Frame
	Decided     music.Keys // keys that take their value from Given
	Voices      int        // the most keys that may sound; 0 is any number
	// Onset is added to the logit of starting each pitch, before the temperature.
	Onset [128]float32
	// Stir is added likewise for every pitch, and Hold to the logit of a sounding key going on.
	Stir, Hold float32
	// Chances, if set, gains each key's chance given the keys drawn above it.
	// The mean over draws is the key's chance in the next step.
	Chances *Chances
	// Cost gains the negative log-likelihood of each drawn step, without the steering.
	Cost float32
}

// Choice is a network's belief about one key, as logits.
type Choice struct {
	Pitch            music.Pitch
	Sounds, Restrike float32
	WasSounding      bool
}

// Decide adds one key to the frame, or not. Every network samples through it.
func (d *Draw) Decide(frame *music.Frame, c Choice) (sounds, struck bool) {
	switch {
	case d.Decided.Has(c.Pitch):
		sounds, struck = d.Given.Sounding.Has(c.Pitch), d.Given.Struck.Has(c.Pitch)
	case !d.Allowed.Has(c.Pitch) || d.Voices > 0 && frame.Sounding.Count() >= d.Voices:
	case c.WasSounding:
		sounds = d.toss(c.Sounds + d.Hold)
		struck = sounds && d.toss(c.Restrike+d.Onset[c.Pitch]+d.Stir-d.Hold)
	default:
		sounds = d.toss(c.Sounds + d.Onset[c.Pitch] + d.Stir)
		struck = sounds
	}
	if d.Chances != nil {
		d.Chances[c.Pitch-music.LowestKey] += logistic(c.Sounds)
	}
	if sounds {
		frame.Sounding = frame.Sounding.With(c.Pitch)
		d.Cost -= float32(math.Log(float64(logistic(c.Sounds)) + 1e-12))
	} else if c.Sounds > negligible/2 {
		d.Cost -= float32(math.Log(float64(logistic(-c.Sounds)) + 1e-12))
	}
	if struck {
		frame.Struck = frame.Struck.With(c.Pitch)
	}
	return sounds, struck
}

// negligible is the logit of a chance under one in a hundred thousand.
const negligible = -12

func (d *Draw) toss(logit float32) bool {
	logit /= d.Temperature
	return logit > negligible && d.Random.Float32() < logistic(logit)
}

func logistic(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }

// NextChances estimates each key's chance in the next step from that many draws.
// It changes the draw's steering.
func NextChances(s Stream, d *Draw, draws int, chances *Chances) {
	*chances = Chances{}
	*d = Draw{Random: d.Random, Temperature: 1, Allowed: music.Piano, Chances: chances}
	for range draws {
		s.Sample(d)
	}
	for key := range chances {
		chances[key] /= float32(draws)
	}
	d.Chances = nil
}

// FromChances names chords for a network that only predicts keys, by treating
// the twelve pitch classes as independent.
func (n *Names) FromChances(chances *Chances) {
	absent := [12]float32{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}
	for key, chance := range chances {
		absent[(music.LowestKey + music.Pitch(key)).Class()] *= 1 - chance
	}
	var total float32
	for symbol := range n {
		tones := music.Symbol(symbol).Chord().Tones()
		n[symbol] = 1
		for class, chance := range absent {
			if tones.Has(music.Class(class)) {
				chance = 1 - chance
			}
			n[symbol] *= chance + 0.02
		}
		total += n[symbol]
	}
	for symbol := range n {
		n[symbol] /= total
	}
}
