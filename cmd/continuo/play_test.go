package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"continuo/daemon/demo"
	"continuo/model/music"
	"continuo/ports/midifile"
)

// execute runs the program in this process, and returns its standard output.
func execute(ctx context.Context, stderr io.Writer, arguments []string) (string, error) {
	var out bytes.Buffer
	root := rootCommand()
	root.SetArgs(arguments)
	root.SetOut(&out)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	return out.String(), err
}

func command(t *testing.T, arguments ...string) (string, error) {
	return execute(t.Context(), io.Discard, arguments)
}

func commandJSON[T any](t *testing.T, arguments ...string) (value T) {
	t.Helper()
	out, err := command(t, append(arguments, "--json")...)
	if err == nil {
		err = json.Unmarshal([]byte(out), &value)
	}
	if err != nil {
		t.Fatalf("%v: %v", arguments, err)
	}
	return value
}

func inFolderWithPhrase(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := midifile.FromPiece(&music.Piece{Notes: demo.Phrase()}, demo.Tempo).WriteFile("in.mid"); err != nil {
		t.Fatal(err)
	}
}

func TestDemoShowsEveryModeAndWritesMIDI(t *testing.T) {
	t.Chdir(t.TempDir())
	result := commandJSON[struct{ Scenes []demo.Scene }](t, "demo")
	for _, scene := range result.Scenes {
		if len(scene.Chords) < 3 {
			t.Errorf("%v", scene)
		}
	}
	if file, err := midifile.ReadFile("continuo-demo.mid"); err != nil || len(result.Scenes) < 6 || countNotes(file) < 6*len(demo.Melody()) {
		t.Errorf("%d scenes, %v", len(result.Scenes), err)
	}
}

func TestSuggestReadsAChartAsPeopleTypeIt(t *testing.T) {
	want, _ := command(t, "suggest", "Cm7", "F7", "Bb", "Gm7")
	for _, chart := range [][]string{{"| C-7 | F7 | B♭ | gm7 |"}, {"cmin7,", "F7,", "BB,", "Gmi7"}, {"Cm7 - F7 - Bb - Gm7"}} {
		if got, err := command(t, append([]string{"suggest"}, chart...)...); err != nil || got != want || !strings.Contains(got, "Cm7") {
			t.Errorf("%q gave %q, %v", chart, got, err)
		}
	}
}

func TestSuggestResolvesADominant(t *testing.T) {
	list := commandJSON[struct{ Suggestions []suggestion }](t, "suggest", "Eb", "Cm7", "Fm7", "Bb7").Suggestions
	if len(list) != 5 || !strings.HasPrefix(list[0].Name, "Eb") || list[0].Probability < list[1].Probability || len(list[0].Pitches) < 3 {
		t.Errorf("suggested %+v", list)
	}
}

func TestFileCommandsFollowTheirSeed(t *testing.T) {
	inFolderWithPhrase(t)
	for _, name := range []string{"render", "reharmonize"} {
		run := func(seed string) string {
			commandJSON[any](t, name, "in.mid", "-o", "out.mid", "--seed", seed)
			data, _ := os.ReadFile("out.mid")
			return string(data)
		}
		if first := run("1"); first != run("1") || first == run("2") {
			t.Errorf("%s does not follow its seed", name)
		}
	}
}

func TestBadArgumentsNameTheirFaultAndWriteNothing(t *testing.T) {
	inFolderWithPhrase(t)
	if err := os.WriteFile("junk", []byte("not music at all"), 0o600); err != nil {
		t.Fatal(err)
	}
	for line, fault := range map[string]string{
		"render in.mid -o ./in.mid":                   "is an input",
		"render junk -o out.mid":                      "junk",
		"render in.mid -o nowhere/out.mid":            "nowhere",
		"render in.mid -o out.mid --model junk":       "safetensors",
		"reharmonise in.mid -o out.mid --set amout=1": "amount",
		"suggest C Hm":                                "Hm",
		"suggest C -n 0":                              "--count",
	} {
		_, err := command(t, strings.Fields(line)...)
		if _, missing := os.Stat("out.mid"); err == nil || !strings.Contains(err.Error(), fault) || missing == nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestBenchReportsEveryFigure(t *testing.T) {
	if testing.Short() {
		t.Skip("bench runs for five seconds")
	}
	figures := commandJSON[map[string]any](t, "bench")
	for _, name := range []string{"network", "step", "reharmonise", "suggest"} {
		timing, _ := figures[name].(map[string]any)
		if p50, _ := timing["p50_us"].(float64); p50 <= 0 || timing["p99_us"].(float64) < p50 {
			t.Errorf("%s: %v", name, timing)
		}
	}
	if speed, _ := figures["train_frames_per_s"].(float64); speed <= 0 {
		t.Errorf("%v", figures)
	}
}

func TestFileCommandsTakeAPresetFromTheConfigAndNothingElse(t *testing.T) {
	inFolderWithPhrase(t)
	if err := os.WriteFile("c.toml", []byte("mode = 'suggest'\n[presets.mine]\nmode = 'accompany'\n[presets.noir]\nmode = 'suggest'"), 0o600); err != nil {
		t.Fatal(err)
	}
	for preset, want := range map[string]string{"": "continue", "Mine": "accompany", "noir": "reharmonise"} {
		if got := commandJSON[struct{ Mode string }](t, "render", "in.mid", "-o", "out.mid", "--config", "c.toml", "--preset", preset); got.Mode != want {
			t.Errorf("--preset %q played in %s mode", preset, got.Mode)
		}
	}
}
