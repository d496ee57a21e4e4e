package clock

import (
	"math"
	"time"

	"continuo/model/music"
)

// Inside the package, times are in seconds and a period is the length of a quarter note.

const stepBeats = 1.0 / music.StepsPerBeat

func duration(seconds float64) time.Duration { return time.Duration(math.Round(seconds * 1e9)) }

func clamp(x, low, high float64) float64 { return max(low, min(x, high)) }

func periodOf(tempo float64) float64 { return 60 / clamp(tempo, slowestTempo, fastestTempo) }

func nearestMultiple(x, unit float64) float64 { return math.Round(x/unit) * unit }

// A line is a steady tempo through one known point.
type line struct{ at, beat, period float64 }

func (l line) beatAt(t float64) float64 { return l.beat + (t-l.at)/l.period }

func (l line) timeOf(beat float64) float64 { return l.at + (beat-l.beat)*l.period }

// from returns the line that leaves l at time t with another period.
func (l line) from(t, period float64) line { return line{t, l.beatAt(t), period} }

// A grid counts beats from the start of the performance. It follows a source's
// line a whole number of steps away, and never runs backwards: when it is
// ahead, it takes a short ramp from where it is to the line.
type grid struct {
	line           // its known point is the end of the ramp
	rampAt float64 // the start of the ramp
	rampOf float64 // the beat there
	shift  music.Step
}

func (g *grid) beatAt(t float64) float64 {
	switch {
	case t >= g.at:
		return g.line.beatAt(t)
	case t > g.rampAt:
		return g.rampOf + (g.beat-g.rampOf)*(t-g.rampAt)/(g.at-g.rampAt)
	}
	return g.rampOf + (t-g.rampAt)/g.period
}

func (g *grid) timeOf(beat float64) float64 {
	switch {
	case beat >= g.beat:
		return g.line.timeOf(beat)
	case beat > g.rampOf:
		return g.rampAt + (g.at-g.rampAt)*(beat-g.rampOf)/(g.beat-g.rampOf)
	}
	return g.rampAt + (beat-g.rampOf)*g.period
}

// source returns the line being followed, in the source's own count.
func (g *grid) source() line { return line{g.at, g.beat + float64(g.shift.Beats()), g.period} }

// follow moves the phase by less than a step, and takes up the rest in shift.
// It would rather go forward, so that a new downbeat is a step yet to be played.
// Moving forward is a leap unless gently is set.
func (g *grid) follow(now float64, source line, gently bool) {
	const furthestBack = 0.4 // steps
	here := g.beatAt(now)
	g.shift = music.Step(math.Floor((source.beatAt(now)-here)/stepBeats + furthestBack))
	source.beat -= float64(g.shift.Beats())
	there := source.beatAt(now)
	if there >= here && !gently {
		g.restart(now, there, source.period)
		return
	}
	join := max(here, there) + math.Abs(here-there)
	g.line, g.rampAt, g.rampOf = line{source.timeOf(join), join, source.period}, now, here
}

func (g *grid) restart(now, beat, period float64) {
	g.line, g.rampAt, g.rampOf = line{now, beat, period}, now, beat
}
