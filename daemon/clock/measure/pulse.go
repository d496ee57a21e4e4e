package measure

import (
	"math"
	"sort"
	"time"

	"continuo/daemon/clock"
	"continuo/model/music"
)

// window is how near a beat must be to a true one.
const window = 70 * time.Millisecond

// Share counts hits among tries. In JSON it also gives the percentage.
type Share struct {
	Hits    int     `json:"hits"`
	Of      int     `json:"of"`
	Percent float64 `json:"percent"`
}

func (s *Share) add(hit bool) {
	if hit {
		s.Hits++
	}
	s.Of++
	s.Percent = 100 * float64(s.Hits) / float64(s.Of)
}

// Pulse sums up how the clock follows takes with no help. "Tempo" is within 4%
// of the true one, its double or its half, and is scored for steady takes only.
// "Phase" is within 70 ms of a true beat, or of a half beat at double tempo.
type Pulse struct {
	Takes      int     `json:"takes"`
	F          float64 `json:"beat_f"`        // the mean F-measure, with unsure beats too
	Tempo      Share   `json:"tempo"`         // of takes, at their last beat
	ExactTempo Share   `json:"exact_tempo"`   // the same without double and half
	OrFelt     Share   `json:"tempo_or_felt"` // Tempo, or the same test of the felt beat: a jig heard as triplets passes

	// These are shares of the beats that the clock gave.
	Sure        Share `json:"sure"`
	Phase       Share `json:"phase"`
	SurePhase   Share `json:"phase_when_sure"`
	UnsurePhase Share `json:"phase_when_unsure"`
	SureTempo   Share `json:"tempo_when_sure"`
	UnsureTempo Share `json:"tempo_when_unsure"`
	Downbeat    Share `json:"downbeat_when_sure"` // of the downbeats it was sure of
}

// Add scores one more take.
func (p *Pulse) Add(take Take) {
	if len(take.Beats) == 0 {
		return
	}
	given, tempo := follow(take)
	found, lastFound := 0, -1
	for _, g := range given {
		i := nearest(take.Beats, g.at)
		onBeat := (take.Beats[i].At - g.at).Abs() <= window
		if onBeat && i != lastFound {
			found, lastFound = found+1, i
		}
		inPhase := onBeat || onHalfBeat(take, g)
		phase, tempo := &p.UnsurePhase, &p.UnsureTempo
		if g.sure {
			phase, tempo = &p.SurePhase, &p.SureTempo
		}
		p.Sure.add(g.sure)
		p.Phase.add(inPhase)
		phase.add(inPhase)
		if take.Tempo > 0 {
			tempo.add(related(g.tempo, take.Tempo))
		}
		if g.downbeat {
			p.Downbeat.add(onBeat && take.Beats[i].Downbeat)
		}
	}
	p.Takes++
	p.F += (2*float64(found)/float64(len(given)+len(take.Beats)) - p.F) / float64(p.Takes)
	if take.Tempo > 0 {
		p.Tempo.add(related(tempo, take.Tempo))
		p.OrFelt.add(related(tempo, take.Tempo) || related(tempo/float64(take.Metre.Pulse()), take.Tempo/float64(take.Pulse)))
		p.ExactTempo.add(near(tempo, take.Tempo, 0.04))
	}
}

type givenBeat struct {
	at, length     time.Duration
	tempo          float64
	sure, downbeat bool
}

// follow plays a take to a clock as the engine does, and returns the beats from
// its first to its last, and the final tempo. Each beat is fixed half a step
// before it is due, so no note can vouch for its own beat.
func follow(take Take) ([]givenBeat, float64) {
	c := clock.New(clock.Config{Source: clock.Follow, Metre: take.Metre})
	first, last := take.Beats[0].At-window, take.Beats[len(take.Beats)-1].At+window
	var given []givenBeat
	var now time.Duration
	events := take.Events
	for step := music.Step(1); now < last; {
		closes := c.TimeOf(step.Beats() - 0.125)
		if len(events) > 0 && events[0].At <= closes {
			e := events[0]
			events, now = events[1:], e.At
			c.Advance(now)
			if e.StartsNote() {
				c.Onset(now, e.Pitch(), e.Data2)
			} else if e.EndsNote() {
				c.Release(now, e.Pitch())
			}
			continue
		}
		now = max(now, closes)
		c.Advance(now)
		at, place := max(now, c.TimeOf(step.Beats())), take.Metre.Place(c.Position(step))
		if place.OnPulse() && at >= first && at <= last {
			state := c.State()
			length := seconds(float64(place.Pulse.Beats()) * 60 / state.Tempo)
			given = append(given, givenBeat{at, length, state.Tempo, state.Sure, c.Place(step).Downbeat()})
		}
		step++
	}
	return given, c.State().Tempo
}

// after returns the index of the first beat later than a time.
func after(beats []Beat, at time.Duration) int {
	return sort.Search(len(beats), func(i int) bool { return beats[i].At > at })
}

func nearest(beats []Beat, at time.Duration) int {
	i := after(beats, at)
	if i == len(beats) || i > 0 && at-beats[i-1].At < beats[i].At-at {
		return i - 1
	}
	return i
}

func onHalfBeat(take Take, g givenBeat) bool {
	i := after(take.Beats, g.at)
	if i == 0 || i == len(take.Beats) {
		return false
	}
	from, to := take.Beats[i-1].At, take.Beats[i].At
	return near(2*g.length.Seconds(), (to-from).Seconds(), 0.1) && ((from+to)/2-g.at).Abs() <= window
}

func near(x, truth, tolerance float64) bool { return math.Abs(x/truth-1) <= tolerance }

func related(tempo, truth float64) bool {
	return near(tempo, truth, 0.04) || near(tempo, 2*truth, 0.04) || near(tempo, truth/2, 0.04)
}
