package jack

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

const testRate, testFrames = 48000, 256

func TestAnInputTimeLeavesAtItsOwnOffsetWhateverTheServerDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	c, frame, now := newClock(testRate), uint32(math.MaxUint32-9999), time.Duration(0)
	c.advance(frame, testFrames, now)
	for cycle := range 20000 {
		offset := random.IntN(testFrames)
		at, last := c.current.timeOf(offset), c.current.timeOf(testFrames-1)
		if _, due := c.departure(at); due {
			t.Fatalf("cycle %d: an echo left in its own cycle", cycle)
		}
		frame += testFrames
		switch {
		case cycle%1000 == 0: // a stall
			now += time.Second
		case cycle%1000 == 300: // missed cycles
			frame, now = frame+3*testFrames, now+4*testFrames*time.Second/testRate
		case cycle%1000 > 900: // freewheeling
			now += 20 * time.Microsecond
		default:
			now += testFrames * time.Second / testRate
		}
		c.advance(frame, testFrames, now+time.Duration(random.IntN(2e6)))
		if cycle%1000 == 300 {
			offset = 0 // its cycle was missed, so it is overdue
		}
		if got, due := c.departure(at); got != offset || !due || c.current.start <= last {
			t.Fatalf("cycle %d: offset %d left at %d (due: %v), from %+v to %+v", cycle, offset, got, due, c.previous, c.current)
		}
	}
}

func TestTheClockFollowsADriftingCardThroughJitter(t *testing.T) {
	const jitter = time.Millisecond
	// The clock sees every cycle, those with MIDI clock in them, or those with a slow tune.
	for stride, allowed := range map[int]time.Duration{1: jitter / 3, 4: jitter * 2 / 3, 40: 1.5e6, 4000: jitter} {
		c, worst, random := newClock(testRate), time.Duration(0), rand.New(rand.NewPCG(5, 6))
		for cycle := 0; cycle < 3600*testRate/testFrames; cycle += stride {
			truth := time.Duration(float64(cycle) * testFrames / (testRate * 1.0002) * 1e9)
			c.advance(uint32(cycle*testFrames), testFrames, truth+time.Duration(random.Int64N(int64(2*jitter)))-jitter)
			if truth > 10*time.Second {
				worst = max(worst, (c.current.start - truth).Abs())
			}
			if offset, due := c.departure(c.current.start - time.Millisecond); !due || offset < 206 || offset > 210 {
				t.Fatalf("an event from 48 frames before cycle %d leaves at %d", cycle, offset)
			}
		}
		if worst > allowed {
			t.Errorf("seeing one cycle in %d: up to %v from the card's clock in an hour", stride, worst)
		}
	}
}
