package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"continuo/configs"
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

func configFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("config", configs.DefaultPath(), "the config `FILE`")
}
