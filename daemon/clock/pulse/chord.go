package pulse

import (
	"math"

	"continuo/model/music"
)

// Chord is the notes of one attack, and the cues they give to its weight.
type Chord struct {
	At    float64 // the mean of its onsets, in seconds
	notes int
	cues  cues
	held  float64 // 1 if the bass of the chord before is still held
}

// cues are signs that a chord is on a strong beat, each relative to its recent mean.
type cues struct{ size, depth, force, novelty float64 }

// Gatherer groups notes into chords. The zero value is ready to use.
type Gatherer struct {
	notes      int
	first, sum float64 // of the onset times
	lowest     music.Pitch
	loudest    uint8
	classes    [12]bool

	heard   float64 // chords so far, up to the memory of the means
	usual   cues
	harmony [12]float64 // how lately each pitch class was struck
	lastAt  float64
	bass    music.Pitch // of the last chord
	bassEnd float64     // when that was released; zero while it is held
}

// Press adds a note to the open chord. Call Close first.
func (g *Gatherer) Press(at float64, p music.Pitch, velocity uint8) {
	if g.notes == 0 {
		g.first, g.sum, g.lowest, g.loudest, g.classes = at, 0, p, 0, [12]bool{}
	}
	g.notes++
	g.sum += at
	g.lowest, g.loudest = min(g.lowest, p), max(g.loudest, velocity)
	g.classes[uint(p)%12] = true
}

// Release notes the end of a key.
func (g *Gatherer) Release(at float64, p music.Pitch) {
	if p == g.bass && g.bassEnd == 0 {
		g.bassEnd = at
	}
}

// Close returns the open chord if a note at this time would be too late to join it.
func (g *Gatherer) Close(now float64) (Chord, bool) {
	const gathering, widest, memory = 0.058, 0.12, 12
	if g.notes == 0 {
		return Chord{}, false
	}
	at := g.sum / float64(g.notes)
	if now-at < gathering && now-g.first < widest {
		return Chord{}, false
	}
	raw := cues{math.Log(float64(g.notes)), -float64(g.lowest) / 12, float64(g.loudest) / 16, g.novelty(at)}
	g.heard = min(g.heard+1, memory)
	relative := func(x float64, usual *float64) float64 {
		*usual += (x - *usual) / g.heard
		return max(-2, min(x-*usual, 2))
	}
	chord := Chord{At: at, notes: g.notes, cues: cues{
		relative(raw.size, &g.usual.size), relative(raw.depth, &g.usual.depth),
		relative(raw.force, &g.usual.force), relative(raw.novelty, &g.usual.novelty),
	}}
	if g.bassEnd == 0 && g.heard > 1 {
		chord.held = 1
	}
	g.notes, g.lastAt, g.bass, g.bassEnd = 0, at, g.lowest, 0
	return chord, true
}

// novelty counts the pitch classes that have not been heard lately.
func (g *Gatherer) novelty(at float64) float64 {
	const memory = 2.3 // seconds
	fading := math.Exp((g.lastAt - at) / memory)
	var fresh float64
	for class, struck := range g.classes {
		g.harmony[class] *= fading
		if struck {
			fresh += 1 - g.harmony[class]
			g.harmony[class] = 1
		}
	}
	return fresh
}
