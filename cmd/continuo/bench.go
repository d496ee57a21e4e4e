package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"continuo/daemon/bench"
	"continuo/model/saved"
)

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "bench", Short: "Measure how fast the model and the engine are here", Args: cobra.NoArgs}
	open, seed := modelFlag(cmd), cmd.Flags().Uint64("seed", 0, "seed of the music and the samples")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		m, err := open()
		if err != nil {
			return err
		}
		f, err := bench.Run(m, *seed)
		if err != nil {
			return err
		}
		row := func(name string, t bench.Timing) string {
			return fmt.Sprintf("%-12s %8.1f %8.1f %12.0f\n", name, t.P50, t.P99, t.Allocations)
		}
		return reportBench(cmd, f, fmt.Sprintf("%s, %d cores\n%-12s %8s %8s %12s\n", f.SIMD, f.Cores, "", "p50 µs", "p99 µs", "allocations")+
			row("network", f.Network)+row("step", f.Step)+row("reharmonise", f.Reharmonise)+row("suggest", f.Suggest)+
			fmt.Sprintf("training: %.0f frames a second\n", f.Train), *seed)
	}
	return cmd
}

// reportBench adds the contest between the devices, under --device gpu.
func reportBench(cmd *cobra.Command, f bench.Figures, text string, seed uint64) error {
	if deviceAsked(cmd) != "gpu" {
		return report(cmd, f, text)
	}
	c, err := openCard()
	if err != nil {
		return err
	}
	m, err := saved.Open(saved.Default)
	if err != nil {
		return err
	}
	heats, err := bench.FullContest.Run(m, seed, func(n saved.Network) (saved.Network, error) { return c.place(n, true) })
	if err != nil {
		return err
	}
	if err := c.err(); err != nil {
		return fmt.Errorf("the GPU failed, so its figures would be the CPU's: %w", err)
	}
	return report(cmd, struct {
		bench.Figures
		GPU     string      `json:"gpu"`
		Contest bench.Heats `json:"contest"`
	}{f, c.name, heats}, fmt.Sprintf("%s\n%s\n%v", text, c.name, heats))
}
