package engine

import (
	"time"

	"continuo/model/music"
)

// voices is a set of generated notes on one channel.
type voices struct {
	keys    music.Keys
	channel music.Channel
}

// keep releases all but the given keys.
func (v *voices) keep(e *Engine, at time.Duration, keys music.Keys) {
	for p := range v.keys.Minus(keys).All() {
		e.ledger.release(at, music.NoteOff(v.channel, p), generated)
	}
	v.keys = v.keys.And(keys)
}

func (v *voices) strike(e *Engine, at time.Duration, p music.Pitch, velocity uint8) {
	if ch := e.ownChannel(); ch != v.channel {
		v.keep(e, at, music.Keys{})
		v.channel = ch
	}
	v.keep(e, at, v.keys.Without(p))
	e.ledger.strike(at, music.NoteOn(v.channel, p, velocity), generated, Continuo)
	v.keys = v.keys.With(p)
}

// ownChannel is where answers and accompaniment go: by default the first channel
// after 1 that the player has not used, so that the player's pedal does not smear them.
func (e *Engine) ownChannel() music.Channel {
	if e.settings.Channel > 0 {
		return music.Channel(e.settings.Channel - 1)
	}
	for i := range music.Channel(music.Channels) {
		if ch := (i + 1) % music.Channels; e.hands.used>>ch&1 == 0 && ch != music.DrumChannel {
			return ch
		}
	}
	return music.Channels - 1
}
