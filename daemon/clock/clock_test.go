package clock

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"continuo/model/music"
)

func TestInternalClockChangesTempoWithoutALeap(t *testing.T) {
	r := newRig(t, Config{Source: Internal, Tempo: 60})
	r.wantState(lockedTo(Internal))
	r.wait(2.5)
	r.configure(Config{Source: Internal, Tempo: 180})
	r.wantPosition(2.5, 10)
	r.wantDownbeat(3, exactly)
	r.wantPosition(3+24*3600, 16+24*3600*12)
}

func TestChangingSourceNeverLeaps(t *testing.T) {
	r, next := playing(t, Config{}, 5)
	for i, source := range []Source{Internal, MIDI, Follow, Auto, Follow, Internal, Auto} {
		before := r.beat
		r.configure(Config{Source: source, Tempo: 70 + 13*float64(i)})
		if math.Abs(float64(r.beat-before)) > 1e-9 {
			t.Errorf("changing to %v moved the grid from %v to %v", source, before, r.beat)
		}
		next = r.ticks(next, 100, 3)
	}
	r.wantPosition(next, 26)
}

func TestTapsSetTempoAndPhase(t *testing.T) {
	for _, source := range []Source{Auto, Internal} {
		r := newRig(t, Config{Source: source})
		for i := range 4 {
			r.call(3.1+0.75*float64(i), r.Tap)
			r.call(r.now+0.02, r.Tap) // a switch bounces
		}
		r.wantState(lockedTo(Internal))
		r.wantTempo(80, 1e-3)
		r.wantDownbeat(6.1, exactly)
		r.configure(Config{Source: source, Swing: 60})
		r.strike(20, 60)
		r.wantTempo(80, 1e-3)

		r.call(30.2, r.Tap) // one tap only nudges the phase
		r.wantTempo(80, 1e-3)
		r.wantDownbeat(33.2, exactly)
		if r.call(31, r.Forget); source == Auto {
			r.wantState(State{Source: Follow})
		}
	}
}

func TestTapsDriveTheClockBeatByBeat(t *testing.T) {
	r := newRig(t, Config{Metre: music.Metre{Count: 6, Unit: 8}})
	at := 1.0
	for beat := range music.Step(40) {
		if r.call(at, r.Tap); beat > 0 {
			if got := r.Position(r.stepAt(at + 0.001)); got != 6*beat {
				t.Fatalf("tap %d is at position %d", beat, got)
			}
		}
		at += 0.8 - 0.005*float64(beat)
	}
	r.wantTempo(90/0.605, 1)
}

func (r *rig) wantPhases(want [4]float64) {
	r.t.Helper()
	beat := r.stepAt(r.now + 1)
	beat += 4 - r.Place(beat).Step%4
	for i, phase := range want {
		if got := float64(r.BeatAt(r.Due(beat+music.Step(i))-r.config.Offset) - beat.Beats()); math.Abs(got-phase) > 1e-6 {
			r.t.Errorf("at %.2f s, step %d sounds at %.4f of the beat, want %.4f", r.now, i, got, phase)
		}
	}
}

var (
	straight = [4]float64{0, 0.25, 0.5, 0.75}
	inThirds = [4]float64{0, 1.0 / 3, 0.5, 2.0 / 3}
)

// groove plays the same phases in some beats of a clock at 120, with timing noise.
func (r *rig) groove(beats int, noise float64, phases ...float64) {
	first := math.Ceil(r.now*2) + 1
	for beat := range beats {
		for _, phase := range phases {
			r.strike((first+float64(beat)+phase)/2+noise*r.random.NormFloat64(), 60)
		}
	}
}

func TestSwingAndOffset(t *testing.T) {
	r := newRig(t, Config{Source: Internal, Swing: 70, Offset: -15 * time.Millisecond})
	if got := r.Due(4); got != 485*time.Millisecond {
		t.Errorf("beat two is due at %v", got)
	}
	r.wantPhases([4]float64{0, 0.35, 0.7, 0.85})
	r.groove(8, 0, 0, 2.0/3)
	r.wantPhases([4]float64{0, 0.35, 0.525, 0.7})
	r.configure(Config{Source: Internal, Swing: 50})
	r.wantPhases(straight)
	r.configure(Config{Source: Internal, Swing: 70, Metre: music.Metre{Count: 12, Unit: 8}})
	r.wantPhases(straight)
}

func TestTripletsAndSwingAreFollowed(t *testing.T) {
	for _, phases := range [][]float64{{0, 2.0 / 3}, {0, 1.0 / 3, 2.0 / 3}} {
		r := newRig(t, Config{Source: Internal})
		r.groove(8, 0.008, phases...)
		r.wantPhases(inThirds)
		r.groove(4, 0.008, 0, 0.5)
		r.wantPhases(straight)
		r.groove(8, 0.008, phases...)
		r.call(r.now, r.Forget)
		r.wantPhases(straight)
	}
}

func TestSwingIsFollowedWithNoClock(t *testing.T) {
	r := newRig(t, Config{})
	r.groove(12, 0.008, 0, 2.0/3)
	r.wantTempo(120, 3)
	r.wait(r.now + 0.5)
	r.wantPhases(inThirds)
}

func TestSloppyStraightPlayingStaysStraight(t *testing.T) {
	for _, noise := range []float64{0.01, 0.02, 0.035} {
		for _, phases := range [][]float64{{0, 0.5}, {0, 0.75}, {0, 0.25, 0.5, 0.75}, {0.08, 0.58}, {-0.07, 0.68}} {
			r := newRig(t, Config{Source: Internal})
			for range 50 {
				if r.groove(4, noise, phases...); r.feel.ternary {
					t.Errorf("%v with noise %v was taken for triplets at %.1f s", phases, noise, r.now)
					break
				}
			}
		}
	}
}

// randomInput gives any input, sensible or not.
func randomInput(c *Clock, random *rand.Rand, now time.Duration) Change {
	wild := [...]float64{0, -1, 1e-9, 60, 66, 133, 1e12, math.NaN(), math.Inf(1)}
	pick := func() float64 { return wild[random.IntN(len(wild))] }
	message := func(status byte) Change {
		return c.Message(music.Event{At: now, Message: music.Message{Status: status, Data1: byte(random.Uint32()), Data2: byte(random.Uint32())}})
	}
	// Long stretches have no transport, so that the pulse tracker gets its turn.
	switch n := random.IntN(100 + 100*int(now/time.Minute%2)); {
	case n < 70:
		c.Onset(now, music.Pitch(random.IntN(128)), uint8(random.IntN(128)))
	case n < 94:
		c.Release(now, music.Pitch(random.IntN(128)))
	case n < 96:
		c.Tap(now)
	case n < 98:
		c.SetDownbeat(now)
	case n < 99:
		c.Forget(now)
	case n < 100:
		metre := music.Metre{Count: random.IntN(34), Unit: 1 << random.IntN(5)}
		c.Configure(now, Config{Source(random.IntN(5)), pick(), metre, pick(), time.Duration(random.IntN(1e8))})
	case n < 185:
		return message(music.StatusClock)
	case n < 195:
		return message([]byte{music.StatusStart, music.StatusStop, music.StatusContinue, music.StatusSongPosition}[random.IntN(4)])
	default:
		return c.Transport(now, random.IntN(3) > 0, music.Beats(pick()), pick())
	}
	return None
}

func TestTheGridSurvivesAnyInput(t *testing.T) {
	r := newRig(t, Config{})
	for range 30_000 {
		gap := []float64{0, 0.001, 0.02, 0.02, 0.125, 0.25, 3 * r.random.Float64() * r.random.Float64()}[r.random.IntN(7)]
		r.do(r.now+gap, func(now time.Duration) Change { return randomInput(r.Clock, r.random, now) })
		beat := r.beat + music.Beats(r.random.NormFloat64())
		if back := r.BeatAt(r.TimeOf(beat)); !(math.Abs(float64(back-beat)) < 1e-5) {
			t.Fatalf("at %v s, beat %v comes back as %v", r.now, beat, back)
		}
		step := beat.Step()
		if r.Due(step+1) <= r.Due(step) {
			t.Fatalf("at %v s, step %d is not due before the next", r.now, step)
		}
		if state := r.State(); state.Source == Auto || state.Stopped && state.Sure || state.Sure != (r.Place(step).Pulse > 0) {
			t.Fatalf("at %v s the state is %+v", r.now, state)
		}
	}
}

func TestNothingAllocates(t *testing.T) {
	c, random := New(Config{}), rand.New(rand.NewPCG(3, 4))
	var now time.Duration
	allocations := testing.AllocsPerRun(1, func() {
		for range 5000 {
			now += 60 * time.Millisecond
			c.Advance(now)
			randomInput(c, random, now)
			step := c.BeatAt(now).Step()
			_, _, _, _ = c.Due(step), c.Place(step), c.Position(step), c.State()
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// BenchmarkOnset plays at random, which keeps the most readings alive.
func BenchmarkOnset(b *testing.B) {
	c, random := New(Config{}), rand.New(rand.NewPCG(3, 4))
	var now time.Duration
	for b.Loop() {
		now += time.Duration(80+random.IntN(500)) * time.Millisecond
		c.Onset(now, music.Pitch(48+random.IntN(24)), 80)
	}
}

func BenchmarkTick(b *testing.B) {
	c := New(Config{})
	c.Message(music.Event{Message: music.Message{Status: music.StatusStart}})
	tick := music.Event{Message: music.Message{Status: music.StatusClock}}
	for b.Loop() {
		tick.At += 20 * time.Millisecond
		c.Advance(tick.At)
		c.Message(tick)
	}
}
