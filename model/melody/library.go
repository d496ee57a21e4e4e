package melody

import (
	"continuo/model/melody/ngram"
	"continuo/model/music"
)

// libraryLimit is the largest training set, in notes, that a model keeps. A small
// repertoire is full of variants of the same tunes, which are worth looking up;
// a large one would make the model slow to load.
const libraryLimit = 100_000

// Line is a melody to learn from. Lines of one origin share a repertoire.
type Line struct {
	Origin  string
	Pitches []music.Pitch
}

// The n-gram models that a listener consults.
const (
	ownPitches = iota
	ownSteps
	allSteps
	shelves
)

// shelf holds the n-grams of one origin.
type shelf [shelves]*ngram.Counts

// library holds the training lines as n-grams. Shelf 0 has all of them, and
// serves a line of unknown origin.
type library struct {
	lines   []Line
	origins map[string]int
	shelves []shelf
}

func newLibrary(lines []Line) *library {
	const pitchDepth, stepDepth = 6, 10
	steps := ngram.New(stepDepth)
	l := &library{lines, map[string]int{}, []shelf{{ngram.New(pitchDepth), steps, steps}}}
	for _, line := range lines {
		if l.origins[line.Origin] == 0 {
			l.origins[line.Origin] = len(l.shelves)
			l.shelves = append(l.shelves, shelf{ngram.New(pitchDepth), ngram.New(stepDepth), steps})
		}
		l.count(line, (*ngram.Counts).Add)
	}
	return l
}

// count adds a line to its shelves, or removes it.
func (l *library) count(line Line, change func(*ngram.Counts, []ngram.Symbol)) {
	pitches, steps := make([]ngram.Symbol, len(line.Pitches)), make([]ngram.Symbol, len(line.Pitches))
	for i, p := range line.Pitches {
		pitches[i], steps[i] = ngram.Symbol(p), noStep
		if i > 0 {
			steps[i] = pitches[i] - pitches[i-1]
		}
	}
	for _, s := range []shelf{l.shelves[0], l.shelves[l.origins[line.Origin]]} {
		change(s[ownPitches], pitches)
		change(s[ownSteps], steps)
	}
}

// advice is what one n-gram model says about the next pitch.
type advice struct {
	chance [128]float32
	// orders counts the contexts that each pitch has followed, and known those that were found.
	orders [128]uint8
	known  int
}

func (s *shelf) consult(a *advice, which int, h *history) {
	*a = advice{}
	symbols, from := &h.steps, h.back(1)
	if which == ownPitches {
		symbols, from = &h.pitches, 0
	}
	match := s[which].Match(symbols[recentNotes-min(h.notes, recentNotes):])
	a.known = match.Orders
	match.Blend(func(order int, next ngram.Symbol, chance float32) {
		if p := from + music.Pitch(next); p >= 0 && p < 128 {
			a.chance[p] += chance
			a.orders[p] = max(a.orders[p], uint8(order+1))
		}
	})
}
