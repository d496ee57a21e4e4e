// Package testkit finds what tests need from outside the repository.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
)

// Root returns the folder that holds go.mod.
func Root() string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..")
}

// Data returns a path under ../shared/data, and skips the test if it is missing.
func Data(t testing.TB, parts ...string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", "data", filepath.Join(parts...))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("no test data: %v", err)
	}
	return path
}

// Peers skips a test whose programs are not installed, or fails it if
// CONTINUO_REQUIRE_PEERS is set. Under -short it always skips.
func Peers(t testing.TB, programs ...string) {
	t.Helper()
	if testing.Short() {
		t.Skip("real peers are left out by -short")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Missing(t, err.Error())
		}
	}
}

// Missing reports a real peer that is not there, by the rule of Peers.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CONTINUO_REQUIRE_PEERS") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// Racing reports whether the race detector is on.
func Racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
