package main

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"continuo/model/melody/study"
	"continuo/model/music"
	"continuo/ports/tunes"
)

type melodyTraining struct {
	melodyFlags
	output, picture string
	classifier      bool
}

func melodyTrainCommand() *cobra.Command {
	var f melodyTraining
	cmd := &cobra.Command{
		Use:   "train PATH... -o MODEL",
		Short: "Learn to predict the next pitch, or to tell folders of melodies apart",
		Example: "  continuo melody train my-tunes -o mine.safetensors\n" +
			"  continuo melody train reels jigs --classifier -o dances.safetensors",
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	f.add(cmd)
	f.addSplit(cmd)
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "the model file to write")
	cmd.Flags().StringVar(&f.picture, "picture", "", "drbm: draw the hidden units to this PNG file")
	cmd.Flags().BoolVar(&f.classifier, "classifier", false, "train a classifier, with one class a folder or origin")
	cmd.MarkFlagsOneRequired("output", "picture")
	cmd.MarkFlagsMutuallyExclusive("classifier", "picture")
	return cmd
}

func (f *melodyTraining) run(cmd *cobra.Command, paths []string) error {
	o, err := f.options()
	if err != nil {
		return err
	}
	if f.picture != "" && o.Arch != study.DRBM {
		return errors.New("--picture needs --arch drbm")
	}
	if f.output == f.picture {
		return errors.New("-o needs a file name of its own")
	}
	for _, output := range []string{f.output, f.picture} {
		if output == "" {
			continue
		}
		if tunes.IsMusic(output) { // it could be an input, deep in a folder
			return fmt.Errorf("%s is named like music; choose another output", output)
		}
		if err := checkOutput(output, paths...); err != nil {
			return err
		}
	}
	all, err := f.load(cmd, paths)
	if err != nil {
		return err
	}
	if err := f.train(all, o); err != nil {
		return err
	}
	notes, origins := 0, study.Origins(all)
	for _, t := range all {
		notes += len(t.Notes)
	}
	return report(cmd,
		map[string]any{"arch": o.Arch, "melodies": len(all), "notes": notes, "origins": origins, "model": f.output},
		fmt.Sprintf("Trained %s on %d melodies (%d notes) from %q.\n", o.Arch, len(all), notes, origins))
}

func (f *melodyTraining) train(all []music.Tune, o study.Options) error {
	if f.classifier {
		classifier, err := study.TrainClassifier(all, o)
		if err != nil {
			return err
		}
		return classifier.File().Write(f.output)
	}
	predictor, err := study.Train(all, o)
	if err == nil && f.output != "" {
		err = predictor.File().Write(f.output)
	}
	if err != nil || f.picture == "" {
		return err
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, predictor.(study.Machine).Picture(all)); err != nil {
		return err
	}
	return maybe.WriteFile(f.picture, encoded.Bytes(), 0o644)
}
