package clock

import (
	"math"
	"testing"

	"continuo/model/music"
)

var progression = [][]music.Pitch{{48, 60, 64, 67}, {45, 60, 64, 69}, {41, 60, 65, 69}, {43, 59, 62, 67}}

// chords plays block chords with 10 ms of noise, and returns when the next would be.
func (r *rig) chords(from, gap float64, count int) float64 {
	r.t.Helper()
	for i := range count {
		r.strike(from+gap*float64(i)+0.01*r.random.NormFloat64(), progression[i%4]...)
	}
	return from + gap*float64(count)
}

func (r *rig) wantBeat(at, tolerance float64) {
	r.t.Helper()
	if place := r.Place(r.wantStep(at, tolerance)); !place.OnPulse() {
		r.t.Errorf("%.3f s is at %+v, not on a beat", at, place)
	}
}

func TestEvenChordsLockByTheFourth(t *testing.T) {
	for gap := 0.4; gap < 4.2; gap *= 1.04 {
		r := newRig(t, Config{})
		if r.chords(1.3, gap, 1); r.State().Sure {
			t.Error("sure after one chord")
		}
		next := r.chords(1.3+gap, gap, 3)
		r.wantBeat(next, 0.05)
		tempo := r.State().Tempo
		beats := gap * tempo / 60
		if octaves := math.Log2(beats); tempo < 55 || tempo > 175 || math.Abs(octaves-math.Round(octaves)) > 0.06 {
			t.Errorf("chords every %.2f s are %.2f beats at %.1f", gap, beats, tempo)
		}
	}
}

func TestSlowChordsAreBarsOrHalfBars(t *testing.T) {
	for _, c := range []struct {
		gap, tempo float64
		metre      music.Metre
	}{{2, 120, music.CommonTime}, {2.4, 100, music.CommonTime}, {1, 120, music.CommonTime}, {1.5, 120, music.Metre{Count: 3, Unit: 4}}} {
		r := newRig(t, Config{Metre: c.metre})
		r.wantBeat(r.chords(0.77, c.gap, 3), 0.05)
		r.wantDownbeat(r.chords(0.77+3*c.gap, c.gap, 1), 0.05)
		r.wantTempo(c.tempo, 2)
	}
}

func TestAShortTuneGivesTheBar(t *testing.T) {
	const beat = 0.6
	r, at := newRig(t, Config{}), 2.2
	lengths := []float64{1, 1, 1, 0.5, 0.5, 1, 1, 2, 1.5, 0.5, 1, 1, 4}
	for i, p := range []music.Pitch{60, 64, 67, 69, 67, 65, 64, 62, 64, 65, 62, 59, 60} {
		r.strike(at+0.01*r.random.NormFloat64(), p)
		at += lengths[i] * beat
	}
	r.wantTempo(100, 2)
	r.wantDownbeat(at, 0.06)
}

func TestTheGridHoldsThroughSilence(t *testing.T) {
	r := newRig(t, Config{})
	r.chords(1, 0.6, 8)
	state, step := r.State(), r.stepAt(60)
	due, place := r.Due(step), r.Place(step)
	if r.wait(59); !state.Sure || r.State() != state || r.Due(step) != due || r.Place(step) != place {
		t.Errorf("silence changed %+v to %+v", state, r.State())
	}
}

func TestComingBackInTimeKeepsTheBeat(t *testing.T) {
	r := newRig(t, Config{})
	next := r.chords(1, 0.5, 16)
	back := r.TimeOf(r.stepAt(next).Beats() + 17).Seconds() // on beat two, after four bars
	for i := range 3 {
		r.chords(back+0.5*float64(i), 0.5, 1)
		r.wantBeat(back+0.5*float64(i+1), 0.04)
	}
}

func TestANewPhraseLocksAfresh(t *testing.T) {
	for _, gap := range []float64{0.42, 0.6, 0.73, 1.7} {
		for _, rest := range []float64{3.13, 5.5, 20.2} {
			r := newRig(t, Config{})
			next := r.chords(r.chords(1, 0.6, 12)+rest, gap, 4)
			r.wantBeat(next, 0.05)
			r.wantBeat(next+gap, 0.06)
		}
	}
}

func TestDriftIsFollowed(t *testing.T) {
	r, at := newRig(t, Config{}), 1.0
	for tempo := 90.0; tempo < 135; tempo *= 1.006 {
		if tempo > 93 {
			r.wantBeat(at, 0.05)
		}
		at = r.chords(at, 60/tempo, 1)
	}
	r.wantTempo(135, 4)
}

func TestFreeTimeIsUnsure(t *testing.T) {
	r, at, sure := newRig(t, Config{}), 1.0, 0
	for range 500 {
		at += 0.5 * math.Exp(0.5*r.random.NormFloat64())
		if r.strike(at, music.Pitch(50+r.random.IntN(30))); r.State().Sure {
			sure++
		}
	}
	if sure > 50 {
		t.Errorf("sure after %d of 500 random notes", sure)
	}
}

func TestDownbeatButtonOverridesTheTracker(t *testing.T) {
	r := newRig(t, Config{})
	next := r.chords(1, 1, 8) // half bars
	r.call(next-0.45, r.SetDownbeat)
	r.wantDownbeat(r.chords(next, 1, 16)-0.5+2, 0.05)
}

func TestDownbeatButtonBeforeThereIsAPulse(t *testing.T) {
	r := newRig(t, Config{})
	r.call(5, r.SetDownbeat)
	r.wantDownbeat(r.chords(5.5, 0.5, 7), 0.05)
}

func TestMetreChangeKeepsThePulse(t *testing.T) {
	r := newRig(t, Config{})
	next := r.chords(1, 0.5, 8)
	r.wait(next)
	r.configure(Config{Metre: music.Metre{Count: 3, Unit: 4}})
	r.wantBeat(r.chords(next, 0.5, 1), 0.04)
	r.call(r.now, r.Forget)
	r.wantState(State{Source: Follow})
}
