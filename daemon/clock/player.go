package clock

import (
	"math"
	"time"

	"continuo/daemon/clock/pulse"
	"continuo/model/music"
)

// Onset takes a note that the player struck. Notes are gathered into chords, so
// it takes effect at the first Advance or Onset after its chord is complete.
func (c *Clock) Onset(at time.Duration, p music.Pitch, velocity uint8) {
	c.reach(at)
	// A note that was on its way when the transport stopped is not the player carrying on.
	if c.stopped && c.config.Source == Auto && c.now-c.haltedAt > loopGap {
		c.stopped = false
		c.settle(false, false)
	}
	if chord, ok := c.chords.Close(at.Seconds()); ok {
		c.hear(chord)
	}
	c.chords.Press(at.Seconds(), p, velocity)
}

// Release takes a key that the player let go.
func (c *Clock) Release(at time.Duration, p music.Pitch) { c.chords.Release(at.Seconds(), p) }

func (c *Clock) hear(chord pulse.Chord) {
	if c.source == Follow {
		c.player.Hear(chord)
		c.steer(false)
	}
	if c.sure() {
		beat := c.grid.source().beatAt(chord.At) - float64(c.barLine.Beats())
		bar := float64(c.config.Metre.Bar().Beats())
		_, phase := math.Modf(beat - math.Floor(beat/bar)*bar)
		c.feel.hear(phase)
	}
}

// Tap takes one felt beat: a dotted quarter in 6/8, else a quarter. Under Auto
// two taps take over from the player's pulse, until Forget or a transport
// starts. The very first tap is beat one, unless the button has said otherwise.
func (c *Clock) Tap(at time.Duration) {
	c.reach(at)
	if c.driven || c.config.Source == MIDI || c.config.Source == Follow {
		return
	}
	felt := float64(c.config.Metre.Pulse().Beats())
	inUse := c.source == Internal
	if !inUse {
		// Until the taps take over, each new run of them starts on a bar line.
		if c.internal.tap(at.Seconds(), felt, 0) {
			c.internal.tapBeat = 0
		}
		if c.internal.tapped {
			c.barLine, c.internal.placed = 0, true
		}
	} else if c.internal.tap(at.Seconds(), felt, float64(c.barLine.Beats())) && !c.internal.placed {
		c.barLine, c.internal.placed = music.Beats(c.internal.tapBeat).Step(), true
	}
	c.settle(false, false)
}

// SetDownbeat makes the nearest beat beat one. With no beat to go by, the press itself is.
func (c *Clock) SetDownbeat(at time.Duration) {
	c.reach(at)
	switch {
	case c.source == Follow && c.config.Source != Follow && c.midi.tempoOnly():
		beat := c.now
		if c.sure() {
			beat = c.grid.source().timeOf(float64(c.nearestBeat().Beats()))
		}
		c.midi.join(beat)
		c.songBarLine = 0
	case c.source == Follow && c.sure():
		c.player.PinDownbeat(c.nearestBeat().Beats())
	case c.source == Follow:
		c.player.StartBar(c.now)
	default:
		c.barLine, c.internal.placed = c.nearestBeat(), true
	}
	c.settle(false, false)
}

// nearestBeat returns the felt beat nearest to now, in the source's count. In a
// bar such as 7/8 any eighth may be one.
func (c *Clock) nearestBeat() music.Step {
	unit := c.config.Metre.Pulse()
	for c.config.Metre.Bar()%unit != 0 {
		unit /= 2
	}
	here := c.grid.source().beatAt(c.now)/stepBeats - float64(c.barLine)
	return c.barLine + music.Step(nearestMultiple(here, float64(unit)))
}

// Forget drops the pulse, the feel and the taps learned from the player. The
// internal clock keeps its tempo when it is the one that was asked for.
func (c *Clock) Forget(at time.Duration) {
	c.reach(at)
	c.feel, c.chords = feel{}, pulse.Gatherer{}
	c.internal.forgetTaps()
	c.settle(false, true)
	if c.source == Follow {
		c.player.Reset(pulse.Estimate{At: c.now, Beat: c.grid.source().beatAt(c.now), Period: periodOf(c.config.Tempo)})
		c.steer(true)
	}
}
