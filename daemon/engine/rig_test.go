package engine

import (
	"slices"
	"sync"
	"testing"
	"time"

	"continuo/configs"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/model/space"
)

const (
	ms = time.Millisecond
	// The rig's tempo is 120.
	beat = 500 * ms
	bar  = 4 * beat
)

var builtIn = sync.OnceValues(func() (*saved.Model, *space.Space) {
	m, err := saved.Open(saved.Default)
	if err != nil {
		panic(err)
	}
	return m, space.New(m.Network, m.Vocabulary)
})

func newMind() *Mind {
	m, s := builtIn()
	return NewMindIn(m.Network, s)
}

// synth keeps what a synthesiser on the output would be sounding.
type synth struct {
	on     [music.Channels][128]int
	pedals [music.Channels][128]bool
	last   time.Duration
	late   bool // a message came with an earlier time than the one before
}

func (s *synth) take(e music.Event) {
	s.late, s.last = s.late || e.At < s.last, e.At
	switch {
	case e.StartsNote():
		s.on[e.Channel()][e.Pitch()]++
	case e.EndsNote():
		s.on[e.Channel()][e.Pitch()] = max(0, s.on[e.Channel()][e.Pitch()]-1)
	case e.IsControl(music.ControlSustain), e.IsControl(music.ControlSostenuto):
		s.pedals[e.Channel()][e.Data1] = e.SwitchedOn()
	case e.IsControl(music.ControlResetAll):
		s.pedals[e.Channel()] = [128]bool{}
	}
}

func (s *synth) sounding(ch music.Channel) (keys music.Keys) {
	for p, count := range &s.on[ch] {
		if count > 0 {
			keys = keys.With(music.Pitch(p))
		}
	}
	return keys
}

func (s *synth) silent() bool {
	return s.on == [music.Channels][128]int{} && s.pedals == [music.Channels][128]bool{}
}

// rig is a player, a DAW and a synth around an engine.
type rig struct {
	*Engine
	synth
	t       *testing.T
	time    time.Duration
	played  []music.Event
	reports []Report
	clocked bool
	tick    time.Duration // of the next MIDI clock
}

func newRig(t *testing.T, assignments ...string) *rig {
	r := &rig{t: t}
	r.Engine = New(newMind(), configs.Defaults(), r)
	r.set(assignments...)
	t.Cleanup(func() {
		if r.Panic(r.time); !r.silent() || r.late {
			t.Errorf("after panic: silent is %v, out of order is %v", r.silent(), r.late)
		}
	})
	return r
}

func (r *rig) Play(e music.Event, _ Source) bool {
	r.take(e)
	r.played = append(r.played, e)
	return true
}

func (r *rig) Report(report Report) {
	if report.Kind == Faulted {
		r.t.Errorf("the engine failed: %v", report.Fault)
	}
	r.reports = append(r.reports, report)
}

func (r *rig) set(assignments ...string) {
	var change configs.Change
	s := r.Settings()
	for _, assignment := range assignments {
		if err := change.Assign(assignment); err != nil {
			r.t.Fatal(err)
		}
	}
	if err := change.Apply(&s); err != nil {
		r.t.Fatal(err)
	}
	r.Configure(r.time, s)
}

func (r *rig) send(messages ...music.Message) {
	for _, m := range messages {
		r.Receive(music.Event{At: r.time, Message: m})
	}
}

// start starts a DAW's clock.
func (r *rig) start() {
	r.send(music.Message{Status: music.StatusStart})
	r.clocked, r.tick = true, r.time
	r.wait(0)
}

func (r *rig) wait(d time.Duration) {
	for r.time += d; r.clocked && r.tick <= r.time+time.Microsecond; r.tick += beat / 24 {
		r.Receive(music.Event{At: min(r.tick, r.time), Message: music.Message{Status: music.StatusClock}})
	}
	r.Advance(r.time)
}

func (r *rig) press(pitches ...music.Pitch) {
	for _, p := range pitches {
		r.send(music.NoteOn(0, p, 80))
	}
}

func (r *rig) lift(pitches ...music.Pitch) {
	for _, p := range pitches {
		r.send(music.NoteOff(0, p))
	}
}

// hold plays keys for a time, and returns what channel 1 sounded half-way through.
func (r *rig) hold(d time.Duration, pitches ...music.Pitch) music.Keys {
	r.press(pitches...)
	r.wait(d / 2)
	sounded := r.sounding(0)
	r.wait(d - d/2)
	r.lift(pitches...)
	return sounded
}

var progression = [][]music.Pitch{{48, 60, 64, 67}, {45, 60, 64, 69}, {41, 60, 65, 69}, {43, 59, 62, 67}}

func (r *rig) chords() (sounded []music.Keys) {
	for _, chord := range progression {
		sounded = append(sounded, r.hold(bar, chord...))
	}
	return sounded
}

// tune plays four bars of quarter notes in C.
func (r *rig) tune() {
	for _, p := range []music.Pitch{72, 76, 79, 76, 77, 74, 71, 74, 72, 76, 81, 79, 77, 74, 72, 72} {
		r.hold(beat, p)
	}
}

// onsets returns the note-ons played from a time on.
func (r *rig) onsets(from time.Duration) []music.Event {
	return slices.DeleteFunc(slices.Clone(r.played), func(e music.Event) bool { return !e.StartsNote() || e.At < from })
}

// offGrid returns how far a time is from the nearest multiple of a length.
func offGrid(at, length time.Duration) time.Duration { return (at - at.Round(length)).Abs() }
