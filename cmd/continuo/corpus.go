package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"continuo/ports/corpus"
)

type corpusOptions struct {
	selection
	rolls string
}

func corpusCommand() *cobra.Command {
	var o corpusOptions
	cmd := &cobra.Command{
		Use:     "corpus PATH...",
		Short:   "Summarise a collection of MIDI files by composer and instrument",
		Example: "  continuo corpus ~/my-midi\n  continuo corpus ~/my-midi --composer chopin --rolls rolls",
		Args:    cobra.MinimumNArgs(1),
		RunE:    o.run,
	}
	o.addFlags(cmd)
	cmd.Flags().StringVar(&o.rolls, "rolls", "", "also write each piece's piano rolls into this `FOLDER`")
	return cmd
}

type corpusShare struct {
	Name   string `json:"name"`
	Pieces int    `json:"pieces"`
	Notes  int    `json:"notes"`
}

type corpusShares map[string]corpusShare

func (s corpusShares) add(name string, notes int) {
	s[name] = corpusShare{name, s[name].Pieces + 1, s[name].Notes + notes}
}

func (s corpusShares) largestFirst() []corpusShare {
	return slices.SortedFunc(maps.Values(s), func(a, b corpusShare) int { return cmp.Or(b.Pieces-a.Pieces, cmp.Compare(a.Name, b.Name)) })
}

type corpusPiece struct {
	path  string
	notes map[corpus.Instrument]int
}

type corpusSummary struct {
	*collection[corpusPiece]
	Composers   []corpusShare  `json:"composers"`
	Merges      []corpus.Merge `json:"merges"`
	Instruments []corpusShare  `json:"instruments"`
}

func (o *corpusOptions) run(cmd *cobra.Command, paths []string) error {
	if slices.ContainsFunc(paths, corpus.IsBenchmark) {
		return errors.New("corpus reads MIDI files, folders and .tar.gz archives, and not benchmark files")
	}
	c, err := collect(cmd, paths, &o.selection, false, func(e *corpus.Entry) corpusPiece {
		piece := corpusPiece{e.Path, map[corpus.Instrument]int{}}
		for _, note := range e.Notes {
			piece.notes[e.Instrument(note)]++
		}
		return piece
	})
	if err != nil {
		return err
	}
	composers, instruments := corpusShares{}, corpusShares{}
	for _, piece := range c.pieces {
		composers.add(cmp.Or(c.composers.Of(piece.composer), "(unknown)"), piece.tally.Notes)
		for instrument, notes := range piece.digest.notes {
			instruments.add(string(instrument), notes)
		}
	}
	if o.rolls != "" {
		if err := o.writeRolls(cmd, paths, c.pieces); err != nil {
			return err
		}
	}
	summary := corpusSummary{c, composers.largestFirst(), append([]corpus.Merge{}, c.composers.Merges...), instruments.largestFirst()}
	return report(cmd, summary, summary.text())
}

func (s corpusSummary) text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "pieces: %d, notes: %d, hours: %.1f\n%s", s.Pieces, s.Notes, s.Seconds/3600, s.remarks())
	table := func(heading string, shares []corpusShare) {
		fmt.Fprintf(&text, "\n%7s %9s  %s\n", "pieces", "notes", heading)
		for _, share := range shares {
			fmt.Fprintf(&text, "%7d %9d  %s\n", share.Pieces, share.Notes, share.Name)
		}
	}
	table("instrument", s.Instruments)
	table("composer", s.Composers)
	if len(s.Merges) > 0 {
		text.WriteString("\nnames merged (check them; a lower --name-distance merges fewer)\n")
	}
	for _, merge := range s.Merges {
		fmt.Fprintf(&text, "  %.2f  %s -> %s\n", merge.Distance, merge.Name, merge.Into)
	}
	return text.String()
}

// writeRolls reads the files again, since only now is it known which are repeats or another composer's.
func (o *corpusOptions) writeRolls(cmd *cobra.Command, paths []string, pieces []collected[corpusPiece]) error {
	if err := os.MkdirAll(o.rolls, 0o755); err != nil {
		return err
	}
	targets := map[string]string{}
	for i, piece := range pieces {
		targets[piece.digest.path] = filepath.Join(o.rolls, fmt.Sprintf("%05d-%s.safetensors", i+1, filepath.Base(piece.digest.path)))
	}
	written, err := collect(cmd, paths, &o.selection, true, func(e *corpus.Entry) error {
		if target, wanted := targets[e.Path]; wanted {
			return e.WriteRolls(target)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, piece := range written.pieces {
		err = cmp.Or(err, piece.digest)
	}
	return err
}
