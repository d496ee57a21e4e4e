package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/render"
	"continuo/ports/midifile"
)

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
