// Package harmony reharmonises: it follows the player's chords, moves each one
// through the chord space, chooses a chord near where it lands, and bends the
// player's own notes onto it. Live play, whole files and questions all use it.
package harmony

import (
	"continuo/model"
	"continuo/model/music"
)

// Transform is one way of moving the music's path through the space.
type Transform uint8

// None ends a Chain.
const (
	None Transform = iota
	Substitute
	Darken
	Brighten
	Enrich
	Simplify
	Rotate
	Mirror
	Widen
	Toward
	Vector
)

// TransformNames is indexed by Transform.
var TransformNames = [...]string{"", "substitute", "darken", "brighten", "enrich", "simplify", "rotate", "mirror", "widen", "toward", "vector"}

// Chain is up to four transforms, applied in order.
type Chain [4]Transform

// Keep is the voices that a reharmonisation leaves alone.
type Keep uint8

// The values of Keep.
const (
	KeepMelody Keep = iota
	KeepBass
	KeepBoth
	KeepNone
)

// Melody reports whether the melody is kept.
func (k Keep) Melody() bool { return k == KeepMelody || k == KeepBoth }

// Bass reports whether the bass is kept.
func (k Keep) Bass() bool { return k == KeepBass || k == KeepBoth }

// Recipe says how to reharmonise.
type Recipe struct {
	Chain  Chain
	Amount float64
	Keep   Keep
	Split  music.Pitch // melody is every key above this one; 0 tracks the top line
	// Plain is the thesis's method: one movement for the whole path, and the nearest neighbour unranked.
	Plain     bool
	Target    music.Chord // for Toward, if HasTarget; else the tonic chord
	HasTarget bool
	Vector    model.Point // for Vector, as it would move a chord on C
	Adventure float64
	Limits    music.Limits
	Seed      uint64
}
