package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"continuo/model/dataset"
	"continuo/model/lanes"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/model/score"
	"continuo/model/space"
	"continuo/model/train"
	"continuo/ports/corpus"
)

type trainOptions struct {
	selection
	output, from, arch string
	resume             bool
	transpose          int
	asked              trainPlan // only the fields whose flags were given count
}

func trainCommand() *cobra.Command {
	var o trainOptions
	cmd := &cobra.Command{
		Use:   "train PATH... -o MODEL",
		Short: "Train a model on MIDI files, folders, .tar.gz archives or a benchmark file",
		Long: "Train a model on MIDI files, folders, .tar.gz archives or a benchmark file.\n\n" +
			"Some pieces are held out, and the weights that predict them best are saved. Ctrl-C saves too.\n" +
			"A number that is not given is chosen by the architecture and the amount of music.",
		Example: "  continuo train ~/my-midi --from default -o mine.safetensors\n  continuo run --model mine.safetensors",
		Args:    cobra.MinimumNArgs(1),
		RunE:    o.run,
	}
	o.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&o.output, "output", "o", "", "the model `FILE` to write")
	flags.StringVar(&o.from, "from", "", "a `MODEL` to start from; \"default\" is the built-in one")
	flags.StringVar(&o.arch, "arch", lanes.Arch, "one of "+strings.Join(saved.Architectures, ", "))
	flags.BoolVar(&o.resume, "resume", false, "go on from MODEL.checkpoint, which an interrupted run leaves")
	flags.IntVar(&o.transpose, "transpose", dataset.MostTransposition, "how many semitones a benchmark's pieces may move either way")
	o.asked.addFlags(flags)
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

// trainMaterial is the music of one run.
type trainMaterial struct {
	dataset.Set
	pieces, held int
	benchmark    bool
	heldOut      dataset.Shelf
	files        *collection[*dataset.Packed] // nil for a benchmark
}

type trainReport struct {
	Model string `json:"model"`
	Arch  string `json:"arch"`
	train.Progress
	Interrupted bool                         `json:"interrupted"`
	Trained     int                          `json:"train_pieces"`
	Held        int                          `json:"held_out_pieces"`
	Gain        *trainGain                   `json:"held_out,omitempty"`
	Files       *collection[*dataset.Packed] `json:"files,omitempty"`
}

// trainGain compares a model with the built-in one on the held-out pieces as written, in nats a frame.
type trainGain struct {
	NLL        float64 `json:"nll"`
	DefaultNLL float64 `json:"default_nll"`
	Gain       float64 `json:"gain"`
}

func (o *trainOptions) run(cmd *cobra.Command, paths []string) error {
	checkpoint := o.output + ".checkpoint"
	if err := o.check(cmd, paths, checkpoint); err != nil {
		return err
	}
	start, err := o.openStart(cmd)
	if err != nil {
		return err
	}
	material, err := o.load(cmd, paths)
	if err != nil {
		return err
	}
	cmd.PrintErrf("pieces to learn from: %d (%d frames), held out: %d\n", material.pieces, material.Steps, material.held)
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	cmd.SetContext(ctx)
	plan := o.plan(cmd, &material, start)
	network, err := o.prepare(cmd, &material, plan, start)
	if err != nil {
		return err
	}
	trainer, err := train.New(network, material.Set, plan.Recipe)
	if err == nil && o.resume {
		err = trainer.Resume(checkpoint)
	}
	if err != nil {
		return err
	}
	if err := runWithProgress(cmd, trainer, plan.Steps, checkpoint); err != nil {
		return err
	}
	vocabulary := space.Collect(material.Draw, min(4000, 200+20*material.pieces))
	if err := (&saved.Model{Network: network, Vocabulary: vocabulary}).Write(o.output); err != nil {
		return err
	}
	r := trainReport{Model: o.output, Arch: o.arch, Progress: trainer.Progress, Interrupted: !trainer.Done(), Trained: material.pieces, Held: material.held, Files: material.files}
	if r.Interrupted {
		return report(cmd, r, r.text())
	}
	if err := os.Remove(checkpoint); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if own, ok := network.(*lanes.Network); ok && own.Extras && len(material.heldOut) > 0 { // the others do not predict restrikes
		if r.Gain, err = gainOverDefault(own, material.heldOut); err != nil {
			return err
		}
	}
	return report(cmd, r, r.text())
}

// check refuses what it can before any work is done.
func (o *trainOptions) check(cmd *cobra.Command, paths []string, checkpoint string) error {
	if o.transpose < 0 || o.transpose > 12 {
		return errors.New("--transpose must be from 0 to 12")
	}
	if err := o.asked.check(cmd.Flags()); err != nil {
		return err
	}
	if _, err := os.Stat(checkpoint); o.resume && err != nil {
		return fmt.Errorf("there is no run to resume: %w", err)
	}
	if err := checkOutput(o.output, append([]string{o.from}, paths...)...); err != nil {
		return err
	}
	if corpus.IsMusic(o.output) { // it could be an input, deep in a folder
		return fmt.Errorf("%s is named like music: choose a name such as mine.safetensors", o.output)
	}
	return checkOutput(checkpoint, append([]string{o.from}, paths...)...)
}

func (o *trainOptions) load(cmd *cobra.Command, paths []string) (m trainMaterial, err error) {
	if m.benchmark, err = o.isBenchmark(paths); err != nil {
		return m, err
	}
	if m.benchmark {
		rolls, err := corpus.ReadBenchmark(paths[0])
		if err != nil {
			return m, err
		}
		m.Set, m.pieces, m.held = dataset.FromRolls(rolls[music.Train], rolls[music.Valid], o.transpose), len(rolls[music.Train]), len(rolls[music.Valid])
	} else {
		if cmd.Flags().Changed("transpose") {
			return m, errors.New("--transpose is for benchmark files; MIDI always moves by -6 to +6")
		}
		var shelf dataset.Shelf
		if shelf, m.files, err = o.shelve(cmd, paths); err != nil {
			return m, err
		}
		splits := shelf.Divide()
		m.heldOut = splits[music.Valid]
		m.Set, m.pieces, m.held = dataset.FromPieces(splits[music.Train], m.heldOut), len(splits[music.Train]), len(m.heldOut)
	}
	if m.Steps == 0 {
		return m, errors.New("the train split is empty")
	}
	return m, nil
}

func gainOverDefault(network *lanes.Network, heldOut dataset.Shelf) (*trainGain, error) {
	const enough = 400
	builtIn, err := saved.Open(saved.Default)
	if err != nil {
		return nil, err
	}
	examples := heldOut[:min(len(heldOut), enough)].AsWritten()
	own, other := score.Loss(network, examples), score.Loss(builtIn.Network, examples)
	return &trainGain{own, other, other - own}, nil
}

func (r trainReport) text() string {
	var text strings.Builder
	switch {
	case r.Held == 0:
		fmt.Fprintf(&text, "wrote %s after step %d; there were too few pieces to hold any out\n", r.Model, r.Step)
	case r.BestStep == 0:
		fmt.Fprintf(&text, "wrote %s with the weights it began with: no step up to %d predicted the held-out pieces better\n", r.Model, r.Step)
	default:
		fmt.Fprintf(&text, "wrote %s, at its best after step %d of %d: the held-out loss fell from %.3f to %.3f\n", r.Model, r.BestStep, r.Step, r.FirstValid, r.BestValid)
	}
	if g := r.Gain; g != nil {
		fmt.Fprintf(&text, "held-out gain over the default model: %+.3f nats a frame (%+.1f%%), %.3f against its %.3f\n",
			g.Gain, 100*g.Gain/math.Max(g.DefaultNLL, 1e-9), g.NLL, g.DefaultNLL)
		if g.Gain <= 0 {
			text.WriteString("the default model predicts this music at least as well\n")
		}
	}
	if r.Interrupted {
		text.WriteString("interrupted: the same command with --resume goes on from here\n")
	}
	return text.String()
}
