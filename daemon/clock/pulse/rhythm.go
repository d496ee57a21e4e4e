package pulse

import "continuo/model/music"

// A tick is a twelfth of a quarter note, so that sixteenths and triplet eighths are whole.
const (
	ticksPerBeat = 12
	ticksPerStep = ticksPerBeat / music.StepsPerBeat
	longestCycle = 48 * ticksPerStep // longer bars are tracked by the pulse alone
	longestGap   = 96 * ticksPerStep
)

// A level is the rank of a place in the bar.
type level uint8

const (
	downbeat level = iota
	halfBar
	beat
	eighth
	sixteenth
	lateThird
	earlyThird
	levels // also marks a tick where no note falls
)

// A texture is a way of filling the bar, which music keeps to for a while.
const textures = 7

// A mix holds a number for each texture.
type mix [textures]float64

// rhythm holds the chance of each gap between chords, from each place in a metre.
type rhythm struct {
	cycle, pulse int // in ticks
	level        [longestCycle + longestGap]level
	// The chance of the next chord after tick a being on b is leave[a] * land[b].
	leave [longestCycle]mix
	land  [longestCycle + longestGap]mix
	wrap  [longestCycle + longestGap]uint8 // the tick within the cycle
}

func (r *rhythm) set(m music.Metre) {
	r.cycle, r.pulse = int(m.Bar())*ticksPerStep, int(m.Pulse())*ticksPerStep
	if r.cycle > longestCycle {
		r.cycle = r.pulse
	}
	silent := mix{1, 1, 1, 1, 1, 1, 1}
	for tick := range r.level {
		within := tick % r.cycle
		l := r.levelOf(within)
		r.level[tick], r.wrap[tick] = l, uint8(within)
		if l == levels {
			continue
		}
		for t := range silent {
			r.land[tick][t] = silent[t] * fill[t][l]
			silent[t] *= 1 - fill[t][l]
			if tick < r.cycle {
				r.leave[tick][t] = 1 / silent[t]
			}
		}
	}
}

func (r *rhythm) levelOf(tick int) level {
	switch within := tick % r.pulse; {
	case tick == 0:
		return downbeat
	case within == 0 && 2*tick == r.cycle:
		return halfBar
	case within == 0:
		return beat
	case within%(2*ticksPerStep) == 0:
		return eighth
	case within%ticksPerStep == 0:
		return sixteenth
	case r.pulse == ticksPerBeat && within == 8:
		return lateThird
	case r.pulse == ticksPerBeat && within == 4:
		return earlyThird
	}
	return levels
}

// step returns the chance of a chord on tick to after one on tick from, and
// the textures that this leaves likely, scaled by that chance.
func (r *rhythm) step(from, to int, before, after *mix) float64 {
	leave, land := &r.leave[from], &r.land[to]
	var chance float64
	for t := range after {
		after[t] = before[t] * leave[t] * land[t]
		chance += after[t]
	}
	return chance
}

// carry turns what step left into the chances of each texture at the next chord.
func (m *mix) carry(after *mix, chance float64) {
	keep := (1 - textureChange) / chance
	for t := range m {
		m[t] = keep*after[t] + textureChange*usualTextures[t]
	}
}
