package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"continuo/model"
	"continuo/model/dataset"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/model/score"
	"continuo/ports/corpus"
)

var _ = register(evalCommand)

func evalCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use: "eval PATH",
		RunE: func(cmd *cobra.Command, paths []string) error {
			m, err := saved.Open(path)
			if err != nil {
				return err
			}
			rolls, _ := corpus.ReadBenchmark(paths[0])
			var examples []*model.Example
			for _, roll := range rolls[music.Test] {
				examples = append(examples, dataset.Roll(roll, 0))
			}
			f := score.Evaluate(m.Network, examples, 1, 0)
			return report(cmd, f, fmt.Sprintf("%+v\n", f))
		},
	}
	cmd.Flags().StringVar(&path, "model", "", "")
	return cmd
}
