package study

import (
	"math"
	"slices"

	"continuo/model/melody/ngram"
	"continuo/model/music"
)

// note is what the views see of one note. Times are in twelfths of a quarter note.
type note struct {
	pitch, step  int // the step is from the note before
	aboveFinal   int
	gap, lastGap int // to the next onset, and from the one before
	rest         int // 1 if a rest follows
	bar, place   int // the bar's length, and the onset within it counted from the final note's
}

// view reads a tune as one symbol a note, for an n-gram that looks back depth symbols.
type view struct {
	name     string
	depth    int
	alphabet int // roughly how many symbols are in use
	of       func(n note) int
}

func pair(a, b int) int { return a<<10 + b }

func sign(n int) int { return min(max(n, -1), 1) }

// views are the panel's members. Their order is part of the file format.
var views = []view{
	{"pitch", 0, 40, func(n note) int { return n.pitch }},
	{"pitch", 2, 40, func(n note) int { return n.pitch }},
	{"interval", 1, 30, func(n note) int { return n.step }},
	{"interval", 5, 30, func(n note) int { return n.step }},
	{"pitch above the final", 0, 40, func(n note) int { return n.aboveFinal }},
	{"pitch above the final", 3, 40, func(n note) int { return n.aboveFinal }},
	{"duration", 0, 20, func(n note) int { return pair(n.gap, n.rest) }},
	{"duration", 4, 20, func(n note) int { return pair(n.gap, n.rest) }},
	{"interval with duration", 2, 200, func(n note) int { return pair(n.step, n.gap) }},
	{"contour with duration contour", 5, 9, func(n note) int { return pair(sign(n.step), sign(n.gap-n.lastGap)) }},
	{"pitch above the final with duration", 1, 200, func(n note) int { return pair(n.aboveFinal, n.gap) }},
	{"place in the bar", 3, 100, func(n note) int { return pair(n.bar, n.place) }},
}

// wholeViews read a tune as one symbol in all.
var wholeViews = []func(notes []note) int{
	func(notes []note) int { return int(3 * math.Log2(float64(len(notes)))) },
	func(notes []note) int { return notes[0].bar },
	func(notes []note) int { return notes[len(notes)-1].pitch },
	func(notes []note) int { return pair(notes[0].aboveFinal, notes[min(1, len(notes)-1)].step) },
	func(notes []note) int {
		byPitch := func(a, b note) int { return a.pitch - b.pitch }
		return (slices.MaxFunc(notes, byPitch).pitch - slices.MinFunc(notes, byPitch).pitch) / 2
	},
}

// viewCount counts both kinds of view.
var viewCount = len(views) + len(wholeViews)

// ViewNames lists what the best classifier looks at.
func ViewNames() (names []string) {
	for _, v := range views {
		names = append(names, v.name)
	}
	return append(slices.Compact(names), "length", "bar length", "final", "opening", "range")
}

func notesOf(t *music.Tune) []note {
	twelfths := func(b music.Beats) int { return int(math.Round(12 * float64(b))) }
	const longest, shortestRest = 96, 6
	final := t.Notes[len(t.Notes)-1]
	bar := twelfths(t.Place(t.Notes[0].Start.Step()).Bar.Beats())
	notes := make([]note, len(t.Notes))
	for i, n := range t.Notes {
		next := n.End
		if i+1 < len(notes) {
			next = t.Notes[i+1].Start
		}
		notes[i] = note{
			pitch: int(n.Pitch), aboveFinal: int(n.Pitch - final.Pitch),
			gap: min(twelfths(next-n.Start), longest), rest: min(max(twelfths(next-n.End)/shortestRest, 0), 1),
			bar: bar, place: twelfths(final.Start-n.Start) % bar,
		}
		if i > 0 {
			notes[i].step, notes[i].lastGap = notes[i].pitch-notes[i-1].pitch, notes[i-1].gap
		}
	}
	return notes
}

// reading is a tune in every view.
type reading [][]ngram.Symbol

func read(t *music.Tune) (r reading) {
	notes := notesOf(t)
	for _, v := range views {
		symbols := make([]ngram.Symbol, len(notes))
		for i, n := range notes {
			symbols[i] = ngram.Symbol(v.of(n))
		}
		r = append(r, symbols)
	}
	for _, of := range wholeViews {
		r = append(r, []ngram.Symbol{ngram.Symbol(of(notes))})
	}
	return r
}

// viewAt describes any view of a reading.
func viewAt(i int) view {
	if i < len(views) {
		return views[i]
	}
	return view{alphabet: 20}
}
