package midifile

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"continuo/model/music"
	"continuo/model/testkit"
)

// census holds what expected.json counts. Ticks count from the start of each track.
type census struct {
	Format        int  `json:"format"`
	Tracks        int  `json:"tracks"`
	NoteOns       int  `json:"note_ons"`
	Drums         int  `json:"drum_note_ons"`
	PitchSum      int  `json:"pitch_sum"`
	OnsetSum      Tick `json:"onset_tick_sum"`
	LastTick      Tick `json:"last_tick"`
	Sustains      int  `json:"sustain_events"`
	Sysex         int  `json:"sysex"`
	Tempos        int  `json:"tempo_events"`
	TicksPerBeat  int  `json:"ppq"`
	Frames        int  `json:"smpte_fps"`
	TicksPerFrame int  `json:"ticks_per_frame"`
}

func censusOf(f *File) census {
	c := census{Format: f.Format, Tracks: len(f.Tracks), Tempos: len(f.metas(MetaTempo)),
		TicksPerBeat: f.Division.TicksPerBeat, Frames: f.Division.FramesPerSecond, TicksPerFrame: f.Division.TicksPerFrame}
	for i, track := range f.Tracks {
		c.LastTick = max(c.LastTick, track.End-f.start(i))
	}
	for _, m := range f.Messages() {
		switch {
		case m.StartsNote():
			c.NoteOns++
			c.PitchSum += int(m.Pitch())
			c.OnsetSum += m.Tick - f.start(m.Track)
			if m.Channel() == music.DrumChannel {
				c.Drums++
			}
		case m.IsControl(music.ControlSustain):
			c.Sustains++
		case m.Status == music.StatusSysex:
			c.Sysex++
		}
	}
	return c
}

func TestConformanceFiles(t *testing.T) {
	folder := testkit.Data(t, "smf-conformance")
	text, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected map[string]struct {
		census
		Seconds  *float64
		Rejected string `json:"mido_error"`
		Says     string `json:"file_says"`
	}
	if err := json.Unmarshal(text, &expected); err != nil || len(expected) != 90 {
		t.Fatalf("%d files: %v", len(expected), err)
	}
	for name, want := range expected {
		t.Run(name, func(t *testing.T) {
			file, err := ReadFile(filepath.Join(folder, name))
			if want.Rejected != "" && want.Says == "" {
				if err == nil || !strings.Contains(err.Error(), "not a MIDI file") {
					t.Fatalf("got %v, want a refusal", err)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			checkRoundTrip(t, file)
			if want.Rejected != "" {
				if got := pitchesOf(file); !slices.Equal(got, []music.Pitch{60, 62, 64, 65, 67, 69, 71, 72}) {
					t.Errorf("got %v, want a C major scale", got)
				}
				return
			}
			if diff := cmp.Diff(want.census, censusOf(file)); diff != "" {
				t.Error(diff)
			}
			if got := file.Time(file.End()).Seconds(); want.Seconds != nil && math.Abs(got-*want.Seconds) > 1e-4 {
				t.Errorf("lasts %v s, want %v", got, *want.Seconds)
			}
			if got := len(file.Piece(name).Notes); got != want.NoteOns-want.Drums {
				t.Errorf("the piece has %d notes, want %d", got, want.NoteOns-want.Drums)
			}
		})
	}
}

func pitchesOf(f *File) (pitches []music.Pitch) {
	for _, note := range f.Piece("").Notes {
		pitches = append(pitches, note.Pitch)
	}
	return pitches
}

// checkRoundTrip checks that a file survives writing, and its ticks conversion.
func checkRoundTrip(t *testing.T, file *File) {
	t.Helper()
	data, err := file.Bytes()
	if err != nil {
		if strings.Contains(err.Error(), "silence is too long") {
			return
		}
		t.Fatal(err)
	}
	again, err := Read(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	sameTrack := func(a, b Track) bool { return a.End == b.End && slices.Equal(a.Events, b.Events) }
	if again.Division != file.Division || (again.Format == 2) != (file.Format == 2) || !slices.EqualFunc(file.Tracks, again.Tracks, sameTrack) {
		t.Fatalf("changed by writing: %+v %+v\n%s", file.Division, again.Division, cmp.Diff(file.Tracks, again.Tracks))
	}
	for _, m := range file.Messages() {
		if got := file.TickAt(m.At); got != m.Tick {
			t.Fatalf("tick %d is at %v, which is tick %d", m.Tick, m.At, got)
		}
	}
}
