package recall

import (
	"math"

	"continuo/model/music"
)

const (
	cycleSteps = 1024
	// mostBars is the longest cycle looked for: a chorus of most standards.
	mostBars = 40
	// Horizons is how many cycles' worth of evidence Cycle gives: the usual four and eight bars, then the one that fits lately, and over the whole piece.
	Horizons = 4
)

// Cycle finds how many bars the harmony takes to come round, even under a tune
// that never repeats, and says what sounded at this point of earlier rounds.
// It is a plain value, and the zero value has heard nothing.
type Cycle struct {
	classes [cycleSteps]music.Classes
	count   int
	bar     int
	// likeness is, for each lag in bars, a fast and a slow mean of how alike the music was.
	likeness [mostBars + 1][2]float32
	// Ahead is each pitch class's share of the next half bar, by each of the Horizons.
	Ahead [Horizons][12]float32
}

// Hear takes one frame's pitch classes, and the place of the next frame.
func (c *Cycle) Hear(classes music.Classes, next music.Place) {
	c.classes[c.count%cycleSteps] = classes
	c.count++
	bar := 16
	if next.Bar >= 8 && next.Bar <= 24 {
		bar = int(next.Bar)
	}
	if bar != c.bar {
		c.bar, c.likeness = bar, [mostBars + 1][2]float32{}
	}
	if next.OnPulse() || next.Pulse == 0 && c.count%music.StepsPerBeat == 0 {
		c.update()
	}
}

// halfBar returns each class's share of the half bar from a step, as far as that is remembered.
func (c *Cycle) halfBar(from int) (shares [12]float32) {
	for step := max(from, 0, c.count-cycleSteps); step < min(from+c.bar/2, c.count); step++ {
		for class := range c.classes[step%cycleSteps].All() {
			shares[class] += 2 / float32(c.bar)
		}
	}
	return shares
}

func (c *Cycle) update() {
	lags := min(mostBars, (min(c.count, cycleSteps)-c.bar/2)/c.bar)
	latest := c.halfBar(c.count - c.bar/2)
	var mean float32
	var alike [mostBars + 1]float32
	for lag := 1; lag <= lags; lag++ {
		for class, share := range c.halfBar(c.count - c.bar/2 - lag*c.bar) {
			alike[lag] += float32(math.Sqrt(float64(share * latest[class])))
		}
		mean += alike[lag] / float32(lags)
	}
	c.Ahead = [Horizons][12]float32{c.halfBar(c.count - 4*c.bar), c.halfBar(c.count - 8*c.bar)}
	var total [2]float32
	for lag := 1; lag <= lags; lag++ {
		then := c.halfBar(c.count - lag*c.bar)
		for speed, keep := range [2]float32{0.94, 0.992} {
			likeness := &c.likeness[lag][speed]
			*likeness = keep**likeness + (1-keep)*(alike[lag]-mean)
			weight := float32(math.Exp(float64([2]float32{10, 35}[speed] * min(max(*likeness, -1), 2))))
			total[speed] += weight
			for class, share := range then {
				c.Ahead[2+speed][class] += weight * share
			}
		}
	}
	for speed, weight := range total {
		for class := range 12 {
			c.Ahead[2+speed][class] /= max(weight, 1e-6)
		}
	}
}
