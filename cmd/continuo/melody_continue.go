package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"continuo/model/melody/study"
	"continuo/model/music"
	"continuo/ports/midifile"
	"continuo/ports/tunes"
)

type melodyContinuation struct {
	melodyFlags
	model, output string
	bars          int
	temperature   float64
}

func melodyContinueCommand() *cobra.Command {
	var f melodyContinuation
	cmd := &cobra.Command{
		Use:   "continue IN.mid -o OUT.mid",
		Short: "Extend a MIDI file's melody",
		Long: "Extend a MIDI file's melody, on its own track and in the rhythm of its last bars.\n" +
			"Without --model, best is the built-in model, and drbm and ngram learn from the melody itself.",
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	f.add(cmd)
	cmd.Flags().StringVar(&f.model, "model", "", "a model made by 'melody train'")
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "the MIDI file to write")
	cmd.Flags().IntVar(&f.bars, "bars", 8, "how many bars to add, 1 to 256")
	cmd.Flags().Float64Var(&f.temperature, "temperature", 1, "0 takes the likeliest pitch, 1 draws as the model expects, up to 2")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

func (f *melodyContinuation) run(cmd *cobra.Command, args []string) error {
	if f.bars < 1 || f.bars > 256 {
		return errors.New("--bars is from 1 to 256")
	}
	if !(f.temperature >= 0 && f.temperature <= 2) {
		return errors.New("--temperature is from 0 to 2")
	}
	if err := checkOutput(f.output, args[0], f.model); err != nil {
		return err
	}
	file, err := midifile.ReadFile(args[0])
	if err != nil {
		return err
	}
	tune := music.Tune{Piece: file.Piece(args[0])}
	if tune.Notes, err = tunes.Line(tune.Notes, f.track); err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	predictor, err := f.predictor(tune)
	if err != nil {
		return err
	}
	more := study.Continue(predictor, &tune, f.bars, f.temperature, f.seed)
	tunes.Extend(file, more)
	if err := file.WriteFile(f.output); err != nil {
		return err
	}
	var pitches []music.Pitch
	for _, n := range more {
		pitches = append(pitches, n.Pitch)
	}
	track := more[0].Track + 1
	return report(cmd, map[string]any{"output": f.output, "track": track, "pitches": pitches},
		fmt.Sprintf("Added %d notes to track %d: %v\n", len(more), track, pitches))
}

func (f *melodyContinuation) predictor(tune music.Tune) (study.Predictor, error) {
	o, err := f.options()
	if err != nil {
		return nil, err
	}
	if f.model != "" || o.Arch == study.Best {
		return openPredictor(f.model)
	}
	o.Transpose = false // one melody is too little to find its key again
	return study.Train([]music.Tune{tune}, o)
}
