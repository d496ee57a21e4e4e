package engine

import (
	"math"
	"time"

	"continuo/configs"
	"continuo/daemon/clock"
	"continuo/model/ear"
	"continuo/model/music"
)

// Tap takes one beat of the player's foot, or of a patch's metronome.
func (e *Engine) Tap(now time.Duration) {
	e.Advance(now)
	e.clock.Tap(now)
}

// Downbeat makes the nearest beat the first of a bar.
func (e *Engine) Downbeat(now time.Duration) {
	e.Advance(now)
	e.clock.SetDownbeat(now)
}

// Transport takes a host's position.
func (e *Engine) Transport(now time.Duration, playing bool, position music.Beats, tempo float64) {
	defer e.survive()
	e.advance(now)
	e.transport(e.clock.Transport(now, playing, position, tempo))
}

// transport acts on a DAW's Start, Stop or jump. Generated notes end at once;
// the rest waits a moment, since some DAWs loop by stopping and going on.
func (e *Engine) transport(change clock.Change) {
	const loopGap = 50 * time.Millisecond
	switch change {
	case clock.Stopped:
		e.answerer.voices.keep(e, e.now, music.Keys{})
		e.accompanist.hush(e)
		e.stopAt = e.now + loopGap
	case clock.Started:
		e.stopAt = Never
		e.answerer.cancel(e)
		if e.hands.fingers().Empty() {
			e.stopGenerating()
		}
	case clock.Jumped:
		e.stopAt = Never
		e.accompanist.changed = true
	case clock.None:
	}
}

func (e *Engine) stop() {
	e.stopAt = Never
	e.silence(e.now)
}

// halted reports whether nothing may be generated, for want of a running transport.
func (e *Engine) halted() bool {
	return e.stopAt != Never || e.settings.Clock == configs.ClockMIDI && !e.clock.State().Locked
}

func (e *Engine) lasting(beats music.Beats) time.Duration {
	return time.Duration(float64(beats) * 60 / e.clock.State().Tempo * float64(time.Second))
}

// replyTime is a group's own time if it has only just ended, and else the present.
// A port that can honour it keeps the reply to a sequenced chord exactly on its grid.
func (e *Engine) replyTime(g ear.Group) time.Duration {
	if e.now <= g.Last+2*time.Millisecond {
		return g.Last
	}
	return e.now
}

// onGrid reports whether a time is exactly on a sixteenth or a triplet of a running clock.
func (e *Engine) onGrid(at time.Duration) bool {
	const division, exactly = 12, 2 * time.Millisecond
	nearest := music.Beats(math.Round(float64(e.clock.BeatAt(at))*division) / division)
	return e.clock.State().Locked && (at-e.clock.TimeOf(nearest)).Abs() < exactly
}

// firstDue returns the first step whose generated notes sound at or after a time.
func (e *Engine) firstDue(at time.Duration) music.Step {
	step := e.clock.BeatAt(at-e.settings.Offset+e.delay).Step() - 2 // swing delays a step by less than two
	for e.clock.Due(step) < at {
		step++
	}
	return step
}

// nextPulse returns the first beat from a step on. With no pulse, every step is one.
func (e *Engine) nextPulse(step music.Step) music.Step {
	if place := e.clock.Place(step); place.Pulse > 0 && !place.OnPulse() {
		wait := place.Pulse - place.Step%place.Pulse
		if place.Bar > 0 {
			wait = min(wait, place.Bar-place.Step)
		}
		step += wait
	}
	return step
}
