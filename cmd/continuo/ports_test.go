package main

import (
	"testing"

	"continuo/ports"
)

func TestPortNamesStayTextInTheTerminal(t *testing.T) {
	got := describePorts(ports.Listing{System: "alsa", Inputs: []ports.Peer{
		{Name: "Piano", Address: "20:0", Hardware: true}, {Name: "\x1b[2J"},
	}})
	want := "MIDI system: alsa\nInputs, for --in:\n  \"Piano\"  20:0  (device)\n  \"\\x1b[2J\"\nOutputs, for --out: none\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
}
