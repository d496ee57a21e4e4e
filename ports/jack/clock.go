package jack

import (
	"math"
	"time"
)

// period is one cycle's frames, laid over a stretch of time.
type period struct {
	start, length time.Duration
	frames        int
}

func (p period) timeOf(offset int) time.Duration {
	return p.start + p.length*time.Duration(offset)/time.Duration(p.frames)
}

// offsetOf inverts timeOf. A time before the period gives 0, and one after it gives frames.
func (p period) offsetOf(at time.Duration) int {
	into := min(max(at, p.start), p.start+p.length) - p.start
	return int((into*time.Duration(p.frames) + p.length/2) / p.length)
}

// clock maps frames to time. It is a delay-locked loop: periods join end to end,
// and stretch slightly to follow the sound card through the jitter of wake-ups.
type clock struct {
	frameLength       float64 // nanoseconds, as estimated
	nominal           float64
	nextFrame         uint32
	previous, current period
}

const (
	bandwidth = 0.2                   // Hz
	slipLimit = 10 * time.Millisecond // beyond this and a period, the server has stalled or is not running in real time
	driftCap  = 0.02                  // how far a sound card's rate may be from what it says
)

func newClock(framesPerSecond int) *clock {
	length := float64(time.Second) / float64(framesPerSecond)
	return &clock{frameLength: length, nominal: length}
}

// advance starts a cycle of frames from the frame numbered first, which was
// seen to begin at seen. Any number of cycles may have been skipped.
func (c *clock) advance(first uint32, frames int, seen time.Duration) {
	length := time.Duration(float64(frames) * c.frameLength)
	if c.current.frames == 0 {
		c.current, c.nextFrame = period{seen - length, length, frames}, first
	}
	end, skipped := c.current.start+c.current.length, max(int(int32(first-c.nextFrame)), 0)
	start := end + time.Duration(float64(skipped)*c.frameLength)
	omega := 2 * math.Pi * bandwidth * (start + length - end).Seconds()
	c.previous = c.current
	switch late := seen - start; {
	case seen < end-slipLimit-length: // time may not run backwards, so it all but stands still
		start, length = end, 4*time.Duration(frames)
	case late.Abs() > slipLimit+length || omega > 0.5: // too far off, or too long ago, to smooth
		start = max(end, seen)
	default:
		c.frameLength += omega * omega * float64(late) / float64(skipped+frames)
		c.frameLength = min(max(c.frameLength, c.nominal*(1-driftCap)), c.nominal*(1+driftCap))
		if correction := time.Duration(math.Sqrt2 * omega * float64(late)); skipped > 0 {
			start = max(end, start+correction)
		} else {
			length += correction
		}
	}
	if skipped > 0 {
		c.previous = period{start - length, length, frames}
	}
	c.current, c.nextFrame = period{start, length, frames}, first+uint32(frames)
}

// departure returns the offset in this cycle at which an event leaves, if it is due.
func (c *clock) departure(at time.Duration) (offset int, due bool) {
	offset = c.previous.offsetOf(at)
	return offset * c.current.frames / c.previous.frames, offset < c.previous.frames
}
