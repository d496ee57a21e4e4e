package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"continuo/model"
	"continuo/model/compose"
	"continuo/model/dataset"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/model/space"
	"continuo/model/thesis"
)

// Contest is the size of a comparison between the CPU and a GPU.
type Contest struct {
	ThesisWidth, Paths, Chords int
	Span                       time.Duration // of each timing
}

// FullContest is the one that docs/gpu.md describes. It takes about a minute.
var FullContest = Contest{thesis.FullWidth, compose.MostPaths, 2048, 3 * time.Second}

// Spread is some timings of one operation.
type Spread struct {
	P50  float64 `json:"p50_us"`
	P99  float64 `json:"p99_us"`
	Runs int     `json:"runs"`
}

// Heat is one operation on both devices.
type Heat struct {
	Name string `json:"name"`
	CPU  Spread `json:"cpu"`
	GPU  Spread `json:"gpu"`
}

// Heats is what a Contest measures.
type Heats []Heat

// Run times a lanes model, and a thesis network of random weights, as they are and as place returns them.
func (c Contest) Run(m *saved.Model, seed uint64, place func(saved.Network) (saved.Network, error)) (heats Heats, err error) {
	random := rand.New(rand.NewPCG(seed, 0))
	frames, chords := piece(random), make([]music.Keys, c.Chords)
	for i := range chords { // no two in a row alike, so that every step embeds
		chords[i] = m.Vocabulary[random.IntN(len(m.Vocabulary))].Keys.Up(i%2*12 + random.IntN(12))
	}
	large := thesis.New(thesis.Shape{Width: c.ThesisWidth})
	large.Weights().Randomise(random)
	example := dataset.Roll(chords, 0)
	large.Settle(func(*rand.Rand) *model.Example { return example })

	type operation func(model.Network) func(int)
	predict := func(n model.Network) func(int) {
		s := n.NewStream(model.Frames)
		return func(i int) { s.Hear(music.Strike(chords[i%len(chords)]), model.Cue{}) }
	}
	sample := func(n model.Network) func(int) {
		s, draw := warmed(n, frames), &model.Draw{Random: random, Temperature: 1, Allowed: music.Piano}
		return func(i int) { s.Hear(frames[i%len(frames)], model.Cue{}); s.Sample(draw) }
	}
	futures := func(n model.Network) func(int) {
		s, draw := warmed(n, frames), compose.Drawer(n, model.Frames)
		return func(i int) {
			draw(s, &compose.Fan{Paths: c.Paths, Steps: compose.LongestPath, Seed: uint64(i), Draw: model.Draw{Temperature: 1, Allowed: music.Piano}})
		}
	}
	survey := func(n model.Network) func(int) {
		s := space.New(n, m.Vocabulary)
		return func(int) { s.Survey(chords) }
	}
	for _, entrant := range []struct {
		name       string
		cpu        saved.Network
		names      []string
		operations []operation
	}{
		{"thesis", large, []string{"step", "survey"}, []operation{predict, survey}},
		{"lanes", m.Network, []string{"step", "survey", "futures"}, []operation{sample, survey, futures}},
	} {
		gpu, err := place(entrant.cpu)
		if err != nil {
			return nil, err
		}
		for i, prepare := range entrant.operations {
			name, here, there := entrant.name+" "+entrant.names[i], prepare(entrant.cpu), prepare(gpu)
			heats = append(heats,
				Heat{name, c.time(here, 0), c.time(there, 0)},
				Heat{name + ", rested", c.time(here, 10*time.Millisecond), c.time(there, 10*time.Millisecond)})
		}
	}
	return heats, nil
}

// time leaves out the first run, unless that takes the whole span.
func (c Contest) time(operation func(int), rest time.Duration) Spread {
	var times []time.Duration
	for began := time.Now(); len(times) == 0 || time.Since(began) < c.Span; {
		time.Sleep(rest)
		at := time.Now()
		operation(len(times))
		times = append(times, time.Since(at))
	}
	times = times[min(1, len(times)-1):]
	slices.Sort(times)
	return Spread{micros(times, 50), micros(times, 99), len(times)}
}

func (heats Heats) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%-22s %12s %12s %12s %12s %7s\n", "µs", "CPU p50", "CPU p99", "GPU p50", "GPU p99", "times")
	for _, h := range heats {
		fmt.Fprintf(&text, "%-22s %12.1f %12.1f %12.1f %12.1f %7.1f\n", h.Name, h.CPU.P50, h.CPU.P99, h.GPU.P50, h.GPU.P99, h.CPU.P50/h.GPU.P50)
	}
	return text.String()
}
