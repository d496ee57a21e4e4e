package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"continuo/daemon/terminal"
	"continuo/model/melody/study"
	"continuo/model/modelfile"
	"continuo/model/music"
	"continuo/ports/tunes"
)

func melodyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "melody",
		Short: "Predict, classify and continue single lines",
		Long: "Predict, classify and continue single lines.\n\n" +
			"A PATH is a JSON Lines file of melodies, a MIDI file, or a folder or .tar.gz of MIDI files.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(melodyTrainCommand(), melodyEvalCommand(), melodyClassifyCommand(), melodyContinueCommand())
	return cmd
}

// melodyFlags are those that the melody commands share.
type melodyFlags struct {
	arch, learn, split string
	orders             []int
	track              int
	transpose          bool
	seed               uint64
}

func (f *melodyFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.arch, "arch", "best", "drbm, ngram or best")
	flags.IntSliceVar(&f.orders, "order", []int{5}, "drbm and ngram: notes in a window, the predicted one included")
	flags.StringVar(&f.learn, "learn", "exact", "drbm: exact (the discriminative gradient) or cd (contrastive divergence)")
	flags.BoolVar(&f.transpose, "transpose", true, "drbm: also learn from the melodies in other keys")
	flags.IntVar(&f.track, "track", 0, "the MIDI track to take the top line of, from 1 (default: the highest part)")
	flags.Uint64Var(&f.seed, "seed", 1, "random seed")
}

func (f *melodyFlags) addSplit(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.split, "split", "", "use only the train, valid or test split (default: every melody)")
}

// optionsByOrder returns the options for each --order given.
func (f *melodyFlags) optionsByOrder() (all []study.Options, err error) {
	var o study.Options
	if o.Arch, err = study.ParseArch(f.arch); err != nil {
		return nil, err
	}
	o.Seed, o.Transpose, o.Contrastive = f.seed, f.transpose, strings.EqualFold(f.learn, "cd")
	if !o.Contrastive && !strings.EqualFold(f.learn, "exact") {
		return nil, fmt.Errorf("--learn is exact or cd, not %q", f.learn)
	}
	if o.Arch == study.Best {
		return []study.Options{o}, nil
	}
	for _, o.Order = range f.orders {
		if o.Order < 1 || o.Order > study.MaxOrder {
			return nil, fmt.Errorf("--order is from 1 to %d, not %d", study.MaxOrder, o.Order)
		}
		all = append(all, o)
	}
	return all, nil
}

func (f *melodyFlags) options() (study.Options, error) {
	all, err := f.optionsByOrder()
	if len(all) != 1 {
		return study.Options{}, cmp.Or(err, errors.New("only `melody eval` takes several orders"))
	}
	return all[0], nil
}

// load reads the melodies, and names the files it skipped on standard error.
func (f *melodyFlags) load(cmd *cobra.Command, paths []string) (all []music.Tune, err error) {
	split := slices.Index(music.SplitNames[:], strings.ToLower(f.split))
	if f.split != "" && split < 0 {
		return nil, fmt.Errorf("--split is train, valid or test, not %q", f.split)
	}
	found, skipped, err := tunes.Load(f.track, paths...)
	if err != nil {
		return nil, err
	}
	for _, file := range skipped {
		cmd.PrintErrln("skipped", file)
	}
	for _, t := range found {
		if split < 0 || t.Split() == music.Split(split) {
			all = append(all, t)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("none of the %d melodies is in the %s split", len(found), f.split)
	}
	return all, nil
}

// openMelodyModel reads a model file with the given loader.
func openMelodyModel[M any](path string, load func(*modelfile.File) (M, error)) (model M, err error) {
	file, err := modelfile.Read(path)
	if err != nil {
		return model, err
	}
	if model, err = load(file); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return model, err
}

func openPredictor(path string) (study.Predictor, error) {
	if path == "" || path == "default" {
		return study.Builtin(), nil
	}
	return openMelodyModel(path, study.LoadPredictor)
}

// melodyTable aligns rows of cells, which may hold names from files.
func melodyTable(rows [][]string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = terminal.Plain(cell)
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // a strings.Builder never fails
	return text.String()
}
