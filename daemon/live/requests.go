package live

import (
	"fmt"
	"slices"
	"time"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/model/music"
	"continuo/ports/midifile"
)

// MaxBeats is the longest continuation that can be asked for.
const MaxBeats = 256

// Do runs a function on the loop, and returns when it has. Use it for the
// engine's questions, and for commands that have no method here. The function
// holds up the music, so it must be quick, and must not block or keep e.
func (s *Session) Do(f func(e *engine.Engine, now time.Duration)) error {
	return s.loop.call(func(l *loop) { f(l.engine, l.now) })
}

// Play takes a message as if it had come from the MIDI input. It returns once that is queued.
func (s *Session) Play(m music.Message) error { return s.loop.post(command{message: m}) }

// Hold holds a chord in place of the last one; no keys release it.
func (s *Session) Hold(keys music.Keys) error {
	return s.loop.post(command{run: func(l *loop) { l.hold(keys) }})
}

// Press does what a button does. A Save finishes later, with a notice.
func (s *Session) Press(action configs.Action) error {
	return s.loop.post(command{run: func(l *loop) { l.press(action) }})
}

// Continue returns notes that could follow what has been played, without sounding them.
// The music goes on meanwhile. If begun is not nil, it is called once later notes can no longer change the result.
func (s *Session) Continue(length music.Beats, begun func()) (notes []music.Note, err error) {
	if !(length > 0 && length <= MaxBeats) {
		return nil, fmt.Errorf("a continuation lasts more than 0 beats, up to the limit of %d", MaxBeats)
	}
	s.continuing.Lock()
	defer s.continuing.Unlock()
	var work *engine.Continuation
	err = s.loop.call(func(l *loop) { work = l.engine.Continue(length) })
	if begun != nil {
		begun()
	}
	for done := false; err == nil && !done; {
		err = s.loop.call(func(*loop) {
			if done = work.Work(); done {
				notes = work.Notes()
			}
		})
	}
	return slices.Clone(notes), err
}

// Learn ties the next control that moves to the named setting or button, and
// saves that in the config. An empty name stops waiting for one.
func (s *Session) Learn(name string) (err error) {
	var target configs.Target
	if name != "" {
		if target, err = configs.FindTarget(name); err != nil {
			return err
		}
	}
	return s.loop.call(func(l *loop) {
		l.controls.learning = target
		l.publish(Update{Kind: ControlsChanged})
	})
}

// Unlearn frees the control of the named setting or button.
func (s *Session) Unlearn(name string) error {
	target, err := configs.FindTarget(name)
	if err != nil {
		return err
	}
	return s.loop.call(func(l *loop) {
		l.controls.unbind(target)
		l.publish(Update{Kind: rebound})
	})
}

// Take returns the last half hour as a MIDI file, or take.ErrEmpty.
func (s *Session) Take() (*midifile.File, error) {
	status, err := s.Status()
	if err != nil {
		return nil, err
	}
	s.pump.catchUp()
	return s.recorder.File(s.Now(), status.Clock.Tempo, status.Settings.Metre)
}

// SaveTake writes Take into the takes folder, and returns the file's path.
func (s *Session) SaveTake() (path string, err error) { return s.keeper.saveTake() }
