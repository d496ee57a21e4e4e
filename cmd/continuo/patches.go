package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"continuo/bridge/patches"
)

func patchesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "patches DIR",
		Short: "Write out the patches for Max, Max for Live, Pure Data and SuperCollider",
		Args:  cobra.ExactArgs(1),
	}
	force := cmd.Flags().Bool("force", false, "replace patches that differ from these")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		paths, err := patches.Write(args[0], *force)
		if errors.Is(err, patches.ErrDiffers) {
			return fmt.Errorf("%w; choose another folder, or replace it with --force", err)
		} else if err != nil {
			return err
		}
		return report(cmd, map[string]any{"files": paths}, strings.Join(paths, "\n")+"\n")
	}
	return cmd
}
