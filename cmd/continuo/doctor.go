package main

import (
	"time"

	"github.com/spf13/cobra"

	"continuo/bridge/osc"
	"continuo/daemon/doctor"
	"continuo/daemon/live"
	"continuo/ports"
	"continuo/ports/system"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what the daemon hears, which clock it follows, and why it is silent",
		Long:  "Asks the running daemon how it is. If none is running, checks the config, the model and the MIDI system.",
		Args:  cobra.NoArgs,
	}
	address := addressFlag(cmd, "osc", defaultOSC, "where the daemon listens for OSC")
	midi := cmd.Flags().String("midi", "auto", "MIDI system: "+system.Choices)
	config, model := configFlag(cmd), modelPathFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		path, err := model()
		if err != nil {
			return err
		}
		found := doctor.Examine(doctor.Patient{
			Config: *config, Model: path, Address: address.String(),
			Ask:  func() ([]live.Fact, error) { return osc.AskStatus(string(*address), 2*time.Second) },
			List: func() (ports.Listing, error) { return system.List(*midi) },
		})
		return report(cmd, found, found.String())
	}
	return cmd
}
