package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"continuo/model"
	"continuo/model/dataset"
	"continuo/model/lanes"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/model/space"
	"continuo/model/train"
	"continuo/ports/corpus"
)

var _ = register(trainCommand)

type trainOptions struct {
	output, from, arch string
	resume             bool
	dropout            float32
	recipe             train.Recipe
}

func trainCommand() *cobra.Command {
	o := trainOptions{recipe: train.Default}
	cmd := &cobra.Command{
		Use:   "train PATH... -o MODEL",
		Short: "Train a model on MIDI files, folders, .tar.gz archives or a benchmark file",
		Args:  cobra.MinimumNArgs(1),
		RunE:  o.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.output, "output", "o", "", "the model file to write")
	flags.StringVar(&o.from, "from", "", "a model to start from; \"default\" is the built-in one")
	flags.StringVar(&o.arch, "arch", lanes.Arch, "the architecture")
	flags.BoolVar(&o.resume, "resume", false, "go on from MODEL.checkpoint, which an interrupted run leaves")
	flags.IntVar(&o.recipe.Steps, "steps", 0, "steps of the optimiser (default: by the amount of music)")
	flags.Float32Var(&o.recipe.Rate, "rate", o.recipe.Rate, "peak learning rate")
	flags.Float32Var(&o.recipe.Decay, "decay", o.recipe.Decay, "weight decay")
	flags.Float32Var(&o.dropout, "dropout", 0.1, "dropout")
	flags.Uint64Var(&o.recipe.Seed, "seed", 0, "seed of the first weights and the examples")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

func (o *trainOptions) run(cmd *cobra.Command, paths []string) error {
	if _, err := os.Stat(filepath.Dir(o.output)); err != nil {
		return err
	}
	data, bare, err := trainingSet(cmd, paths)
	if err != nil {
		return err
	}
	network := lanes.New(!bare)
	network.Dropout = o.dropout
	network.Weights().Randomise(rand.New(rand.NewPCG(o.recipe.Seed, 0)))
	if o.recipe.Steps == 0 {
		o.recipe.Steps = min(max(data.Steps/12, 200), 3000)
	}
	var trainable model.Trainable = network
	trainer, err := train.New(trainable, data, o.recipe)
	if err != nil {
		return err
	}
	checkpoint := o.output + ".checkpoint"
	if o.resume {
		if err := trainer.Resume(checkpoint); err != nil {
			return err
		}
	}
	bar := progressbar.NewOptions(o.recipe.Steps, progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionThrottle(time.Second), progressbar.OptionShowCount())
	err = trainer.Run(cmd.Context(), checkpoint, func(p train.Progress) {
		bar.Describe(fmt.Sprintf("loss %.3f, held out %.3f, %.0f frames/s", p.Loss, p.BestValid, p.FramesPerS))
		_ = bar.Set(p.Step) // a closed terminal should not end the run
	})
	if err != nil {
		return err
	}
	if err := (&saved.Model{Network: network, Vocabulary: space.Collect(data.Draw, 4000)}).Write(o.output); err != nil {
		return err
	}
	if trainer.Step == o.recipe.Steps {
		if err := os.Remove(checkpoint); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return report(cmd, trainer.Progress, fmt.Sprintf("\n%+v\n", trainer.Progress))
}

func trainingSet(cmd *cobra.Command, paths []string) (data dataset.Set, bare bool, err error) {
	if corpus.IsBenchmark(paths[0]) {
		rolls, err := corpus.ReadBenchmark(paths[0])
		return dataset.FromRolls(rolls[music.Train], rolls[music.Valid]), true, err
	}
	pieces, skipped, err := corpus.Load(paths...)
	for _, file := range skipped {
		cmd.PrintErrln("skipped", file)
	}
	var splits [3][]music.Piece
	for _, piece := range pieces {
		splits[piece.Split()] = append(splits[piece.Split()], piece)
	}
	return dataset.FromPieces(splits[music.Train], splits[music.Valid]), false, err
}
