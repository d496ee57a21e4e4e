package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"continuo/configs"
	"continuo/daemon/demo"
	"continuo/daemon/engine"
	"continuo/daemon/render"
	"continuo/ports/midifile"
)

// playerFlags adds the flags for the settings and the model. The result opens both.
func playerFlags(cmd *cobra.Command) func() (*engine.Mind, configs.Settings, error) {
	settings, open := settingsFlags(cmd), modelFlag(cmd)
	return func() (*engine.Mind, configs.Settings, error) {
		s, err := settings()
		if err != nil {
			return nil, s, err
		}
		m, err := open()
		if err != nil {
			return nil, s, err
		}
		return engine.NewMind(m), s, nil
	}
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

func countNotes(file *midifile.File) (notes int) {
	for _, track := range file.Tracks {
		for _, e := range track.Events {
			if e.StartsNote() {
				notes++
			}
		}
	}
	return notes
}

// percentilesMs summarises sorted durations in milliseconds.
func percentilesMs(sorted []time.Duration) map[string]float64 {
	if len(sorted) == 0 {
		return nil
	}
	at := func(percent int) float64 { return float64(sorted[len(sorted)*percent/100]) / 1e6 }
	return map[string]float64{"p50": at(50), "p90": at(90), "p99": at(99)}
}

func renderCommand() *cobra.Command {
	return fileCommand(&cobra.Command{
		Use:     "render IN.mid -o OUT.mid",
		Short:   "Play a file through the live engine, and write what its output port would have sent",
		Example: "  continuo render tune.mid -o backed.mid --set mode=accompany --set style=pop",
	}, func(input *midifile.File, mind *engine.Mind, settings configs.Settings) (*midifile.File, any, string, error) {
		performance, err := render.Perform(input, mind, settings)
		if err != nil {
			return nil, nil, "", err
		}
		output := performance.File(input)
		value := map[string]any{"mode": settings.Mode.String(), "notes_in": countNotes(input), "notes_out": countNotes(output)}
		if settings.Mode == configs.Reharmonise {
			first, whole := performance.Delays(input)
			value["first_key_to_sound_ms"], value["last_key_to_whole_chord_ms"] = percentilesMs(first), percentilesMs(whole)
		}
		return output, value, fmt.Sprintf("%s: %d notes in, %d out\n", settings.Mode, value["notes_in"], value["notes_out"]), nil
	})
}

func reharmoniseCommand() *cobra.Command {
	return fileCommand(&cobra.Command{
		Use:     "reharmonise IN.mid -o OUT.mid",
		Aliases: []string{"reharmonize"},
		Short:   "Reharmonise a whole file, looking ahead, and keep everything else in it",
		Example: "  continuo reharmonise song.mid -o dark.mid --set transform=darken --set amount=1 --set keep=none",
	}, func(input *midifile.File, mind *engine.Mind, settings configs.Settings) (*midifile.File, any, string, error) {
		type change struct {
			Seconds float64 `json:"seconds"`
			From    string  `json:"from"`
			To      string  `json:"to"`
		}
		const shown = 12
		output, changes := render.Reharmonise(input, mind, settings)
		list, changed := []change{}, 0
		var from, to strings.Builder
		for i, c := range changes {
			list = append(list, change{c.At.Seconds(), c.From.Name(c.Key), c.To.Name(c.Key)})
			if c.From != c.To {
				changed++
			}
			if width := max(len(list[i].From), len(list[i].To)); i < shown {
				fmt.Fprintf(&from, "  %-*s", width, list[i].From)
				fmt.Fprintf(&to, "  %-*s", width, list[i].To)
			}
		}
		text := fmt.Sprintf("changed %d of %d chords\n", changed, len(changes))
		if changed > 0 {
			text += fmt.Sprintf("was%s\nnow%s\n", &from, &to)
		}
		return output, map[string]any{"chords": list, "changed": changed}, text, nil
	})
}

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
