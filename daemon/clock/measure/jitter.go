package measure

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"continuo/daemon/clock"
	"continuo/model/music"
)

// Sync says how far generated notes land from the true grid of a MIDI clock.
type Sync struct {
	Steps int     `json:"steps"`
	P50   float64 `json:"p50_ms"`
	P99   float64 `json:"p99_ms"`
	Worst float64 `json:"worst_ms"`
	Drift float64 `json:"drift_ms"` // the mean error of the last 60th of the steps, less that of the first
}

// Lock sends MIDI clock with Gaussian jitter for a time, at the tempo given for
// each moment, and compares when each step falls due with when it should.
func Lock(tempoAt func(time.Duration) float64, length, jitter time.Duration, seed uint64) Sync {
	const ticksPerStep = 6
	random := rand.New(rand.NewPCG(seed, 0))
	c := clock.New(clock.Config{})
	now := 1040 * time.Millisecond
	c.Advance(now)
	c.Message(music.Event{At: now, Message: music.Message{Status: music.StatusStart}})
	step := -c.Position(0)
	var truth, sounded []time.Duration
	for tick, at := 0, now.Seconds()+0.001; seconds(at) < length; tick++ {
		if tick%ticksPerStep == 0 {
			truth = append(truth, seconds(at))
		}
		arrives := max(now, seconds(at+jitter.Seconds()*random.NormFloat64()))
		for c.Due(step) <= arrives {
			now = max(now, c.Due(step))
			if c.Advance(now); c.Due(step) <= now {
				sounded = append(sounded, now)
				step++
			}
		}
		now = arrives
		c.Advance(now)
		c.Message(music.Event{At: now, Message: music.Message{Status: music.StatusClock}})
		at += 60 / tempoAt(seconds(at)) / (ticksPerStep * music.StepsPerBeat)
	}

	errors := make([]float64, min(len(truth), len(sounded)))
	if len(errors) == 0 {
		return Sync{}
	}
	var drift float64
	part := max(1, len(errors)/60)
	for i := range errors {
		late := (sounded[i] - truth[i]).Seconds() * 1000
		errors[i] = math.Abs(late)
		if i < part {
			drift -= late
		} else if i >= len(errors)-part {
			drift += late
		}
	}
	slices.Sort(errors)
	n := len(errors)
	return Sync{n, errors[n/2], errors[n*99/100], errors[n-1], drift / float64(part)}
}

// Steady is a tempo for Lock that never changes.
func Steady(tempo float64) func(time.Duration) float64 {
	return func(time.Duration) float64 { return tempo }
}

// Ramps is a tempo for Lock that goes from 90 to 150 and back, 20 seconds each way.
func Ramps(at time.Duration) float64 { return 150 - 3*math.Abs(math.Mod(at.Seconds(), 40)-20) }
