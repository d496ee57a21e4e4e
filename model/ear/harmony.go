package ear

import (
	"slices"

	"continuo/model/music"
)

// Span is a stretch of one harmony, from a step up to another.
type Span struct {
	From, To music.Step
	Chord    music.Chord
	Keys     music.Keys // as written, where a label gave it
}

// Labels reads block-chord labels. A chord struck again gives another span.
func Labels(labels []music.Note) (spans []Span) {
	sounding := false
	for step, frame := range Frames(labels, nil) {
		if !frame.Struck.Empty() && frame.Sounding.Count() > 1 {
			spans, sounding = append(spans, Span{From: music.Step(step), Chord: music.Identify(frame.Sounding), Keys: frame.Sounding}), true
		}
		if sounding = sounding && !frame.Sounding.Empty(); sounding {
			spans[len(spans)-1].To = music.Step(step) + 1
		}
	}
	return spans
}

// NamesOf gives the symbol in force at each of that many steps.
func NamesOf(spans []Span, steps int) []music.Symbol {
	names := slices.Repeat([]music.Symbol{music.NoSymbol}, steps)
	for _, span := range spans {
		for step := max(span.From, 0); step < min(span.To, music.Step(steps)); step++ {
			names[step] = span.Chord.Symbol()
		}
	}
	return names
}

// plainChords are the qualities that Analyse chooses from, with the price of each for a beat.
var plainChords = []struct {
	quality music.Quality
	price   float32
}{
	{music.Major, 0}, {music.Minor, 0}, {music.Dominant7, 0.06}, {music.Minor7, 0.14}, {music.Major7, 0.18},
	{music.Diminished, 0.1}, {music.HalfDiminished, 0.14}, {music.Diminished7, 0.12}, {music.Sus4, 0.2}, {music.Augmented, 0.2},
}

// beatOfMusic is each pitch class's share of a beat, and of its bass.
type beatOfMusic struct {
	from, to    music.Step
	share, bass [12]float32
}

func (b *beatOfMusic) fit(root music.Class, tones music.Classes) (fit float32) {
	for class, share := range b.share {
		switch {
		case !tones.Has(music.Class(class)):
			fit -= share + 0.2*b.bass[class]
		case share == 0:
			fit -= 0.1
		}
	}
	return fit + 0.12*b.bass[root]
}

// Analyse labels the harmony of a whole piece, a beat at a time and looking
// ahead. It prefers plain chords that change on strong beats.
func Analyse(frames []music.Frame, place func(music.Step) music.Place) (spans []Span) {
	beats := beatsOf(frames, place)
	if len(beats) == 0 {
		return nil
	}
	states := 12 * len(plainChords)
	chordOf := func(state int) music.Chord {
		return music.RootPosition(music.Class(state%12), plainChords[state/12].quality)
	}
	total, cameFrom := make([]float32, states), make([]uint8, states*len(beats))
	for i := range beats {
		leader := slices.Index(total, slices.Max(total))
		changed := total[leader] - 0.3
		if place(beats[i].from).Strong() {
			changed += 0.18
		}
		for state := range total {
			if cameFrom[i*states+state] = uint8(state); changed > total[state] {
				cameFrom[i*states+state], total[state] = uint8(leader), changed
			}
			chord := chordOf(state)
			total[state] += beats[i].fit(chord.Root, chord.Tones()) - plainChords[state/12].price
		}
	}
	state := slices.Index(total, slices.Max(total))
	for i, beat := range slices.Backward(beats) {
		if last := len(spans) - 1; last >= 0 && spans[last].Chord == chordOf(state) {
			spans[last].From = beat.from
		} else {
			spans = append(spans, Span{beat.from, beat.to, chordOf(state), chordOf(state).Voicing()})
		}
		state = int(cameFrom[i*states+state])
	}
	slices.Reverse(spans)
	return spans
}

// beatsOf leaves out silent beats.
func beatsOf(frames []music.Frame, place func(music.Step) music.Place) (beats []beatOfMusic) {
	for from, to := music.Step(0), music.Step(1); int(from) < len(frames); from, to = to, to+1 {
		for int(to) < len(frames) && !place(to).OnPulse() {
			to++
		}
		beat, heard := beatOfMusic{from: from, to: to}, false
		for _, frame := range frames[from:to] {
			for p := range frame.Sounding.All() {
				beat.share[p.Class()] += 1 / float32(frame.Sounding.Count()*int(to-from))
			}
			if !frame.Sounding.Empty() {
				beat.bass[frame.Sounding.Lowest().Class()] += 1 / float32(to-from)
				heard = true
			}
		}
		if heard {
			beats = append(beats, beat)
		}
	}
	return beats
}
