package harmony

import (
	"math"
	"time"

	"continuo/model"
	"continuo/model/ear"
	"continuo/model/music"
)

// Passage is the notes played under one harmony.
type Passage struct {
	Chord music.Chord
	// Keys is the evidence for the chord, and Melody the tune over it.
	Keys, Melody music.Keys
	// Tune weighs each pitch class of the melody, the note that came with the chord most.
	Tune  [12]float32
	guess bool // under three pitch classes have come so far
	bass  music.Pitch
	began time.Duration
}

// turn is what a group of notes does to the harmony.
type turn int

const (
	same    turn = iota
	revised      // the same passage, now known to be another chord
	begun
)

// follower cuts a performance into passages as it arrives.
type follower struct {
	Passage
	started bool
	last    time.Duration
	tune    music.Keys // the sounding keys that are melody
}

// accompaniment returns the struck and the sounding keys that speak for the harmony.
func (f *follower) accompaniment(g ear.Group, keep Keep) (struck, sounding music.Keys) {
	f.tune = f.tune.And(g.Sounding).Minus(g.Keys).Or(g.Melody)
	struck, sounding = g.Keys.Minus(g.Melody), g.Sounding.Minus(f.tune)
	top := g.Melody.Lowest()
	switch {
	case sounding.Empty() && !keep.Melody(): // a broken chord with nothing under it
		return g.Keys, g.Sounding
	case struck.Count() >= 2 && top-struck.Highest() <= 5, !struck.Empty() && sounding.Classes().Count() == 2:
		return struck.With(top), sounding.With(top) // the top of a block chord is both tune and harmony
	}
	return struck, sounding
}

// turnOf says what a group would do. It does not change the passage.
func (f *follower) turnOf(at time.Duration, struck, sounding music.Keys) turn {
	const longSilence = 4 * time.Second
	if struck.Empty() {
		return same
	}
	if !f.started || at-f.last > longSilence || f.isNewBass(at, struck, sounding) {
		return begun
	}
	foreign := (struck.Classes() &^ f.Chord.Tones()).Count()
	if f.guess {
		if evidence := f.Keys.Or(struck); foreign > 0 || evidence.Classes().Count() >= 3 && music.Identify(evidence) != f.Chord {
			return revised
		}
		return same
	}
	if sounding.Classes().Count() < 3 {
		if foreign >= 2 {
			return begun
		}
		return same
	}
	chord, whole := music.Identify(sounding), struck.Classes().Count() >= 3
	replaced := foreign > 0 && f.Chord.Tones()&^sounding.Classes() != 0
	if (whole || replaced) && !chord.SameTriad(f.Chord) || whole && foreign > 0 || foreign >= 2 {
		return begun
	}
	return same
}

// isNewBass tells a change of bass from the next note of an arpeggio.
func (f *follower) isNewBass(at time.Duration, struck, sounding music.Keys) bool {
	p := struck.Lowest()
	rise := p - f.bass
	switch {
	case p != sounding.Lowest() || p.Class() == f.bass.Class() || rise > 11:
		return false
	case rise <= 2 || rise == 5 || rise == 6:
		return true
	}
	settled := at-f.began > 900*time.Millisecond
	return settled && p < 50 || !f.guess && !f.Chord.Tones().Has(p.Class())
}

// take applies a group. names are the chances of this passage's chord, before it began.
func (f *follower) take(t turn, g ear.Group, struck, sounding music.Keys, names *model.Names, key music.Key) {
	if t == begun {
		f.Passage, f.started = Passage{Keys: sounding, bass: sounding.Lowest(), began: g.First, guess: true}, true
		for p := range f.tune.Minus(g.Melody).All() {
			f.Tune[p.Class()] = 0.5
		}
	}
	for p := range g.Melody.All() {
		weight := float32(0.5)
		if g.First-f.began < 100*time.Millisecond {
			weight = 1
		}
		f.Tune[p.Class()] = min(f.Tune[p.Class()]+weight, 1.2)
	}
	f.Keys, f.Melody = f.Keys.Or(struck), f.Melody.Or(g.Melody)
	if !struck.Empty() {
		f.last = g.Last
	}
	if !f.guess {
		return
	}
	if f.Keys.Classes().Count() >= 3 {
		f.Chord, f.guess = music.Identify(f.Keys), false
	} else if t != same {
		f.Chord = likeliestHolding(f.Keys, f.Melody.Classes(), names, key)
	}
}

// likeliestHolding guesses the chord that one or two pitch classes begin.
func likeliestHolding(keys music.Keys, melody music.Classes, names *model.Names, key music.Key) music.Chord {
	bass, present := keys.Lowest().Class(), keys.Classes()
	best, top := music.Identify(keys), float32(0)
	for root := range music.Class(12) {
		for _, q := range [...]music.Quality{music.Major, music.Minor, music.Diminished, music.Dominant7, music.Minor7} {
			chord := music.Chord{Root: root, Quality: q, Bass: bass}
			tones := q.Tones().Up(int(root))
			if present&^tones != 0 {
				continue
			}
			chance := (names[chord.Symbol()] + 0.01) * (1 - 2*q.Rarity()) /
				float32(1+(tones&^key.Scale()).Count()+2*(melody&tones.Neighbours()).Count())
			if root == bass {
				chance *= 12
			}
			if chance > top {
				best, top = chord, chance
			}
		}
	}
	return best
}

// complete returns keys that stand for the passage's chord: the player's own, where they spell all of it.
func (p *Passage) complete() music.Keys {
	own := p.Keys.And(p.Chord.Tones().Keys())
	if p.guess || own.Count() > 7 || music.Identify(own.With(p.bass)) != p.Chord {
		return p.Chord.Voicing()
	}
	return own
}

func log32(x float32) float32 { return float32(math.Log(float64(x))) }
