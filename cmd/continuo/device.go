package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"continuo/configs"
	"continuo/model/saved"
)

// card is a GPU.
type card struct {
	name string
	// place moves all of a network's work, or only what the card does faster.
	place func(n saved.Network, everything bool) (saved.Network, error)
	err   func() error
}

func deviceAsked(cmd *cobra.Command) string {
	return configs.Spelling(cmd.Flag("device").Value.String())
}

// checkDevice refuses a --device that cannot be had.
func checkDevice(cmd *cobra.Command) error {
	switch deviceAsked(cmd) {
	case "auto", "cpu":
		return nil
	case "gpu":
		if _, err := openCard(); err != nil {
			return fmt.Errorf("--device gpu: %w", err)
		}
		return nil
	}
	return fmt.Errorf("--device cannot be %s: it takes auto, cpu or gpu", configs.Quote(cmd.Flag("device").Value.String()))
}

// onDevice returns a network where --device wants it, or else as it was. Only --device gpu makes that an error.
func onDevice(cmd *cobra.Command, n saved.Network) (saved.Network, error) {
	device := deviceAsked(cmd)
	if device == "cpu" {
		return n, nil
	}
	c, err := openCard()
	placed := n
	if err == nil {
		placed, err = c.place(n, device == "gpu")
	} else if gpuBuild {
		cmd.PrintErrf("continuo: using the CPU, since the GPU cannot be opened: %v\n", err)
	}
	switch {
	case err == nil:
		return placed, nil
	case device == "gpu":
		return n, fmt.Errorf("--device gpu: %w", err)
	}
	return n, nil
}

// placer puts every model that the daemon opens, now or later, where --device wants it.
func placer(cmd *cobra.Command) func(saved.Network) saved.Network {
	return func(n saved.Network) saved.Network {
		placed, err := onDevice(cmd, n)
		if err != nil {
			cmd.PrintErrf("continuo: playing on the CPU: %v\n", err)
		}
		return placed
	}
}
