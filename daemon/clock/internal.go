package clock

// internalClock runs by itself, at the tempo that was set or tapped.
type internalClock struct {
	line
	taps    smoother
	tapBeat float64 // where the latest tap fell
	tapped  bool    // taps have given it a tempo
	placed  bool    // the player has said where beat one is
}

// tap takes one felt beat, which is pulse quarter notes long. The first of a
// run sets the phase alone, and tap reports it.
func (c *internalClock) tap(at, pulse, barLine float64) (first bool) {
	const bounce, longest, missedOne, muchFaster = 0.1, 3.0, 1.7, 0.6
	first = c.taps.count == 0
	if !first {
		gap := at - c.taps.last()
		if gap < bounce {
			return false
		}
		ratio := gap / c.taps.interval
		first = gap > longest || c.taps.count > 1 && (ratio > missedOne || ratio < muchFaster)
	}
	if first {
		c.taps.restart(at, c.period*pulse)
		c.tapBeat = barLine + nearestMultiple(c.beatAt(at)-barLine, pulse)
	} else {
		c.taps.add(at)
		c.tapBeat += pulse
		c.tapped = true
	}
	c.line = line{c.taps.at, c.tapBeat, periodOf(60 * pulse / c.taps.interval)}
	return first
}

func (c *internalClock) forgetTaps() { c.taps.count, c.tapped, c.placed = 0, false, false }
