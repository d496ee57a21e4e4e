package model

import (
	"math"
	"math/rand/v2"

	"continuo/model/music"
)

// Draw steers Sample. Keys are decided from the top down.
type Draw struct {
	Random      *rand.Rand
	Temperature float32    // 1 is the network's own belief
	Allowed     music.Keys // no other key is chosen
	Given       music.Frame
	Decided     music.Keys // keys that take their value from Given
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

// Restrikes is Choice.Restrike, by Kind, for a network that has no belief about it: never within frames, always at a change.
var Restrikes = [...]float32{Frames: -1e3, Changes: 1e3}

// Decide adds one key to the frame, or not. Every network samples through it.
func (d *Draw) Decide(frame *music.Frame, c Choice) (sounds, struck bool) {
	switch {
	case d.Decided.Has(c.Pitch):
		sounds, struck = d.Given.Sounding.Has(c.Pitch), d.Given.Struck.Has(c.Pitch)
	case !d.Allowed.Has(c.Pitch):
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
