package main

import (
	"os"
	"strings"
	"testing"
)

func TestPatchesSaysHowToReplaceAnEditedOne(t *testing.T) {
	folder := t.TempDir()
	written := commandJSON[struct{ Files []string }](t, "patches", folder)
	if err := os.WriteFile(written.Files[0], nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := command(t, "patches", folder); err == nil || !strings.Contains(err.Error(), "--force") {
		t.Errorf("error %v", err)
	}
	if _, err := command(t, "patches", folder, "--force"); err != nil {
		t.Error(err)
	}
}
