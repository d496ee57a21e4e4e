package compose

import (
	"math"

	"continuo/model/music"
)

// promptSteps is how much of the player's music shapes an answer: sixteen bars of 4/4.
const promptSteps = 256

// Prompt is the latest frames of the player's. The zero value is empty.
type Prompt struct {
	frames [promptSteps]music.Frame
	places [promptSteps]music.Place
	count  int
}

// Add appends a frame.
func (p *Prompt) Add(frame music.Frame, place music.Place) {
	p.frames[p.count%promptSteps], p.places[p.count%promptSteps] = frame, place
	p.count++
}

// Clear empties the prompt.
func (p *Prompt) Clear() { p.count = 0 }

// Len returns how many frames are kept.
func (p *Prompt) Len() int { return min(p.count, promptSteps) }

// At returns a kept frame; the oldest is 0.
func (p *Prompt) At(i int) (music.Frame, music.Place) {
	i = (p.count - p.Len() + i) % promptSteps
	return p.frames[i], p.places[i]
}

// texture sums up some frames.
type texture struct {
	steps, starts, onsets float64
	sounding, filled      float64 // keys over all steps, and steps with any
	bottom, top           float64 // the outer keys over the filled steps
	leaps                 float64 // of the top key, from onset to onset
	lastTop               music.Pitch
	classes               [12]float64
}

func (t *texture) add(frame music.Frame) {
	if t.steps++; frame.Sounding.Empty() {
		return
	}
	top := frame.Sounding.Highest()
	t.sounding, t.filled = t.sounding+float64(frame.Sounding.Count()), t.filled+1
	t.bottom, t.top = t.bottom+float64(frame.Sounding.Lowest()), t.top+float64(top)
	if frame.Struck.Empty() {
		return
	}
	if t.onsets++; t.lastTop > 0 {
		t.leaps += min(math.Abs(float64(top-t.lastTop)), 5)
	}
	t.lastTop = top
	for p := range frame.Struck.All() {
		t.starts++
		t.classes[p.Class()]++
	}
}

func (t *texture) within(scale music.Classes) (starts float64) {
	for class := range scale.All() {
		starts += t.classes[class]
	}
	return starts
}

// Scale returns the key signature that holds the most of some counted notes.
func Scale(classes *[12]float64) (scale music.Classes) {
	t, most := texture{classes: *classes}, -1.0
	for fifths := range 12 {
		signature := music.Key{Tonic: music.Class(fifths * 7 % 12)}.Scale()
		if held := t.within(signature); held > most {
			scale, most = signature, held
		}
	}
	return scale
}

// BeatHash tells apart the beats that have a note start in them; it is 0 for the rest.
func BeatHash(frames []music.Frame) (hash uint64) {
	struck := false
	for _, frame := range frames {
		hash, struck = (hash*31+frame.Sounding.Hash())*31+frame.Struck.Hash(), struck || !frame.Struck.Empty()
	}
	if !struck {
		return 0
	}
	return hash | 1
}

// harmonyOf is each pitch class's share of some frames.
func harmonyOf(frames []music.Frame) (shares [12]float64) {
	var total float64
	for _, frame := range frames {
		for class := range frame.Sounding.Classes().All() {
			shares[class], total = shares[class]+1, total+1
		}
	}
	for class := range shares {
		shares[class] /= max(total, 1)
	}
	return shares
}

// restlessness is how far the harmony moves from one stretch to the next: 0 if it stays, 1 if no class is shared.
func restlessness(before, after []music.Frame) (moved float64) {
	was, now := harmonyOf(before), harmonyOf(after)
	for class := range was {
		moved += math.Abs(was[class]-now[class]) / 2
	}
	return moved
}

// The weights of a step in its beat.
const (
	onBeat = iota // or unknown
	offBeat
	firstSixteenth
	lastSixteenth
	weights
)

func weightOf(place music.Place) int {
	switch {
	case place.Pulse == 0 || place.OnPulse():
		return onBeat
	case place.Step%2 == 0:
		return offBeat
	case place.Step%place.Pulse == place.Pulse-1:
		return lastSixteenth
	}
	return firstSixteenth
}
