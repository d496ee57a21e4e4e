package study

import (
	"fmt"
	"slices"

	"continuo/model/cores"
	"continuo/model/music"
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

func surprise(p Predictor, t *music.Tune, origin string) (bits float64) {
	follower := p.Follow(origin)
	for _, n := range t.Notes {
		bits += float64(follower.Hear(n.Pitch))
	}
	return bits
}

// Evaluate scores a trained predictor.
func Evaluate(p Predictor, tunes []music.Tune) Score {
	bits := make([]float64, len(tunes))
	cores.Each(len(tunes), func(_, i int) { bits[i] = surprise(p, &tunes[i], tunes[i].Origin) })
	return total(tunes, bits)
}

// CrossValidate scores each tune with a predictor trained on the other folds: of
// its own origin, or of every origin for Best unless o.Separate is set.
func CrossValidate(tunes []music.Tune, o Options) (Score, error) {
	if err := o.check(tunes); err != nil {
		return Score{}, err
	}
	bits := make([]float64, len(tunes))
	err := eachFold(tunes, o.Pooled(), func(training []music.Tune, tested []int) {
		p := train(training, o)
		for _, i := range tested {
			bits[i] = surprise(p, &tunes[i], tunes[i].Origin)
		}
	})
	return total(tunes, bits), err
}

// Pooled reports whether cross-validation learns from other origins' training folds.
func (o Options) Pooled() bool { return o.Arch == Best && !o.Separate }

func total(tunes []music.Tune, bits []float64) (score Score) {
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
func eachFold(tunes []music.Tune, pooled bool, run func(training []music.Tune, tested []int)) error {
	type fold struct {
		origin string
		number int
	}
	foldOf := func(t *music.Tune) fold {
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
	cores.Each(len(folds), func(_, i int) {
		f := folds[i]
		run(Where(tunes, func(t *music.Tune) bool { return foldOf(t).origin == f.origin && t.Fold != f.number }), tested[f])
	})
	return nil
}
