package main

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"continuo/daemon/engine"
	"continuo/model/music"
)

type suggestion struct {
	Rank        int           `json:"rank"`
	Probability float32       `json:"probability"`
	Name        string        `json:"name"`
	Pitches     []music.Pitch `json:"pitches"`
}

func suggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "suggest CHORD...",
		Short:   "List the likely next chords",
		Example: "  continuo suggest C Am F\n  continuo suggest Dm7 G7 --set style=jazz",
		Args:    cobra.MinimumNArgs(1),
	}
	player, count := playerFlags(cmd), cmd.Flags().IntP("count", "n", 5, "how many to list")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *count < 1 || *count > music.Symbols {
			return fmt.Errorf("--count must be from 1 to %d", music.Symbols)
		}
		chords, err := parseProgression(strings.Join(args, " "))
		if err != nil {
			return err
		}
		mind, settings, err := player()
		if err != nil {
			return err
		}
		e := engine.New(mind, settings, engine.Discard{})
		for _, chord := range chords {
			e.Hear(0, chord.Voicing())
		}
		var list []suggestion
		var text strings.Builder
		fmt.Fprintf(&text, "in %v:\n", e.Key())
		for i, p := range e.Predict(make([]engine.Prediction, *count)) {
			list = append(list, suggestion{i + 1, p.Chance, p.Chord.Name(e.Key()), p.Keys.Pitches()})
			fmt.Fprintf(&text, "%2d  %-10s %5.1f%%  %s\n", i+1, list[i].Name, 100*p.Chance, p.Chord.Spell(p.Keys, e.Key()))
		}
		return report(cmd, map[string]any{"key": e.Key().String(), "suggestions": list}, text.String())
	}
	return cmd
}

// parseProgression reads chords as a chart has them, between spaces, commas, bar lines or lone dashes.
func parseProgression(text string) (chords []music.Chord, err error) {
	depth := 0
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool {
		depth += strings.Count(string(r), "(") - strings.Count(string(r), ")")
		return depth <= 0 && (unicode.IsSpace(r) || r == ',' || r == '|')
	}) {
		if strings.Trim(name, "-–—") == "" {
			continue
		}
		chord, err := music.ParseChord(name)
		if err != nil {
			return nil, err
		}
		chords = append(chords, chord)
	}
	if len(chords) == 0 {
		return nil, errors.New("name at least one chord, such as C Am F")
	}
	return chords, nil
}
