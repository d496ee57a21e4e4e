package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"continuo/configs"
)

// settingsFlags adds --set, --preset and --seed. The result lays them over the defaults.
// It reads the config only for a preset that is not built in, so that a script gives the same result for every user.
func settingsFlags(cmd *cobra.Command) func() (configs.Settings, error) {
	asked, path := changeFlags(cmd), configFlag(cmd)
	cmd.Flag("config").Usage = "the config `FILE` that holds a --preset of your own"
	return func() (configs.Settings, error) {
		settings, presets := configs.Defaults(), configs.BuiltIn
		if name := cmd.Flag("preset").Value.String(); name != "" && !presets.Has(name) {
			config, err := configs.Load(*path)
			if err != nil {
				return settings, err
			}
			presets = config.Presets
		}
		change, err := asked(presets)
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
