package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"continuo/daemon/clock/rebeat"
	"continuo/model/dataset"
	"continuo/ports/corpus"
)

// selection is the part of a collection that train, eval or corpus works on.
type selection struct {
	composers, instruments []string
	distance               float64
}

func (s *selection) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&s.composers, "composer", nil, "use only this composer's pieces; may be repeated")
	flags.StringSliceVar(&s.instruments, "instrument", nil, "use only these instruments' notes")
	flags.Float64Var(&s.distance, "name-distance", corpus.NameDistance, "composers' names this near are one, from 0 to 1")
}

// collection is what became of the files, with a T for each selected piece.
type collection[T any] struct {
	corpus.Tally
	FreeTakes int              `json:"free_takes"` // not played to a click
	Skipped   []corpus.Skipped `json:"skipped"`
	pieces    []collected[T]
	composers corpus.Composers
}

type collected[T any] struct {
	digest   T
	composer string
	tally    corpus.Tally
	free     bool
}

var errNotSelected = errors.New("not selected")

// collect reads the selected music, with a beat found for free takes if the digest needs one.
func collect[T any](cmd *cobra.Command, paths []string, s *selection, findBeat bool, digest func(*corpus.Entry) T) (*collection[T], error) {
	if !(s.distance >= 0 && s.distance <= 1) {
		return nil, errors.New("--name-distance must be from 0 to 1")
	}
	instruments := make([]corpus.Instrument, len(s.instruments))
	for i, name := range s.instruments {
		var err error
		if instruments[i], err = corpus.ParseInstrument(name); err != nil {
			return nil, err
		}
	}
	all, skipped, err := corpus.Scan(paths, func(e *corpus.Entry) (collected[T], error) {
		free := rebeat.Free(e.Notes)
		if free && findBeat {
			rebeat.Follow(&e.Piece, e.TimeOf)
		}
		if len(instruments) > 0 {
			if e.Keep(instruments); len(e.Notes) == 0 {
				return collected[T]{}, errNotSelected
			}
		}
		return collected[T]{digest(e), e.Composer(), e.Tally(), free}, nil
	})
	if err != nil {
		return nil, err
	}
	c := &collection[T]{Skipped: []corpus.Skipped{}}
	for _, file := range skipped {
		if file.Reason != errNotSelected.Error() {
			c.Skipped = append(c.Skipped, file)
		}
	}
	c.choose(all, s)
	if c.Pieces == 0 {
		cmd.PrintErr(c.remarks())
		if len(s.composers)+len(instruments) > 0 {
			return nil, errors.New("no piece matches --composer and --instrument; 'continuo corpus PATH' lists what there is")
		}
		return nil, fmt.Errorf("there is no usable MIDI file in %s", strings.Join(paths, ", "))
	}
	return c, nil
}

func (c *collection[T]) choose(all []collected[T], s *selection) {
	names := make([]string, len(all))
	for i, piece := range all {
		names[i] = piece.composer
	}
	c.composers = corpus.MergeComposers(names, s.distance)
	for _, piece := range all {
		if len(s.composers) == 0 || slices.ContainsFunc(s.composers, func(asked string) bool { return c.composers.Is(piece.composer, asked) }) {
			c.pieces = append(c.pieces, piece)
			if c.Add(piece.tally); piece.free {
				c.FreeTakes++
			}
		}
	}
}

// remarks lists all that is not used as it was written.
func (c *collection[T]) remarks() string {
	var text strings.Builder
	for _, file := range c.Skipped {
		fmt.Fprintln(&text, "skipped", file)
	}
	remark := func(what string, count int) {
		if count > 0 {
			fmt.Fprintf(&text, "%s: %d\n", what, count)
		}
	}
	remark("drum notes, which are left out", c.DrumNotes)
	remark("notes beyond the piano, which the networks hear moved into it by octaves", c.OffPiano)
	remark("takes not played to a click, whose beat is found by ear", c.FreeTakes)
	return text.String()
}

// shelve reads the selected music for training or scoring, and prints the remarks.
func (s *selection) shelve(cmd *cobra.Command, paths []string) (dataset.Shelf, *collection[*dataset.Packed], error) {
	c, err := collect(cmd, paths, s, true, func(e *corpus.Entry) *dataset.Packed { return dataset.Pack(&e.Piece) })
	if err != nil {
		return nil, nil, err
	}
	cmd.PrintErr(c.remarks())
	shelf := make(dataset.Shelf, len(c.pieces))
	for i, piece := range c.pieces {
		shelf[i] = piece.digest
	}
	return shelf, c, nil
}

// isBenchmark reports whether the paths name a benchmark file, which must stand alone.
func (s *selection) isBenchmark(paths []string) (bool, error) {
	switch {
	case !slices.ContainsFunc(paths, corpus.IsBenchmark):
		return false, nil
	case len(paths) > 1:
		return true, errors.New("a benchmark file cannot be mixed with other paths")
	case len(s.composers)+len(s.instruments) > 0:
		return true, errors.New("a benchmark file has no composers or instruments to select")
	}
	return true, nil
}
