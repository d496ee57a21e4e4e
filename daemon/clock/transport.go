package clock

import (
	"math"
	"time"

	"continuo/daemon/clock/pulse"
	"continuo/model/music"
)

// loopGap is the longest stop, in seconds, that is only the seam of a loop.
const loopGap = 0.025

// Message takes MIDI clock, Start, Stop, Continue and song position, and ignores the rest.
func (c *Clock) Message(e music.Event) Change {
	c.reach(e.At)
	at, jumped := e.At.Seconds(), false
	c.midi.expire(c.now)
	switch e.Status {
	case music.StatusClock:
		c.midi.tick(at)
	case music.StatusStart:
		jumped = c.midi.locate(0)
		c.midi.run(at)
		if !c.driven && c.now-c.haltedAt > loopGap {
			c.songBarLine = 0
		}
	case music.StatusContinue:
		if !c.midi.playing() {
			c.midi.run(at)
		}
	case music.StatusSongPosition:
		jumped = c.midi.locate(ticksPerStep * (int(e.Data1&0x7F) | int(e.Data2&0x7F)<<7))
	case music.StatusStop:
		wasStopped := c.midi.told && !c.midi.running
		c.midi.told, c.midi.running = true, false
		if !wasStopped && (c.config.Source == Auto || c.config.Source == MIDI) {
			return c.stop(MIDI)
		}
	default:
		return None
	}
	return c.settle(jumped && c.source == MIDI, false)
}

// Transport takes a host's position, sent at any rate from once in two bars. A
// tempo that is not positive means the last one; a wild position is ignored.
func (c *Clock) Transport(at time.Duration, playing bool, position music.Beats, tempo float64) Change {
	const furthest = 1e8 // beats
	c.reach(at)
	if !playing {
		wasPlaying := c.host.told
		c.host.playing, c.host.told = false, false
		if wasPlaying && c.config.Source == Auto {
			return c.stop(Host)
		}
		return None
	}
	if !(math.Abs(float64(position)) < furthest) {
		return None
	}
	period := c.host.period
	if tempo > 0 {
		period = periodOf(tempo)
	}
	jumped := c.host.report(line{max(at.Seconds(), c.host.at), float64(position), period})
	return c.settle(jumped && c.source == Host, false)
}

// stop acts on a transport that was told to stop, unless something else gives the beat.
func (c *Clock) stop(source Source) Change {
	if c.midi.playing() || c.host.playing && c.config.Source == Auto || c.source == Internal {
		return c.settle(false, false)
	}
	c.stopped, c.source = true, source
	c.settle(false, false)
	return Stopped
}

func (c *Clock) choose() Source {
	switch setting := c.config.Source; {
	case setting == MIDI && c.midi.tempoOnly():
		return Follow
	case setting != Auto:
		return setting
	case c.midi.playing():
		return MIDI
	case c.host.playing:
		return Host
	case c.internal.tapped:
		return Internal
	case c.stopped:
		return c.source
	}
	return Follow
}

func (c *Clock) transportPlays() bool {
	return c.source == MIDI && c.midi.playing() || c.source == Host && c.host.playing
}

// settle picks the source after any input, hands the beat over if it is a new
// one, steers the grid and says what the transport did.
func (c *Clock) settle(jumped, gently bool) Change {
	was, wasDriven := c.source, c.driven
	c.source = c.choose()
	c.driven = c.transportPlays()
	change := None
	switch {
	case wasDriven && !c.driven:
		change, c.haltedAt, c.songBarLine = Stopped, c.now, c.barLine
		if was == MIDI {
			c.grid.restart(c.now, c.grid.beatAt(c.now), c.midi.period)
		}
	case c.driven && !wasDriven:
		change, c.stopped, c.barLine = Started, false, c.songBarLine
		if c.now-c.haltedAt <= loopGap {
			change = Jumped
		}
		c.internal.forgetTaps()
	case c.driven && (jumped || c.source != was):
		change = Jumped
	}
	if c.source != was {
		c.handOver()
	}
	c.steer(gently)
	return change
}

// handOver starts a source that has no position of its own from where the grid is.
func (c *Clock) handOver() {
	from := c.grid.source()
	switch {
	case c.source == Follow:
		c.player.Reset(pulse.Estimate{At: from.at, Beat: from.beat - float64(c.barLine.Beats()), Period: from.period})
		c.stopped, c.barLine = false, 0
	case c.source == Internal && c.internal.tapped:
		c.stopped = false
	case c.source == Internal:
		c.internal.line = from
	}
}

func (c *Clock) steer(gently bool) {
	var to line
	switch {
	case c.source == Internal:
		to = c.internal.line
	case c.source == Follow:
		if c.midi.hasTempo() && c.config.Source != Follow {
			c.player.Expect(c.now, c.midi.period, c.midi.tempoOnly())
		} else {
			c.player.Free()
		}
		e := c.player.Estimate()
		to = line{e.At, e.Beat, e.Period}
	case c.driven && c.source == MIDI:
		to = c.midi.line()
	case c.driven:
		to = c.host.line
	case c.source == MIDI:
		to = c.grid.source().from(c.now, c.midi.period)
	default:
		return
	}
	c.grid.follow(c.now, to, gently)
}
