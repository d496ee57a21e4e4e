package study

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// SetScore is the cross-entropy of the tunes of one origin, in bits a note.
type SetScore struct {
	Origin       string  `json:"origin"`
	Melodies     int     `json:"melodies"`
	Notes        int     `json:"notes"`
	CrossEntropy float64 `json:"cross_entropy"`
}

// Score is the cross-entropy of each set, and their plain mean. Every note counts, the first too.
type Score struct {
	CrossEntropy float64    `json:"cross_entropy"`
	Sets         []SetScore `json:"sets"`
}

func surprise(p Predictor, t *Tune, origin string) (bits float64) {
	follower := p.Follow(origin)
	for _, n := range t.Notes {
		bits += float64(follower.Hear(n.Pitch))
	}
	return bits
}

// Evaluate scores a trained predictor.
func Evaluate(ctx context.Context, p Predictor, tunes []Tune) (Score, error) {
	bits := make([]float64, len(tunes))
	err := each(ctx, len(tunes), func(_ context.Context, i int) error {
		bits[i] = surprise(p, &tunes[i], tunes[i].Origin)
		return nil
	})
	return total(tunes, bits), err
}

// CrossValidate scores each tune with a predictor trained on the other folds: of
// its own origin, or of every origin for Best unless o.Separate is set.
func CrossValidate(ctx context.Context, tunes []Tune, o Options) (Score, error) {
	if err := o.check(tunes); err != nil {
		return Score{}, err
	}
	bits := make([]float64, len(tunes))
	err := eachFold(ctx, tunes, o.Pooled(), func(ctx context.Context, training []Tune, tested []int) error {
		p, err := Train(ctx, training, o)
		if err != nil {
			return err
		}
		for _, i := range tested {
			bits[i] = surprise(p, &tunes[i], tunes[i].Origin)
		}
		return nil
	})
	return total(tunes, bits), err
}

// Pooled reports whether cross-validation learns from other origins' training folds.
func (o Options) Pooled() bool { return o.Arch == Best && !o.Separate }

func total(tunes []Tune, bits []float64) (score Score) {
	sets := map[string]SetScore{}
	for i := range tunes {
		t := &tunes[i]
		set := sets[t.Origin]
		sets[t.Origin] = SetScore{t.Origin, set.Melodies + 1, set.Notes + len(t.Notes), set.CrossEntropy + bits[i]}
	}
	for _, origin := range Origins(tunes) {
		set := sets[origin]
		set.CrossEntropy /= float64(set.Notes)
		score.Sets = append(score.Sets, set)
		score.CrossEntropy += set.CrossEntropy / float64(len(sets))
	}
	return score
}

// eachFold calls run with the indices of each fold's tunes and with the tunes of
// the other folds. Unless pooled, each origin has runs of its own.
func eachFold(ctx context.Context, tunes []Tune, pooled bool, run func(ctx context.Context, training []Tune, tested []int) error) error {
	type fold struct {
		origin string
		number int
	}
	foldOf := func(t *Tune) fold {
		if pooled {
			return fold{number: t.Fold}
		}
		return fold{t.Origin, t.Fold}
	}
	tested := map[fold][]int{}
	var folds []fold
	for i := range tunes {
		f := foldOf(&tunes[i])
		if tested[f] == nil {
			folds = append(folds, f)
		}
		tested[f] = append(tested[f], i)
	}
	for _, f := range folds {
		if !slices.ContainsFunc(folds, func(other fold) bool { return other.origin == f.origin && other != f }) {
			return fmt.Errorf("cross-validation needs melodies in two folds or more, and %q has them in one", tunes[tested[f][0]].Origin)
		}
	}
	return each(ctx, len(folds), func(ctx context.Context, i int) error {
		f := folds[i]
		return run(ctx, Where(tunes, func(t *Tune) bool { return foldOf(t).origin == f.origin && t.Fold != f.number }), tested[f])
	})
}

// each does count jobs on all cores, and stops at the first error.
func each(ctx context.Context, count int, job func(ctx context.Context, i int) error) error {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		workers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return job(ctx, i)
		})
	}
	return workers.Wait()
}
