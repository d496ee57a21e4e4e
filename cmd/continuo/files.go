package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// checkOutput refuses, before any work is done, an output that cannot be written or is one of the inputs.
func checkOutput(output string, inputs ...string) error {
	target, err := os.Stat(output)
	if output == "" || err == nil && target.IsDir() {
		return fmt.Errorf("cannot write %q: name a file", output)
	}
	for _, input := range inputs {
		if source, e := os.Stat(input); err == nil && e == nil && os.SameFile(source, target) {
			return fmt.Errorf("%s is an input; choose another output", output)
		}
	}
	probe, err := os.CreateTemp(filepath.Dir(output), ".continuo")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", output, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
