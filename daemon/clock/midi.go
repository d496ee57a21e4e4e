package clock

import (
	"math"

	"continuo/model/music"
)

const (
	ticksPerBeat = 24
	ticksPerStep = ticksPerBeat / music.StepsPerBeat
	// tickSlack is how far, in ticks, smoothing may take the grid from the count.
	tickSlack = 0.75
)

// midiClock takes position from counted ticks, and tempo from their smoothed times.
type midiClock struct {
	ticks   smoother
	period  float64
	next    int     // song position of the next tick
	heardAt float64 // the latest tick, or the Start that promises one
	told    bool    // a Start, Stop or Continue has been seen
	running bool
	flowing bool // ticks are arriving
	alive   bool // flowing, or just told to run
	seam    bool // the next tick need not be in phase with the last
}

func (m *midiClock) playing() bool { return m.running && m.alive }

// tempoOnly reports ticks from a sender that never said where it is.
func (m *midiClock) tempoOnly() bool { return m.hasTempo() && !m.told }

func (m *midiClock) hasTempo() bool { return m.flowing && m.ticks.count > 1 }

func (m *midiClock) tick(at float64) {
	const inPhase = 0.004
	if !m.flowing || m.seam && math.Abs(at-m.ticks.at-m.ticks.interval) > inPhase {
		m.ticks.restart(at, m.period/ticksPerBeat)
	} else {
		m.ticks.add(at)
		if m.ticks.interval > 0 {
			m.period = periodOf(60 / (m.ticks.interval * ticksPerBeat))
		}
	}
	m.heardAt, m.flowing, m.alive, m.seam = at, true, true, false
	if m.running {
		m.next++
	}
}

func (m *midiClock) run(at float64) {
	m.told, m.running, m.alive, m.seam, m.heardAt = true, true, true, true, at
}

// locate sets the position of the next tick, and reports whether that moved it.
func (m *midiClock) locate(tick int) bool {
	moved := tick != m.next
	m.next, m.seam = tick, true
	return moved
}

// join starts counting, with bar one on the tick nearest to at.
func (m *midiClock) join(at float64) {
	m.told, m.running = true, true
	m.next = 1 - int(math.Round((at-m.ticks.at)/m.period*ticksPerBeat))
}

// expire notices silence. The count is kept, in case the ticks come back.
func (m *midiClock) expire(now float64) {
	const patience, ticksMissed = 0.75, 4
	limit := max(patience, ticksMissed*m.period/ticksPerBeat)
	m.flowing = m.flowing && now-m.ticks.last() <= limit
	m.alive = m.alive && now-m.heardAt <= limit
}

func (m *midiClock) line() line {
	at := m.heardAt
	if m.flowing {
		slack := tickSlack * m.period / ticksPerBeat
		at = clamp(m.ticks.at, m.ticks.last()-slack, m.ticks.last()+slack)
	}
	return line{at, float64(m.next-1) / ticksPerBeat, m.period}
}

// limit returns the song position at which to wait for an overdue tick. After
// a Start from silence that is short of the tick, since its time is unknown.
func (m *midiClock) limit() float64 {
	if !m.flowing {
		return (float64(m.next) - 1 + tickSlack) / ticksPerBeat
	}
	return (float64(m.next) + tickSlack) / ticksPerBeat
}
