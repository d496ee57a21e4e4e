package lanes

import (
	"math"
	"math/rand/v2"
	"testing"

	"continuo/model"
	"continuo/model/music"
)

func randomNetwork(extras bool) *Network {
	n := New(extras)
	n.Dropout = 0
	n.arena.Randomise(rand.New(rand.NewPCG(1, 2)))
	if extras {
		n.names.direct.Data[0] = 0.5
	}
	return n
}

// noodle makes a piece that holds, repeats and wanders, so that every input has something to say.
func noodle(kind model.Kind, length int) *model.Example {
	random, example := rand.New(rand.NewPCG(3, 4)), &model.Example{Kind: kind}
	var frame music.Frame
	var chord music.Chord
	for t := range length {
		frame.Struck = music.Keys{}
		switch {
		case t >= 24 && random.IntN(3) > 0:
			earlier := example.Steps[t-24]
			frame, chord = earlier.Target, earlier.Name.Chord()
		case kind == model.Changes || random.IntN(3) == 0:
			chord = music.Symbol(random.IntN(music.Symbols)).Chord()
			frame = music.Strike(chord.Voicing().With(music.Pitch(68 + random.IntN(12))))
		}
		cue := model.Cue{Style: music.Jazz, Place: music.CommonTime.Place(music.Step(t))}
		example.Steps = append(example.Steps, model.ExampleStep{Cue: cue, Target: frame, Heard: frame, Name: chord.Symbol(), Imagined: t%50 > 45})
	}
	return example
}

func lossOf(t testing.TB, l *learner, example *model.Example, gradient []float32) (total float64) {
	const length = 128
	window := &model.Window{Example: example}
	for ; window.From < len(example.Steps); window.From += length {
		window.To = min(window.From+length, len(example.Steps))
		loss, err := l.Learn([]*model.Window{window}, gradient, rand.New(rand.NewPCG(5, 6)))
		if err != nil {
			t.Fatal(err)
		}
		total += float64(loss)
	}
	return total
}

func TestTrainingScoresAsLivePlayDoes(t *testing.T) {
	for _, kind := range []model.Kind{model.Frames, model.Changes} {
		n, example := randomNetwork(true), noodle(kind, 300)
		l, err := n.newLearner(128, false)
		if err != nil {
			t.Fatal(err)
		}
		trained := lossOf(t, l, example, make([]float32, len(n.arena.Data)))
		var live float64
		stream := n.NewStream(kind)
		keyWeight, nameWeight := kind.Emphasis()
		example.Play(stream, func(step *model.ExampleStep) {
			live += float64(keyWeight*stream.Score(step.Target)) - float64(nameWeight)*math.Log(float64(stream.Names()[step.Name]))
		})
		if math.Abs(trained-live) > 1e-5*live {
			t.Errorf("kind %d: the graph gives %v, the stream %v", kind, trained, live)
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for _, kind := range []model.Kind{model.Frames, model.Changes} {
		n, example := randomNetwork(true), noodle(kind, 36)
		n.Dropout = 0.1
		l, err := n.newLearner(128, true)
		if err != nil {
			t.Fatal(err)
		}
		gradient, unused := make([]float32, len(n.arena.Data)), make([]float32, len(n.arena.Data))
		lossOf(t, l, example, gradient)
		n.arena.Each(func(name string, offset int, values []float32) {
			// Along the gradient, the slope is the gradient's length; a wrong direction gives less.
			direction, saved := gradient[offset:][:len(values)], append([]float32(nil), values...)
			var length float64
			for _, g := range direction {
				length = math.Hypot(length, float64(g))
			}
			if length == 0 {
				if kind == model.Changes {
					t.Errorf("%s has no gradient", name)
				}
				return
			}
			step := min(0.02/length, 0.1) // float32 rounding spoils a shorter step, and ReLU kinks a longer one
			lossAt := func(distance float64) float64 {
				for i := range values {
					values[i] = saved[i] + direction[i]*float32(distance/length)
				}
				return lossOf(t, l, example, unused)
			}
			if slope := (lossAt(step) - lossAt(-step)) / (2 * step); math.Abs(slope-length) > 0.05*length+1e-3 {
				t.Errorf("kind %d, %s: the slope is %v, the gradient %v", kind, name, slope, length)
			}
			copy(values, saved)
		})
	}
}

func heardStream(n *Network, steps int) *Stream {
	stream := n.NewStream(model.Frames)
	noodle(model.Frames, steps).Play(stream, func(*model.ExampleStep) {})
	return stream.(*Stream)
}

func TestNoPredictionDependsOnALowerKey(t *testing.T) {
	stream := heardStream(randomNetwork(true), 60)
	frame := music.Strike(music.KeysOf(48, 60, 64, 67, 72))
	stream.Score(frame)
	before := append([]float32(nil), stream.keys.logits.Flat()...)
	for _, changed := range []music.Pitch{30, 59, 66, 100} {
		stream.Score(music.Strike(frame.Sounding.With(changed)))
		for key := range piano {
			same := stream.keys.logits.Row(key)[soundsLogit] == before[key*logitsPerKey]
			if same != (pitchOf(key) >= changed) {
				t.Fatalf("adding %v: %v unchanged is %v", changed, pitchOf(key), same)
			}
		}
	}
}

func TestNoPredictionDependsOnALaterFrame(t *testing.T) {
	n := randomNetwork(true)
	l, err := n.newLearner(64, false)
	if err != nil {
		t.Fatal(err)
	}
	// The last step's target is fixed, so what is heard from it on must not matter.
	example, gradient := noodle(model.Frames, 64), make([]float32, len(n.arena.Data))
	learn := func() float32 {
		loss, err := l.Learn([]*model.Window{{Example: example, To: 40}}, gradient, rand.New(rand.NewPCG(1, 1)))
		if err != nil {
			t.Fatal(err)
		}
		return loss
	}
	before := learn()
	for at := 39; at < 64; at++ {
		example.Steps[at].Heard = music.Strike(music.KeysOf(30, 31))
	}
	if after := learn(); after != before {
		t.Errorf("the future changed the loss from %v to %v", before, after)
	}
	if example.Steps[38].Heard = music.Strike(music.KeysOf(30, 31)); learn() == before {
		t.Error("the past did not change the loss")
	}
}

func TestSamplingFollowsTheScoredDistribution(t *testing.T) {
	stream := heardStream(randomNetwork(false), 60)
	draw := &model.Draw{Random: rand.New(rand.NewPCG(7, 8)), Temperature: 1, Allowed: music.Piano}
	for range 50 {
		draw.Cost = 0
		frame := stream.Sample(draw)
		if score := stream.Score(frame); math.Abs(float64(score-draw.Cost)) > 0.02 {
			t.Fatalf("%v was drawn at a cost of %v, and scores %v", frame, draw.Cost, score)
		}
	}
}

func TestSamplingObeysItsLimits(t *testing.T) {
	stream := heardStream(randomNetwork(true), 60)
	melody := music.Strike(music.KeysOf(79))
	draw := &model.Draw{
		Random: rand.New(rand.NewPCG(7, 8)), Temperature: 3,
		Allowed: music.Span(48, 72), Decided: music.Span(73, 127), Given: melody,
	}
	for range 50 {
		frame := stream.Sample(draw)
		if frame.Only(draw.Decided) != melody || frame.Sounding.Lowest() < 48 {
			t.Fatalf("drew %v", frame)
		}
	}
}

func TestTranspositionRotatesThePoint(t *testing.T) {
	embedder, chord := randomNetwork(true).NewEmbedder(), music.KeysOf(48, 60, 64, 67)
	home := embedder.Embed(chord)
	for _, semitones := range []int{1, 7, 12} {
		moved := embedder.Embed(chord.Up(semitones))
		for i := range turning {
			if got := moved[(i+semitones*perClass)%turning]; math.Abs(float64(got-home[i])) > 1e-5 {
				t.Fatalf("up %d: number %d is %v, not %v", semitones, i, got, home[i])
			}
		}
	}
}

func TestAForkPredictsAsItsParentAndLeavesItAlone(t *testing.T) {
	n := randomNetwork(true)
	parent, twin, fork := heardStream(n, 80), heardStream(n, 80), n.NewStream(model.Frames)
	chord := music.Strike(music.KeysOf(50, 62, 65, 69))
	fork.Fork(parent)
	if fork.Score(chord) != parent.Score(chord) {
		t.Error("the fork differs")
	}
	fork.Hear(chord, model.Cue{})
	parent.Hear(chord, model.Cue{})
	twin.Hear(chord, model.Cue{})
	if parent.Score(chord) != twin.Score(chord) {
		t.Error("the fork changed its parent")
	}
}

func TestALiveStepDoesNotAllocate(t *testing.T) {
	n := randomNetwork(true)
	stream, fork := heardStream(n, 60), n.NewStream(model.Frames)
	draw := &model.Draw{Random: rand.New(rand.NewPCG(7, 8)), Temperature: 1, Allowed: music.Piano}
	if allocations := testing.AllocsPerRun(20, func() {
		stream.Hear(stream.Sample(draw), model.Cue{})
		fork.Fork(stream)
		fork.Names()
	}); allocations > 0 {
		t.Errorf("%v allocations a step", allocations)
	}
}

func BenchmarkLearn(b *testing.B) {
	n, example := randomNetwork(true), noodle(model.Frames, 1024)
	l, err := n.newLearner(128, true)
	if err != nil {
		b.Fatal(err)
	}
	gradient := make([]float32, len(n.arena.Data))
	for b.Loop() {
		lossOf(b, l, example, gradient)
	}
	b.ReportMetric(float64(b.N*len(example.Steps))/b.Elapsed().Seconds(), "frames/s")
}

func BenchmarkRerun(b *testing.B) {
	stream, steps := heardStream(randomNetwork(false), 300), noodle(model.Frames, 300).Steps
	for i := 0; b.Loop(); i++ {
		stream.Rerun(steps[i%len(steps)].Target)
	}
}
