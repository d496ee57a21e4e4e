package ear

import (
	"slices"
	"testing"
	"time"

	"continuo/model/music"
)

func tap(e *Ear, pitches ...music.Pitch) {
	for _, p := range pitches {
		e.Press(p)
		e.Release(p)
	}
}

func TestPedalledNotesFadeAtANewBass(t *testing.T) {
	var e Ear
	e.Pedal(true)
	if tap(&e, 36, 43, 52, 60); e.Sounding() != music.KeysOf(36, 43, 52, 60) {
		t.Errorf("an arpeggio rings as %v", e.Sounding())
	}
	if tap(&e, 41, 57); e.Sounding() != music.KeysOf(41, 57) {
		t.Errorf("after a new bass: %v", e.Sounding())
	}
	if tap(&e, 72, 74, 76, 77); e.Sounding() != music.KeysOf(41, 57, 77) {
		t.Errorf("after a scale: %v", e.Sounding())
	}
}

func TestFramesTellARepeatedNoteFromAHeldOne(t *testing.T) {
	c, e := music.KeysOf(60), music.KeysOf(64)
	got := Frames([]music.Note{{Start: 0.03, End: 0.5, Pitch: 60}, {Start: 0.5, End: 0.8, Pitch: 60}, {Start: 0.72, End: 0.74, Pitch: 64}}, nil)
	if want := []music.Frame{music.Strike(c), {Sounding: c}, music.Strike(c), music.Strike(e)}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestChangesIgnoreRestrikesAndMelody(t *testing.T) {
	var c Changes
	chord := music.KeysOf(48, 60, 64, 67)
	got := []bool{
		c.Next(music.Strike(chord)), c.Next(music.Strike(chord.Up(12))),
		c.Next(music.Frame{Sounding: chord.With(74), Struck: music.KeysOf(74)}), c.Next(music.Strike(chord.Up(5))),
	}
	if !slices.Equal(got, []bool{true, false, false, true}) {
		t.Errorf("got %v", got)
	}
}

func TestAnalyseHearsThroughPassingNotes(t *testing.T) {
	var piece music.Piece
	for i, p := range []music.Pitch{72, 74, 76, 79, 77, 76, 74, 71} {
		piece.Notes = append(piece.Notes, music.Note{Start: music.Beats(i), End: music.Beats(i + 1), Pitch: p})
	}
	for i, chord := range []music.Keys{music.KeysOf(48, 55, 64), music.KeysOf(43, 53, 59, 62)} {
		for p := range chord.All() {
			piece.Notes = append(piece.Notes, music.Note{Start: music.Beats(4 * i), End: music.Beats(4*i + 4), Pitch: p})
		}
	}
	spans := Analyse(Frames(piece.Notes, nil), piece.Place)
	if len(spans) != 2 || spans[0].Chord.String() != "C" || spans[1].Chord.String() != "G7" || spans[1].From != 16 {
		t.Errorf("got %v", spans)
	}
}

func TestGathering(t *testing.T) {
	const ms = time.Millisecond
	for _, test := range []struct {
		name     string
		gather   time.Duration
		arrivals []time.Duration
		deadline time.Duration
	}{
		{"sequenced", 30 * ms, []time.Duration{0, 0, 0}, together},
		{"down a cable", 30 * ms, []time.Duration{0, ms, 2 * ms}, 2*ms + together},
		{"played", 30 * ms, []time.Duration{0, 5 * ms, 9 * ms}, 39 * ms},
		{"rolled", 30 * ms, []time.Duration{0, 20 * ms, 40 * ms}, 50 * ms},
		{"a long gather", 80 * ms, []time.Duration{0, 70 * ms}, 80 * ms},
		{"no gather", 0, []time.Duration{0}, together},
	} {
		g := Grouper{Gather: test.gather}
		for i, at := range test.arrivals {
			g.Press(time.Second+at, music.Pitch(60+i))
		}
		if got := g.Deadline() - time.Second; got != test.deadline {
			t.Errorf("%s: closes after %v, not %v", test.name, got, test.deadline)
		}
	}
}
