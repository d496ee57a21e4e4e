package pulse

import "math"

// A camp is the readings that agree on where the beats are.
type camp struct {
	weight  float64
	related float64 // with the readings at twice or half the tempo whose beats coincide
	leader  *reading
}

// campOf gathers the readings that agree with a position and period at a time.
func (t *Tracker) campOf(now, position, period float64) camp {
	var c camp
	for i := range t.count {
		r := &t.beam[i]
		switch same, related := t.agrees(r, now, position, period); {
		case same:
			c.weight += r.weight
			if c.leader == nil || r.weight > c.leader.weight {
				c.leader = r
			}
			fallthrough
		case related:
			c.related += r.weight
		}
	}
	return c
}

func (t *Tracker) agrees(r *reading, now, position, period float64) (same, related bool) {
	const tempo, phase = 0.1, 0.14
	pulse := float64(t.rhythm.pulse) / ticksPerBeat
	if t.rhythm.cycle%t.rhythm.pulse != 0 {
		pulse /= 2
	}
	ours, theirs := position/pulse, r.beatAt(now)/pulse
	switch ratio := r.period / period; {
	case math.Abs(ratio-1) < tempo:
		return math.Abs(offWhole(ours-theirs)) < phase, false
	case math.Abs(ratio/2-1) < tempo:
		return false, math.Abs(offWhole(ours-2*theirs)) < phase
	case math.Abs(ratio*2-1) < tempo:
		return false, math.Abs(offWhole(2*ours-theirs)) < phase
	}
	return false, false
}

func offWhole(x float64) float64 { return x - math.Floor(x+0.5) }

// decide turns the beam into the estimate. It stays with the beat and the bar
// line that it has until another is clearly better.
func (t *Tracker) decide(now float64) {
	e := &t.estimate
	best := &t.beam[0]
	for i := range t.count {
		if t.beam[i].weight > best.weight {
			best = &t.beam[i]
		}
	}
	position := e.beatAt(now)
	chosen := t.campOf(now, best.beatAt(now), best.period)
	if sitting := t.campOf(now, position, e.Period); e.Sure && sitting.weight*P.Loyal > chosen.weight {
		chosen = sitting
	} else if same, _ := t.agrees(best, now, position, e.Period); !same && e.Sure {
		t.pinned, e.SureOfDownbeat = false, false
	}
	leader := chosen.leader

	// Votes for the bar line, by how many steps each reading is ahead of the leader.
	var votes [longestCycle / ticksPerStep]float64
	steps := t.rhythm.cycle / ticksPerStep
	stepsAhead := func(beats float64) int {
		ahead := int(math.Floor((beats-leader.beatAt(now))*ticksPerBeat/ticksPerStep/2+0.5)) * 2
		return (ahead%steps + steps) % steps
	}
	for i := range t.count {
		r := &t.beam[i]
		if same, _ := t.agrees(r, now, leader.beatAt(now), leader.period); same {
			votes[stepsAhead(r.beatAt(now))] += r.weight
		}
	}
	ahead, sitting := 0, stepsAhead(position)
	for i, v := range votes[:steps] {
		if v > votes[ahead] {
			ahead = i
		}
	}
	if e.Sure && (t.pinned || votes[sitting]*P.Loyal > votes[ahead]) {
		ahead = sitting
	}

	cycle := float64(t.rhythm.cycle) / ticksPerBeat
	beat := leader.beatAt(now) + float64(ahead*ticksPerStep)/ticksPerBeat
	needed, agreement, barAgreement := P.Enter, P.Agree, P.BarSure
	if e.Sure {
		needed, agreement = P.Leave, P.Agree-0.2
	}
	if e.SureOfDownbeat {
		barAgreement -= 0.2
	}
	e.At, e.Beat, e.Period = now, beat+math.Round((position-beat)/cycle)*cycle, leader.period
	e.Sure = t.evidence > needed && chosen.related > agreement
	tracksBar := t.rhythm.cycle == int(t.metre.Bar())*ticksPerStep
	e.SureOfDownbeat = e.Sure && (t.pinned || tracksBar && votes[ahead] > barAgreement*chosen.weight)
}
