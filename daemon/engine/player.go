package engine

import (
	"time"

	"continuo/configs"
	"continuo/model/music"
)

// key is one key of one channel, and what the output plays for it. It is
// released by this record, whatever the settings have become since.
type key struct {
	presses uint8
	passes  uint8 // presses that were passed on as they came
	out     music.Channel
	plays   music.Keys // what a reharmonisation holds for it
}

// hands is the state of the player's instrument.
type hands struct {
	keys      [music.Channels][128]key
	down      [music.Channels]music.Keys
	sustained uint16                     // a bit for each channel
	caught    [music.Channels]music.Keys // by the sostenuto pedal
	lingering music.Keys                 // caught and let go, so that the ear still holds them
	pedalOut  [music.Channels]uint16     // the channels that each one's pedals were sent on
	used      uint16
	chord     music.Keys // held by Hold
	notes     int
	drums     int
}

// Receive takes a message from the player or the DAW.
func (e *Engine) Receive(event music.Event) {
	defer e.survive()
	e.advance(event.At)
	switch m := event.Message; {
	case m.Data1 > 127 || m.Data2 > 127 || m.Status < music.StatusNoteOff:
	case m.StartsNote():
		e.press(event)
	case m.EndsNote():
		e.release(event)
	case m.HasChannel():
		e.control(event)
	case m.Status == music.StatusSysex:
		if e.passes() {
			e.ledger.pass(event.At, m)
		}
	case m.Status == music.StatusReset:
		e.silence(event.At)
	default:
		e.transport(e.clock.Message(event))
	}
}

// passes reports whether the player's messages reach the output.
func (e *Engine) passes() bool {
	s := &e.settings
	return s.Mode == configs.Reharmonise || s.Thru == configs.ThruOn || s.Thru == configs.ThruAuto && e.hardware
}

// routed returns the channel on which the player's channel is passed on.
func (e *Engine) routed(ch music.Channel) music.Channel {
	if e.settings.Mode == configs.Reharmonise && e.settings.Channel > 0 && ch != music.DrumChannel {
		return music.Channel(e.settings.Channel - 1)
	}
	return ch
}

func onChannel(m music.Message, ch music.Channel) music.Message {
	m.Status = m.Kind() | byte(ch)
	return m
}

func (e *Engine) press(event music.Event) {
	ch, p := event.Channel(), event.Pitch()
	k := &e.hands.keys[ch][p]
	if k.presses == 255 {
		e.release(music.Event{At: event.At, Message: music.NoteOff(ch, p)})
	}
	if ch != music.DrumChannel {
		e.hands.notes++
		e.hands.used |= 1 << ch
		e.clock.Onset(event.At, p, event.Data2)
		e.answerer.playerStruck(e)
		e.listener.press(e, event)
	} else {
		e.hands.drums++
	}
	if k.presses == 0 {
		k.out = e.routed(ch)
	}
	k.presses++
	e.hands.down[ch] = e.hands.down[ch].With(p)
	if ch != music.DrumChannel && e.reharmonising() {
		e.reharmoniser.press(e, event)
	} else if e.passes() {
		e.passNote(event)
	}
}

func (e *Engine) passNote(event music.Event) {
	k := &e.hands.keys[event.Channel()][event.Pitch()]
	k.passes++
	e.ledger.strike(event.At, onChannel(event.Message, k.out), passed, Player)
}

func (e *Engine) release(event music.Event) {
	ch, p := event.Channel(), event.Pitch()
	k := &e.hands.keys[ch][p]
	if k.presses == 0 {
		if out := e.routed(ch); e.passes() && !e.reharmonising() && !e.ledger.notes[out][p].held() {
			e.ledger.pass(event.At, onChannel(event.Message, out)) // a stray note-off may be meant for the synth
		}
		return
	}
	e.reharmoniser.beforeRelease(e, event)
	if k.presses--; k.passes > 0 {
		k.passes--
		e.ledger.release(event.At, onChannel(event.Message, k.out), passed)
	}
	if k.presses == 0 {
		e.hands.down[ch] = e.hands.down[ch].Without(p)
		e.letGo(event.At, k)
	}
	if ch == music.DrumChannel {
		return
	}
	e.clock.Release(event.At, p)
	if e.hands.caught[ch].Has(p) && !e.hands.lingering.Has(p) {
		e.hands.lingering = e.hands.lingering.With(p)
	} else {
		e.listener.ear.Release(p)
	}
	e.answerer.lastRelease = e.now
}

// letGo ends what a reharmonisation plays for a key.
func (e *Engine) letGo(at time.Duration, k *key) {
	for p := range k.plays.All() {
		e.ledger.release(at, music.NoteOff(k.out, p), bent)
	}
	k.plays = music.Keys{}
}

// fingers returns the pitched keys that are down.
func (h *hands) fingers() (keys music.Keys) {
	for ch, down := range &h.down {
		if music.Channel(ch) != music.DrumChannel {
			keys = keys.Or(down)
		}
	}
	return keys
}

func (e *Engine) releaseChannel(at time.Duration, ch music.Channel) {
	for p := range e.hands.down[ch].All() {
		for range e.hands.keys[ch][p].presses {
			e.release(music.Event{At: at, Message: music.NoteOff(ch, p)})
		}
	}
}

// control takes every channel message but notes.
func (e *Engine) control(event music.Event) {
	m, ch := event.Message, event.Channel()
	out := e.routed(ch)
	switch {
	case m.IsControl(music.ControlSustain), m.IsControl(music.ControlSostenuto):
		e.pedal(event)
		return
	case m.IsControl(music.ControlResetAll):
		e.liftPedals(event.At, ch)
	case m.EndsAllNotes():
		e.releaseChannel(event.At, ch)
		// Some keyboards send this after every last key, which must not cut an answer on the same channel.
		if !e.ledger.sounding[out].Empty() {
			return
		}
	case m.Kind() == music.StatusKeyPressure && !e.hands.keys[ch][m.Pitch()].plays.Empty():
		k := &e.hands.keys[ch][m.Pitch()]
		for p := range k.plays.All() {
			m.Data1 = byte(p)
			e.ledger.pass(event.At, onChannel(m, k.out))
		}
		return
	}
	if e.passes() {
		e.ledger.pass(event.At, onChannel(m, out))
	}
}

// pedal also goes wherever the pedal went down, so that a change of settings cannot leave it there.
func (e *Engine) pedal(event music.Event) {
	h, ch := &e.hands, event.Channel()
	e.hearPedal(event.Message)
	targets := h.pedalOut[ch]
	if e.passes() {
		targets |= 1 << e.routed(ch)
	}
	h.pedalOut[ch] = 0
	for out := range music.Channel(music.Channels) {
		if targets>>out&1 == 0 {
			continue
		}
		e.ledger.pass(event.At, onChannel(event.Message, out))
		if pedals := &e.ledger.pedals[out]; pedals[0].down || pedals[1].down {
			h.pedalOut[ch] |= 1 << out
		}
	}
}

func (e *Engine) hearPedal(m music.Message) {
	h, ch := &e.hands, m.Channel()
	switch {
	case ch == music.DrumChannel:
	case m.Data1 == music.ControlSustain:
		if h.sustained &^= 1 << ch; m.SwitchedOn() {
			h.sustained |= 1 << ch
		}
		e.listener.ear.Pedal(h.sustained != 0)
	case !m.SwitchedOn():
		for p := range h.caught[ch].And(h.lingering).All() {
			e.listener.ear.Release(p)
		}
		h.lingering, h.caught[ch] = h.lingering.Minus(h.caught[ch]), music.Keys{}
	case h.caught[ch].Empty():
		h.caught[ch] = h.down[ch]
	}
}

func (e *Engine) liftPedals(at time.Duration, ch music.Channel) {
	for _, control := range pedalControls {
		e.hearPedal(music.Control(ch, control, 0))
	}
	for out := range music.Channel(music.Channels) {
		if e.hands.pedalOut[ch]>>out&1 != 0 {
			e.ledger.liftPedals(at, out)
		}
	}
	e.hands.pedalOut[ch] = 0
}

// releasePlayer acts as if the player had let go of everything.
func (e *Engine) releasePlayer(at time.Duration) {
	e.reharmoniser.drop(e)
	for ch := range music.Channel(music.Channels) {
		e.releaseChannel(at, ch)
		e.liftPedals(at, ch)
	}
	e.hands.chord = music.Keys{}
}

// HoldVelocity is how hard Hold strikes its keys.
const HoldVelocity = 90

// Hold holds a chord on channel 1 in place of the last one held this way. No keys releases it.
func (e *Engine) Hold(now time.Duration, keys music.Keys) {
	defer e.survive()
	e.advance(now)
	for p := range e.hands.chord.And(e.hands.down[0]).All() {
		e.release(music.Event{At: now, Message: music.NoteOff(0, p)})
	}
	e.closeGroups()
	for p := range keys.All() {
		e.press(music.Event{At: now, Message: music.NoteOn(0, p, HoldVelocity)})
	}
	e.hands.chord = keys
	e.closeGroups()
}
