// Package train improves any trainable network on all cores, with checkpoints.
package train

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tphakala/simd/f32"
	"golang.org/x/sync/errgroup"

	"continuo/model"
	"continuo/model/dataset"
	"continuo/model/score"
)

// Recipe says how to train. The same recipe and data give the same weights on any number of cores.
type Recipe struct {
	Steps  int     // of the optimiser
	Batch  int     // windows in each step
	Shard  int     // windows that one core takes at once; it divides Batch
	Length int     // of a window
	Rate   float32 // the peak: it warms up, then falls along a cosine
	Decay  float32
	Checks int // how many times the valid examples are scored
	Seed   uint64
}

// Default is the recipe for lanes.
var Default = Recipe{Steps: 3000, Batch: 16, Shard: 1, Length: 128, Rate: 6e-3, Decay: 0.05, Checks: 10}

func (r Recipe) rateAt(step int) float32 {
	warm := float64(step) / float64(min(100, r.Steps/10+1))
	return r.Rate * float32(min(warm, 0.5+0.5*math.Cos(math.Pi*float64(step)/float64(r.Steps))))
}

// Progress is how far a run has come.
type Progress struct {
	Step       int     `json:"steps"`
	Frames     int     `json:"frames"`
	FramesPerS float64 `json:"frames_per_s"`
	Loss       float64 `json:"train_loss"`       // lately, with side losses
	FirstValid float64 `json:"first_valid_loss"` // before any training
	BestValid  float64 `json:"valid_loss"`
	BestStep   int     `json:"best_step"`
}

// Trainer is one run.
type Trainer struct {
	Progress
	recipe    Recipe
	network   model.Trainable
	data      dataset.Set
	optimiser *adam
	best      []float32
	learners  []model.Learner
	gradients [][]float32 // one for each shard
	// pool holds examples part-way through. Each step takes the next window of
	// a few, so that recall and the LSTM have a real past and batches still vary.
	pool   []*model.Window
	busy   time.Duration
	frames int // since this process began
}

// New prepares to train the network in place.
func New(network model.Trainable, data dataset.Set, recipe Recipe) (*Trainer, error) {
	if data.Steps == 0 {
		return nil, errors.New("there is no music to train on")
	}
	weights := network.Weights().Data
	t := &Trainer{recipe: recipe, network: network, data: data, optimiser: newAdam(len(weights)), best: slices.Clone(weights)}
	for range recipe.Batch / recipe.Shard {
		t.gradients = append(t.gradients, make([]float32, len(weights)))
	}
	for range min(runtime.GOMAXPROCS(0), len(t.gradients)) {
		learner, err := network.NewLearner(recipe.Length)
		if err != nil {
			return nil, err
		}
		t.learners = append(t.learners, learner)
	}
	for range 8 * recipe.Batch {
		t.pool = append(t.pool, &model.Window{Example: &model.Example{}})
	}
	return t, nil
}

// Run trains until the recipe or the context ends, calling report after each
// step and saving to the checkpoint path, if there is one, now and then. It
// leaves the network with the weights that scored best on the valid examples.
func (t *Trainer) Run(ctx context.Context, checkpoint string, report func(Progress)) error {
	if t.Step == 0 {
		t.check()
		t.FirstValid = t.BestValid
	}
	saved := time.Now()
	for t.Step < t.recipe.Steps && ctx.Err() == nil {
		if err := t.Advance(); err != nil {
			return err
		}
		if checks := t.recipe.Checks; t.Step*checks/t.recipe.Steps > (t.Step-1)*checks/t.recipe.Steps || ctx.Err() != nil {
			t.check()
		}
		if checkpoint != "" && (time.Since(saved) > 30*time.Second || ctx.Err() != nil) {
			if err := t.save(checkpoint); err != nil {
				return err
			}
			saved = time.Now()
		}
		report(t.Progress)
	}
	copy(t.network.Weights().Data, t.best)
	return nil
}

// check keeps the weights if they are the best so far, or if there is nothing to judge them by.
func (t *Trainer) check() {
	var loss float64
	if len(t.data.Valid) > 0 {
		loss = score.Loss(t.network, t.data.Valid)
	}
	if t.Step == 0 || loss <= t.BestValid {
		t.BestValid, t.BestStep = loss, t.Step
		copy(t.best, t.network.Weights().Data)
	}
}

// Advance takes one step of the optimiser.
func (t *Trainer) Advance() error {
	began := time.Now()
	batch := t.pool[t.Step*t.recipe.Batch%len(t.pool):][:t.recipe.Batch]
	losses := make([]float32, len(t.gradients))
	var next atomic.Int64
	var workers errgroup.Group
	for _, learner := range t.learners {
		workers.Go(func() (err error) {
			for shard := int(next.Add(1)) - 1; shard < len(losses) && err == nil; shard = int(next.Add(1)) - 1 {
				random := rand.New(rand.NewPCG(t.recipe.Seed, uint64(t.Step*len(losses)+shard)))
				windows := batch[shard*t.recipe.Shard:][:t.recipe.Shard]
				for _, window := range windows {
					t.turnPage(window, random)
				}
				clear(t.gradients[shard])
				losses[shard], err = learner.Learn(windows, t.gradients[shard], random)
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	frames := 0
	for _, window := range batch {
		frames += window.To - window.From
	}
	loss := float64(f32.Sum(losses)) / float64(frames)
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return errors.New("training diverged: try a lower --rate")
	}
	gradient := t.gradients[0]
	for _, part := range t.gradients[1:] {
		f32.Add(gradient, gradient, part)
	}
	f32.Scale(gradient, gradient, 1/float32(frames))
	t.Step++
	t.optimiser.step(t.network.Weights().Data, gradient, t.recipe.rateAt(t.Step), t.recipe.Decay)

	t.Frames, t.frames, t.busy = t.Frames+frames, t.frames+frames, t.busy+time.Since(began)
	t.FramesPerS = float64(t.frames) / t.busy.Seconds()
	t.Loss += (loss - t.Loss) / float64(min(t.Step, 50))
	return nil
}

func (t *Trainer) turnPage(w *model.Window, random *rand.Rand) {
	if w.From = w.To; w.From == len(w.Steps) {
		w.Example, w.From = t.data.Draw(random), 0
	}
	w.To = min(w.From+t.recipe.Length, len(w.Steps))
}
