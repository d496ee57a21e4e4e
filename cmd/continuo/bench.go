package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"continuo/daemon/bench"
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
