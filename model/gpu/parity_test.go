//go:build gpu

package gpu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"continuo/model"
	"continuo/model/compose"
	"continuo/model/lanes"
	"continuo/model/music"
	"continuo/model/recall"
	"continuo/model/saved"
	"continuo/model/space"
	"continuo/model/thesis"
)

type lanesCase struct {
	name    string
	network *lanes.Network
	kind    model.Kind
	frames  int
}

func lanesCases() []lanesCase {
	shipped, bare := builtIn().Network.(*lanes.Network), lanes.New(false)
	bare.Weights().Randomise(rand.New(rand.NewPCG(1, 1)))
	return []lanesCase{
		{"frames", shipped, model.Frames, sized(1000, 40)},
		{"changes", shipped, model.Changes, sized(200, 10)},
		{"bare", bare, model.Frames, sized(100, 10)},
	}
}

// compareSamples draws on both with the same dice.
func compareSamples(step int, next music.Frame, gpu, cpu model.Stream, differ func(string, []float32, []float32), samples *tally) {
	there, here := steering(step, next), steering(step, next)
	there.Random, here.Random = diceFrom(uint64(step)), diceFrom(diceFrom(uint64(step)).Uint64())
	if samples.count(gpu.Sample(&there) == cpu.Sample(&here)) {
		differ("key chances", there.Chances[:], here.Chances[:])
		a, b := relative(there.Cost, here.Cost)
		differ("cost", a, b)
	}
}

func TestLanesAgreesWithTheCPU(t *testing.T) {
	for _, c := range lanesCases() {
		t.Run(c.name, func(t *testing.T) {
			placed, differ := open(t).newLanes(c.network), errorsOf(t)
			gpu, cpu := placed.NewStream(c.kind), c.network.NewStream(c.kind)
			embedThere, embedHere := placed.NewEmbedder(), c.network.NewEmbedder()
			var samples tally
			odd := []music.Frame{music.Strike(music.KeysOf(0, 21, 108, 127)), {}, music.Strike(music.Piano)}
			for step, frame := range append(someMusic(t, c.frames), odd...) {
				compareSamples(step, frame, gpu, cpu, differ, &samples)
				differ("chord chances", gpu.Names()[:], cpu.Names()[:])
				a, b := relative(gpu.Score(frame), cpu.Score(frame))
				differ("score", a, b)
				there, here := embedThere.Embed(frame.Sounding), embedHere.Embed(frame.Sounding)
				differ("embedding", there[:], here[:])
				gpu.Hear(frame, cueAt(step))
				cpu.Hear(frame, cueAt(step))
			}
			samples.check(t, "samples")
		})
	}
}

func TestEveryPathOfAFanIsTheOneTheCPUWouldDraw(t *testing.T) {
	frames := someMusic(t, recall.Capacity+300)
	for _, c := range lanesCases() {
		t.Run(c.name, func(t *testing.T) {
			fanner, differ := open(t).newLanes(c.network).NewFanner(c.kind), errorsOf(t)
			player, trunk, follower := c.network.NewStream(c.kind), c.network.NewStream(c.kind), c.network.NewStream(c.kind)
			var paths tally
			heard := 0
			// Recall is empty, then part full, then overflowing; and the player goes on after the fork.
			for i, until := range []int{0, 150, len(frames)} {
				for ; heard < until; heard++ {
					if player.Hear(frames[heard], cueAt(heard)); heard == until-i {
						trunk.Fork(player)
					}
				}
				fan := &compose.Fan{Paths: sized(9, 4), Steps: sized(compose.LongestPath, 4), Draw: steering(i, frames[40]), Seed: uint64(i), Spread: 1, Entry: 3 * (1 - i%2), Held: frames[9].Sounding}
				if !onStandIn() && !testing.Short() {
					fan.Paths = compose.MostPaths
				}
				for step := range fan.Steps {
					fan.Stir[step], fan.Next[step] = float32(step%3), cueAt(heard+step)
				}
				fanner.Begin(trunk, fan)
				for index := range fanner.Wait() {
					var there compose.Path
					fanner.Read(index, &there)
					follower.Fork(trunk)
					here := fan.Follow(follower, diceFrom(diceFrom(fan.Seed+uint64(index)).Uint64()), index)
					if paths.count(there.Frames == here.Frames) {
						a, b := relative(there.Cost, here.Cost)
						differ("cost", a, b)
					}
				}
			}
			paths.check(t, "paths")
		})
	}
}

func chancesOf(state *thesis.State) (chances []float32) {
	for _, logit := range state.Logits {
		chances = append(chances, float32(1/(1+math.Exp(-float64(logit)))))
	}
	return chances
}

func TestThesisAgreesWithTheCPU(t *testing.T) {
	full := sized(1000, 2)
	if onStandIn() {
		full = sized(6, 0)
	}
	for _, c := range []struct {
		thesis.Shape
		kind   model.Kind
		frames int
	}{
		{thesis.Shape{Width: 71}, model.Frames, sized(1000, 6)},
		{thesis.Shape{Width: 64, Simple: true}, model.Changes, sized(100, 6)},
		{thesis.Shape{Width: thesis.FullWidth}, model.Frames, full},
	} {
		t.Run(fmt.Sprintf("%+v", c.Shape), func(t *testing.T) {
			if c.frames == 0 {
				t.Skip("too slow for the stand-in under a sanitizer")
			}
			frames := someMusic(t, 100+c.frames)
			network := randomThesis(c.Shape, frames)
			placed, differ := open(t).newThesis(network), errorsOf(t)
			gpu, embedder := placed.NewStream(c.kind).(*thesisStream), placed.NewEmbedder()
			cpu, rounded, hear := network.NewStream(c.kind).(*thesis.Stream), network.NewStream(c.kind).(*thesis.Stream), network.Unrounded()
			var there, here, played thesis.State
			var samples tally
			var rounding float64
			here.Input[model.Dimensions] = float32(c.kind)
			hear(&here, music.Keys{})
			for step, frame := range frames[100:] {
				gpu.Hear(frame, model.Cue{})
				gpu.Describe(&there)
				hear(&here, frame.Sounding)
				cpu.Adopt(&here)
				differ("key chances", chancesOf(&there), chancesOf(&here))
				differ("embedding", there.Input[:], here.Input[:])
				if step%10 == 0 {
					point := embedder.Embed(frame.Sounding)
					differ("embedding", point[:], here.Input[:])
				}
				compareSamples(step, frame, gpu, cpu, differ, &samples)

				rounded.Hear(frame, model.Cue{})
				rounded.Describe(&played)
				exact := chancesOf(&there)
				for key, chance := range chancesOf(&played) {
					rounding += math.Abs(float64(chance-exact[key])) / float64(c.frames*len(exact))
				}
			}
			samples.check(t, "samples")
			if t.Logf("key chances against the CPU's 8-bit ones, on average: %.1e", rounding); !(rounding < 0.03) {
				t.Errorf("the CPU's 8-bit chances are %g away", rounding)
			}
		})
	}
}

// fixedPoints gives a network the points of another, so that two spaces can be compared.
type fixedPoints struct {
	saved.Network
	from model.Network
}

func (f fixedPoints) NewEmbedder() model.Embedder { return f.from.NewEmbedder() }

func TestSearchAgreesWithTheCPU(t *testing.T) {
	d, m, frames := open(t), builtIn(), someMusic(t, sized(1100, 100))
	var chords []music.Keys
	for _, frame := range frames {
		chords = append(chords, frame.Sounding)
	}
	small := d.newThesis(randomThesis(thesis.Shape{Width: 48, Simple: true}, frames))
	for name, c := range map[string]struct {
		gpu, cpu model.Network
		shapes   int
		chords   int
	}{
		"lanes":  {d.newLanes(m.Network.(*lanes.Network)), m.Network, sized(len(m.Vocabulary), 30), len(chords)},
		"thesis": {small, fixedPoints{small.Network, small}, sized(7, 2), sized(70, 10)},
	} {
		t.Run(name, func(t *testing.T) {
			differ := errorsOf(t)
			gpu, cpu := space.New(c.gpu, m.Vocabulary[:c.shapes]), space.New(c.cpu, m.Vocabulary[:c.shapes])
			points, matches := gpu.Survey(chords[:c.chords])
			wantPoints, wantMatches := cpu.Survey(chords[:c.chords])
			there, here := gpu.NewFinder(), cpu.NewFinder()
			for i, match := range matches {
				differ("embedding", points[i][:], wantPoints[i][:])
				differ("best cosine", []float32{match.Cosine}, []float32{wantMatches[i].Cosine})
				// Symmetrical chords tie, so check the match by its own cosine.
				here.Search(&points[i])
				chord := music.Identify(cpu.Voicing(int(match.Shape), 0)).Up(int(match.Root))
				if cosines := cosinesOf(here); match != wantMatches[i] && slices.Max(cosines)-here.Cosine(chord.Root, chord.Quality) > tolerance {
					t.Errorf("%v matches %v, not %v", chords[i], match, wantMatches[i])
				}
				if i%20 == 0 {
					there.Search(&points[i])
					differ("cosines", cosinesOf(there), cosinesOf(here))
				}
			}
		})
	}
}

func cosinesOf(f *space.Finder) (cosines []float32) {
	for i := range 12 * music.Qualities {
		cosines = append(cosines, f.Cosine(music.Class(i%12), music.Quality(i/12)))
	}
	return cosines
}
