package web

import (
	"continuo/daemon/live"
	"continuo/model/music"
)

// hands plays for a page, and remembers what is down so that it can be let go when the page goes.
type hands struct {
	session *live.Session
	keys    music.Keys
	pedal   bool
}

func (h *hands) play(m music.Message) error {
	switch {
	case m.StartsNote():
		h.keys = h.keys.With(m.Pitch())
	case m.EndsNote():
		h.keys = h.keys.Without(m.Pitch())
	default:
		h.pedal = m.SwitchedOn()
	}
	return h.session.Play(m)
}

func (h *hands) strike(keys music.Keys, velocity uint8) (err error) {
	for pitch := range keys.All() {
		err = h.play(music.NoteOn(0, pitch, min(velocity, 127)))
	}
	return err
}

func (h *hands) setPedal(down bool) error {
	if down {
		return h.play(music.Control(0, music.ControlSustain, 127))
	}
	return h.play(music.Control(0, music.ControlSustain, 0))
}

// letGo can fail only after the session has closed, which releases everything.
func (h *hands) letGo() {
	if _ = h.strike(h.keys, 0); h.pedal {
		_ = h.setPedal(false)
	}
}
