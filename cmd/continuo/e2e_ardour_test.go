//go:build linux

package main

import (
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"continuo/model/testkit"
	"continuo/ports"
	"continuo/ports/jack"
	"continuo/ports/midifile"
	"continuo/ports/rig"
)

func TestE2EArdourRecordsTheAnswerOnItsGrid(t *testing.T) {
	testkit.Peers(t, "ardour7-lua")
	server := rig.StartJACK(t)
	d := startDaemon(t, "--midi", "jack", "--set", "bars=2")
	synth := rig.OpenTap(t, jack.Open, ports.Options{Name: "synth"})
	server.Client("seq:out", "jack_midiseq", "seq", "24000", "0", "60", "8000")
	home := t.TempDir()
	ardour := rig.Start(t, "env", "-u", "XDG_CONFIG_HOME", "-u", "XDG_CACHE_HOME", "HOME="+home, "ardour7-lua", "testdata/ardour.lua")
	ardour.Wait(2 * time.Minute)
	ardour.Await("finished")
	recordings, _ := filepath.Glob(filepath.Join(home, "song", "interchange", "song", "midifiles", "*answer*.mid"))
	if len(recordings) != 1 {
		t.Fatalf("Ardour recorded %v:\n%s", recordings, ardour.Output())
	}
	recording, err := midifile.ReadFile(recordings[0])
	if err != nil {
		t.Fatal(err)
	}

	const msPerSixteenth = 125
	var misses []float64
	for _, note := range recording.Piece("answer").Notes {
		if misses = append(misses, math.Remainder(4*float64(note.Start), 1)*msPerSixteenth); note.Channel != 1 || note.Start < 4 {
			t.Errorf("%+v is not part of an answer", note)
		}
	}
	slices.Sort(misses)
	t.Logf("%d notes, from the grid by %.1f to %.1f ms, median %.1f", len(misses), percentile(misses, 0), percentile(misses, 1), percentile(misses, 0.5))
	// The median ignores the stalls of a busy machine.
	if len(misses) < 4 || math.Abs(percentile(misses, 0.5)) > 4 {
		t.Errorf("the answer is not on the grid:\n%s\n%s", ardour.Output(), d.doctor())
	}
	if awaitSilence(t, synth); ledgerOf(synth.Events()).strikes[0] != 12 || ledgerOf(synth.Events()).strikes[1] < len(misses) {
		t.Errorf("the synth should hear the player's 12 notes once each, and the answer; by channel it heard %v", ledgerOf(synth.Events()).strikes)
	}
}
