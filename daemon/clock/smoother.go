package clock

// fits are the curves that a smoother tries, by the number of pulses they span.
// A bent one is a parabola, which follows a tempo ramp without lag.
var fits = [...]struct {
	span int
	bent bool
}{{2, false}, {4, false}, {8, false}, {16, false}, {32, true}, {32, false}, {64, true}, {64, false}, {longestFit, true}, {longestFit, false}}

const longestFit = 128

// A smoother takes the jitter out of a train of pulses. It fits several spans
// of the past by least squares and believes the one that has lately predicted
// best: the last two pulses for an exact clock or after a change of tempo, and
// many for a steady clock with jitter.
type smoother struct {
	at, interval float64 // the latest pulse without its jitter, and the time to the next

	times    [longestFit]float64 // a ring
	count    int
	expected [len(fits)]struct{ at, interval float64 }
	regret   [len(fits)]float64 // fading squared error beyond that of the best fit
}

// restart begins a new train, whose interval is a guess until its second pulse.
func (s *smoother) restart(at, interval float64) {
	s.at, s.interval, s.times[0], s.count = at, interval, at, 1
}

func (s *smoother) last() float64 { return s.times[(s.count-1)%longestFit] }

func (s *smoother) add(at float64) {
	if s.count >= 2 {
		s.score(at)
	}
	s.times[s.count%longestFit] = at
	s.count++
	s.fit(at)
	best := s.expected[s.choose()]
	s.at, s.interval = best.at, best.interval
}

func (s *smoother) score(at float64) {
	const fading, worst, floor = 0.95, 8, 1e-9
	var errors [len(fits)]float64
	for i, e := range s.expected {
		miss := at - e.at - e.interval
		errors[i] = miss * miss
	}
	least := smallest(&errors)
	for i := range s.regret {
		s.regret[i] = fading*s.regret[i] + errors[i] - least
	}
	// The cap lets a long fit back in soon after a change has left its span.
	limit := worst*smallest(&s.regret) + floor
	for i := range s.regret {
		s.regret[i] = min(s.regret[i], limit)
	}
}

func (s *smoother) choose() int {
	const exact, asGood = 1e-10, 1.5
	if s.regret[0] < exact {
		return 0
	}
	limit := asGood * smallest(&s.regret)
	i := len(fits) - 1
	for s.regret[i] > limit {
		i--
	}
	return i
}

func smallest(values *[len(fits)]float64) float64 {
	least := values[0]
	for _, v := range values {
		if v < least {
			least = v
		}
	}
	return least
}

// fit projects the times, by age, onto the first three discrete orthogonal polynomials.
func (s *smoother) fit(latest float64) {
	const fewestToBend = 16
	var sum, byAge, bySquare float64
	age := 0
	for i, f := range fits {
		for ; age < min(f.span, s.count); age++ {
			x, y := float64(age), s.times[(s.count-1-age)%longestFit]-latest
			sum, byAge, bySquare = sum+y, byAge+x*y, bySquare+x*x*y
		}
		n := float64(age)
		middle, spread := (n-1)/2, (n*n-1)/12
		slope := (byAge - middle*sum) / (n * spread)
		at, interval := latest+sum/n-slope*middle, -slope
		if f.bent && age >= fewestToBend {
			bend := (bySquare - 2*middle*byAge + (middle*middle-spread)*sum) / (n * spread * (n*n - 4) / 15)
			at += bend * (middle*middle - spread)
			interval += bend * n
		}
		s.expected[i].at, s.expected[i].interval = at, interval
	}
}
