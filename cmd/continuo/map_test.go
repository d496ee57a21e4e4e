package main

import (
	"os"
	"strings"
	"testing"
)

func TestMapWritesAPathWithItsFigures(t *testing.T) {
	inFolderWithPhrase(t)
	got := commandJSON[map[string]any](t, "map", "in.mid", "-o", "out.CSV")
	data, err := os.ReadFile("out.CSV")
	if rows := strings.Count(string(data), "\npath,"); err != nil || rows < 8 || got["chords"] != float64(rows) || got["returns"] == 0.0 || got["speed"] == 0.0 {
		t.Errorf("%d rows of path, reported as %v; error %v", rows, got, err)
	}
}

func TestMapRefusesBeforeItWorks(t *testing.T) {
	inFolderWithPhrase(t)
	if err := os.Rename("in.mid", "in.svg"); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"map -o out.png": ".html, .svg or .csv", "map in.svg -o in.svg": "is an input", "map none.mid": "none.mid", "map -o none/out.svg": "cannot write",
	} {
		if _, err := command(t, strings.Fields(line)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestNoCommandChokesOnAFileOfEndlessBeats(t *testing.T) {
	t.Chdir(t.TempDir())
	// One note of 268 million beats, a microsecond each.
	const file = "MThd\x00\x00\x00\x06\x00\x00\x00\x01\x00\x01MTrk\x00\x00\x00\x16" +
		"\x00\xff\x51\x03\x00\x00\x01\x00\x90\x3c\x40\xff\xff\xff\x7f\x80\x3c\x00\x00\xff\x2f\x00"
	if err := os.WriteFile("in.mid", []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := command(t, "map", "in.mid"); err == nil || !strings.Contains(err.Error(), "limit of 216000 beats") {
		t.Error(err)
	}
	for _, line := range []string{"render", "reharmonise", "melody continue"} { // which go by its time
		if _, err := command(t, strings.Fields(line+" in.mid -o out.mid")...); err != nil {
			t.Error(line, err)
		}
	}
}
