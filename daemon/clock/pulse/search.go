package pulse

import "math"

// update carries the beam on to a chord that comes some time after the last.
func (t *Tracker) update(c Chord, gap float64) {
	a := t.attackOf(c, gap)
	prior := t.advance(&a, gap)
	if !t.exact {
		t.propose(&a, gap)
		prior += t.afresh
	}
	kept, total := t.pool.drain(&t.beam)
	if t.count = len(kept); t.count == 0 {
		t.estimate.Sure = false
		t.begin(c.At)
		return
	}
	t.weighEvidence(&a, gap, total/prior)
	t.heard, t.lastAt, t.afresh = t.heard+1, c.At, newTempo
	t.decide(c.At)
}

// An attack is a chord as the readings see it.
type attack struct {
	at, variance float64
	suit         [levels]float64 // how well its cues fit each level
	suitBefore   [levels]float64 // the same for the chord before, whose length is now known
}

func (t *Tracker) attackOf(c Chord, gap float64) attack {
	const memory, longest = 8, 1.5
	logGap := math.Log(gap)
	if t.heard == 1 {
		t.usualGap = logGap
	}
	long, held := max(-longest, min(logGap-t.usualGap, longest)), c.held-t.held
	t.usualGap += (logGap - t.usualGap) / float64(min(t.heard, memory))
	t.held += held / memory
	return attack{c.At, noteNoise * noteNoise / float64(min(c.notes, 3)), attackAccents(c.cues), lengthAccents(long, held)}
}

// advance extends every reading, and returns their weight before the attack.
func (t *Tracker) advance(a *attack, gap float64) (prior float64) {
	if t.count == 0 {
		return 0
	}
	for i := range t.count {
		r := &t.beam[i]
		if t.exact {
			r.period, r.varPeriod, r.covariance = t.expected, 0, 0
		} else {
			r.weight *= t.preference(r.period, tempoPull*min(gap, 1))
		}
		prior += r.weight * a.suitBefore[t.rhythm.level[r.tick]]
	}
	best := t.best()
	t.extend(best, a) // first, so that the pool knows what is negligible
	for i := range t.count {
		if r := &t.beam[i]; r != best {
			t.extend(r, a)
		}
	}
	t.vary(*best, a)
	return prior
}

func (t *Tracker) best() *reading {
	best := &t.beam[0]
	for i := range t.count {
		if t.beam[i].weight > best.weight {
			best = &t.beam[i]
		}
	}
	return best
}

// preference is nearly a bell over the logarithm of the period, raised to a power.
func (t *Tracker) preference(period, power float64) float64 {
	z := 2 * (period - t.expected) / (period + t.expected) / tempoWidth
	return 1 / (1 + power*z*z/2*(1+power*z*z/4))
}

// extend adds to the pool each place where r could put the attack.
func (t *Tracker) extend(r *reading, a *attack) {
	const reach = 4 // standard deviations
	beats := (a.at - r.at) / r.period
	// The filter's prediction is taken at the attack, which is near every place worth trying.
	habit := &habits[r.manner]
	variance := a.variance + habit.noise*habit.noise
	drift := habit.drift * habit.drift * r.period * r.period * beats
	varPeriod := r.varPeriod + drift
	covariance := r.covariance + beats*(r.varPeriod+drift/2)
	varAt := r.varAt + beats*(2*r.covariance+beats*(r.varPeriod+drift/3)) + habit.wander*habit.wander*beats*r.period
	precision := 1 / (varAt + variance)
	root := math.Sqrt(precision)
	weight := r.weight
	if !r.stray {
		weight *= a.suitBefore[t.rhythm.level[r.tick]]
	}

	span := min(reach/(root*r.period), 0.6) * ticksPerBeat
	first := max(1, int(math.Ceil(beats*ticksPerBeat-span)))
	last := min(longestGap-1, int(beats*ticksPerBeat+span))
	for gap := first; gap <= last; gap++ {
		to := r.tick + gap
		l := t.rhythm.level[to]
		if l == levels {
			continue
		}
		miss := a.at - r.at - float64(gap)*r.period/ticksPerBeat
		surprise := miss * miss * precision
		period := r.period + covariance*precision*miss
		if !t.exact && (period < shortest || period > longest) {
			continue
		}
		var after mix
		chance := t.rhythm.step(r.tick, to, &r.textures, &after)
		tick := int(t.rhythm.wrap[to])
		next := t.pool.add(weight*chance*a.suit[l]*root*studentT(surprise), tick, period, r.manner, false)
		if next == nil {
			continue
		}
		next.at, next.period, next.tick, next.stray = a.at-miss*variance*precision, period, tick, false
		next.varAt, next.covariance = varAt*variance*precision, covariance*variance*precision
		next.varPeriod = varPeriod - covariance*covariance*precision
		next.manner = r.manner
		next.textures.carry(&after, chance)
	}
	if beats < 1 {
		if next := t.pool.add(weight*habit.stray, r.tick, r.period, r.manner, true); next != nil {
			total := next.weight
			*next = *r
			next.weight, next.stray = total, true
		}
	}
}

// studentT is the density of Student's t with 7 degrees of freedom, given the square of its argument.
func studentT(square float64) float64 {
	x := 1 + square/7
	x *= x
	return 0.385 / (x * x)
}

// vary tries a reading in the other manners, and with its bar line elsewhere.
func (t *Tracker) vary(r reading, a *attack) {
	other := r
	other.weight *= newManner
	for other.manner = range manner(len(habits)) {
		if other.manner != r.manner {
			t.extend(&other, a)
		}
	}

	from := r.tick
	if t.heard == 1 {
		r.weight *= upbeat
	} else {
		r.weight *= newBarLine
	}
	for shift := 2 * ticksPerStep; shift < t.rhythm.cycle; shift += 2 * ticksPerStep {
		if r.tick = (from + shift) % t.rhythm.cycle; t.rhythm.level[r.tick] != levels {
			t.extend(&r, a)
		}
	}
}

// propose adds readings whose tempo comes from the last two chords alone.
func (t *Tracker) propose(a *attack, gap float64) {
	opening := tempoOpening
	if t.heard == 1 && t.pinned {
		opening = [levels]float64{downbeat: 1}
	} else if t.heard == 1 {
		opening = phraseOpening
	}
	bar := t.rhythm.level[:t.rhythm.cycle]
	var sum float64
	for _, l := range bar {
		if l != levels {
			sum += opening[l]
		}
	}
	for _, ticks := range [...]int{3, 4, 6, 8, 9, 12, 18, 24, 36, 48, 60, 72} {
		beats := float64(ticks) / ticksPerBeat
		period := gap / beats
		if period < shortest || period > longest {
			continue
		}
		density := t.afresh / sum * t.preference(period, 1) / (math.Sqrt(2*math.Pi) * tempoWidth * gap)
		for from, l := range bar {
			if l != levels && t.rhythm.level[from+ticks] != levels {
				t.open(a, density*opening[l], from, ticks, period)
			}
		}
	}
}

// open starts a reading in each manner from a gap of some ticks.
func (t *Tracker) open(a *attack, weight float64, from, ticks int, period float64) {
	var after mix
	to, beats := from+ticks, float64(ticks)/ticksPerBeat
	chance := t.rhythm.step(from, to, &usualTextures, &after)
	weight *= chance * a.suit[t.rhythm.level[to]]
	tick := int(t.rhythm.wrap[to])
	for m := range manner(len(habits)) {
		habit := &habits[m]
		if r := t.pool.add(weight*habit.share, tick, period, m, false); r != nil {
			variance := a.variance + habit.noise*habit.noise
			*r = reading{
				weight: r.weight, at: a.at, period: period, tick: tick, manner: m,
				varAt: variance, covariance: variance / beats, varPeriod: 2 * variance / (beats * beats),
			}
			r.textures.carry(&after, chance)
		}
	}
}
