package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"continuo/configs"
	"continuo/model/saved"
)

// settingsFlags adds --set, --preset and --seed. The result lays them over the defaults.
func settingsFlags(cmd *cobra.Command) func() (configs.Settings, error) {
	asked := changeFlags(cmd)
	return func() (configs.Settings, error) {
		settings := configs.Defaults()
		change, err := asked(configs.BuiltIn)
		if err == nil {
			err = change.Apply(&settings)
		}
		return settings, err
	}
}

// changeFlags is settingsFlags for a command that has presets and settings of its own.
func changeFlags(cmd *cobra.Command) func(configs.Presets) (*configs.Change, error) {
	assignments := cmd.Flags().StringArray("set", nil, "change a setting, as `NAME=VALUE`; 'continuo settings' lists them")
	preset := cmd.Flags().String("preset", "", "start from the preset with this `NAME`")
	seed := cmd.Flags().String("seed", "", "the same `NUMBER` and input give the same result")
	return func(presets configs.Presets) (*configs.Change, error) {
		change := &configs.Change{}
		if *preset != "" {
			found, err := presets.Find(*preset)
			if err != nil {
				return nil, err
			}
			change.Add(&found.Change)
		}
		for _, assignment := range *assignments {
			if err := change.Assign(assignment); err != nil {
				return nil, fmt.Errorf("--set: %w", err)
			}
		}
		if *seed == "" {
			return change, nil
		}
		return change, change.Set("seed", *seed)
	}
}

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
