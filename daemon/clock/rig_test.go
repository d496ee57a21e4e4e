package clock

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"continuo/model/music"
)

// A rig drives a Clock as the engine does, with times in seconds. At every
// input it checks that the grid goes forward, and by less than a step.
type rig struct {
	*Clock
	t       *testing.T
	now     float64
	beat    music.Beats
	changes []Change
	random  *rand.Rand
}

func newRig(t *testing.T, config Config) *rig {
	return &rig{Clock: New(config), t: t, random: rand.New(rand.NewPCG(1, 2))}
}

// do wakes up at a time and gives one input.
func (r *rig) do(at float64, input func(now time.Duration) Change) {
	r.t.Helper()
	r.now = max(r.now, at)
	now := duration(r.now)
	r.note(r.Advance(now))
	before := r.BeatAt(now)
	r.note(input(now))
	after := r.BeatAt(now)
	if !(before >= r.beat-1e-9 && after >= before-1e-9 && after-before < 0.25) {
		r.t.Fatalf("at %v the grid went from %v to %v to %v", now, r.beat, before, after)
	}
	r.beat = after
}

func (r *rig) note(change Change) {
	if change != None {
		r.changes = append(r.changes, change)
	}
}

func (r *rig) call(at float64, method func(time.Duration)) {
	r.t.Helper()
	r.do(at, func(now time.Duration) Change { method(now); return None })
}

// wait wakes up every 50 ms until a time.
func (r *rig) wait(until float64) {
	r.t.Helper()
	for r.now < until {
		r.call(min(until, r.now+0.05), func(time.Duration) {})
	}
}

func (r *rig) configure(config Config) {
	r.call(r.now, func(now time.Duration) { r.Configure(now, config) })
}

func (r *rig) send(at float64, status byte) {
	r.t.Helper()
	r.do(at, func(now time.Duration) Change {
		return r.Message(music.Event{At: now, Message: music.Message{Status: status}})
	})
}

func (r *rig) locate(at float64, position int) {
	r.do(at, func(now time.Duration) Change {
		return r.Message(music.Event{At: now, Message: music.Message{Status: music.StatusSongPosition, Data1: byte(position & 127), Data2: byte(position >> 7)}})
	})
}

// ticks sends some steps of exact clock, and returns when the next tick is due.
func (r *rig) ticks(from, tempo float64, steps int) float64 {
	r.t.Helper()
	interval := 60 / tempo / ticksPerBeat
	for i := range steps * ticksPerStep {
		r.send(from+float64(i)*interval, music.StatusClock)
	}
	return from + float64(steps*ticksPerStep)*interval
}

func (r *rig) report(at float64, playing bool, position, tempo float64) {
	r.t.Helper()
	r.do(at, func(now time.Duration) Change { return r.Transport(now, playing, music.Beats(position), tempo) })
}

// strike plays a short chord, and waits until it has been heard.
func (r *rig) strike(at float64, pitches ...music.Pitch) {
	r.t.Helper()
	r.wait(at)
	for _, p := range pitches {
		r.call(at, func(now time.Duration) { r.Onset(now, p, 80) })
	}
	r.wait(at + 0.08)
	for _, p := range pitches {
		r.Release(duration(r.now), p)
	}
}

func (r *rig) stepAt(at float64) music.Step { return r.BeatAt(duration(at)).Step() }

// wantStep checks that a step falls within a tolerance of a time, and returns it.
func (r *rig) wantStep(at, tolerance float64) music.Step {
	r.t.Helper()
	step := r.stepAt(at)
	if got := r.TimeOf(step.Beats()).Seconds(); math.Abs(got-at) > tolerance {
		r.t.Errorf("the step nearest %.6f s is at %.6f s", at, got)
	}
	return step
}

const exactly = 1e-6

func (r *rig) wantPosition(at float64, want music.Step) {
	r.t.Helper()
	if got := r.Position(r.wantStep(at, exactly)); got != want {
		r.t.Errorf("position at %.3f s is %d, want %d", at, got, want)
	}
}

func (r *rig) wantDownbeat(at, tolerance float64) {
	r.t.Helper()
	if place := r.Place(r.wantStep(at, tolerance)); !place.Downbeat() {
		r.t.Errorf("%.3f s is at %+v, not on a downbeat", at, place)
	}
}

func (r *rig) wantTempo(want, tolerance float64) {
	r.t.Helper()
	if got := r.State().Tempo; !(math.Abs(got-want) <= tolerance) {
		r.t.Errorf("at %.3f s the tempo is %.4f, want %.4f", r.now, got, want)
	}
}

// wantState ignores the tempo.
func (r *rig) wantState(want State) {
	r.t.Helper()
	got := r.State()
	if want.Tempo = got.Tempo; got != want {
		r.t.Errorf("at %.3f s the state is %+v, want %+v", r.now, got, want)
	}
}

func lockedTo(source Source) State {
	return State{Source: source, Locked: true, Sure: true, SureOfDownbeat: true}
}

// wantChanges checks those since it was last called.
func (r *rig) wantChanges(want ...Change) {
	r.t.Helper()
	if !slices.Equal(r.changes, want) {
		r.t.Errorf("by %.3f s the changes were %v, want %v", r.now, r.changes, want)
	}
	r.changes = nil
}
