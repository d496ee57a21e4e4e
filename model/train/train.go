// Package train improves any trainable network on all cores, with checkpoints.
package train

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/cores"
	"continuo/model/dataset"
	"continuo/model/score"
)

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

// Settler is a network whose streams run on something derived from its weights,
// such as the statistics of batch normalisation.
type Settler interface {
	// Settle brings the streams up to date with the weights, given a source of training examples.
	Settle(draw func(*rand.Rand) *model.Example)
}

// Trainer is one run.
type Trainer struct {
	Progress
	recipe    Recipe
	network   model.Trainable
	data      dataset.Set
	optimiser adam
	best      []float32
	average   []float32 // nil unless the recipe asks for it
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
	if recipe.Average > 0 {
		t.average = slices.Clone(weights)
	}
	for range recipe.Batch / recipe.Shard {
		t.gradients = append(t.gradients, make([]float32, len(weights)))
	}
	for range cores.Workers(len(t.gradients)) {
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
	interval, saved := checkpointInterval(len(t.best)), time.Now()
	for !t.Done() && ctx.Err() == nil {
		if err := t.Advance(); err != nil {
			return err
		}
		if t.checksBy(t.Step) > t.checksBy(t.Step-1) {
			t.check()
		}
		if checkpoint != "" && time.Since(saved) > interval {
			if err := t.save(checkpoint); err != nil {
				return err
			}
			saved = time.Now()
		}
		report(t.Progress)
	}
	var err error
	if !t.Done() {
		if t.check(); checkpoint != "" {
			err = t.save(checkpoint)
		}
	}
	copy(t.network.Weights().Data, t.best)
	t.settle()
	return err
}

func (t *Trainer) checksBy(step int) int { return step * t.recipe.Checks / t.recipe.Steps }

// Done reports whether the recipe's steps or its patience have run out.
func (t *Trainer) Done() bool {
	stale := t.checksBy(t.Step) - t.checksBy(t.BestStep)
	return t.Step >= t.recipe.Steps || t.recipe.Patience > 0 && stale >= t.recipe.Patience
}

func (t *Trainer) settle() {
	if network, ok := t.network.(Settler); ok {
		network.Settle(t.data.Draw)
	}
}

// check keeps the weights if they are the best so far, or if there is nothing to judge them by.
func (t *Trainer) check() {
	weights := t.network.Weights().Data
	if t.average != nil {
		latest := t.gradients[0] // free between steps
		copy(latest, weights)
		copy(weights, t.average)
		defer copy(weights, latest)
	}
	var loss float64
	if len(t.data.Valid) > 0 {
		t.settle()
		loss = score.Loss(t.network, t.data.Valid)
	}
	if t.Step == 0 || loss <= t.BestValid {
		t.BestValid, t.BestStep = loss, t.Step
		copy(t.best, weights)
	}
}

// Advance takes one step of the optimiser.
func (t *Trainer) Advance() error {
	began := time.Now()
	batch := t.pool[t.Step*t.recipe.Batch%len(t.pool):][:t.recipe.Batch]
	losses := make([]float32, len(t.gradients))
	err := cores.Try(len(losses), func(worker, shard int) (err error) {
		random := rand.New(rand.NewPCG(t.recipe.Seed, uint64(t.Step*len(losses)+shard)))
		windows := batch[shard*t.recipe.Shard:][:t.recipe.Shard]
		for _, window := range windows {
			t.turnPage(window, random)
		}
		clear(t.gradients[shard])
		losses[shard], err = t.learners[worker].Learn(windows, t.gradients[shard], random)
		return err
	})
	if err != nil {
		return err
	}
	frames := 0
	for _, window := range batch {
		frames += window.To - window.From
	}
	loss := float64(f32.Sum(losses)) / float64(frames)
	gradient := t.gradients[0]
	for _, part := range t.gradients[1:] {
		f32.Add(gradient, gradient, part)
	}
	t.Step++
	weights := t.network.Weights().Data
	if !t.optimiser.step(weights, gradient, 1/float32(frames), t.recipe.rateAt(t.Step), t.recipe.Decay) || math.IsNaN(loss) {
		return errors.New("training diverged: try a lower --rate")
	}
	if t.average != nil {
		fresh := 1 / (1 + min(t.recipe.Average*float32(t.recipe.Steps), float32(t.Step)/4))
		f32.Scale(t.average, t.average, 1-fresh)
		f32.AddScaled(t.average, fresh, weights)
	}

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
