// Package study trains, scores, compares and plays the single-line models.
package study

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"continuo/model/melody"
	"continuo/model/melody/drbm"
	"continuo/model/melody/ngram"
	"continuo/model/music"
)

// Origins lists the tunes' origins in order of first appearance.
func Origins(tunes []music.Tune) (origins []string) {
	seen := map[string]bool{}
	for i := range tunes {
		if origin := tunes[i].Origin; !seen[origin] {
			seen[origin], origins = true, append(origins, origin)
		}
	}
	return origins
}

// Where returns the tunes that pass a test.
func Where(tunes []music.Tune, wanted func(*music.Tune) bool) (kept []music.Tune) {
	for i := range tunes {
		if wanted(&tunes[i]) {
			kept = append(kept, tunes[i])
		}
	}
	return kept
}

func from(tunes []music.Tune, origin string) []music.Tune {
	return Where(tunes, func(t *music.Tune) bool { return t.Origin == origin })
}

// Arch is a kind of model.
type Arch string

// The architectures.
const (
	DRBM  Arch = "drbm"
	NGram Arch = "ngram"
	Best  Arch = "best"
)

// ParseArch reads a name in any letter case.
func ParseArch(name string) (Arch, error) {
	if arch := Arch(strings.ToLower(name)); slices.Contains([]Arch{DRBM, NGram, Best}, arch) {
		return arch, nil
	}
	return "", fmt.Errorf("no architecture %q: choose drbm, ngram or best", name)
}

// MaxOrder is the longest window of a DRBM or an n-gram.
const MaxOrder = ngram.MaxDepth + 1

const maxOrigins = 256

// Options says what to train. Order is n, the predicted note included; it and
// Separate aside, the options are the DRBM's. Best has no order.
type Options struct {
	Arch Arch
	drbm.Options
	// Separate cross-validates Best with one model an origin, as the others always are.
	Separate bool
}

func (o Options) check(tunes []music.Tune) error {
	if o.Arch != Best && (o.Order < 1 || o.Order > MaxOrder) {
		return fmt.Errorf("order %d is not from 1 to %d", o.Order, MaxOrder)
	}
	if len(tunes) == 0 {
		return errors.New("no melodies to learn from")
	}
	if count := len(Origins(tunes)); count > maxOrigins {
		return fmt.Errorf("%d origins or folders are over the limit of %d", count, maxOrigins)
	}
	return nil
}

// Follower follows one line, as a melody.Listener does.
type Follower interface {
	Hear(music.Pitch) (surpriseBits float32)
	Imagine(music.Pitch)
	Next() *[128]float32
}

// Predictor is a trained model of the next pitch.
type Predictor interface {
	// Follow starts a line of the given origin, which may be unknown.
	Follow(origin string) Follower
	stored
}

// Train fits one predictor to all the tunes.
func Train(tunes []music.Tune, o Options) (Predictor, error) {
	if err := o.check(tunes); err != nil {
		return nil, err
	}
	return train(tunes, o), nil
}

func train(tunes []music.Tune, o Options) Predictor {
	lines, pitches := make([]melody.Line, len(tunes)), make([][]music.Pitch, len(tunes))
	for i := range tunes {
		pitches[i] = tunes[i].Pitches()
		lines[i] = melody.Line{Origin: tunes[i].Origin, Pitches: pitches[i]}
	}
	switch o.Arch {
	case DRBM:
		return Machine{drbm.Train(pitches, o.Options)}
	case NGram:
		return newPitchGrams(lines, o.Order)
	}
	return best{melody.Train(lines, o.Seed)}
}

// Builtin returns the shipped predictor.
func Builtin() Predictor { return best{melody.Builtin()} }

type best struct{ *melody.Model }

func (b best) Follow(origin string) Follower { return b.NewListenerFor(origin) }

// Machine is the DRBM as a Predictor.
type Machine struct{ *drbm.Machine }

// Follow starts a line.
func (m Machine) Follow(string) Follower { return &windowFollower{predict: m.Next} }

// pitchGrams is the n-gram over pitches as a Predictor.
type pitchGrams struct {
	lines  []melody.Line
	order  int
	counts *ngram.Counts
}

func newPitchGrams(lines []melody.Line, order int) *pitchGrams {
	g := &pitchGrams{lines, order, ngram.New(order - 1)}
	for _, line := range lines {
		g.counts.Add(symbols(line.Pitches))
	}
	return g
}

func symbols(pitches []music.Pitch) []ngram.Symbol {
	all := make([]ngram.Symbol, len(pitches))
	for i, p := range pitches {
		all[i] = ngram.Symbol(p)
	}
	return all
}

func (g *pitchGrams) Follow(string) Follower { return &windowFollower{predict: g.next} }

func (g *pitchGrams) next(line []music.Pitch) (next [128]float32) {
	match := g.counts.Match(symbols(line))
	rest := match.Blend(func(_ int, p ngram.Symbol, chance float32) { next[p] += chance })
	for p := range next {
		next[p] += max(rest/128, 1e-30)
	}
	return next
}

// windowFollower follows a line for a model that sees only its last notes.
type windowFollower struct {
	predict func(line []music.Pitch) [128]float32
	line    []music.Pitch
}

func (w *windowFollower) Imagine(p music.Pitch) {
	w.line = append(w.line[max(len(w.line)-MaxOrder, 0):], p)
}

func (w *windowFollower) Hear(p music.Pitch) float32 {
	defer w.Imagine(p)
	return -float32(math.Log2(float64(w.Next()[p])))
}

func (w *windowFollower) Next() *[128]float32 {
	next := w.predict(w.line)
	return &next
}
