package main

import (
	"github.com/spf13/cobra"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/model/saved"
)

// modelFlag adds --model and --device. The result opens the model.
func modelFlag(cmd *cobra.Command) func() (*saved.Model, error) {
	asked := modelPathFlag(cmd)
	return func() (*saved.Model, error) {
		path, err := asked()
		if err != nil {
			return nil, err
		}
		m, err := saved.Open(path)
		if err == nil {
			m.Network, err = onDevice(cmd, m.Network)
		}
		return m, err
	}
}

// modelPathFlag is modelFlag for a command that opens the model itself.
func modelPathFlag(cmd *cobra.Command) func() (string, error) {
	path := cmd.Flags().String("model", "", "a model `FILE` made by 'continuo train' (default: the built-in model)")
	cmd.Flags().String("device", "auto", "where the model runs: auto, cpu or gpu")
	return func() (string, error) { return *path, checkDevice(cmd) }
}

// playerFlags adds the flags for the settings and the model. The result opens both.
func playerFlags(cmd *cobra.Command) func() (*engine.Mind, configs.Settings, error) {
	settings, open := settingsFlags(cmd), modelFlag(cmd)
	return func() (*engine.Mind, configs.Settings, error) {
		s, err := settings()
		if err != nil {
			return nil, s, err
		}
		m, err := open()
		if err != nil {
			return nil, s, err
		}
		return engine.NewMind(m), s, nil
	}
}
