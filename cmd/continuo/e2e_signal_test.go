//go:build linux

package main

import (
	"os"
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
	p := rig.Start(t, builtBinary(t), "bench") // which takes five seconds
	time.Sleep(500 * time.Millisecond)
	if p.Signal(syscall.SIGINT); p.Wait(time.Minute) {
		t.Errorf("it ran on to its end:\n%s", p.Output())
	}
}
