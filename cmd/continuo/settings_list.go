package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"continuo/configs"
	"continuo/daemon/terminal"
)

func settingsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "settings",
		Short: "List every setting for --set, and every preset for --preset",
		Args:  cobra.NoArgs,
	}
	path := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := configs.Load(*path)
		if err != nil {
			return err
		}
		return report(cmd, map[string]any{"settings": configs.Table, "presets": config.Presets}, describeSettings(config.Presets))
	}
	return cmd
}

func describeSettings(presets configs.Presets) string {
	var text strings.Builder
	for i, row := range configs.Table {
		if i == 0 || row.Group != configs.Table[i-1].Group {
			fmt.Fprintf(&text, "%s\n", row.Group)
		}
		fmt.Fprintf(&text, "  %-10s %s (default %s)\n  %-10s %s\n", row.Name, row.Accepts, row.Default, "", row.Help)
	}
	text.WriteString("Presets\n")
	for _, preset := range presets {
		fmt.Fprintf(&text, "  %-10s %s\n", terminal.Plain(preset.Name), terminal.Plain(preset.Help))
	}
	return text.String()
}
