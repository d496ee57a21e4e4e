package feedback_test

import (
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
	"time"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/feedback"
	"continuo/model/music"
	"continuo/model/saved"
)

const ms = time.Millisecond

// route is what a DAW does to Continuo's output on the way back.
type route func(music.Event) (music.Event, bool)

func after(delay time.Duration) route {
	jitter := rand.New(rand.NewPCG(1, 2))
	var last time.Duration
	return func(e music.Event) (music.Event, bool) {
		last = max(last, e.At+delay+time.Duration(jitter.Int64N(int64(delay/8))))
		e.At = last
		return e, true
	}
}

func (r route) onChannel(ch byte) route {
	return func(e music.Event) (music.Event, bool) {
		if e.HasChannel() {
			e.Status = e.Kind() | ch
		}
		return r(e)
	}
}

func (r route) notesOnly() route {
	return func(e music.Event) (music.Event, bool) {
		if !e.StartsNote() && !e.EndsNote() {
			return e, false
		}
		return r(e)
	}
}

// studio is the real engine behind a guard, on a virtual clock.
type studio struct {
	guard    feedback.Guard
	engine   *engine.Engine
	back     route
	arriving []music.Event
	sent     []music.Event
	verdicts map[feedback.Verdict]int
}

func newStudio(t *testing.T, back route, assignments ...string) *studio {
	model, err := saved.Open(saved.Default)
	if err != nil {
		t.Fatal(err)
	}
	settings, change := configs.Defaults(), configs.Change{}
	for _, assignment := range assignments {
		if err := change.Assign(assignment); err != nil {
			t.Fatal(err)
		}
	}
	if err := change.Apply(&settings); err != nil {
		t.Fatal(err)
	}
	s := &studio{back: back, verdicts: map[feedback.Verdict]int{}}
	s.engine = engine.New(engine.NewMind(model), settings, s)
	return s
}

func (s *studio) Report(engine.Report) {}

func (s *studio) Play(e music.Event, _ engine.Source) bool {
	s.guard.Sent(e)
	s.sent = append(s.sent, e)
	s.leave(e)
	return true
}

func (s *studio) leave(e music.Event) {
	if s.back == nil {
		return
	}
	if echo, returns := s.back(e); returns {
		s.arrive(echo.At, echo.Message)
	}
}

func (s *studio) arrive(at time.Duration, m music.Message) {
	i := sort.Search(len(s.arriving), func(i int) bool { return s.arriving[i].At > at })
	s.arriving = slices.Insert(s.arriving, i, music.Event{At: at, Message: m})
}

func (s *studio) note(at, length time.Duration, ch music.Channel, pitches ...music.Pitch) {
	for _, p := range pitches {
		s.arrive(at, music.NoteOn(ch, p, 100))
		s.arrive(at+length, music.NoteOff(ch, p))
	}
}

func (s *studio) phrase(at time.Duration) {
	for i, root := range []music.Pitch{60, 65, 67, 60} {
		s.note(at+time.Duration(i)*500*ms, 450*ms, 0, root-12, root, root+4, root+7)
	}
}

func (s *studio) run(until time.Duration) {
	for len(s.sent) < 20000 {
		if next := s.engine.Next(); next <= until && (len(s.arriving) == 0 || next < s.arriving[0].At) {
			s.engine.Advance(next)
			continue
		}
		if len(s.arriving) == 0 || s.arriving[0].At > until {
			return
		}
		e := s.arriving[0]
		s.arriving = s.arriving[1:]
		verdict := s.guard.Received(e)
		s.verdicts[verdict]++
		switch verdict {
		case feedback.Found, feedback.Mended:
			s.engine.InputLost(e.At)
		case feedback.Suspect:
			s.leave(music.Event{At: e.At, Message: s.guard.Probe()})
		}
		if verdict != feedback.Echo && verdict != feedback.Found {
			s.engine.Receive(e)
		}
	}
}

func TestLoopsAreBroken(t *testing.T) {
	routes := map[string]func() route{
		"at once":    func() route { return after(100 * time.Microsecond) },
		"a DAW":      func() route { return after(12 * ms) },
		"slow":       func() route { return after(150 * ms) },
		"remapped":   func() route { return after(12 * ms).onChannel(4) },
		"onto yours": func() route { return after(12 * ms).onChannel(0) },
		"notes only": func() route { return after(6 * ms).notesOnly() },
	}
	for name, back := range routes {
		for _, setting := range []string{"mode=continue", "thru=on", "mode=reharmonise", "mode=accompany"} {
			t.Run(name+"/"+setting, func(t *testing.T) {
				s := newStudio(t, back(), setting, "bars=4")
				for i := range time.Duration(4) {
					s.phrase(i * 2 * time.Second)
				}
				s.run(time.Minute)
				if status := s.engine.Status(); s.verdicts[feedback.Found] != 1 || s.verdicts[feedback.Mended] > 0 ||
					status.Sounding > 0 || !status.Held.Empty() || len(s.sent) > 2000 || s.sent[len(s.sent)-1].At > 40*time.Second {
					t.Errorf("verdicts %v, %d sent until %v, status %+v", s.verdicts, len(s.sent), s.sent[len(s.sent)-1].At, status)
				}
			})
		}
	}
}

func TestASingleMessageGoingRoundIsStopped(t *testing.T) {
	for _, m := range []music.Message{
		music.Control(0, 1, 64), {Status: music.StatusBend, Data2: 70}, {Status: music.StatusProgram, Data1: 3}, music.NoteOff(0, 60),
		{Status: music.StatusSysex, Sysex: "\x7d\xf7"},
	} {
		s := newStudio(t, after(10*ms).onChannel(2), "thru=on")
		s.arrive(0, m)
		if s.run(time.Minute); s.verdicts[feedback.Found] != 1 || len(s.sent) > 20 {
			t.Errorf("% X: verdicts %v, %d sent", m.AppendTo(nil), s.verdicts, len(s.sent))
		}
	}
}

func TestThePlayerIsStillHeardInALoopAndItsEndIsNoticed(t *testing.T) {
	s := newStudio(t, after(10*ms), "thru=on", "mode=suggest")
	s.phrase(0)
	s.run(3 * time.Second)
	before := s.engine.Status().NotesIn
	for i := range time.Duration(20) {
		s.note(3*time.Second+i*100*ms, 100*ms, 0, 60)
	}
	if s.run(6 * time.Second); !s.guard.Looping() || s.engine.Status().NotesIn != before+20 {
		t.Errorf("heard %d of 20 notes", s.engine.Status().NotesIn-before)
	}
	s.back = nil
	s.phrase(7 * time.Second)
	if s.run(10 * time.Second); s.guard.Looping() || s.verdicts[feedback.Mended] != 1 || s.engine.Status().Sounding > 0 {
		t.Errorf("verdicts %v", s.verdicts)
	}
}

func TestSequencersRaiseNoAlarm(t *testing.T) {
	repeat := func(times int, every time.Duration, play func(s *studio, i int, at time.Duration)) func(*studio) {
		return func(s *studio) {
			for i := range times {
				play(s, i, time.Duration(i)*every)
			}
		}
	}
	for name, c := range map[string]struct {
		play   func(*studio)
		probes int
	}{
		"sixteenths":  {repeat(200, 125*ms, func(s *studio, _ int, at time.Duration) { s.note(at, 60*ms, 0, 48, 60, 64) }), 0},
		"overlapping": {repeat(200, 125*ms, func(s *studio, _ int, at time.Duration) { s.note(at, 140*ms, 0, 60) }), 1},
		"roll":        {repeat(400, 30*ms, func(s *studio, _ int, at time.Duration) { s.note(at, 10*ms, 9, 38) }), 1},
		"scale":       {repeat(40, 100*ms, func(s *studio, i int, at time.Duration) { s.note(at, 90*ms, 0, music.Pitch(90-i)) }), 1},
		"steady bend": {repeat(2000, 5*ms, func(s *studio, _ int, at time.Duration) { s.arrive(at, music.Message{Status: 0xE1, Data2: 64}) }), 1},
		"doubled": {repeat(16*20, 100*time.Microsecond, func(s *studio, i int, at time.Duration) {
			s.note(at+time.Duration(i/16)*500*ms, 400*ms, music.Channel(i%16), 48, 60, 64, 67)
		}), 0},
	} {
		for _, setting := range []string{"mode=continue", "mode=reharmonise"} {
			s := newStudio(t, nil, "thru=on", setting)
			c.play(s)
			s.run(28 * time.Second)
			if s.verdicts[feedback.Echo]+s.verdicts[feedback.Found] > 0 || s.verdicts[feedback.Suspect] > c.probes {
				t.Errorf("%s, %s: verdicts %v", name, setting, s.verdicts)
			}
		}
	}
}
