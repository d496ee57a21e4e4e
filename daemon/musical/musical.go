// Package musical measures what each mode plays. It drives the real engine with
// pieces, and judges only the notes that come out, beside the original music
// and a simple baseline.
package musical

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/render"
	"continuo/model/cores"
	"continuo/model/dataset"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/model/space"
	"continuo/ports/midifile"
)

// Figures is mode, then material, then measure, then who: continuo, original, or a baseline by name.
type Figures map[string]map[string]map[string]map[string]float64

// Those whose music is measured.
const (
	ours     = "continuo"
	original = "original"
)

// tempo is that of every piece, since the engine counts in beats.
const tempo = 100

// Judge is one evaluation.
type Judge struct {
	// Modes limits it to some; nil is all.
	Modes []configs.Mode
	// Train is the music that the chord baselines learn from.
	Train    []music.Piece
	Settings configs.Settings
}

type label struct{ mode, material, measure, who string }

type ratio struct{ part, whole float64 }

// bench is one goroutine's engine and tallies.
type bench struct {
	mind     *engine.Mind
	settings configs.Settings
	sums     map[label]ratio
	mode     configs.Mode
	material string
	err      error
}

// add counts toward a mean.
func (b *bench) add(measure, who string, part, whole float64) {
	l := label{b.mode.String(), b.material, measure, who}
	b.sums[l] = ratio{b.sums[l].part + part, b.sums[l].whole + whole}
}

// count counts one case toward a percentage.
func (b *bench) count(measure, who string, yes bool) {
	if measure += ", %"; yes {
		b.add(measure, who, 100, 1)
	} else {
		b.add(measure, who, 0, 1)
	}
}

// perform plays notes through the engine, and returns the notes that it plays.
func (b *bench) perform(notes []music.Note, like *music.Piece, s configs.Settings) []music.Note {
	if s.Mode = b.mode; s.Clock == configs.ClockAuto {
		s.Clock = configs.ClockMIDI
	}
	input := midifile.FromPiece(&music.Piece{Notes: notes, Metres: like.Metres}, tempo)
	performance, err := render.Perform(input, b.mind, s)
	if err != nil {
		b.err = err
		return nil
	}
	return performance.File(input).Piece("").Notes
}

// Run measures on all cores.
func (j Judge) Run(m *saved.Model, pieces []music.Piece) (Figures, error) {
	geometry, grams := space.New(m.Network, m.Vocabulary), sync.OnceValue(func() styleGrams { return countGrams(j.Train) })
	type job struct {
		mode configs.Mode
		run  func(*bench)
	}
	var jobs []job
	var seen [len(music.StyleNames)]int
	for i := range pieces {
		work, nth := dataset.NewWork(&pieces[i]), seen[pieces[i].Style]
		seen[work.Style]++
		jobs = append(jobs,
			job{configs.Reharmonise, func(b *bench) { b.reharmonise(work, nth) }},
			job{configs.Continue, func(b *bench) { b.answer(work, nth) }},
			job{configs.Accompany, func(b *bench) { b.accompany(work, nth) }},
			job{configs.Suggest, func(b *bench) { b.suggest(work, grams()) }})
	}
	benches := make([]bench, cores.Workers(len(jobs)))
	for i := range benches {
		benches[i] = bench{mind: engine.NewMindIn(m.Network, geometry), settings: j.Settings, sums: map[label]ratio{}}
		benches[i].settings.Thru = configs.ThruOff
	}
	cores.Each(len(jobs), func(worker, n int) {
		b := &benches[worker]
		if b.mode = jobs[n].mode; j.Modes == nil || slices.Contains(j.Modes, b.mode) {
			jobs[n].run(b)
		}
	})
	total := map[label]ratio{}
	for _, b := range benches {
		if b.err != nil {
			return nil, b.err
		}
		for l, r := range b.sums {
			total[l] = ratio{total[l].part + r.part, total[l].whole + r.whole}
		}
	}
	figures := Figures{}
	for l, r := range total {
		if r.whole > 0 {
			branch(branch(branch(figures, l.mode), l.material), l.measure)[l.who] = math.Round(100*r.part/r.whole) / 100
		}
	}
	return figures, nil
}

func branch[V any](tree map[string]map[string]V, name string) map[string]V {
	if tree[name] == nil {
		tree[name] = map[string]V{}
	}
	return tree[name]
}

func (f Figures) String() string {
	var text strings.Builder
	for _, mode := range slices.Sorted(maps.Keys(f)) {
		for _, material := range slices.Sorted(maps.Keys(f[mode])) {
			fmt.Fprintf(&text, "\n%s: %s\n", mode, material)
			for _, measure := range slices.Sorted(maps.Keys(f[mode][material])) {
				fmt.Fprintf(&text, "  %-44s", measure)
				values := f[mode][material][measure]
				for _, who := range slices.Sorted(maps.Keys(values)) {
					fmt.Fprintf(&text, "  %s %.4g", who, values[who])
				}
				text.WriteString("\n")
			}
		}
	}
	return text.String()
}

// styleOf names a piece's material.
func styleOf(w *dataset.Work) string {
	if w.Style == music.AnyStyle {
		return "other"
	}
	return w.Style.String()
}

// soundingAt returns a function that gives the keys sounding at a time. Ask it in time order.
func soundingAt(notes []music.Note) func(music.Beats) music.Keys {
	var open []music.Note
	return func(at music.Beats) (keys music.Keys) {
		for ; len(notes) > 0 && notes[0].Start <= at; notes = notes[1:] {
			open = append(open, notes[0])
		}
		open = slices.DeleteFunc(open, func(n music.Note) bool { return n.End <= at })
		for _, n := range open {
			keys = keys.With(n.Pitch)
		}
		return keys
	}
}

// between returns the notes that start in a stretch, cut off at its end.
func between(notes []music.Note, from, to music.Beats) (inside []music.Note) {
	const early = 0.01
	for _, n := range notes {
		if n.Start >= from-early && n.Start < to-early {
			n.End = min(n.End, to)
			inside = append(inside, n)
		}
	}
	return inside
}

func transposed(notes []music.Note, semitones int) []music.Note {
	moved := slices.Clone(notes)
	for i := range moved {
		moved[i].Pitch += music.Pitch(semitones)
	}
	return moved
}
