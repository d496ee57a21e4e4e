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
		t.afresh, t.evidence = 0.25, min(t.evidence, becomeSure)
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
		varAt: timing * timing, varPeriod: tempo * tempo * e.Period * e.Period,
		textures: usualTextures, tick: (ticks%t.rhythm.cycle + t.rhythm.cycle) % t.rhythm.cycle,
	}
}
