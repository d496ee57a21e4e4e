// Package rebeat finds the beat of a take that was not played to a click, with
// the clock that follows a live player, so that its frames are those of live play.
package rebeat

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"continuo/daemon/clock"
	"continuo/model/music"
)

// Free reports whether the notes, in time order, pay no heed to their file's beat.
// Unquantised playing to a click still gathers around some division of it, and
// a score full of tuplets still has many notes exactly on a sixteenth.
func Free(notes []music.Note) bool {
	const together, fewest = 0.06, 16
	var agreement [4]float64 // with the beat's halves, thirds, quarters and sixths
	onsets, exact, last := 0.0, 0.0, math.Inf(-1)
	for _, note := range notes {
		if at := float64(note.Start); at-last > together {
			for i, parts := range [len(agreement)]float64{2, 3, 4, 6} {
				agreement[i] += math.Cos(2 * math.Pi * parts * at)
			}
			if note.Start == note.Start.Step().Beats() {
				exact++
			}
			onsets, last = onsets+1, at
		}
	}
	chance := 2 * math.Sqrt(onsets) // three deviations of a sum of random cosines
	return onsets >= fewest && exact < 0.15*onsets && slices.Max(agreement[:]) < max(chance, 0.12*onsets)
}

// Follow moves a piece onto the beat that the clock hears in it, given when each
// of its present beats falls. Bar lines go where the clock is sure of them.
func Follow(piece *music.Piece, timeOf func(music.Beats) time.Duration) {
	metre := music.CommonTime
	if len(piece.Metres) > 0 {
		metre = piece.Metres[0].Metre
	}
	piece.Metres = []music.MetreChange{{Metre: metre}}
	c := clock.New(clock.Config{Source: clock.Follow, Metre: metre})
	var closed []time.Duration // when each step gave way to the next
	var now time.Duration
	for events := eventsOf(piece.Notes, timeOf); len(events) > 0; c.Advance(now) {
		step := music.Step(len(closed))
		closes := max(now, c.TimeOf(step.Beats()+halfStep))
		if e := events[0]; e.At < closes {
			events, now = events[1:], e.At
			if c.Advance(now); e.StartsNote() {
				c.Onset(now, e.Pitch(), e.Data2)
			} else {
				c.Release(now, e.Pitch())
			}
			continue
		}
		if c.Place(step).Downbeat() && !piece.Place(step).Downbeat() {
			piece.Metres = append(piece.Metres, music.MetreChange{At: step, Metre: metre})
		}
		closed, now = append(closed, closes), closes
	}
	closed = append(closed, max(now+1, c.TimeOf(music.Step(len(closed)).Beats()+halfStep)))
	move(piece, func(b music.Beats) music.Beats { return beatAt(closed, timeOf(b)) })
}

const halfStep = music.Beats(0.5) / music.StepsPerBeat

func eventsOf(notes []music.Note, timeOf func(music.Beats) time.Duration) []music.Event {
	events := make([]music.Event, 0, 2*len(notes))
	for _, n := range notes {
		events = append(events,
			music.Event{At: timeOf(n.Start), Message: music.NoteOn(0, n.Pitch, max(n.Velocity, 1))},
			music.Event{At: timeOf(n.End), Message: music.NoteOff(0, n.Pitch)})
	}
	slices.SortStableFunc(events, func(a, b music.Event) int { return cmp.Compare(a.At, b.At) })
	return events
}

// beatAt places a time within the step that was open then.
func beatAt(closed []time.Duration, at time.Duration) music.Beats {
	step := sort.Search(len(closed), func(i int) bool { return closed[i] > at })
	if step == 0 || step == len(closed) {
		return music.Step(step).Beats()
	}
	through := music.Beats(at-closed[step-1]) / music.Beats(closed[step]-closed[step-1])
	return music.Step(step).Beats() + (2*through-1)*halfStep
}

func move(piece *music.Piece, to func(music.Beats) music.Beats) {
	for _, notes := range [][]music.Note{piece.Notes, piece.Labels} {
		for i := range notes {
			notes[i].Start, notes[i].End = to(notes[i].Start), to(notes[i].End)
		}
	}
	for i := range piece.Pedal {
		piece.Pedal[i].At = to(piece.Pedal[i].At)
	}
}
