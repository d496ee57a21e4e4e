package engine

import (
	"slices"
	"testing"
	"time"

	"continuo/model/music"
)

func TestAMelodyIsAccompaniedOnTheBeatUntilTwoSilentBars(t *testing.T) {
	r := newRig(t, "mode=accompany")
	r.start()
	r.tune()
	end := r.time
	r.wait(4 * bar)
	for _, n := range r.onsets(0) {
		if offGrid(n.At, beat) > ms || n.Pitch() >= 71 || n.Channel() != 1 || n.At > bar && n.At < end && !(music.Key{}).Scale().Has(n.Pitch().Class()) {
			t.Errorf("played %v", n)
		}
	}
	if last := r.played[len(r.played)-1].At; len(r.onsets(0)) < 20 || !r.silent() || last < end+bar || last > end+2*bar+ms {
		t.Errorf("%d notes, ending at %v", len(r.onsets(0)), last)
	}
}

func TestAFirstNoteGetsNoThirdUnlessTheKeyIsGiven(t *testing.T) {
	for key, want := range map[string]int{"free": 2, "C major": 3} {
		for _, first := range []music.Pitch{72, 74, 76, 79, 81} {
			r := newRig(t, "mode=accompany", "key="+key)
			r.start()
			r.hold(beat, first)
			if got := r.sounding(1).With(first).Classes(); got&^(music.Key{}).Scale() != 0 || got.Count() < want {
				t.Errorf("with key %s, %v got %v", key, first, r.sounding(1))
			}
			r.hold(beat, 77)
			if r.hold(beat, 76); r.sounding(1).Classes().Count() < 3 {
				t.Errorf("with key %s, the half bar after %v has only %v", key, first, r.sounding(1))
			}
		}
	}
}

func TestParts(t *testing.T) {
	for parts, wanted := range map[string]music.Keys{"bass": music.Span(28, 51), "chords": music.Span(52, 70)} {
		r := newRig(t, "mode=accompany", "parts="+parts)
		r.start()
		r.tune()
		if notes := r.onsets(0); len(notes) < 4 || slices.ContainsFunc(notes, func(n music.Event) bool { return !wanted.Has(n.Pitch()) }) {
			t.Errorf("%s played %v", parts, notes)
		}
	}
}

func TestThePlayersChordsGetTheirBass(t *testing.T) {
	for name, test := range map[string]struct {
		style  string
		chords [][]music.Pitch
		roots  []music.Class
	}{
		"triads":   {"auto", [][]music.Pitch{{60, 64, 67}, {60, 64, 69}, {60, 65, 69}, {59, 62, 67}}, []music.Class{0, 9, 5, 7}},
		"sevenths": {"auto", [][]music.Pitch{{50, 53, 57, 60}, {55, 59, 62, 65}, {48, 52, 55, 59}}, []music.Class{2, 7, 0}},
		"rootless": {"jazz", [][]music.Pitch{{53, 57, 60, 64}, {53, 57, 59, 64}, {52, 55, 59, 62}}, []music.Class{2, 7, 0}},
	} {
		r := newRig(t, "mode=accompany", "style="+test.style)
		r.start()
		for i, chord := range test.chords {
			r.press(chord...)
			if r.wait(5 * ms); r.sounding(1).Count() != 1 || r.sounding(1).Lowest().Class() != test.roots[i] || r.sounding(1).Lowest() >= chord[0] {
				t.Errorf("%s: %v under %v", name, r.sounding(1), chord)
			}
			r.wait(bar - 5*ms)
			r.lift(chord...)
		}
	}
}

func TestWithNoPulseItFollowsTheOnsets(t *testing.T) {
	r := newRig(t, "mode=accompany")
	r.hold(730*ms, 72)
	if notes := r.onsets(0); len(notes) < 3 || notes[len(notes)-1].At > 35*time.Millisecond {
		t.Errorf("played %v", notes)
	}
}
