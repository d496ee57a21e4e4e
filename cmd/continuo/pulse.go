package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"continuo/daemon/clock/measure"
	"continuo/model/music"
)

func pulseCommand() *cobra.Command {
	var splitName string
	var seed uint64
	cmd := &cobra.Command{
		Use:   "pulse [PATH...]",
		Short: "Score how well the clock keeps time and finds the beat",
		Long: `Scores the clock against an hour of MIDI clock with jitter and, with no clock,
against MIDI files, folders or archives. Files are played at random tempi with
20 ms of timing noise. A file X.mid with X.beats.txt beside it is played as it
is, and scored against those beats; a folder that has any is scored on those alone.`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			split := slices.Index(music.SplitNames[:music.Train], strings.ToLower(splitName))
			if split < 0 {
				return fmt.Errorf("--split is valid or test, not %q", splitName)
			}
			figures, err := measure.Run(paths, music.Split(split), seed)
			if err != nil {
				return err
			}
			return report(cmd, figures, figures.String())
		},
	}
	cmd.Flags().StringVar(&splitName, "split", "test", "which held-out files to score: valid or test")
	cmd.Flags().Uint64Var(&seed, "seed", 1, "seed for tempi, noise and jitter")
	return cmd
}
