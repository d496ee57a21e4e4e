package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"continuo/ports"
	"continuo/ports/system"
)

func portsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ports",
		Short: "List the MIDI ports that --in and --out can name",
		Args:  cobra.NoArgs,
	}
	midi := cmd.Flags().String("midi", "auto", "MIDI system: "+system.Choices)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		listing, err := system.List(*midi)
		if err != nil {
			return err
		}
		return report(cmd, listing, describePorts(listing))
	}
	return cmd
}

func describePorts(listing ports.Listing) string {
	if listing.Why != "" {
		return "No MIDI: " + listing.Why + "\n"
	}
	return "MIDI system: " + listing.System + "\n" +
		describePeers("Inputs, for --in", listing.Inputs) + describePeers("Outputs, for --out", listing.Outputs)
}

// describePeers quotes the names: other programs choose them, and they may hold control characters.
func describePeers(heading string, peers []ports.Peer) string {
	if len(peers) == 0 {
		return heading + ": none\n"
	}
	var text strings.Builder
	text.WriteString(heading + ":\n")
	for _, peer := range peers {
		line := fmt.Sprintf("  %q  %s", peer.Name, peer.Address)
		if peer.Hardware {
			line = strings.TrimRight(line, " ") + "  (device)"
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}
