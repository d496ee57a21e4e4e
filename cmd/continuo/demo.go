package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"continuo/daemon/demo"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "demo", Short: "Play a built-in phrase through each mode, show the chords, and write the result as MIDI", Args: cobra.NoArgs}
	player, path := playerFlags(cmd), cmd.Flags().StringP("output", "o", "continuo-demo.mid", "the MIDI `FILE` to write")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := checkOutput(*path, cmd.Flag("model").Value.String()); err != nil {
			return err
		}
		mind, settings, err := player()
		if err != nil {
			return err
		}
		scenes, file, err := demo.Run(mind, settings)
		if err == nil {
			err = file.WriteFile(*path)
		}
		if err != nil {
			return err
		}
		var text strings.Builder
		for _, scene := range scenes {
			text.WriteString(scene.String())
		}
		return report(cmd, map[string]any{"scenes": scenes, "file": *path}, fmt.Sprintf("%s\nwrote %s: open it in any MIDI player\n", &text, *path))
	}
	return cmd
}
