package recall

import (
	"math"
	"math/rand/v2"
	"testing"

	"continuo/model/music"
)

// plainVotes is the definition: every earlier moment is scored against the latest, from scratch.
func plainVotes(frames []music.Frame, scale int) (votes, struck [music.PianoKeys]float64, sure float64) {
	now := len(frames) - 1
	scores := map[int]float64{}
	for moment := max(0, now-Capacity); moment < now; moment++ {
		for back := min(moment, 300); back >= 0; back-- {
			a, b := frames[now-back].Sounding, frames[moment-back].Sounding
			likeness := 1.0
			if either := a.Or(b).Count(); either > 0 {
				likeness = float64(a.And(b).Count()) / float64(either)
			}
			scores[moment] = float64(decay[scale])*scores[moment] + float64(1-decay[scale])*likeness
		}
		sure = max(sure, scores[moment])
	}
	var total float64
	for _, score := range scores {
		total += math.Exp(float64(sharpness[scale]) * (score - sure))
	}
	for moment, score := range scores {
		for p := range frames[moment+1].Sounding.All() {
			weight := math.Exp(float64(sharpness[scale])*(score-sure)) / total
			if votes[p-music.LowestKey] += weight; frames[moment+1].Struck.Has(p) {
				struck[p-music.LowestKey] += weight
			}
		}
	}
	return votes, struck, sure
}

func TestVotesMatchTheirDefinitionBeforeAndAfterTheMemoryFills(t *testing.T) {
	random, memory, match := rand.New(rand.NewPCG(1, 1)), new(Memory), NewMatch()
	var frames []music.Frame
	var frame music.Frame
	for step := range 2*Capacity + 100 {
		if frame.Struck = (music.Keys{}); random.IntN(3) == 0 {
			frame = music.Strike(music.KeysOf(music.Pitch(60+random.IntN(5)), music.Pitch(48+random.IntN(3))).And(music.Span(music.Pitch(40+random.IntN(30)), 127)))
		}
		frames = append(frames, frame)
		memory.Add(Step{Frame: frame, Signature: frame.Sounding, Name: music.NoSymbol})
		match.Advance(memory, frame.Sounding)
		if step != 1 && step != 200 && step != Capacity+1 && step != 2*Capacity+99 {
			continue
		}
		var got Votes
		match.Vote(memory, &got, false)
		for scale := range Scales {
			votes, struck, sure := plainVotes(frames, scale)
			for key := range votes {
				if math.Abs(float64(got.Sounding[key][scale])-votes[key]) > 1e-3 || math.Abs(float64(got.Sure[scale])-sure) > 1e-4 ||
					scale == 1 && math.Abs(float64(got.Struck[key])-struck[key]) > 1e-3 {
					t.Fatalf("step %d, scale %d, key %d: %v, not %v", step, scale, key, got.Sounding[key][scale], votes[key])
				}
			}
		}
	}
}

func TestCycleFindsAChorusUnderAWanderingTune(t *testing.T) {
	roots := []int{0, 5, 0, 0, 5, 5, 0, 9, 2, 7, 4, 7} // twelve bars
	random := rand.New(rand.NewPCG(1, 1))
	var cycle Cycle
	const bars = 4*12 + 7
	for step := range music.Step(bars * 16) {
		tone := roots[step/16%12] + []int{0, 4, 7}[random.IntN(3)]
		cycle.Hear(music.ClassesOf(tone), music.CommonTime.Place(step+1))
	}
	var share float32
	for tone := range music.Major.Tones().Up(roots[bars%12]).All() {
		share += cycle.Ahead[Horizons-1][tone]
	}
	if share < 0.9 {
		t.Errorf("the coming chord has %v of %v", share, cycle.Ahead[Horizons-1])
	}
}
