package engine

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"continuo/model/harmony"
	"continuo/model/music"
)

var darkest = []string{"mode=reharmonise", "transform=darken", "amount=1", "keep=none"}

func TestDarkenAndEnrichInEveryKeyAndVoicing(t *testing.T) {
	for _, voicing := range []music.Keys{music.KeysOf(60, 64, 67), music.KeysOf(36, 55, 60, 64), music.KeysOf(48, 55, 64, 72), music.KeysOf(52, 55, 60)} {
		dark, rich := newRig(t, darkest...), newRig(t, append(darkest, "transform=enrich")...)
		for i := range 12 {
			root := i * 7 % 12
			keys := voicing.Up(root)
			if got := dark.hold(beat, keys.Pitches()...); got.Classes() != music.Minor.Tones().Up(root) {
				t.Errorf("darken gave %v for %v", got, keys)
			}
			if got := rich.hold(beat, keys.Pitches()...); got.Classes().Up(-root)&music.ClassesOf(10, 11, 2) == 0 || !got.Classes().Up(-root).Has(4) {
				t.Errorf("enrich gave %v for %v", got, keys)
			}
		}
	}
}

func TestEveryTransformChangesChordsAndKeepsTheOuterVoices(t *testing.T) {
	for _, name := range append(slices.Clone(harmony.TransformNames[1:harmony.Vector]), "darken+enrich", "substitute+enrich") {
		source := [][]music.Pitch{{48, 59, 64, 67}, {45, 60, 64, 69}, {50, 60, 65, 69}, {43, 59, 65, 67}, {41, 57, 60, 72}}
		free, kept := newRig(t, "mode=reharmonise", "amount=1", "keep=none", "transform="+name), newRig(t, "mode=reharmonise", "amount=1", "keep=both", "transform="+name)
		changed := 0
		for _, chord := range source {
			if free.hold(beat, chord...).Classes() != music.KeysOf(chord...).Classes() {
				changed++
			}
			if got := kept.hold(beat, chord...); got.Lowest() != chord[0] || got.Highest() != chord[3] {
				t.Errorf("%s moved an outer voice of %v: %v", name, chord, got)
			}
		}
		if changed < 2 {
			t.Errorf("%s changed %d chords of %d", name, changed, len(source))
		}
	}
}

func TestTowardReachesItsTargetAndMirrorSwapsTheThirds(t *testing.T) {
	r := newRig(t, append(darkest, "transform=toward", "target=Ab")...)
	if got := music.Identify(r.hold(beat, progression[0]...)); got.Root != 8 {
		t.Errorf("toward Ab gave %v", got)
	}
	r = newRig(t, append(darkest, "transform=mirror")...)
	for i, name := range []string{"Cm", "Eb", "Gm", "Fm"} {
		want, _ := music.ParseChord(name)
		if got := music.Identify(r.hold(beat, progression[i]...)); !got.SameTriad(want) {
			t.Errorf("the mirror of %v is %v, not %s", progression[i], got, name)
		}
	}
}

func TestASequencedChordGoesOutWithinTwoMilliseconds(t *testing.T) {
	r := newRig(t, darkest...)
	r.wait(beat)
	r.press(48, 60, 64, 67)
	if r.wait(2 * ms); r.sounding(0).Count() != 4 {
		t.Errorf("sounding %v", r.sounding(0))
	}
}

func TestASpreadChordGathersForFiftyMillisecondsAtMost(t *testing.T) {
	r := newRig(t, darkest...)
	for _, p := range []music.Pitch{48, 55, 60, 64} {
		r.send(music.NoteOn(0, p, uint8(p)))
		r.wait(12 * ms)
	}
	if r.wait(2 * ms); r.sounding(0) != music.KeysOf(48, 55, 60, 63) {
		t.Errorf("sounding %v", r.sounding(0))
	}
	if last := r.onsets(0)[3]; last.Data2 != 64 {
		t.Errorf("the third lost its velocity: %v", last)
	}
}

func TestLateNotesAddAndNeverRetract(t *testing.T) {
	for _, gap := range []time.Duration{70 * ms, 250 * ms} {
		r := newRig(t, darkest...)
		for _, p := range []music.Pitch{36, 43, 52, 60, 64} {
			r.press(p)
			r.wait(gap)
		}
		if r.sounding(0) != music.KeysOf(36, 43, 51, 60, 63) || len(r.played) != 5 {
			t.Errorf("%v apart: played %v", gap, r.played)
		}
	}
}

func TestADryArpeggioIsOneChord(t *testing.T) {
	r := newRig(t, darkest...)
	var got []music.Pitch
	for _, p := range []music.Pitch{48, 52, 55, 60, 55, 52, 41, 45, 48, 53} {
		got = append(got, r.hold(beat/2, p).Lowest())
	}
	if want := []music.Pitch{48, 51, 55, 60, 55, 51, 41, 44, 48, 53}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAMelodyOverAHeldChordNeitherWaitsNorRestrikesIt(t *testing.T) {
	r := newRig(t, "mode=reharmonise", "amount=1")
	for _, p := range []music.Pitch{48, 55, 64, 72} {
		r.press(p)
		r.wait(5 * ms)
	}
	r.wait(beat)
	r.lift(72)
	from := r.time
	for _, p := range []music.Pitch{74, 76, 79, 74, 71} {
		if r.press(p); !r.sounding(0).Has(p) {
			t.Errorf("%v waited", p)
		}
		r.wait(beat)
		r.lift(p)
	}
	if got := r.onsets(from); len(got) != 5 {
		t.Errorf("played %v", got)
	}
}

func TestSplitKeepsEveryKeyAboveIt(t *testing.T) {
	r := newRig(t, "mode=reharmonise", "amount=1", "split=62")
	for i, sounded := range r.chords() {
		if above := music.KeysOf(progression[i]...).Above(62); sounded.And(above) != above {
			t.Errorf("%v became %v", progression[i], sounded)
		}
	}
}

func TestLockRepeatsALoopAndRerollTriesAnother(t *testing.T) {
	for _, clocked := range []bool{true, false} {
		r := newRig(t, "mode=reharmonise", "keep=none")
		if clocked {
			r.start()
		}
		first, second := r.chords(), r.chords()
		if slices.Equal(first, second) {
			t.Error("two passes are alike without lock")
		}
		r.set("lock=on")
		for range 2 {
			if got := r.chords(); !slices.Equal(got, second) {
				t.Errorf("clocked %v: locked %v, then played %v", clocked, second, got)
			}
		}
		r.Reroll(r.time)
		if rolled := r.chords(); slices.Equal(rolled, second) || !slices.Equal(r.chords(), rolled) {
			t.Errorf("clocked %v: reroll gave %v after %v", clocked, rolled, second)
		}
	}
}

func TestALearnedLoopIsPlayedWithoutDelay(t *testing.T) {
	r := newRig(t, darkest...)
	r.start()
	for pass := range 3 {
		for _, chord := range progression {
			for _, p := range chord {
				before := r.sounding(0).Count()
				r.press(p)
				if r.wait(8 * ms); pass == 2 && r.sounding(0).Count() == before {
					t.Errorf("%v of %v waited", p, chord)
				}
			}
			r.wait(bar - 32*ms)
			r.lift(chord...)
		}
	}
}

func TestTheSeedDecidesTheResult(t *testing.T) {
	for _, mode := range []string{"continue", "reharmonise", "accompany"} {
		run := func(seed int) []music.Event {
			r := newRig(t, "mode="+mode, "adventure=0.9", fmt.Sprint("seed=", seed))
			r.start()
			r.tune()
			r.chords()
			r.wait(4 * bar)
			return r.played
		}
		if first := run(1); !slices.Equal(first, run(1)) || slices.Equal(first, run(2)) {
			t.Errorf("%s does not follow its seed", mode)
		}
	}
}
