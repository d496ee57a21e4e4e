package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"continuo/bridge/web/chart"
	"continuo/model/atlas"
	"continuo/model/music"
	"continuo/ports/corpus"
	"continuo/ports/midifile"
)

type mapReport struct {
	Output          string  `json:"output"`
	Points          int     `json:"points"`
	Trustworthiness float64 `json:"trustworthiness"`
	*atlas.Figures
}

func mapCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "map [FILE.mid] -o OUT.html",
		Short: "Draw the chord space, and a piece's path across it, as HTML, SVG or CSV",
		Args:  cobra.MaximumNArgs(1),
	}
	output := cmd.Flags().StringP("output", "o", "map.html", "the `FILE` to write: .html, .svg or .csv")
	openModel := modelFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		encode := chart.Formats[strings.ToLower(filepath.Ext(*output))]
		if encode == nil {
			return fmt.Errorf("cannot write %q: a map is .html, .svg or .csv", *output)
		}
		if err := checkOutput(*output, append(args, cmd.Flag("model").Value.String())...); err != nil {
			return err
		}
		piece, err := pieceToMap(args)
		if err != nil {
			return err
		}
		model, err := openModel()
		if err != nil {
			return err
		}
		a := atlas.New(model.Network, model.Vocabulary)
		sheet, result := &chart.Sheet{Map: chart.MapOf(a)}, mapReport{*output, len(a.Spots), a.Trustworthiness(), nil}
		if piece != nil {
			sheet.Route = chart.RouteOf(a, piece.Name, atlas.Trace(piece), nil)
			result.Figures = &sheet.Route.Figures
		}
		data, err := encode(sheet)
		if err == nil {
			err = maybe.WriteFile(*output, data, 0o644)
		}
		if err != nil {
			return err
		}
		return report(cmd, result, fmt.Sprintf("%s\nwrote %q (trustworthiness %.3f)\n", sheet.Summary(), *output, result.Trustworthiness))
	}
	return cmd
}

// pieceToMap returns nil if no file is named.
func pieceToMap(args []string) (*music.Piece, error) {
	if len(args) == 0 {
		return nil, nil
	}
	file, err := midifile.ReadFile(args[0])
	if err != nil {
		return nil, err
	}
	if err := corpus.CheckLength(file); err != nil {
		return nil, fmt.Errorf("%s: %w", args[0], err)
	}
	piece := file.Piece(filepath.Base(args[0]))
	if len(piece.Notes) == 0 {
		return nil, fmt.Errorf("%q has no notes, apart from any drums", args[0])
	}
	return &piece, nil
}
