package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/ports/midifile"
)

// checkOutput refuses, before any work is done, an output that cannot be written or is one of the inputs.
func checkOutput(output string, inputs ...string) error {
	target, err := os.Stat(output)
	if output == "" || err == nil && target.IsDir() {
		return fmt.Errorf("cannot write %q: name a file", output)
	}
	for _, input := range inputs {
		if source, e := os.Stat(input); err == nil && e == nil && os.SameFile(source, target) {
			return fmt.Errorf("%s is an input; choose another output", output)
		}
	}
	probe, err := os.CreateTemp(filepath.Dir(output), ".continuo")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", output, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// fileJob makes one MIDI file from another, with a report as a value and as text.
type fileJob func(*midifile.File, *engine.Mind, configs.Settings) (output *midifile.File, value any, text string, err error)

func fileCommand(cmd *cobra.Command, job fileJob) *cobra.Command {
	player, path := playerFlags(cmd), cmd.Flags().StringP("output", "o", "", "the MIDI `FILE` to write")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkOutput(*path, args[0], cmd.Flag("model").Value.String()); err != nil {
			return err
		}
		input, err := midifile.ReadFile(args[0])
		if err != nil {
			return err
		}
		mind, settings, err := player()
		if err != nil {
			return err
		}
		output, value, text, err := job(input, mind, settings)
		if err == nil {
			err = output.WriteFile(*path)
		}
		if err != nil {
			return err
		}
		return report(cmd, value, fmt.Sprintf("%swrote %s\n", text, *path))
	}
	return cmd
}
