// Command continuo plays along with a musician. This package holds flags and wiring only.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// version is set by the release build.
var version = "development"

func main() {
	if err := rootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "continuo:", err)
		os.Exit(1)
	}
}

// untilInterrupted is for the commands that have something to finish first. A signal ends the others at once.
func untilInterrupted(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "continuo",
		Short:         "Plays along with you: continuations, accompaniment and reharmonisations over MIDI and OSC",
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().Bool("json", false, "report as JSON")
	root.AddCommand(
		runCommand(), demoCommand(), renderCommand(), reharmoniseCommand(), suggestCommand(), predictCommand(),
		trainCommand(), evalCommand(), corpusCommand(), melodyCommand(), mapCommand(), pulseCommand(),
		settingsCommand(), portsCommand(), patchesCommand(), doctorCommand(), benchCommand(),
	)
	return asDaemon(root)
}

// report prints value as JSON under --json, and text otherwise.
func report(cmd *cobra.Command, value any, text string) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(value)
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}
