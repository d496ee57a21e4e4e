package clock

import "math"

// hostClock smooths the positions that a host reports along with its tempo.
type hostClock struct {
	line
	playing bool
	told    bool    // playing, as last reported; it outlasts a silence
	gap     float64 // between the last two reports
	reports float64 // since the last jump
}

// report takes a position while playing, and says whether it is a jump.
func (h *hostClock) report(to line) bool {
	const memory, jumpBeats, jumpSeconds = 2.0, 0.2, 0.08
	elapsed := to.at - h.at
	if h.told {
		h.gap = elapsed
	}
	miss := to.beat - h.beatAt(to.at)
	// A new tempo took effect at some time since the last report.
	gained := elapsed/to.period - elapsed/h.period
	miss -= clamp(miss, min(gained, 0), max(gained, 0))
	jumped := math.Abs(miss) > max(jumpBeats, jumpSeconds/to.period)
	if jumped || !h.playing {
		h.reports = 0
	}
	h.reports++
	to.beat -= miss * (1 - max(1/h.reports, elapsed/(elapsed+memory)))
	h.line, h.playing, h.told = to, true, true
	return jumped
}

// expire notices silence, allowing for a host that reports every other bar.
func (h *hostClock) expire(now, barBeats float64) {
	const patience, reportsMissed = 2, 2.5
	h.playing = h.playing && now-h.at <= max(patience, (2*barBeats+1)*h.period, reportsMissed*h.gap)
}
