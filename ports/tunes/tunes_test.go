package tunes

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"continuo/model/music"
	"continuo/model/testkit"
	"continuo/ports/midifile"
)

const clean = `{"origin":"here","id":7,"pitches":[60,62],"durations":[1,0.5],"onsets":[0,2],"meter":"6/8","fold":3}
{"pitches":[64.0],"meter":null}
`

func TestJSONLinesAsPeopleSaveThem(t *testing.T) {
	want := []music.Tune{
		{Piece: music.Piece{
			Name: "7", Group: "7", Metres: []music.MetreChange{{Metre: music.Metre{Count: 6, Unit: 8}}},
			Notes: []music.Note{{End: 1, Pitch: 60, Velocity: 80}, {Start: 2, End: 2.5, Pitch: 62, Velocity: 80}},
		}, Origin: "here", Fold: 3},
		{Piece: music.Piece{Name: "line 2", Group: "line 2", Notes: []music.Note{{End: 1, Pitch: 64, Velocity: 80}}}, Origin: "all", Fold: noFold},
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := packer.Write([]byte(clean)); err != nil || packer.Close() != nil {
		t.Fatal(err)
	}
	for _, text := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n") + "\r\n", strings.TrimSpace(clean), packed.String()} {
		got, err := readJSONLines(strings.NewReader(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v %s", text, err, diff)
		}
	}
}

func TestBadLinesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		`[60]`:                                 "one melody a line",
		`{"pitches":[]}`:                       "no pitches",
		`{"pitches":[128]}`:                    "pitch 128",
		`{"pitches":[60.5]}`:                   "pitch 60.5",
		`{"pitches":[60],"fold":10}`:           "fold 10",
		`{"pitches":[60,62],"onsets":[0]}`:     "1 onsets",
		`{"pitches":[60,62],"onsets":[1,0]}`:   "back in time",
		`{"pitches":[60],"durations":[1e300]}`: "limit",
	} {
		_, err := readJSONLines(strings.NewReader(clean + line))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "line 3") {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func FuzzJSONLines(f *testing.F) {
	f.Add([]byte(clean))
	f.Fuzz(func(t *testing.T, data []byte) {
		tunes, _ := readJSONLines(bytes.NewReader(data))
		for _, tune := range tunes {
			for _, n := range tune.Notes {
				if n.Pitch < 0 || n.Pitch > 127 || !(n.Start >= 0 && n.End >= n.Start) {
					t.Fatalf("%+v", n)
				}
			}
		}
	})
}

func TestBenchmarkFile(t *testing.T) {
	tunes, _, err := Load(0, testkit.Data(t, "melodies", "melodies.jsonl.gz"))
	notes := 0
	for _, tune := range tunes {
		notes += len(tune.Notes)
	}
	if err != nil || len(tunes) != 1190 || notes != 54228 {
		t.Errorf("%d tunes, %d notes, %v", len(tunes), notes, err)
	}
}

// song has chords on track 2 and a voice, which starts on the given pitch, on track 3.
func song(first music.Pitch) *midifile.File {
	file := midifile.New(0, music.CommonTime, midifile.Part{Name: "piano"}, midifile.Part{Name: "voice"})
	for _, p := range []music.Pitch{48, 52, 55} {
		Extend(file, []music.Note{{End: 2, Pitch: p, Velocity: 60, Track: 1}})
	}
	Extend(file, []music.Note{{End: 1, Pitch: first, Velocity: 90, Track: 2}, {Start: 1, End: 2, Pitch: 72, Velocity: 90, Track: 2}})
	return file
}

func TestLineOfATrack(t *testing.T) {
	notes := song(71).Piece("song").Notes
	for track, want := range map[int][]music.Pitch{0: {71, 72}, 2: {55}, 3: {71, 72}} {
		line, err := Line(notes, track)
		var got []music.Pitch
		for _, n := range line {
			got = append(got, n.Pitch)
		}
		if err != nil || !cmp.Equal(got, want) {
			t.Errorf("track %d: %v %v, want %v", track, got, err, want)
		}
	}
	if _, err := Line(notes, 1); err == nil || !strings.Contains(err.Error(), "2, 3") {
		t.Errorf("an empty track: %v", err)
	}
}

func TestFoldersAreOrigins(t *testing.T) {
	root := t.TempDir()
	for i, name := range []string{"jigs/a.mid", "jigs/old/b.MID", "reels/a.mid"} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := song(60 + music.Pitch(i)).WriteFile(path); err != nil {
			t.Fatal(err)
		}
	}
	for _, paths := range [][]string{{root}, {filepath.Join(root, "jigs"), filepath.Join(root, "reels") + "/"}} {
		tunes, _, err := Load(0, paths...)
		var got []any
		for _, tune := range tunes {
			got = append(got, tune.Origin, tune.Fold)
		}
		if diff := cmp.Diff([]any{"jigs", 0, "jigs", 1, "reels", 0}, got); err != nil || diff != "" {
			t.Error(paths, err, diff)
		}
	}
	if _, _, err := Load(0, t.TempDir()); err == nil {
		t.Error("an empty folder gave no error")
	}
}
