package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"continuo/model/music"
	"continuo/model/saved"
	"continuo/ports/midifile"
)

func learning(ctx context.Context, stderr io.Writer, line string) (string, error) {
	return execute(ctx, stderr, strings.Fields(line))
}

func learningJSON(t *testing.T, line string) map[string]any {
	t.Helper()
	return commandJSON[map[string]any](t, strings.Fields(line)...)
}

// inUntidyFolder makes mine/, with four songs in one odd manner, a copy and a broken file, and rolls.json.
func inUntidyFolder(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	files := map[string][]byte{
		"mine/broken.mid": []byte("MThd?"), "mine/notes.txt": nil,
		"rolls.json": []byte(`{"train": [[[60], [62, 65], [64]], []], "valid": [[[60], [62, 65]]], "test": [[[60], [60], [], [62]]]}`),
	}
	for path, root := range map[string]music.Pitch{"Haydn/a.mid": 48, "Haydn/b.MID": 50, "Hayden/deep/c.Midi": 53, "Satie - d.mid": 55, "Satie - e.mid": 55} {
		tune := []music.Event{{Message: music.NoteOn(0, 5, 80)}, {At: time.Second, Message: music.NoteOff(0, 5)}, {Message: music.NoteOn(music.DrumChannel, 36, 80)}}
		for i := range 8 {
			for p := range music.KeysOf(root, root+1, root+6).Up(i % 3).All() {
				at := time.Duration(i) * time.Second / 4
				tune = append(tune, music.Event{At: at, Message: music.NoteOn(0, p, 80)}, music.Event{At: at + time.Second/8, Message: music.NoteOff(0, p)})
			}
		}
		data, err := midifile.New(120, music.CommonTime, midifile.Part{Name: "Orgel", Events: tune}).Bytes()
		if files["mine/"+path] = data; err != nil {
			t.Fatal(err)
		}
	}
	for path, data := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTrainingOnOwnMusicGainsWhatEvalThenMeasures(t *testing.T) {
	inUntidyFolder(t)
	r := learningJSON(t, "train mine --from default -o mine.safetensors --steps 3")
	held, files := r["held_out"].(map[string]any), r["files"].(map[string]any)
	if r["train_pieces"] != 3.0 || r["held_out_pieces"] != 1.0 || len(files["skipped"].([]any)) != 2 || held["gain"].(float64) <= 0 {
		t.Errorf("it reported %v", r)
	}
	for model, key := range map[string]string{"mine.safetensors": "nll", "default": "default_nll"} {
		if got := learningJSON(t, "eval mine --split Valid --model "+model)["nll"]; got != held[key] {
			t.Errorf("eval gives %s %v, and train gave %v", model, got, held[key])
		}
	}
}

type interruptingWriter struct{ interrupt func() }

func (w interruptingWriter) Write(text []byte) (int, error) {
	if bytes.HasPrefix(text, []byte("step 1/")) {
		w.interrupt()
	}
	return len(text), nil
}

func TestAnInterruptedRunLeavesAModelAndGoesOn(t *testing.T) {
	inUntidyFolder(t)
	const line = "train rolls.json -o m --steps 4"
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	if out, err := learning(ctx, interruptingWriter{interrupt}, line); err != nil || !strings.Contains(out, "--resume") {
		t.Fatal(out, err)
	}
	if _, err := saved.Open("m"); err != nil {
		t.Error(err)
	}
	var progress bytes.Buffer
	if _, err := learning(t.Context(), &progress, line+" --resume"); err != nil || strings.Contains(progress.String(), "step 1/") || strings.ContainsAny(progress.String(), "\r\x1b") {
		t.Errorf("%q, %v", progress.String(), err)
	}
	if _, err := os.Stat("m.checkpoint"); err == nil {
		t.Error("the checkpoint is left")
	}
}

func TestEveryArchitectureTrainsAndIsScored(t *testing.T) {
	inUntidyFolder(t)
	for _, arch := range []string{"thesis-simple --width 12 --pretrain 1", "SkipGram --context 7", "cbow", "glove"} {
		learningJSON(t, "train rolls.json -o m --steps 2 --arch "+arch)
		r := learningJSON(t, "eval rolls.json --model m --changes --transposed --space")
		if r["frames"] != 3.0 || r["nll"].(float64) <= 0 || r["space"] == nil {
			t.Errorf("%s: %v", arch, r)
		}
	}
	if r := learningJSON(t, "train mine --from m -o tuned --steps 1"); r["arch"] != "glove" {
		t.Errorf("fine-tuning gave %v", r)
	}
}

func TestCorpusSummarisesAndSelects(t *testing.T) {
	inUntidyFolder(t)
	r := learningJSON(t, "corpus mine --composer haydn --instrument organ --rolls rolls")
	got := fmt.Sprint(r["composers"], r["instruments"], r["notes_off_piano"], r["drum_notes"], len(r["merges"].([]any)))
	if want := "[map[name:Haydn notes:75 pieces:3]] [map[name:organ notes:75 pieces:3]] 3 3 1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if rolls, _ := os.ReadDir("rolls"); len(rolls) != 3 {
		t.Errorf("it wrote %v", rolls)
	}
}

func TestTrainAndEvalRefusals(t *testing.T) {
	inUntidyFolder(t)
	for line, want := range map[string]string{
		"train rolls.json -o rolls.json":               "is an input",
		"train mine -o mine/Haydn/a.mid":               "named like music",
		"train mine -o nowhere/m":                      "cannot write",
		"train missing -o m":                           "missing",
		"train mine/broken.mid -o m":                   "no usable MIDI",
		"train mine rolls.json -o m":                   "cannot be mixed",
		"train mine -o m --arch gpt":                   "it takes lanes",
		"train mine -o m --steps 0":                    "--steps must be",
		"train mine -o m --rate NaN":                   "--rate must be",
		"train mine -o m --context 5":                  "only for skipgram",
		"train mine -o m --from default --arch thesis": "is a lanes model",
		"train mine -o m --resume":                     "no run to resume",
		"train mine -o m --composer liszt":             "no piece matches",
		"train mine -o m --instrument kazoo":           "no instrument",
		"eval mine --split test":                       "no test split",
		"eval mine --split some":                       "it takes test",
		"eval mine --temperature 0":                    "--temperature must be",
		"eval rolls.json --musical":                    "needs MIDI",
		"eval mine --model rolls.json":                 "not a safetensors",
	} {
		if _, err := learning(t.Context(), io.Discard, line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %q", line, err, want)
		}
	}
}
