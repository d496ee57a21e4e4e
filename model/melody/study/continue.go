package study

import (
	"math"
	"math/rand/v2"
	"slices"

	"continuo/model/music"
)

// Continue returns notes that carry a tune on for that many bars. Their rhythm and
// dynamics repeat the tune's last bars, and their pitches are drawn from the
// predictor, within a third of the tune's range. Temperature 0 takes the likeliest pitch.
func Continue(p Predictor, t *music.Tune, bars int, temperature float64, seed uint64) (more []music.Note) {
	const margin = 4
	follower := p.Follow(t.Origin)
	var heard music.Keys
	for _, n := range t.Notes {
		follower.Hear(n.Pitch)
		heard = heard.With(n.Pitch)
	}
	low, high := max(heard.Lowest()-margin, 0), min(heard.Highest()+margin, 127)
	bar := t.Place(t.Notes[len(t.Notes)-1].Start.Step()).Bar.Beats()
	pattern, period := lastBars(t.Notes, bar)
	end := pattern[0].Start + period + music.Beats(bars)*bar
	random := rand.New(rand.NewPCG(seed, 0))
	for i := 0; ; i++ {
		n, later := pattern[i%len(pattern)], period*music.Beats(1+i/len(pattern))
		n.Start, n.End = n.Start+later, min(n.End+later, end)
		if n.Start > end-slack {
			return more
		}
		n.Pitch = low + music.Pitch(draw(follower.Next()[low:high+1], temperature, random))
		follower.Imagine(n.Pitch)
		more = append(more, n)
	}
}

// slack is the rounding error that a time may have.
const slack music.Beats = 1e-3

// lastBars returns the notes of up to eight closing bars, and the whole number of bars that holds them.
func lastBars(notes []music.Note, bar music.Beats) (pattern []music.Note, period music.Beats) {
	last := notes[len(notes)-1]
	first := slices.IndexFunc(notes, func(n music.Note) bool { return n.Start >= min(last.End-8*bar-slack, last.Start) })
	span := max(last.End-slack, last.Start+slack) - notes[first].Start
	return notes[first:], bar * music.Beats(math.Ceil(float64(span/bar)))
}

func draw(chances []float32, temperature float64, random *rand.Rand) int {
	// Gumbel noise on the log-probabilities makes the largest a fair draw.
	choice, top := 0, math.Inf(-1)
	for i, chance := range chances {
		if score := math.Log(float64(chance)) - temperature*math.Log(random.ExpFloat64()); score > top {
			choice, top = i, score
		}
	}
	return choice
}
