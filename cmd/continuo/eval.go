package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"continuo/configs"
	"continuo/daemon/musical"
	"continuo/model"
	"continuo/model/dataset"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/model/score"
	"continuo/ports/corpus"
)

type evalOptions struct {
	selection
	open                       func() (*saved.Model, error)
	split                      string
	seed                       uint64
	temperature                float32
	transposed, changes, space bool
	musical                    bool
	scored, train              dataset.Shelf // of MIDI files
}

const autoSplit, allSplits = "auto", "all"

func evalCommand() *cobra.Command {
	var o evalOptions
	cmd := &cobra.Command{
		Use:     "eval PATH...",
		Short:   "Score how well a model predicts MIDI files, folders or a benchmark file",
		Example: "  continuo eval ~/my-midi --model mine.safetensors --split valid\n  continuo eval jsb-chorales.json.gz --model jsb.safetensors --json",
		Args:    cobra.MinimumNArgs(1),
		RunE:    o.run,
	}
	o.open = modelFlag(cmd)
	o.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.split, "split", autoSplit, fmt.Sprintf("test, valid, train or all; auto is test, or all for fewer than %d MIDI pieces", dataset.Large))
	flags.Uint64Var(&o.seed, "seed", 0, "seed of the samples and the transpositions")
	flags.Float32Var(&o.temperature, "temperature", 1, "of the samples; it does not change nll")
	flags.BoolVar(&o.transposed, "transposed", false, "move each piece by a random -6 to +6 semitones")
	flags.BoolVar(&o.changes, "changes", false, "remove repeated frames, and so score the next chord")
	flags.BoolVar(&o.space, "space", false, "add checks of the chord space: octaves, fifths and analogies")
	flags.BoolVar(&o.musical, "musical", false, "add each mode's quality figures, from playing along with the MIDI files")
	return cmd
}

type evalReport struct {
	Split  string `json:"split"`
	Pieces int    `json:"pieces"`
	score.Figures
	Temperature float32         `json:"temperature"`
	Space       *score.Geometry `json:"space,omitempty"`
	Musical     musical.Figures `json:"musical,omitempty"`
}

func (o *evalOptions) run(cmd *cobra.Command, paths []string) error {
	if o.split = strings.ToLower(o.split); !slices.Contains(append(music.SplitNames[:], autoSplit, allSplits), o.split) {
		return fmt.Errorf("--split cannot be %q: it takes test, valid, train, all or auto", o.split)
	}
	if !(o.temperature >= 0.01 && o.temperature <= 10) {
		return errors.New("--temperature must be from 0.01 to 10")
	}
	m, err := o.open()
	if err != nil {
		return err
	}
	examples, err := o.load(cmd, paths)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(examples, func(e *model.Example) bool { return len(e.Steps) > 0 }) {
		return fmt.Errorf("the %s split is empty: choose another with --split", o.split)
	}
	if o.transposed {
		dataset.Transpose(examples, rand.New(rand.NewPCG(o.seed, 0)))
	}
	if o.changes {
		for i, example := range examples {
			examples[i] = dataset.WithoutRepeats(example)
		}
	}
	r := evalReport{Split: o.split, Pieces: len(examples), Temperature: o.temperature}
	r.Figures = score.Evaluate(m.Network, examples, o.temperature, o.seed)
	if o.space {
		r.Space = new(score.Space(m.Network.NewEmbedder()))
	}
	if o.musical {
		judge := musical.Judge{Train: o.train.Pieces(), Settings: configs.Defaults()}
		judge.Settings.Seed = o.seed
		if r.Musical, err = judge.Run(m, o.scored.Pieces()); err != nil {
			return err
		}
	}
	return report(cmd, r, r.text())
}

// load reads the split, and settles which that is.
func (o *evalOptions) load(cmd *cobra.Command, paths []string) (examples []*model.Example, err error) {
	benchmark, err := o.isBenchmark(paths)
	if err != nil {
		return nil, err
	}
	if benchmark && o.musical {
		return nil, errors.New("--musical needs MIDI files, and not a benchmark")
	}
	if o.split == autoSplit && benchmark {
		o.split = music.SplitNames[music.Test]
	}
	if benchmark {
		rolls, err := corpus.ReadBenchmark(paths[0])
		for split, name := range music.SplitNames {
			for _, roll := range rolls[music.Split(split)] {
				if o.split == name || o.split == allSplits {
					examples = append(examples, dataset.Roll(roll, 0))
				}
			}
		}
		return examples, err
	}
	shelf, _, err := o.shelve(cmd, paths)
	if err != nil {
		return nil, err
	}
	switch small, test := len(shelf) < dataset.Large, music.SplitNames[music.Test]; {
	case small && o.split == test:
		return nil, fmt.Errorf("fewer than %d pieces have no test split: use --split valid for those that training holds out, or --split all", dataset.Large)
	case small && o.split == autoSplit:
		o.split = allSplits
	case o.split == autoSplit:
		o.split = test
	}
	splits := shelf.Divide()
	if o.scored, o.train = shelf, splits[music.Train]; o.split != allSplits {
		o.scored = splits[slices.Index(music.SplitNames[:], o.split)]
	}
	return o.scored.AsWritten(), nil
}

func (r evalReport) text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "split: %s, pieces: %d, frames: %d\nnegative log-likelihood: %.3f nats a frame\n\n", r.Split, r.Pieces, r.Frames, r.NLL)
	fmt.Fprintf(&text, "%-28s %7s %10s\n", "accuracy, %", "pooled", "per frame")
	row := func(name string, pooled, eq20 float64) {
		fmt.Fprintf(&text, "%-28s %7.2f %10.2f\n", name, pooled, eq20)
	}
	row(fmt.Sprint("sampled at temperature ", r.Temperature), r.ExpectedPooled, r.ExpectedEq20)
	row("keys in 3 of 8 samples", r.DecodedPooled, r.DecodedEq20)
	row("repeating the last frame", r.RepeatPooled, r.RepeatEq20)
	row("random keys", r.RandomPooled, r.RandomEq20)
	if g := r.Space; g != nil {
		fmt.Fprintf(&text, "\noctave neighbours: %.1f%%\nmajor/minor analogies: %.1f%%\ncircle of fifths: correlation %.2f, cosines at 1 to 6 fifths %.2f\n",
			g.Octaves, g.Analogies, g.FifthsOrder, g.Fifths)
	}
	if r.Musical != nil {
		fmt.Fprint(&text, "\n", r.Musical)
	}
	return text.String()
}
