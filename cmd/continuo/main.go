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
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "continuo:", err)
		os.Exit(1)
	}
}

// commands holds the subcommands; each file adds its own with register.
var commands []func() *cobra.Command

func register(command func() *cobra.Command) bool { //nolint:unparam // the result lets a var declaration call it
	commands = append(commands, command)
	return true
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
	for _, command := range commands {
		root.AddCommand(command())
	}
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
