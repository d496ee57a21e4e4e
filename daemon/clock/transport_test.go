package clock

import (
	"math"
	"slices"
	"testing"
	"time"

	"continuo/model/music"
)

// playing returns a rig that has had Start and some steps of clock at 100, and the time of the next tick.
func playing(t *testing.T, config Config, steps int) (*rig, float64) {
	r := newRig(t, config)
	r.send(1.01, music.StatusStart)
	next := r.ticks(1.011, 100, steps)
	r.wantChanges(Started)
	return r, next
}

func TestExactClockIsExactFromTheFirstStep(t *testing.T) {
	for _, tempo := range []float64{20, 63.7, 120, 300} {
		r := newRig(t, Config{})
		r.send(0, music.StatusStart)
		var next float64
		for step := range music.Step(40) {
			if due := r.Due(step).Seconds(); step > 0 && math.Abs(due-next) > exactly || r.Position(step) != step {
				t.Fatalf("at %v, step %d is position %d and due at %v, want %v", tempo, step, r.Position(step), due, next)
			}
			next = r.ticks(next, tempo, 1)
		}
		r.wantTempo(tempo, 1e-3)
		r.wantState(lockedTo(MIDI))
	}
}

func TestTempoChangesAndFermatasSnap(t *testing.T) {
	r, next := playing(t, Config{}, 16)
	position := music.Step(16)
	for _, tempo := range []float64{180, 179, 12, 140, 140.5, 60, 240, 5, 90} {
		for range 3 {
			step := r.stepAt(next)
			r.send(next, music.StatusClock)
			for tick := 1; tick <= ticksPerStep; tick++ {
				next += 60 / tempo / ticksPerBeat
				if r.wait(next - 0.001); tick < 3 && r.beat >= step.Beats()+0.125 {
					t.Fatalf("at %v the frame closed before tick %d", tempo, tick)
				}
				if tick < ticksPerStep {
					r.send(next, music.StatusClock)
				}
				if tick == 2 {
					r.wantTempo(tempo, 1e-3)
				}
			}
			position++
			r.wantPosition(next, position)
		}
	}
	r.wantChanges()
}

func TestJitteryClockFollowsAChangeOfTempo(t *testing.T) {
	r := newRig(t, Config{})
	r.send(0.5, music.StatusStart)
	at := 0.51
	for tick := range 2400 {
		if tick%ticksPerStep == 0 && tick > 0 && tick != 1206 {
			r.wantStep(at, 0.004)
		}
		r.send(at+0.001*r.random.NormFloat64(), music.StatusClock)
		at += 60.0 / ticksPerBeat / []float64{130, 85}[tick/1200]
	}
	r.wantTempo(85, 0.2)
}

func TestClockInAudioBlocksOrBurstsKeepsItsCount(t *testing.T) {
	const block, interval = 512.0 / 44100, 0.02
	r := newRig(t, Config{})
	r.send(1, music.StatusStart)
	for tick := range 2400 {
		at := 1 + math.Ceil(float64(tick)*interval/block)*block
		if tick >= 1000 && tick < 1008 {
			at = 1 + 1008*interval // the sender stalled
		}
		r.send(at, music.StatusClock)
	}
	if got := r.Position(r.wantStep(1+2400*interval+block/2, 0.003)); got != 400 {
		t.Errorf("position %d, want 400", got)
	}
	r.wantTempo(125, 1)
	r.wantChanges(Started)
}

func TestLoops(t *testing.T) {
	const length, top = 13, 200 // an odd length, and a position that needs both bytes
	for name, wrap := range map[string]struct {
		send     func(r *rig, at float64)
		position music.Step
		changes  []Change
	}{
		"stop, position, continue": {func(r *rig, at float64) {
			r.send(at-0.003, music.StatusStop)
			r.locate(at-0.002, top)
			r.send(at-0.001, music.StatusContinue)
		}, top, []Change{Stopped, Jumped}},
		"position while running": {func(r *rig, at float64) { r.locate(at, top) }, top, []Change{Jumped}},
		"position and a stray continue": {func(r *rig, at float64) {
			r.locate(at, top)
			r.send(at, music.StatusContinue)
		}, top, []Change{Jumped}},
		"pattern mode": {func(r *rig, at float64) { r.send(at, music.StatusStart) }, 0, []Change{Jumped}},
	} {
		t.Run(name, func(t *testing.T) {
			r, next := playing(t, Config{}, length)
			first := r.stepAt(next)
			for pass := range music.Step(50) {
				wrap.send(r, next)
				r.wantChanges(wrap.changes...)
				r.wantPosition(next, wrap.position)
				if got := r.stepAt(next); got != first+pass*length {
					t.Fatalf("pass %d starts on step %d, want %d", pass, got, first+pass*length)
				}
				next = r.ticks(next, 100, length)
				r.wantPosition(next, wrap.position+length)
			}
		})
	}
}

func TestStartOutOfPhaseWithTheRunningClock(t *testing.T) {
	for _, early := range []float64{0.005, 0.012, 0.02} {
		r, next := playing(t, Config{}, 9)
		r.send(next-early, music.StatusStart)
		r.wantPosition(r.ticks(next-early, 100, 1), 1)
	}
}

func TestContinueLongBeforeItsFirstClock(t *testing.T) {
	r := newRig(t, Config{})
	r.locate(1, 32)
	r.send(1.04, music.StatusContinue)
	first := 32 - r.Position(0)
	if r.wait(1.3); r.beat >= first.Beats() {
		t.Error("the grid did not wait for the first clock")
	}
	r.wantPosition(r.ticks(1.3, 90, 4), 36)
	r.wantChanges(Started)
}

func TestMessagesThatChangeNothing(t *testing.T) {
	r := newRig(t, Config{})
	r.send(1, music.StatusStart)
	r.send(1, music.StatusContinue)
	r.locate(1, 0)
	next := r.ticks(1, 100, 8)
	r.locate(next, 8)
	for _, status := range []byte{music.StatusContinue, music.StatusActiveSensing, music.StatusTimeCode, music.StatusControl} {
		r.send(next, status)
	}
	r.wantPosition(r.ticks(next, 100, 8), 16)
	r.wantChanges(Started)
}

func TestClockWhileStoppedSetsTempoButNotPosition(t *testing.T) {
	r, next := playing(t, Config{}, 8)
	r.send(next, music.StatusStop)
	r.wantChanges(Stopped)
	r.send(next, music.StatusStop)
	next = r.ticks(next, 140, 21)
	r.wantTempo(140, 1e-3)
	r.wantState(State{Source: MIDI, Stopped: true})
	if place := r.Place(r.stepAt(next)); place != (music.Place{}) {
		t.Errorf("stopped, but at %+v", place)
	}
	r.send(next, music.StatusContinue)
	r.wantPosition(r.ticks(next, 140, 4), 12)
	r.wantChanges(Started)
}

func TestMovingTheCursorWhileStopped(t *testing.T) {
	r, next := playing(t, Config{}, 8)
	r.send(next, music.StatusStop)
	r.locate(next, 0)
	r.locate(5, 16383)
	r.locate(6, 64)
	r.wantChanges(Stopped)
	r.send(7.77, music.StatusContinue)
	next = r.ticks(7.77, 77, 16)
	r.wantPosition(next, 80)
	r.wantDownbeat(next, exactly)
	r.wantChanges(Started)
}

func TestPlayingAfterStop(t *testing.T) {
	for source, want := range map[Source]State{
		Auto: {Source: Follow, Sure: true},
		MIDI: {Source: MIDI, Stopped: true},
	} {
		r, next := playing(t, Config{Source: source}, 8)
		r.send(next, music.StatusStop)
		r.strike(next+0.002, 60) // already on its way
		r.wantState(State{Source: MIDI, Stopped: true})
		for i := range 6 {
			r.strike(10+0.7*float64(i), 60, 64, 67)
		}
		want.SureOfDownbeat = r.State().SureOfDownbeat
		r.wantState(want)
	}
}

func TestSilentClockStopsAndTheGridRunsOn(t *testing.T) {
	r, next := playing(t, Config{}, 8)
	r.wait(next + 1)
	r.wantChanges(Stopped)
	r.wantState(State{Source: Follow})
	r.wantTempo(100, 1e-3)
	r.ticks(r.now, 100, 2)
	r.wantChanges(Started)
}

func TestJoiningAClockThatIsAlreadyRunning(t *testing.T) {
	for _, source := range []Source{Auto, MIDI} {
		r := newRig(t, Config{Source: source})
		next := r.ticks(0.3, 84, 7)
		r.wantState(State{Source: Follow})
		r.wantTempo(84, 1e-3)
		for range 8 {
			r.call(next, func(now time.Duration) { r.Onset(now, 60, 80) })
			next = r.ticks(next, 84, 4)
		}
		if !r.Place(r.wantStep(next, 0.002)).OnPulse() {
			t.Error("the player did not give the phase")
		}
		r.call(next-0.01, r.SetDownbeat)
		r.wantDownbeat(r.ticks(next, 84, 16), exactly)
		r.wantState(lockedTo(MIDI))
	}
}

func TestOtherSourcesIgnoreTheTransport(t *testing.T) {
	for _, source := range []Source{Internal, Follow} {
		r := newRig(t, Config{Source: source, Tempo: 90})
		r.send(1, music.StatusStart)
		r.send(r.ticks(1, 140, 8), music.StatusStop)
		r.report(3, true, 17.3, 150)
		r.report(4, false, 0, 0)
		r.wantChanges()
		r.wantPosition(6, 36)
	}
}

func TestMetreChangesAtABarLine(t *testing.T) {
	r, next := playing(t, Config{}, 16)
	for _, metre := range []music.Metre{{Count: 3, Unit: 4}, {Count: 7, Unit: 8}, {Count: 6, Unit: 8}, {Count: 5, Unit: 16}} {
		r.configure(Config{Metre: metre})
		r.wantDownbeat(next, exactly)
		next = r.ticks(next, 100, int(metre.Bar()))
		r.wantDownbeat(next, exactly)
	}
}

func TestMetreCorrectedInMidBarCountsFromTheTop(t *testing.T) {
	r, next := playing(t, Config{}, 22)
	r.configure(Config{Metre: music.Metre{Count: 3, Unit: 4}})
	r.wantDownbeat(r.ticks(next, 100, 2), exactly)
}

func TestDownbeatButtonSurvivesALoopButNotAStart(t *testing.T) {
	r, next := playing(t, Config{}, 5)
	r.call(r.now, r.SetDownbeat) // nearest to step 4
	next = r.ticks(next, 100, 15)
	r.wantDownbeat(next, exactly)
	r.wantPosition(next, 20)
	r.send(next, music.StatusStop)
	r.locate(next, 4)
	r.send(next, music.StatusContinue)
	r.wantDownbeat(next, exactly)
	r.send(next, music.StatusStop)
	r.send(20, music.StatusStart)
	r.wantDownbeat(r.ticks(20, 100, 16), exactly)
}

func TestHostWithJitterAtAnyRate(t *testing.T) {
	for _, every := range []float64{0.005, 0.1, 0.5, 2} {
		r := newRig(t, Config{})
		var errors []float64
		for i := range 2000 {
			at := 1 + every*float64(i)
			r.report(at+0.001*r.random.NormFloat64(), true, 8+(at-1)*2, 120)
			next := music.Step(math.Ceil((at-1)*8)) + 33
			errors = append(errors, math.Abs(r.Due(next-r.Position(0)).Seconds()-1-float64(next-32)/8))
		}
		if slices.Sort(errors); errors[1980] > 0.002 {
			t.Errorf("every %v s: p99 is %v s", every, errors[1980])
		}
		r.wantChanges(Started)
		r.wantState(lockedTo(Host))
	}
}

func TestHostTempoChangesLoopsAndStops(t *testing.T) {
	r := newRig(t, Config{})
	r.report(0, true, 0, 60)
	r.report(1, true, 1, 120) // on the change
	r.wantPosition(1.5, 8)
	r.report(2, true, 2.25, 30) // half a second after it
	r.wantPosition(3.5, 12)
	r.wantChanges(Started)
	r.report(3.5, true, 0, 30)
	r.wantChanges(Jumped)
	r.wantPosition(4, 1)
	r.report(4, true, math.NaN(), 30)
	r.report(4, true, 0.25, math.NaN())
	r.wantPosition(4.5, 2)
	r.report(5, false, 0.75, 30)
	r.report(6, false, 0.75, 30)
	r.wantChanges(Stopped)
	r.wantState(State{Source: Host, Stopped: true})
	r.report(7, true, 4, 120)
	r.wait(13)
	r.wantChanges(Started, Stopped)
	r.wantState(State{Source: Follow})
}
