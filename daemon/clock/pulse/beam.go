package pulse

import "math"

const (
	beamWidth = 64
	poolSize  = 512
	// The periods that are tracked, in seconds a quarter note.
	shortest, longest = 0.24, 1.6
)

// A reading is one way to write down what has been played: where the latest
// chord fell in the bar, with a Kalman filter for its true time and the tempo.
type reading struct {
	weight     float64
	at, period float64
	// The covariance of at and period.
	varAt, covariance, varPeriod float64
	rubato                       float64 // scales how fast the tempo may change
	textures                     mix
	tick                         int
	stray                        bool // the latest chord was an ornament, and at is of the one before
}

// beatAt returns the position at a time, in beats from the last bar line.
func (r *reading) beatAt(t float64) float64 {
	return float64(r.tick)/ticksPerBeat + (t-r.at)/r.period
}

// A pool collects the readings that follow from a chord, merging those that
// agree on its place and, within a few percent, on the tempo.
type pool struct {
	readings [poolSize]reading
	cells    [poolSize]uint16
	count    int
	index    [longestCycle << 7]uint16 // by cell: 1 + the place in readings
	heaviest float64
}

// negligible is the weight, relative to the best, at which a reading is dropped.
const negligible = 1e-6

// add gives weight to a cell. If it is now the cell's main reading, add returns
// that for the caller to fill in, leaving the weight alone.
func (p *pool) add(weight float64, tick int, period float64, stray bool) *reading {
	if !(weight > negligible*p.heaviest) {
		return nil
	}
	p.heaviest = max(p.heaviest, weight)
	// The top bits of a float are a logarithmic scale with 16 bins to the octave.
	cell := uint16(tick)<<7 | uint16(math.Float64bits(period)>>48)&63
	if stray {
		cell |= 64
	}
	if i := p.index[cell]; i != 0 {
		r := &p.readings[i-1]
		r.weight += weight
		if 2*weight > r.weight {
			return r
		}
		return nil
	}
	if p.count == poolSize {
		return nil
	}
	r := &p.readings[p.count]
	r.weight, p.cells[p.count] = weight, cell
	p.count++
	p.index[cell] = uint16(p.count)
	return r
}

// drain moves the heaviest readings to beam, with weights that sum to about
// one, and returns them with what the sum was.
func (p *pool) drain(beam *[beamWidth]reading) ([]reading, float64) {
	const ranks = 96 // four to each halving of weight
	var total float64
	for i := range p.count {
		total += p.readings[i].weight
		p.index[p.cells[i]] = 0
	}
	rank := func(i int) int {
		return min(ranks-1, int(math.Float64bits(total)>>50-math.Float64bits(p.readings[i].weight)>>50))
	}
	var counts [ranks]int
	for i := range p.count {
		counts[rank(i)]++
	}
	last, room := 0, beamWidth
	for ; last < ranks-1 && counts[last] < room; last++ {
		room -= counts[last]
	}
	kept := beam[:0]
	for i := range p.count {
		if r := rank(i); r > last || r == last && room == 0 {
			continue
		} else if r == last {
			room--
		}
		kept = append(kept, p.readings[i])
		kept[len(kept)-1].weight /= total
	}
	p.count, p.heaviest = 0, 0
	return kept, total
}

// An attack is a chord as the readings see it.
type attack struct {
	at, variance float64
	suit         [levels]float64 // how well its cues fit each level
	suitBefore   [levels]float64 // the same for the chord before, whose length is now known
}

// extend adds to the pool each place where r could put the attack.
func (t *Tracker) extend(r *reading, a *attack) {
	const reach = 4 // standard deviations
	beats := (a.at - r.at) / r.period
	// The filter's prediction is taken at the attack, which is near every place worth trying.
	drift := P.Drift * P.Drift * r.period * r.period * r.rubato * beats
	varPeriod := r.varPeriod + drift
	covariance := r.covariance + beats*(r.varPeriod+drift/2)
	varAt := r.varAt + beats*(2*r.covariance+beats*(r.varPeriod+drift/3)) + P.Wander*P.Wander*r.rubato*beats*r.period
	precision := 1 / (varAt + a.variance)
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
		next := t.pool.add(weight*chance*a.suit[l]*root*studentT(surprise), tick, period, false)
		if next == nil {
			continue
		}
		next.at, next.period, next.tick, next.stray = a.at-miss*a.variance*precision, period, tick, false
		next.varAt, next.covariance = varAt*a.variance*precision, covariance*a.variance*precision
		next.varPeriod = varPeriod - covariance*covariance*precision
		next.rubato = max(1, min(r.rubato*(1+P.Loose*(min(surprise, 6)-1)), P.LooseMax))
		keep := (1 - P.Switch) / chance
		for i := range after {
			next.textures[i] = keep*after[i] + P.Switch*P.Usual[i]
		}
	}
	if beats < 1 {
		if next := t.pool.add(weight*P.Stray, r.tick, r.period, true); next != nil {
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
