package pulse

import "math"

const (
	beamWidth = 96
	poolSize  = 768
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
	manner                       manner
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
	cells    [poolSize]uint32
	count    int
	index    [longestCycle << 9]uint16 // by cell: 1 + the place in readings
	heaviest float64
}

// negligible is the weight, relative to the best, at which a reading is dropped.
const negligible = 1e-6

// add gives weight to a cell. If it is now the cell's main reading, add returns
// that for the caller to fill in, leaving the weight alone.
func (p *pool) add(weight float64, tick int, period float64, m manner, stray bool) *reading {
	if !(weight > negligible*p.heaviest) {
		return nil
	}
	p.heaviest = max(p.heaviest, weight)
	// The top bits of a float are a logarithmic scale with 16 bins to the octave.
	cell := uint32(tick)<<9 | uint32(m)<<7 | uint32(math.Float64bits(period)>>48)&63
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
