//go:build linux

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"continuo/ports/rig"
)

func TestE2EEachSignalReleasesTheNotes(t *testing.T) {
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		d := startDaemon(t, "--set", "thru=on")
		peer := d.dial()
		peer.send("subscribe")
		peer.send("note", int32(60), int32(90))
		peer.await("/continuo/out/note 60 90 1 player")
		d.Signal(signal)
		if peer.await("/continuo/out/note 60 0 1 player"); !d.Wait(30 * time.Second) {
			t.Errorf("%v: %s", signal, d.Output())
		}
	}
}

func TestE2ECtrlCEndsALongCommand(t *testing.T) {
	binary := builtBinary(t)
	t.Chdir(t.TempDir())
	rig.Run(t, binary, "demo")
	// The broken file is reported once the command is under way.
	if err := os.WriteFile("broken.mid", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	p := rig.Start(t, binary, "eval", ".", "--musical")
	p.Await("skipped")
	if p.Signal(syscall.SIGINT); p.Wait(time.Minute) || strings.Contains(p.Output(), "likelihood") {
		t.Errorf("it ran on to its end:\n%s", p.Output())
	}
}
