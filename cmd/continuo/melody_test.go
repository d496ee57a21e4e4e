package main

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"continuo/model/music"
	"continuo/model/testkit"
	"continuo/ports/midifile"
	"continuo/ports/tunes"
)

func runMelody(t *testing.T, line string, more ...string) (string, error) {
	return command(t, append(strings.Fields("melody "+line), more...)...)
}

type melodyReport struct {
	CrossEntropy float64 `json:"cross_entropy"`
	Accuracy     float64
	Classes      []string
	Confusion    [][]int
	Melodies     any
	Pitches      []music.Pitch
}

func melodyJSON(t *testing.T, line string, more ...string) melodyReport {
	t.Helper()
	return commandJSON[melodyReport](t, append(strings.Fields("melody "+line), more...)...)
}

// inMelodyFolders moves to a folder that holds steps/0.mid to 2.mid, and leaps/ likewise.
func inMelodyFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	for folder, stride := range map[string]int{"steps": 2, "leaps": 7} {
		if err := os.Mkdir(folder, 0o755); err != nil {
			t.Fatal(err)
		}
		for number := range 3 {
			file := midifile.New(0, music.CommonTime, midifile.Part{Name: "tune"})
			for i := range 16 {
				at, pitch := music.Beats(i), music.Pitch(60+(i+number)%3*stride)
				tunes.Extend(file, []music.Note{{Start: at, End: at + 1, Pitch: pitch, Velocity: 80, Track: 1}})
			}
			if err := file.WriteFile(filepath.Join(folder, fmt.Sprint(number, ".mid"))); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestMelodyTrainsAndUsesModels(t *testing.T) {
	inMelodyFolders(t)
	melodyJSON(t, "train steps --arch DRBM --order 3 -o steps.model --picture units.png")
	own, other := melodyJSON(t, "eval steps --model steps.model"), melodyJSON(t, "eval leaps --model steps.model")
	if !(own.CrossEntropy > 0 && own.CrossEntropy < other.CrossEntropy/2) {
		t.Errorf("%v bits on its own tunes, %v on others", own.CrossEntropy, other.CrossEntropy)
	}
	picture, _ := os.ReadFile("units.png")
	if _, err := png.Decode(bytes.NewReader(picture)); err != nil {
		t.Error(err)
	}

	melodyJSON(t, "train steps leaps --classifier -o both.model")
	if out, err := runMelody(t, "classify leaps/1.mid --model both.model"); err != nil || !strings.HasPrefix(out, "1.mid  leaps") {
		t.Error(out, err)
	}
	if got := melodyJSON(t, "classify . --cross-validate"); got.Accuracy != 100 || !cmp.Equal(got.Confusion, [][]int{{3, 0}, {0, 3}}) {
		t.Errorf("%+v", got)
	}
}

func TestMelodyContinueExtendsTheLine(t *testing.T) {
	inMelodyFolders(t)
	added := melodyJSON(t, "continue steps/0.mid -o out.mid --bars 2 --seed 3").Pitches
	file, err := midifile.ReadFile("out.mid")
	if err != nil {
		t.Fatal(err)
	}
	notes := file.Piece("out").Notes
	if len(notes) != 24 || len(added) != 8 {
		t.Fatalf("%d notes, %d of them reported as new", len(notes), len(added))
	}
	for i, p := range added {
		at := music.Beats(16 + i)
		if diff := cmp.Diff(music.Note{Start: at, End: at + 1, Pitch: p, Velocity: 80, Track: 1}, notes[16+i]); diff != "" {
			t.Error(diff)
		}
	}
}

func TestMelodyRefusals(t *testing.T) {
	inMelodyFolders(t)
	for line, want := range map[string]string{
		"eval steps --arch lstm":                      "drbm, ngram or best",
		"eval steps --arch drbm --order 0":            "--order",
		"eval steps --track 5":                        "track 5",
		"classify steps/0.mid":                        "--model",
		"train steps -o steps/1.mid":                  "named like music",
		"train steps -o missing/model":                "cannot write",
		"continue steps/0.mid -o ./steps/0.mid":       "is an input",
		"continue steps/0.mid -o x --temperature NaN": "--temperature",
	} {
		if _, err := runMelody(t, line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestMelodyClassifiesSevenFolkOrigins(t *testing.T) {
	got := melodyJSON(t, "classify --arch ngram --order 1", testkit.Data(t, "melodies", "melodies.jsonl.gz"))
	if len(got.Classes) != 7 || len(got.Confusion) != 7 || got.Accuracy < 30 {
		t.Errorf("%+v", got)
	}
}
