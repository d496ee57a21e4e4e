// Package pulse finds the beat in a player's notes, from the past alone.
//
// The tracker is a beam search over ways to write the playing down. Each
// reading puts every chord on a sixteenth or a triplet eighth of the bar, and
// is weighed by how usual that rhythm is, how closely its tempo predicts the
// timing, and whether the heavier chords fall on the stronger beats.
//
// Times are in seconds and a period is the length of a quarter note. Nothing allocates.
package pulse

import (
	"math"

	"continuo/model/music"
)

// Estimate is a steady beat through one point. Beat is in quarter notes from a bar line.
type Estimate struct {
	At, Beat, Period     float64
	Sure, SureOfDownbeat bool
}

func (e *Estimate) beatAt(t float64) float64 { return e.Beat + (t-e.At)/e.Period }

// Tracker follows one player. Call SetMetre and Reset before anything else.
type Tracker struct {
	estimate Estimate
	metre    music.Metre
	rhythm   rhythm
	beam     [beamWidth]reading
	count    int // of readings in the beam
	pool     pool

	expected float64 // the period to prefer
	exact    bool    // it is known, and only the phase is not
	pinned   bool    // the player has said where the downbeat is

	heard    int     // chords in this phrase
	lastAt   float64 // of the latest one
	usualGap float64 // mean logarithm of the time between chords
	held     float64 // how often a bass outlasts the next chord
	afresh   float64 // the chance that the latest chord began a new tempo
	evidence float64 // fading log odds of a pulse against free time
}

// Estimate returns the beat as it is known now. It is steady between chords.
func (t *Tracker) Estimate() Estimate { return t.estimate }

// Reset forgets the player. The beat runs on from a guess, whose tempo is the one to prefer.
func (t *Tracker) Reset(guess Estimate) {
	t.estimate, t.expected = Estimate{At: guess.At, Beat: guess.Beat, Period: guess.Period}, guess.Period
	t.count, t.heard, t.evidence, t.pinned = 0, 0, 0, false
}

// SetMetre changes the bar that is looked for. Follow it with CountFrom if the player goes on.
func (t *Tracker) SetMetre(m music.Metre) {
	t.metre, t.count = m, 0
	t.rhythm.set(m)
}

// Expect sets the tempo to prefer, or, if exact, the only one to consider.
func (t *Tracker) Expect(now, period float64, exact bool) {
	t.expected, t.exact = period, exact
	if exact || t.heard == 0 {
		t.estimate.At, t.estimate.Beat, t.estimate.Period = now, t.estimate.beatAt(now), period
	}
}

// Free undoes an exact expectation.
func (t *Tracker) Free() { t.exact = false }

// CountFrom makes a beat of the estimate a bar line, and drops all other readings.
func (t *Tracker) CountFrom(barLine music.Beats) {
	t.estimate.Beat -= float64(barLine)
	t.count = 0
	if t.heard > 0 {
		t.keep(t.onGrid(t.lastAt, ticksPerStep))
	}
}

// PinDownbeat is CountFrom on the player's word, which holds until the pulse is lost.
func (t *Tracker) PinDownbeat(barLine music.Beats) {
	t.CountFrom(barLine)
	t.pinned, t.estimate.SureOfDownbeat = true, t.estimate.Sure
}

// StartBar starts a phrase on a downbeat at this time, when there is no beat to go by.
func (t *Tracker) StartBar(at float64) {
	t.count, t.evidence = 0, 0
	t.begin(at)
	t.pinned = true
}

// Hear takes the next chord.
func (t *Tracker) Hear(c Chord) {
	const together = 0.12 // a chord this soon after StartBar is the same downbeat
	gap := c.At - t.lastAt
	switch {
	case t.heard == 0 || t.isBreak(gap):
		t.begin(c.At)
	case t.heard == 1 && t.pinned && gap < together:
		t.StartBar(c.At)
	case gap > 0:
		t.update(c, gap)
	}
}

// isBreak tells the silence between phrases from a long note or a slow chord.
func (t *Tracker) isBreak(gap float64) bool {
	const always, never, longerThanUsual = 6.5, 2.0, 3.5
	return gap > always || t.heard > 1 && gap > never && gap > longerThanUsual*math.Exp(t.usualGap)
}

// begin starts a phrase. If the player comes back in time, the old beat is the
// likeliest; otherwise this is probably a downbeat, at the old tempo or a new one.
func (t *Tracker) begin(at float64) {
	const inTime = 0.07
	old := t.onGrid(at, 2*ticksPerStep)
	slack := inTime
	if old.tick%t.rhythm.pulse != 0 {
		slack /= 2
	}
	resumes := t.estimate.Sure && math.Abs(old.at-at) < slack
	if t.estimate.Sure && !t.exact {
		t.expected = math.Sqrt(t.expected * t.estimate.Period)
	}
	fresh := t.onGrid(at, ticksPerStep)
	fresh.at, fresh.tick, fresh.weight = at, 0, 0.15
	t.count, t.afresh = 0, 0.7
	if t.estimate.Sure || t.exact {
		t.keep(fresh)
	}
	if resumes {
		old.at, old.weight = (old.at+at)/2, 0.6
		t.keep(old)
		t.afresh, t.evidence = 0.25, min(t.evidence, P.Enter)
	} else {
		bar := float64(t.metre.Bar().Beats())
		t.estimate = Estimate{At: at, Beat: math.Ceil(t.estimate.beatAt(at)/bar) * bar, Period: t.estimate.Period}
		t.evidence, t.pinned = 0, false
	}
	t.heard, t.lastAt = 1, at
}

func (t *Tracker) keep(r reading) {
	t.beam[t.count] = r
	t.count++
}

// onGrid returns the estimate as a reading, at the multiple of unit ticks nearest to a time.
func (t *Tracker) onGrid(at float64, unit int) reading {
	const timing, tempo = 0.025, 0.02
	e := &t.estimate
	ticks := int(math.Round(e.beatAt(at)*ticksPerBeat/float64(unit))) * unit
	return reading{
		weight: 1, at: e.At + (float64(ticks)/ticksPerBeat-e.Beat)*e.Period, period: e.Period,
		varAt: timing * timing, varPeriod: tempo * tempo * e.Period * e.Period, rubato: 1,
		textures: P.Usual, tick: (ticks%t.rhythm.cycle + t.rhythm.cycle) % t.rhythm.cycle,
	}
}

func (t *Tracker) update(c Chord, gap float64) {
	const memory = 8
	logGap := math.Log(gap)
	if t.heard == 1 {
		t.usualGap = logGap
	}
	long, held := max(-1.5, min(logGap-t.usualGap, 1.5)), c.length-t.held
	t.usualGap += (logGap - t.usualGap) / float64(min(t.heard, memory))
	t.held += held / memory
	q := c.cues
	a := attack{
		at: c.At, variance: P.Noise0*P.Noise0 + P.Noise*P.Noise/float64(min(c.notes, 3)),
		suit:       accents(P.Size*q.size+P.Depth*q.depth+P.Force*q.force+P.Novel*q.novelty, P.BarSize*q.size+P.BarDepth*q.depth+P.BarNovel*q.novelty),
		suitBefore: accents(P.Long*long+P.Held*held, P.BarLong*long+P.BarHeld*held),
	}

	var cued float64 // what the cues alone make of the weights, which is no evidence of a pulse
	best := 0
	for i := range t.count {
		r := &t.beam[i]
		if t.exact {
			r.period, r.varPeriod, r.covariance, r.rubato = t.expected, 0, 0, 0.1
		} else {
			r.weight *= t.preference(r.period, P.Pull*min(gap, 1))
		}
		cued += r.weight * a.suitBefore[t.rhythm.level[r.tick]]
		if r.weight > t.beam[best].weight {
			best = i
		}
	}
	if t.count > 0 {
		t.extend(&t.beam[best], &a) // first, so that the pool knows what is negligible
		for i := range t.count {
			if i != best {
				t.extend(&t.beam[i], &a)
			}
		}
		t.slip(t.beam[best], &a)
	}
	if !t.exact {
		t.propose(gap, &a)
	}
	kept, total := t.pool.drain(&t.beam)
	t.count = len(kept)
	if t.count == 0 {
		t.estimate.Sure = false
		t.begin(c.At)
		return
	}
	var suited float64
	for i := range kept {
		if kept[i].stray {
			suited += kept[i].weight
		} else {
			suited += kept[i].weight / a.suit[t.rhythm.level[kept[i].tick]]
		}
	}
	// In free time, the logarithm of a gap is taken to be spread evenly over a factor of nine.
	const freeSpread, mostAgainst = 2.2, -2.5
	odds := math.Log(total * suited / (cued + t.afresh) * gap * freeSpread)
	if t.heard == 1 {
		odds = min(max(odds, -1), 0.5) // any one gap fits some tempo
	}
	t.evidence = max(mostAgainst, P.Fade*t.evidence+max(odds, mostAgainst))
	t.heard, t.lastAt, t.afresh = t.heard+1, c.At, P.Restart
	t.decide(c.At)
}

// preference is a bell over the logarithm of the period, raised to a power.
func (t *Tracker) preference(period, power float64) float64 {
	z := 2 * (period - t.expected) / (period + t.expected) / P.Width
	return 1 / (1 + power*z*z/2*(1+power*z*z/4))
}

// slip tries the best reading with its bar line elsewhere.
func (t *Tracker) slip(r reading, a *attack) {
	from, weight := r.tick, r.weight*P.Slip
	if t.heard == 1 {
		weight = r.weight * 0.05 // an upbeat
	}
	for shift := 2 * ticksPerStep; shift < t.rhythm.cycle; shift += 2 * ticksPerStep {
		r.tick, r.weight = (from+shift)%t.rhythm.cycle, weight
		if t.rhythm.level[r.tick] != levels {
			t.extend(&r, a)
		}
	}
}

// propose adds readings that start from the last two chords alone.
func (t *Tracker) propose(gap float64, a *attack) {
	opening := [levels]float64{1, 0.8, 0.8, 0.5, 0.1, 0.1, 0.02}
	if t.heard == 1 {
		opening = [levels]float64{1, 0.04, 0.06, 0.03, 0.003, 0.005, 0.001}
		if t.pinned {
			opening = [levels]float64{downbeat: 1}
		}
	}
	var sum float64
	for _, l := range t.rhythm.level[:t.rhythm.cycle] {
		if l != levels {
			sum += opening[l]
		}
	}
	for _, ticks := range [...]int{3, 4, 6, 8, 9, 12, 18, 24, 36, 48, 72} {
		beats := float64(ticks) / ticksPerBeat
		period := gap / beats
		if period < shortest || period > longest {
			continue
		}
		density := t.afresh / sum * t.preference(period, 1) / (2.5 * P.Width * gap)
		for from, l := range t.rhythm.level[:t.rhythm.cycle] {
			to := from + ticks
			if l == levels || t.rhythm.level[to] == levels {
				continue
			}
			var after mix
			chance := t.rhythm.step(from, to, &P.Usual, &after)
			tick := int(t.rhythm.wrap[to])
			r := t.pool.add(density*opening[l]*chance*a.suit[t.rhythm.level[to]], tick, period, false)
			if r == nil {
				continue
			}
			*r = reading{
				weight: r.weight, at: a.at, period: period, tick: tick, rubato: 2,
				varAt: a.variance, covariance: a.variance / beats, varPeriod: 2 * a.variance / (beats * beats),
			}
			for i := range after {
				r.textures[i] = (1-P.Switch)*after[i]/chance + P.Switch*P.Usual[i]
			}
		}
	}
}
