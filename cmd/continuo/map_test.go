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
