package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/render"
	"continuo/ports/midifile"
)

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
