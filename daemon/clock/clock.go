// Package clock keeps musical time: from MIDI clock, a host's transport, taps,
// a set tempo or the player's own pulse.
//
// There is one grid of sixteenth-note steps. It always runs, counts from the
// start of the performance and never goes back. Starts, loops and re-locking
// move its phase by less than a step; the rest of such a move only changes
// which song position and place in the bar a step stands for.
//
// A Clock belongs to one goroutine, which passes time in. No method allocates,
// locks or reads the wall clock. Any method that takes a time may move the
// grid, Advance included, so read TimeOf and Due again afterwards.
package clock

import (
	"math"
	"time"

	"continuo/daemon/clock/pulse"
	"continuo/model/music"
)

// Clock maps time to beats and back.
type Clock struct {
	config  Config
	now     float64 // the latest time passed in
	grid    grid
	source  Source
	barLine music.Step // one of them, in the source's count

	midi     midiClock
	host     hostClock
	internal internalClock
	chords   pulse.Gatherer
	player   pulse.Tracker
	feel     feel

	driven      bool       // a MIDI or host transport is playing and in use
	stopped     bool       // it was told to stop, and nothing has taken over
	haltedAt    float64    // when it last ceased to drive
	songBarLine music.Step // barLine as it was then
}

// New returns a clock at beat 0 and time 0.
func New(config Config) *Clock {
	c := &Clock{config: config.withDefaults(), haltedAt: math.Inf(-1)}
	period := periodOf(c.config.Tempo)
	c.grid.period, c.midi.period, c.host.period, c.internal.period = period, period, period, period
	c.player.SetMetre(c.config.Metre)
	c.player.Reset(pulse.Estimate{Period: period})
	c.source = c.choose()
	return c
}

// Configure changes the settings without a leap in the grid. A new metre set
// within a step of a bar line counts from that line. Otherwise it counts from
// the start of the song, or, where there is none, of the current bar.
func (c *Clock) Configure(now time.Duration, config Config) {
	c.reach(now)
	old := c.config
	c.config = config.withDefaults()
	if c.config.Metre != old.Metre {
		c.changeMetre(old.Metre)
	}
	if c.config.Source != old.Source {
		c.stopped = false
		c.internal.forgetTaps()
	}
	period := periodOf(c.config.Tempo)
	if c.config.Tempo != old.Tempo {
		c.player.Expect(c.now, period, false)
		if !c.midi.flowing {
			c.midi.period = period
		}
	}
	c.settle(false, true)
	if c.config.Tempo != old.Tempo || c.config.Source != old.Source {
		c.internal.line = c.internal.from(c.now, period)
		c.steer(true)
	}
}

func (c *Clock) changeMetre(old music.Metre) {
	c.player.SetMetre(c.config.Metre)
	here := c.grid.source().beatAt(c.now)/stepBeats - float64(c.barLine)
	bar := float64(old.Bar())
	switch nearest := nearestMultiple(here, bar); {
	case math.Abs(here-nearest) <= 1:
		c.barLine += music.Step(nearest)
	case c.source == MIDI || c.source == Host:
		c.barLine = 0
	default:
		c.barLine += music.Step(math.Floor(here/bar) * bar)
	}
	if !c.driven {
		c.songBarLine = 0
	}
	if c.source == Follow {
		c.player.CountFrom(c.barLine.Beats())
		c.barLine = 0
	}
}

// Advance is called before everything else at each wake-up. It waits for an
// overdue MIDI clock, and reports Stopped when a clock or host has fallen silent.
func (c *Clock) Advance(now time.Duration) Change {
	c.reach(now)
	if chord, ok := c.chords.Close(c.now); ok {
		c.hear(chord)
	}
	c.midi.expire(c.now)
	c.host.expire(c.now, float64(c.config.Metre.Bar().Beats()))
	if c.choose() == c.source && c.driven == c.transportPlays() {
		return None
	}
	return c.settle(false, false)
}

// reach moves on to a time. Position comes from counted ticks, so in a fermata
// the grid gets no further than the tick it is waiting for.
func (c *Clock) reach(at time.Duration) {
	before := c.now
	c.now = max(c.now, at.Seconds())
	if !c.driven || c.source != MIDI {
		return
	}
	limit := max(c.midi.limit()-float64(c.grid.shift.Beats()), c.grid.beatAt(before))
	if c.grid.beatAt(c.now) > limit {
		slowest := (c.now - c.midi.heardAt) * ticksPerBeat / (1 + tickSlack)
		c.grid.restart(c.now, limit, max(c.midi.period, slowest))
	}
}

// BeatAt returns the straight grid's count at a time.
func (c *Clock) BeatAt(t time.Duration) music.Beats { return music.Beats(c.grid.beatAt(t.Seconds())) }

// TimeOf is the inverse of BeatAt.
func (c *Clock) TimeOf(b music.Beats) time.Duration { return duration(c.grid.timeOf(float64(b))) }

// Due returns when a generated note on a step should sound: the grid, plus
// swing or the player's feel, plus the offset. It increases with the step.
func (c *Clock) Due(s music.Step) time.Duration {
	beat, place := s.Beats(), c.place(s)
	within := place.Step % music.StepsPerBeat
	// Dotted beats, and the odd eighth that ends a bar of 7/8, stay straight.
	swings := place.Pulse == music.StepsPerBeat && place.Step-within+music.StepsPerBeat <= place.Bar
	if swings && (c.config.Swing != 0 || c.sure()) {
		beat += music.Beats(c.feel.phase(within, c.config.Swing)) - within.Beats()
	}
	return c.TimeOf(beat) + c.config.Offset
}

// Place locates a step as far as is known: in its bar, in its beat, or not at all.
func (c *Clock) Place(s music.Step) music.Place {
	switch {
	case c.sureOfDownbeat():
		return c.place(s)
	case c.sure():
		return c.place(s).PulseOnly()
	}
	return music.Place{}
}

func (c *Clock) place(s music.Step) music.Place {
	return c.config.Metre.Place(s + c.grid.shift - c.barLine)
}

// Position returns a step's song position, which is the same on each pass of a
// loop. A clock that has no song counts from a downbeat.
func (c *Clock) Position(s music.Step) music.Step {
	if c.source == MIDI || c.source == Host {
		return s + c.grid.shift
	}
	return s + c.grid.shift - c.barLine
}

// State says what the clock follows now.
func (c *Clock) State() State {
	tempo := 60 / c.grid.period
	if c.source == MIDI {
		tempo = 60 / c.midi.period // not the crawl of a grid that waits
	}
	return State{
		Source: c.source, Tempo: tempo, Locked: c.locked(), Stopped: c.stopped,
		Sure: c.sure(), SureOfDownbeat: c.sureOfDownbeat(),
	}
}

func (c *Clock) locked() bool { return c.driven || c.source == Internal }

func (c *Clock) sure() bool { return c.locked() || c.source == Follow && c.player.Estimate().Sure }

func (c *Clock) sureOfDownbeat() bool {
	return c.locked() || c.source == Follow && c.player.Estimate().SureOfDownbeat
}
