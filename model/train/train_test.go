package train

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"continuo/model"
	"continuo/model/dataset"
	"continuo/model/lanes"
	"continuo/model/music"
	"continuo/model/score"
	"continuo/model/thesis"
	"continuo/model/words"
)

var (
	cadence = []music.Keys{music.KeysOf(48, 64, 67), music.KeysOf(53, 65, 69), music.KeysOf(55, 62, 71), music.KeysOf(48, 64, 72)}
	// Each example fills one window, so a checkpoint loses nothing.
	tiny = Recipe{Steps: 8, Batch: 4, Shard: 2, Length: len(cadence), Rate: 0.01, Decay: 0.1, Average: 0.2, Checks: 4}
)

func cadences() dataset.Set {
	return dataset.FromRolls([][]music.Keys{cadence, cadence[1:]}, [][]music.Keys{cadence}, 1)
}

func randomised(n model.Trainable) model.Trainable {
	n.Weights().Randomise(rand.New(rand.NewPCG(1, 1)))
	return n
}

func newLanes() model.Trainable { return randomised(lanes.New(false)) }

func start(t *testing.T, n model.Trainable, data dataset.Set, recipe Recipe) *Trainer {
	t.Helper()
	trainer, err := New(n, data, recipe)
	if err != nil {
		t.Fatal(err)
	}
	return trainer
}

func finish(t *testing.T, trainer *Trainer) []float32 {
	t.Helper()
	if err := trainer.Run(t.Context(), "", func(Progress) {}); err != nil {
		t.Fatal(err)
	}
	return trainer.network.Weights().Data
}

func TestEveryArchitectureLearnsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	newWords := func(method string) func() model.Trainable {
		return func() model.Trainable {
			n := words.New(method, cadences().Draw, 20)
			n.Context = 2
			n.Study(cadences().Draw, 20)
			return randomised(n)
		}
	}
	for name, build := range map[string]func() model.Trainable{
		"lanes": newLanes, "skipgram": newWords(words.SkipGram), "cbow": newWords(words.CBOW), "glove": newWords(words.GloVe),
		"thesis": func() model.Trainable { return randomised(thesis.New(thesis.Shape{Simple: true, Width: 12})) },
	} {
		t.Run(name, func(t *testing.T) {
			var results [][]float32
			for _, cores := range []int{1, 3} {
				runtime.GOMAXPROCS(cores)
				trainer := start(t, build(), cadences(), tiny)
				results = append(results, finish(t, trainer))
				if loss := score.Loss(trainer.network, cadences().Valid); loss != trainer.BestValid || loss >= trainer.FirstValid {
					t.Errorf("it was left with a loss of %v after %+v", loss, trainer.Progress)
				}
			}
			if !slices.Equal(results[0], results[1]) {
				t.Error("the weights differ")
			}
		})
	}
}

func TestAResumedRunEndsAsAnUnbrokenOne(t *testing.T) {
	checkpoint := filepath.Join(t.TempDir(), "checkpoint")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	first := start(t, newLanes(), cadences(), tiny)
	err := first.Run(ctx, checkpoint, func(p Progress) {
		if p.Step == 3 {
			interrupt()
		}
	})
	if err != nil || first.Done() || first.BestStep != 3 {
		t.Fatalf("the interrupted run ended with %+v and %v", first.Progress, err)
	}
	second := start(t, newLanes(), cadences(), tiny)
	if err := second.Resume(checkpoint); err != nil || second.Step != 3 {
		t.Fatalf("resumed at step %d: %v", second.Step, err)
	}
	if !slices.Equal(finish(t, second), finish(t, start(t, newLanes(), cadences(), tiny))) {
		t.Error("the weights differ")
	}
	other := tiny
	other.Rate /= 2
	if start(t, newLanes(), cadences(), other).Resume(checkpoint) == nil {
		t.Error("another recipe took the checkpoint")
	}
}

func TestItStopsAtItsBest(t *testing.T) {
	data, recipe, network := cadences(), tiny, newLanes()
	data.Valid = []*model.Example{dataset.Roll([]music.Keys{music.Piano}, 0)} // all that it learns makes this less likely
	recipe.Steps, recipe.Checks, recipe.Patience = 40, 10, 2
	before, trainer := slices.Clone(network.Weights().Data), start(t, network, data, recipe)
	if after := finish(t, trainer); trainer.Step != 8 || !trainer.Done() || !slices.Equal(after, before) {
		t.Errorf("it should have gone back to its first weights after two checks: %+v", trainer.Progress)
	}
}

func TestDivergenceAndEmptyDataAreErrors(t *testing.T) {
	network := newLanes()
	for i := range network.Weights().Data {
		network.Weights().Data[i] = float32(math.NaN())
	}
	if start(t, network, cadences(), tiny).Advance() == nil {
		t.Error("weights that are not numbers trained")
	}
	if _, err := New(newLanes(), dataset.FromRolls([][]music.Keys{{}}, nil, 0), tiny); err == nil {
		t.Error("no music was accepted")
	}
}

func TestAdamFollowsTheTextbook(t *testing.T) {
	const size, rate, decay = 2100, 0.01, 0.1
	random, optimiser, weights := rand.New(rand.NewPCG(1, 1)), newAdam(size), make([]float32, size)
	var want, mean, square [size]float64
	for step := 1.0; step <= 20; step++ {
		gradient, length := make([]float32, size), 0.0
		for i := range gradient {
			gradient[i] = float32(random.NormFloat64() / step)
			length = math.Hypot(length, float64(gradient[i])/4)
		}
		for i, g := range gradient {
			g := float64(g) / 4 / max(length, longest)
			mean[i], square[i] = 0.9*mean[i]+(1-0.9)*g, squareKeep*square[i]+(1-squareKeep)*g*g
			want[i] -= rate * (decay*want[i] + mean[i]/(1-math.Pow(0.9, step))/(math.Sqrt(square[i]/(1-math.Pow(squareKeep, step)))+1e-8))
		}
		optimiser.step(weights, gradient, 0.25, rate, decay)
	}
	for i, w := range weights {
		if math.Abs(float64(w)-want[i]) > 1e-5 {
			t.Fatalf("weight %d is %v, want %v", i, w, want[i])
		}
	}
}
