// Package score measures how well a network predicts examples, through the same streams that play live.
package score

import (
	"math"
	"math/rand/v2"

	"continuo/model"
	"continuo/model/cores"
	"continuo/model/music"
)

// each runs score on every example, on all cores, and returns the results in order.
func each[T any](n model.Network, examples []*model.Example, score func(index int, s model.Stream) T) []T {
	results, streams := make([]T, len(examples)), make([][model.Changes + 1]model.Stream, cores.Workers(len(examples)))
	cores.Each(len(examples), func(worker, i int) {
		s := &streams[worker][examples[i].Kind]
		if *s == nil {
			*s = n.NewStream(examples[i].Kind)
		}
		results[i] = score(i, *s)
	})
	return results
}

// Loss returns the mean of what training minimises, without its side losses.
func Loss(n model.Network, examples []*model.Example) float64 {
	var total, steps float64
	for i, loss := range each(n, examples, func(i int, s model.Stream) (loss float64) {
		keys, name := examples[i].Kind.Emphasis()
		examples[i].Play(s, func(step *model.ExampleStep) {
			if loss += float64(keys * s.Score(step.Target)); step.Name != music.NoSymbol {
				loss -= float64(name) * math.Log(float64(s.Names()[step.Name]))
			}
		})
		return loss
	}) {
		total, steps = total+loss, steps+float64(len(examples[i].Steps))
	}
	return total / max(steps, 1)
}

// Figures are the benchmark measures. Accuracies are percentages of right keys
// among right, wrong and missed ones: pooled over all frames, or the mean of each
// frame's, which is the thesis's equation 20.
type Figures struct {
	Frames int     `json:"frames"`
	NLL    float64 `json:"nll"` // nats a frame
	// Expected accuracy is that of samples.
	ExpectedPooled float64 `json:"expected_pooled"`
	ExpectedEq20   float64 `json:"expected_eq20"`
	// Decoded accuracy is that of the keys in three or more of eight samples.
	DecodedPooled float64 `json:"decoded_pooled"`
	DecodedEq20   float64 `json:"decoded_eq20"`
	// Repeat accuracy is that of guessing the last frame again.
	RepeatPooled float64 `json:"repeat_pooled"`
	RepeatEq20   float64 `json:"repeat_eq20"`
	// Random accuracy is that of tossing a coin for each key.
	RandomPooled float64 `json:"random_pooled"`
	RandomEq20   float64 `json:"random_eq20"`
}

const samples, majority = 8, 3

// Accuracy tallies guesses against the truth.
type Accuracy struct{ right, either, perFrame, frames float64 }

// Add counts one frame.
func (a *Accuracy) Add(guess, truth music.Keys) {
	right, either := float64(guess.And(truth).Count()), float64(guess.Or(truth).Count())
	a.right, a.either, a.frames = a.right+right, a.either+either, a.frames+1
	if truth.Empty() {
		a.perFrame += 1 / (1 + either)
	} else {
		a.perFrame += right / either
	}
}

func (a *Accuracy) merge(b Accuracy) {
	*a = Accuracy{a.right + b.right, a.either + b.either, a.perFrame + b.perFrame, a.frames + b.frames}
}

// Percent returns the pooled accuracy, and the mean of each frame's.
func (a *Accuracy) Percent() (pooled, eq20 float64) {
	return 100 * a.right / max(a.either, 1), 100 * a.perFrame / max(a.frames, 1)
}

type tally struct {
	nll                               float64
	expected, decoded, repeat, random Accuracy
}

// Evaluate scores every step, the first included. Samples are drawn at the given temperature.
func Evaluate(n model.Network, examples []*model.Example, temperature float32, seed uint64) (f Figures) {
	var all tally
	for _, t := range each(n, examples, func(i int, s model.Stream) tally {
		return evaluate(examples[i], s, &model.Draw{Random: rand.New(rand.NewPCG(seed, uint64(i))), Temperature: temperature, Allowed: music.Piano})
	}) {
		all.nll += t.nll
		all.expected.merge(t.expected)
		all.decoded.merge(t.decoded)
		all.repeat.merge(t.repeat)
		all.random.merge(t.random)
	}
	f.Frames, f.NLL = int(all.repeat.frames), all.nll/max(all.repeat.frames, 1)
	f.ExpectedPooled, f.ExpectedEq20 = all.expected.Percent()
	f.DecodedPooled, f.DecodedEq20 = all.decoded.Percent()
	f.RepeatPooled, f.RepeatEq20 = all.repeat.Percent()
	f.RandomPooled, f.RandomEq20 = all.random.Percent()
	return f
}

func evaluate(example *model.Example, s model.Stream, draw *model.Draw) (t tally) {
	var last music.Keys
	example.Play(s, func(step *model.ExampleStep) {
		truth := step.Target.OnPiano().Sounding
		t.nll += float64(s.Score(step.Target))
		var atLeast [majority]music.Keys // the keys in one sample or more, two or more, ...
		for range samples {
			keys := s.Sample(draw).Sounding
			t.expected.Add(keys, truth)
			for i := majority - 1; i > 0; i-- {
				atLeast[i] = atLeast[i].Or(atLeast[i-1].And(keys))
			}
			atLeast[0] = atLeast[0].Or(keys)
		}
		t.decoded.Add(atLeast[majority-1], truth)
		t.repeat.Add(last, truth)
		t.random.Add(tossKeys(draw.Random), truth)
		last = truth
	})
	return t
}

func tossKeys(random *rand.Rand) (keys music.Keys) {
	for p := range music.Piano.All() {
		if random.Uint64()&1 == 0 {
			keys = keys.With(p)
		}
	}
	return keys
}
