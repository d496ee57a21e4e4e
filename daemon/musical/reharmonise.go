package musical

import (
	"fmt"
	"slices"

	"continuo/configs"
	"continuo/daemon/render"
	"continuo/model/dataset"
	"continuo/model/ear"
	"continuo/model/harmony"
	"continuo/model/music"
	"continuo/ports/midifile"
)

const (
	// settled is how long after an onset a chord is read: past the longest gather.
	settled music.Beats = 0.1
	// excerpt bounds each piece, which is reharmonised many times.
	excerpt music.Beats = 128
	// mostReharmonised bounds the pieces of each style.
	mostReharmonised = 36
)

// way is one means of reharmonising.
type way struct {
	who string
	run func([]music.Note, configs.Settings) []music.Note
}

func (b *bench) ways(w *dataset.Work) (live, file, plain way) {
	live = way{ours, func(notes []music.Note, s configs.Settings) []music.Note { return b.perform(notes, w.Piece, s) }}
	file = way{"file", func(notes []music.Note, s configs.Settings) []music.Note {
		output, _ := render.Reharmonise(midifile.FromPiece(&music.Piece{Notes: notes}, tempo), b.mind, s)
		return output.Piece("").Notes
	}}
	plain = way{"plain", func(notes []music.Note, s configs.Settings) []music.Note {
		s.Plain = true
		return live.run(notes, s)
	}}
	return live, file, plain
}

func (b *bench) reharmonise(w *dataset.Work, nth int) {
	if nth >= mostReharmonised || w.Style == music.Folk {
		return
	}
	if len(w.Labels) > 0 {
		b.material = "chord tracks"
		from := w.Labels[0].Start
		b.reharmoniseChords(w, transposed(between(w.Labels, from, from+excerpt), nth%12-5))
	}
	notes, melody := w.Notes, w.Melody()
	if w.IsLine() && len(w.Labels) == 0 {
		return
	} else if w.IsLine() {
		melody = transposed(melody, 12) // a soloist's line would cross the chords
		notes = slices.Concat(melody, w.Labels)
	}
	b.material = styleOf(w)
	from := notes[0].Start
	notes, melody = between(notes, from, from+excerpt), between(melody, from, from+excerpt)
	slices.SortStableFunc(notes, func(a, b music.Note) int { return int((a.Start - b.Start) * 1e4) })
	b.judgeTexture(original, notes, notes, melody)
	live, file, plain := b.ways(w)
	for _, way := range []way{live, file, plain} {
		b.judgeTexture(way.who, way.run(notes, b.settings), notes, melody)
	}
	s := b.settings
	s.Amount = 0
	b.count("identical at amount 0", ours, slices.EqualFunc(sortedNotes(live.run(notes, s)), sortedNotes(midifile.FromPiece(&music.Piece{Notes: notes}, tempo).Piece("").Notes), sameNote))
}

func sortedNotes(notes []music.Note) []music.Note {
	return slices.SortedFunc(slices.Values(notes), func(a, b music.Note) int {
		return slices.Compare([]music.Beats{a.Start, music.Beats(a.Pitch), a.End}, []music.Beats{b.Start, music.Beats(b.Pitch), b.End})
	})
}

func sameNote(a, b music.Note) bool {
	a.Track, b.Track = 0, 0
	return a == b
}

// judgeTexture measures a reharmonised piece against its own melody.
func (b *bench) judgeTexture(who string, played, input, melody []music.Note) {
	sounding, onsets := soundingAt(played), map[[2]int]bool{}
	for _, n := range played {
		onsets[[2]int{int(n.Pitch), int(n.Start.Step())}], onsets[[2]int{int(n.Pitch), int((n.Start - settled).Step())}] = true, true
	}
	for _, n := range melody {
		others := sounding(n.Start + settled).Without(n.Pitch).Classes()
		b.count("melody notes in a semitone clash", who, others&music.ClassesOf(int(n.Pitch)).Neighbours() != 0)
		if who != original {
			b.count("melody notes kept", who, onsets[[2]int{int(n.Pitch), int(n.Start.Step())}])
		}
	}
	sounding, before := soundingAt(played), soundingAt(input)
	var last music.Keys
	for beat := music.Beats(int(input[0].Start)); beat < input[len(input)-1].Start; beat++ {
		keys := sounding(beat + settled)
		if !keys.Empty() && !last.Empty() {
			b.add("voice movement, semitones a beat", who, movement(last, keys), 1)
		}
		if was := before(beat + settled); who != original && was.Count() >= 3 {
			b.count("beats changed", who, was.Classes() != keys.Classes())
		}
		last = keys
	}
}

// movement is the mean distance from each key of one chord to the nearest of the other, both ways.
func movement(a, b music.Keys) (semitones float64) {
	for range 2 {
		for p := range a.All() {
			nearest := min(b.Above(p-1).Lowest()-p, 127)
			if below := b.Below(p); !below.Empty() {
				nearest = min(nearest, p-below.Highest())
			}
			semitones += float64(nearest) / float64(2*a.Count())
		}
		a, b = b, a
	}
	return semitones
}

func (b *bench) reharmoniseChords(w *dataset.Work, chords []music.Note) {
	spans := ear.Labels(chords)
	live, file, plain := b.ways(w)
	each := func(way way, change func(*configs.Settings), judge func(was ear.Span, now music.Keys)) {
		s := b.settings
		change(&s)
		sounding := soundingAt(way.run(chords, s))
		for _, span := range spans {
			if now := sounding(span.From.Beats() + 0.2); !now.Empty() {
				judge(span, now)
			}
		}
	}
	for _, way := range []way{live, file, plain} {
		for _, amount := range []float64{0.1, 0.25, 0.5, 0.75, 1} {
			each(way, func(s *configs.Settings) { s.Amount = amount }, func(was ear.Span, now music.Keys) {
				b.count(fmt.Sprintf("changed by substitute at %.2f", amount), way.who, now.Classes() != was.Keys.Classes())
			})
		}
		with := func(t harmony.Transform) func(*configs.Settings) {
			return func(s *configs.Settings) { s.Transform, s.Amount, s.Keep = harmony.Chain{t}, 1, harmony.KeepNone }
		}
		each(way, with(harmony.Darken), func(was ear.Span, now music.Keys) {
			if was.Chord.Quality == music.Major {
				b.count("major triads that darken makes minor", way.who, now.Classes() == music.Minor.Tones().Up(int(was.Chord.Root)))
			}
		})
		each(way, with(harmony.Enrich), func(was ear.Span, now music.Keys) {
			if tones := now.Classes().Up(-int(was.Chord.Root)); was.Chord.Quality <= music.Minor {
				triad := was.Chord.Quality.Tones() &^ music.ClassesOf(7)
				b.count("triads that enrich gives a 7th or 9th", way.who, tones&triad == triad && tones&music.ClassesOf(10, 11, 2) != 0)
			}
		})
	}
	for _, way := range []way{live, file} {
		each(way, func(s *configs.Settings) { s.Amount, s.Keep = 1, harmony.KeepBoth }, func(was ear.Span, now music.Keys) {
			b.count("top and bass kept under keep=both", way.who, now.Lowest() == was.Keys.Lowest() && now.Highest() == was.Keys.Highest())
		})
		var lastWas, lastNow music.Keys
		each(way, func(*configs.Settings) {}, func(was ear.Span, now music.Keys) {
			if !lastWas.Empty() {
				b.add("voice movement, semitones a chord", way.who, movement(lastNow, now), 1)
				b.add("voice movement, semitones a chord", original, movement(lastWas, was.Keys), 1)
			}
			lastWas, lastNow = was.Keys, now
		})
	}
}
