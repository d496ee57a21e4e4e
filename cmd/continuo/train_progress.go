package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"continuo/model/train"
)

// runWithProgress trains under a bar on a terminal, and with a line for each twentieth of the run elsewhere.
func runWithProgress(cmd *cobra.Command, trainer *train.Trainer, steps int, checkpoint string) error {
	var began time.Time // after the first step, which also checks and allocates
	first := trainer.Step + 1
	describe := func(p train.Progress) string {
		text := fmt.Sprintf("step %d/%d, loss %.3f", p.Step, steps, p.Loss)
		if p.FirstValid > 0 {
			text += fmt.Sprintf(", held out %.3f", p.BestValid)
		}
		if p.Step == first {
			began = time.Now()
			return text
		}
		left := time.Since(began) / time.Duration(p.Step-first) * time.Duration(steps-p.Step)
		return fmt.Sprintf("%s, %v left", text, left.Round(time.Second))
	}
	show := func(p train.Progress) {
		if p.Step == first || 20*p.Step/steps > 20*(p.Step-1)/steps {
			cmd.PrintErrln(describe(p))
		}
	}
	if screen, ok := cmd.ErrOrStderr().(*os.File); ok && term.IsTerminal(int(screen.Fd())) {
		bar := progressbar.NewOptions(steps, progressbar.OptionSetWriter(screen), progressbar.OptionThrottle(200*time.Millisecond),
			progressbar.OptionSetWidth(12), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
		defer cmd.PrintErrln()
		show = func(p train.Progress) {
			bar.Describe(describe(p))
			_ = bar.Set(p.Step) // a closed terminal should not end the run
		}
	}
	return trainer.Run(cmd.Context(), checkpoint, show)
}
