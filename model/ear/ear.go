// Package ear turns notes and pedal into harmony, frames and chord changes.
// Training and live play both listen through it, so a network meets on stage
// the same frames that it learned from.
package ear

import "continuo/model/music"

// ringingClasses is the most pitch classes that the pedal may keep in the harmony.
const ringingClasses = 5

// Ear follows one performer. The zero value is ready, and no method allocates.
//
// Harmony is the held keys plus pedalled notes. A pedalled note fades when a new
// bass arrives, when a line moves to it or from it by step, or when it is the
// oldest of too many: a listener stops hearing it as harmony long before the
// string is silent.
type Ear struct {
	fingers   [128]uint8 // presses not yet released, since voices can share a key
	pressedAt [128]uint32
	presses   uint32
	held      music.Keys
	pedalled  music.Keys
	struck    music.Keys
	pedal     bool
}

// Press strikes a key.
func (e *Ear) Press(p music.Pitch) {
	if e.isNewBass(p) {
		e.pedalled = music.Keys{}
	}
	e.pedalled = e.pedalled.Minus(music.Span(p-2, p+2))
	e.fingers[p] = min(e.fingers[p], 254) + 1
	e.presses++
	e.pressedAt[p] = e.presses
	e.held, e.struck = e.held.With(p), e.struck.With(p)
	for e.Sounding().Classes().Count() > ringingClasses && e.fadeOldest() {
	}
}

// isNewBass tells a change of bass from the next note of an arpeggio over the old one.
func (e *Ear) isNewBass(p music.Pitch) bool {
	bass := e.Sounding().Lowest()
	if e.pedalled.Empty() || p.Class() == bass.Class() || e.held.Without(bass).Lowest() < p {
		return false
	}
	rise := p - bass
	return rise <= 2 || rise == 5 || rise == 6
}

func (e *Ear) fadeOldest() bool {
	oldest := music.Pitch(-1)
	for p := range e.pedalled.Without(e.Sounding().Lowest()).All() {
		if oldest < 0 || e.pressedAt[p] < e.pressedAt[oldest] {
			oldest = p
		}
	}
	e.pedalled = e.pedalled.Without(oldest)
	return oldest >= 0
}

// Release lets go of a key. Releasing one that is not held does nothing.
func (e *Ear) Release(p music.Pitch) {
	if e.fingers[p] == 0 {
		return
	}
	if e.fingers[p]--; e.fingers[p] > 0 {
		return
	}
	e.held = e.held.Without(p)
	if e.pedal && e.pressedAt[p] >= e.pressedAt[min(e.held.Lowest(), p)] {
		e.pedalled = e.pedalled.With(p) // unless it was held over into a newer bass
	}
}

// Pedal moves the sustain pedal.
func (e *Ear) Pedal(down bool) {
	if e.pedal = down; !down {
		e.pedalled = music.Keys{}
	}
}

// Held returns the keys under the fingers.
func (e *Ear) Held() music.Keys { return e.held }

// Sounding returns the harmony.
func (e *Ear) Sounding() music.Keys { return e.held.Or(e.pedalled) }

// CloseFrame ends a frame. Call it half a step after the frame's grid line, so
// that each onset falls in the nearest frame and legato overlaps are gone.
func (e *Ear) CloseFrame() music.Frame {
	frame := music.Frame{Sounding: e.Sounding().Or(e.struck), Struck: e.struck}
	e.struck = music.Keys{}
	return frame
}
