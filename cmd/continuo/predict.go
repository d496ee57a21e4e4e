package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"continuo/model"
	"continuo/model/compose"
	"continuo/model/music"
)

type progression struct {
	Share  float64  `json:"share"`
	Chords []string `json:"chords"`
}

func predictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "predict CHORD...",
		Short:   "List the likely next few chords, from a thousand drawn futures",
		Example: "  continuo predict C Am --ahead 3",
		Args:    cobra.MinimumNArgs(1),
	}
	open, settle := modelFlag(cmd), settingsFlags(cmd)
	ahead, count := cmd.Flags().Int("ahead", 3, "how many chords to look ahead"), cmd.Flags().IntP("count", "n", 5, "how many progressions to list")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *ahead < 1 || *ahead > compose.FarthestAhead || *count < 1 {
			return fmt.Errorf("--ahead must be from 1 to %d, and --count at least 1", compose.FarthestAhead)
		}
		chords, err := parseProgression(strings.Join(args, " "))
		if err != nil {
			return err
		}
		settings, err := settle()
		if err != nil {
			return err
		}
		m, err := open()
		if err != nil {
			return err
		}
		var heard []music.Keys
		var finder music.KeyFinder
		for _, chord := range chords {
			heard = append(heard, chord.Voicing())
			finder.Hear(chord.Voicing(), 1)
		}
		outlooks := compose.LookAhead(m.Network, heard, model.Cue{Style: settings.Style}, *ahead, settings.Seed)
		list, text := []progression{}, ""
		for i, outlook := range outlooks[:min(*count, len(outlooks))] {
			p := progression{Share: outlook.Share}
			for _, chord := range outlook.Chords {
				p.Chords = append(p.Chords, chord.Name(settings.Limits.KeyOr(finder.Key())))
			}
			list, text = append(list, p), text+fmt.Sprintf("%2d  %5.1f%%  %s\n", i+1, 100*p.Share, strings.Join(p.Chords, "  "))
		}
		return report(cmd, map[string]any{"progressions": list}, text)
	}
	return cmd
}
