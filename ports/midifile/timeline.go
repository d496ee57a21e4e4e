package midifile

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"
	"time"

	"continuo/model/music"
)

// Division is the size of a tick: a part of a quarter note, or of an SMPTE frame.
type Division struct {
	TicksPerBeat    int // zero in an SMPTE file
	FramesPerSecond int // 24, 25, 29 (which stands for 29.97) or 30
	TicksPerFrame   int
}

// Timeline is a division and a tempo map. Its conversions take O(log n) in the
// number of tempo changes. The last tempo lasts for ever, and a position before
// the start counts as the start.
type Timeline struct {
	Division Division
	spans    []span
}

// tempoChange sets the length of a quarter note.
type tempoChange struct {
	tick Tick
	beat time.Duration
}

// defaultBeat is 120 BPM, which holds until a file says otherwise.
const defaultBeat = 500 * time.Millisecond

// span is a stretch at one tempo, in which perTicks ticks last nanos nanoseconds.
type span struct {
	tempoChange
	time            time.Duration
	beats           music.Beats
	nanos, perTicks uint64
}

func newTimeline(division Division, changes []tempoChange) Timeline {
	slices.SortStableFunc(changes, func(a, b tempoChange) int { return cmp.Compare(a.tick, b.tick) })
	spans := append(make([]span, 0, len(changes)+1), division.span(tempoChange{0, defaultBeat}))
	for _, change := range changes {
		last, next := spans[len(spans)-1], division.span(change)
		next.time, next.beats = last.timeOf(change.tick), last.beatsOf(change.tick)
		spans = append(spans, next)
	}
	return Timeline{division, spans}
}

func (d Division) span(change tempoChange) span {
	s := span{tempoChange: change}
	switch {
	case d.TicksPerBeat > 0:
		// A tick lasts at least 2 ns, so that no two ticks share a time.
		s.nanos, s.perTicks = uint64(max(change.beat, 2*time.Duration(d.TicksPerBeat))), uint64(d.TicksPerBeat)
	case d.FramesPerSecond == 29:
		s.nanos, s.perTicks = uint64(1001*time.Millisecond), uint64(30*d.TicksPerFrame)
	default:
		s.nanos, s.perTicks = uint64(time.Second), uint64(d.FramesPerSecond*d.TicksPerFrame)
	}
	return s
}

func (s span) timeOf(t Tick) time.Duration {
	return time.Duration(advance(int64(s.time), int64(t-s.tick), s.nanos, s.perTicks))
}

func (s span) beatsOf(t Tick) music.Beats {
	return s.beats + music.Beats(float64(t-s.tick)/s.ticksPerBeat())
}

func (s span) ticksPerBeat() float64 { return float64(s.beat) * float64(s.perTicks) / float64(s.nanos) }

// advance returns from + by*times/over, rounded, and saturates where that would overflow.
func advance(from, by int64, times, over uint64) int64 {
	high, low := bits.Mul64(uint64(max(by, 0)), times)
	low, carry := bits.Add64(low, over/2, 0)
	if high+carry >= over {
		return math.MaxInt64
	}
	step, _ := bits.Div64(high+carry, low, over)
	return from + int64(min(step, uint64(math.MaxInt64-from)))
}

// spanBefore returns the span that precedes the first one to start too late.
func (l Timeline) spanBefore(late func(*span) bool) span {
	return l.spans[max(sort.Search(len(l.spans), func(i int) bool { return late(&l.spans[i]) })-1, 0)]
}

func (l Timeline) spanOf(t Tick) span { return l.spanBefore(func(s *span) bool { return s.tick > t }) }

// Time returns when a tick falls.
func (l Timeline) Time(t Tick) time.Duration { return l.spanOf(t).timeOf(t) }

// TickAt returns the tick nearest a time. TickAt(Time(t)) is exactly t.
func (l Timeline) TickAt(at time.Duration) Tick {
	s := l.spanBefore(func(s *span) bool { return s.time > at })
	return Tick(advance(int64(s.tick), int64(at-s.time), s.perTicks, s.nanos))
}

// Beats returns a tick in quarter notes. An SMPTE file has beats at its stated tempo.
func (l Timeline) Beats(t Tick) music.Beats {
	t = max(t, 0)
	if l.Division.TicksPerBeat > 0 {
		return music.Beats(t) / music.Beats(l.Division.TicksPerBeat)
	}
	return l.spanOf(t).beatsOf(t)
}

// TickOf returns the tick nearest a position in quarter notes.
func (l Timeline) TickOf(b music.Beats) Tick {
	b = max(b, 0)
	if l.Division.TicksPerBeat > 0 {
		return Tick(math.Round(float64(b) * float64(l.Division.TicksPerBeat)))
	}
	s := l.spanBefore(func(s *span) bool { return s.beats > b })
	return s.tick + Tick(math.Round(float64(b-s.beats)*s.ticksPerBeat()))
}

// Tempo returns the quarter notes a minute at a tick.
func (l Timeline) Tempo(t Tick) float64 { return float64(time.Minute) / float64(l.spanOf(t).beat) }
