package pulse

import "math"

const (
	becomeSure, staySure = 1.6, 0.0 // evidence
	// The shares of the weight that it takes to be sure, and how far they may then fall.
	beatMajority, barMajority, leeway = 0.62, 0.95, 0.2
	loyalty                           = 1.6 // how much heavier a rival must be to take over
)

// weighEvidence compares how well the beam foresaw a gap with how well free time
// would have. The attack's cues are divided out, since they say nothing about that.
func (t *Tracker) weighEvidence(a *attack, gap, density float64) {
	// In free time, the logarithm of a gap is taken to be spread evenly over a factor of nine.
	const freeSpread, fading, mostAgainst = 2.2, 0.9, -2.5
	var uncued float64
	for i := range t.count {
		if r := &t.beam[i]; r.stray {
			uncued += r.weight
		} else {
			uncued += r.weight / a.suit[t.rhythm.level[r.tick]]
		}
	}
	odds := max(math.Log(density*uncued*gap*freeSpread), mostAgainst)
	if t.heard == 1 {
		odds = min(max(odds+1, -1), 0.7) // any one gap fits some tempo, and most phrases have one
	}
	t.evidence = max(mostAgainst, fading*t.evidence+odds)
}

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
	best := t.best()
	position := e.beatAt(now)
	chosen := t.campOf(now, best.beatAt(now), best.period)
	if sitting := t.campOf(now, position, e.Period); e.Sure && sitting.weight*loyalty > chosen.weight {
		chosen = sitting
	}
	leader := chosen.leader
	// A bar line goes with its beat, except while the first chords are still settling the tempo.
	const settling = 4
	sameBeat, _ := t.agrees(leader, now, position, e.Period)
	if !sameBeat && (e.Sure || t.heard > settling) {
		t.pinned, e.SureOfDownbeat = false, false
	}
	ahead, support := t.voteOnBar(now, leader, t.pinned && sameBeat)

	cycle := float64(t.rhythm.cycle) / ticksPerBeat
	beat := leader.beatAt(now) + float64(ahead*ticksPerStep)/ticksPerBeat
	needed, agreement, barAgreement := becomeSure, beatMajority, barMajority
	if e.Sure {
		needed, agreement = staySure, beatMajority-leeway
	}
	if e.SureOfDownbeat {
		barAgreement -= leeway
	}
	e.At, e.Beat, e.Period = now, beat+math.Round((position-beat)/cycle)*cycle, leader.period
	e.Sure = t.evidence > needed && chosen.related > agreement
	tracksBar := t.rhythm.cycle == int(t.metre.Bar())*ticksPerStep
	e.SureOfDownbeat = e.Sure && (t.pinned || tracksBar && support > barAgreement*chosen.weight)
}

// voteOnBar chooses among the readings that share the leader's beat. It returns
// how many steps further into the bar than the leader they are, and their weight.
func (t *Tracker) voteOnBar(now float64, leader *reading, pinned bool) (int, float64) {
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
	ahead, sitting := 0, stepsAhead(t.estimate.beatAt(now))
	for i, v := range votes[:steps] {
		if v > votes[ahead] {
			ahead = i
		}
	}
	if pinned || t.estimate.Sure && votes[sitting]*loyalty > votes[ahead] {
		ahead = sitting
	}
	return ahead, votes[ahead]
}
