package musical

import (
	"math"
	"slices"

	"continuo/model/compose"
	"continuo/model/dataset"
	"continuo/model/ear"
	"continuo/model/music"
)

const (
	// late puts the melody just after the beat, so that no chord is chosen with its note in hand.
	late music.Beats = 0.01
	// mostAccompanied bounds the pieces of each style.
	mostAccompanied = 100
	accompaniedFor  = 512 // beats
)

// backingAt gives the chord that sounds at a time.
type backingAt func(music.Beats) music.Keys

func (b *bench) accompany(w *dataset.Work, nth int) {
	if nth >= mostAccompanied || len(w.Harmony()) == 0 || w.Style == music.Chorale || w.Style == music.Folk {
		return
	}
	if w.Style == music.Pop {
		b.material = "pop, top notes"
		b.accompanyLine(w, between(music.TopNotes(w.Notes), 0, accompaniedFor))
	}
	b.material = styleOf(w)
	melody := between(w.Melody(), 0, accompaniedFor)
	if b.accompanyLine(w, melody); w.Style == music.Pop && len(melody) > 0 {
		b.findKey(w, melody)
	}
}

func (b *bench) accompanyLine(w *dataset.Work, melody []music.Note) {
	if len(melody) < 16 {
		return
	}
	spans := w.Harmony()
	human := func(at music.Beats) music.Keys {
		i, _ := slices.BinarySearchFunc(spans, at, func(s ear.Span, at music.Beats) int { return int(s.To - 1 - music.Step(at*music.StepsPerBeat)) })
		if i == len(spans) || spans[i].From.Beats() > at {
			return music.Keys{}
		}
		return spans[i].Keys
	}
	behind := slices.Clone(melody)
	for i := range behind {
		behind[i].Start, behind[i].End = behind[i].Start+late, behind[i].End+late
	}
	played := b.perform(behind, w.Piece, b.settings)
	b.judgeBacking(ours, func() backingAt { return soundingAt(played) }, human, melody, w)
	sequenced := b.perform(melody, w.Piece, b.settings)
	b.judgeBacking("sequenced", func() backingAt { return soundingAt(sequenced) }, human, melody, w)
	b.judgeBacking(original, func() backingAt { return human }, human, melody, w)
	b.judgeBacking("covering", func() backingAt { return covering(melody, w) }, human, melody, w)
}

// covering is the baseline: on each beat, the triad that holds the most of the last bar, the beat's own note included.
func covering(melody []music.Note, w *dataset.Work) backingAt {
	frames := ear.Frames(melody, nil)
	return func(at music.Beats) music.Keys {
		step := min(music.Step(at*music.StepsPerBeat), music.Step(len(frames)-1))
		for !w.Place(step).OnPulse() {
			step--
		}
		var weights [12]float64
		for age := range min(step+1, 16) {
			for p := range frames[step-age].Sounding.All() {
				weights[p.Class()] += math.Pow(0.8, float64(age))
			}
		}
		return bestTriad(&weights).Voicing()
	}
}

// nearestTriad is the major or minor triad with the most tones in common; the bass settles ties.
func nearestTriad(keys music.Keys) music.Chord {
	var weights [12]float64
	for class := range keys.Classes().All() {
		weights[class] = 1
	}
	weights[keys.Lowest().Class()] += 0.1
	return bestTriad(&weights)
}

func bestTriad(weights *[12]float64) (best music.Chord) {
	most := -1.0
	for triad := range 24 {
		chord := music.RootPosition(music.Class(triad%12), music.Quality(triad/12))
		held := 0.01 * weights[chord.Root]
		for tone := range chord.Tones().All() {
			held += weights[tone]
		}
		if held > most {
			best, most = chord, held
		}
	}
	return best
}

// judgeBacking takes a maker of backingAt, since one can only be read forward.
func (b *bench) judgeBacking(who string, backing func() backingAt, human backingAt, melody []music.Note, w *dataset.Work) {
	const just = 0.05
	sounding := backing()
	for _, n := range melody {
		if !human(n.Start + just).Empty() {
			b.count("melody onsets in the chord", who, sounding(n.Start+just).Classes().Has(n.Pitch.Class()))
		}
	}
	sounding = backing()
	var last music.Chord
	for step := melody[0].Start.Step(); step < melody[len(melody)-1].End.Step(); step++ {
		place, at := w.Place(step), step.Beats()+just
		theirs, keys := human(at), sounding(at)
		if theirs.Empty() {
			continue
		}
		if place.OnPulse() && who != original {
			b.count("beats on the human's nearest triad", who, !keys.Empty() && nearestTriad(keys) == nearestTriad(theirs))
		}
		changes := 0.0
		if !keys.Empty() && nearestTriad(keys) != last {
			b.count("changes on a bar or half bar", who, place.Strong())
			last, changes = nearestTriad(keys), 1
		}
		b.add("changes a bar", who, changes, 1/float64(place.Bar))
	}
}

// findKey starts cold, and after eight bars moves the melody a tritone. A bar is
// in the key if its chords keep to the scale of the eight bars of melody around it.
func (b *bench) findKey(w *dataset.Work, melody []music.Note) {
	from := melody[len(melody)/3].Start.Step()
	from -= w.Place(from).Step
	bar := w.Place(from).Bar.Beats()
	start, jump := from.Beats(), from.Beats()+8*bar
	before, after := between(melody, start, jump), transposed(between(melody, jump, jump+8*bar), 6)
	played := b.perform(slices.Concat(before, after), w.Piece, b.settings)
	for _, check := range []struct {
		name   string
		melody []music.Note
		at     music.Beats
	}{
		{"chord notes in the key, bar 3 from cold", before, start + 2*bar},
		{"chord notes in the key, bar 3 after a jump", after, jump + 2*bar},
		{"chord notes in the key, once settled", before, start + 7*bar},
	} {
		var classes [12]float64
		for _, n := range check.melody {
			classes[n.Pitch.Class()]++
		}
		for _, n := range between(played, check.at, check.at+bar) {
			b.count(check.name, ours, compose.Scale(&classes).Has(n.Pitch.Class()))
		}
	}
}
