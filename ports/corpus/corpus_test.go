package corpus

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"continuo/model/music"
	"continuo/model/testkit"
	"continuo/ports/midifile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func part(name string, channel music.Channel, p music.Pitch) midifile.Part {
	return midifile.Part{Name: name, Events: []music.Event{
		{Message: music.NoteOn(channel, p, 80)}, {At: time.Second, Message: music.NoteOff(channel, p)},
	}}
}

func tune(t *testing.T, parts ...midifile.Part) []byte {
	data, err := midifile.New(120, music.CommonTime, parts...).Bytes()
	must(t, err)
	return data
}

func write(t *testing.T, path string, data []byte) string {
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, data, 0o644))
	return path
}

func zip(t *testing.T, data []byte) []byte {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, err := writer.Write(data)
	must(t, errors.Join(err, writer.Close()))
	return zipped.Bytes()
}

func archive(t *testing.T, files map[string][]byte) []byte {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	for name, data := range files {
		must(t, writer.WriteHeader(&tar.Header{Name: name, Size: int64(len(data))}))
		_, err := writer.Write(data)
		must(t, err)
	}
	must(t, writer.Close())
	return zip(t, packed.Bytes())
}

func TestFoldersAndArchivesGiveTheSamePieces(t *testing.T) {
	endless, err := midifile.New(1e6, music.CommonTime, part("", 0, 1), midifile.Part{Events: []music.Event{{At: 15 * time.Second, Message: music.NoteOff(0, 1)}}}).Bytes()
	must(t, err)
	files := map[string][]byte{
		"Jazz/folk/deep/Reel.MID": tune(t, part("", 0, 60), part("chords", 1, 48)),
		"Jazz/so-what-012.mid":    tune(t, part("", 0, 61), part("Chords", 1, 48), part("bass", 1, 36)),
		"pop909-001.Midi":         tune(t, part("", 0, 62), part("", 1, 48)),
		"z/._junk.mid":            []byte("resource fork"),
		"z/broken.kar":            []byte("MThd"),
		"z/copy.smf":              tune(t, part("other name", 3, 62)),
		"z/drums.rmi":             tune(t, part("", music.DrumChannel, 36)),
		"z/endless.mid":           endless,
		"z/notes.txt":             []byte("hello"),
	}
	folder, packed := t.TempDir(), t.TempDir()
	for name, data := range files {
		write(t, filepath.Join(folder, name), data)
	}
	write(t, filepath.Join(packed, "all.TAR.GZ"), archive(t, files))
	for _, root := range []string{folder, packed} {
		pieces, skipped, err := Load(root)
		must(t, err)
		var got []string
		for _, p := range pieces {
			got = append(got, fmt.Sprint(p.Name, " ", p.Group, " ", p.Style, " ", len(p.Notes), len(p.Labels)))
		}
		for _, s := range skipped {
			got = append(got, filepath.Base(s.Path)+": "+s.Reason[:7])
		}
		want := []string{
			"Reel.MID Reel.MID folk 2 0", "so-what-012.mid so-what jazz 2 1", "pop909-001.Midi pop909-001.Midi auto 1 1",
			"broken.kar: cut off", "copy.smf: the sam", "drums.rmi: no pitc", "endless.mid: over th",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestLinksAreFollowedButNotInCircles(t *testing.T) {
	folder, elsewhere := t.TempDir(), t.TempDir()
	write(t, filepath.Join(elsewhere, "a.mid"), tune(t, part("", 0, 60)))
	if err := errors.Join(os.Symlink(elsewhere, filepath.Join(folder, "out")), os.Symlink(folder, filepath.Join(elsewhere, "back"))); err != nil {
		t.Skip(err)
	}
	if pieces, skipped, err := Load(folder); len(pieces) != 1 || len(skipped) != 0 || err != nil {
		t.Errorf("%d pieces, skipped %v, error %v", len(pieces), skipped, err)
	}
}

func TestMissingPathsFailAndBrokenArchivesAreSkipped(t *testing.T) {
	folder := t.TempDir()
	if _, _, err := Load(filepath.Join(folder, "absent")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	write(t, filepath.Join(folder, "cut.tgz"), archive(t, map[string][]byte{"a.mid": tune(t, part("", 0, 60))})[:40])
	if _, skipped, err := Load(folder); err != nil || len(skipped) != 1 || !strings.Contains(skipped[0].Reason, "broken archive") {
		t.Errorf("skipped %v, error %v", skipped, err)
	}
}

func TestTheJazzCorpus(t *testing.T) {
	pieces, skipped, err := Load(testkit.Data(t, "corpus", "jazz.tar.gz"))
	must(t, err)
	titles, notes := map[string]bool{}, 0
	for _, p := range pieces {
		titles[p.Group] = true
		notes += len(p.Notes) + len(p.Labels)
		if p.Style != music.Jazz || len(p.Labels) == 0 {
			t.Errorf("%s: %v with %d label notes", p.Name, p.Style, len(p.Labels))
		}
	}
	if len(pieces) != 431 || len(titles) != 286 || notes != 338713 {
		t.Errorf("%d pieces, %d titles, %d notes; skipped %v", len(pieces), len(titles), notes, skipped)
	}
}

func TestReadBenchmark(t *testing.T) {
	folder, text := t.TempDir(), []byte("\uFEFF"+`{"train": [[[60, 64.0], []]], "test": [[[21]]]}`)
	want := map[music.Split][][]music.Keys{music.Train: {{music.KeysOf(60, 64), {}}}, music.Test: {{music.KeysOf(21)}}}
	for name, data := range map[string][]byte{"a.json": text, "b.JSON.gz": zip(t, text)} {
		got, err := ReadBenchmark(write(t, filepath.Join(folder, name), data))
		must(t, err)
		if !IsBenchmark(name) || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
	for text, cause := range map[string]string{`{}`: "no train", `{"valid": [[[128]]]}`: "valid piece 1: frame 1: 128", `[1]`: "want train"} {
		if _, err := ReadBenchmark(write(t, filepath.Join(folder, "bad.json"), []byte(text))); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", text, err)
		}
	}
	if IsBenchmark("pop.tar.gz") {
		t.Error("an archive is not a benchmark")
	}
}

func TestTheChoraleBenchmark(t *testing.T) {
	splits, err := ReadBenchmark(testkit.Data(t, "benchmarks", "jsb-chorales.json.gz"))
	must(t, err)
	frames := 0
	for _, piece := range splits[music.Test] {
		frames += len(piece)
	}
	if frames != 4725 {
		t.Errorf("%d test frames", frames)
	}
}
