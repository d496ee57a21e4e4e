package midifile

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"continuo/model/music"
)

const (
	endOfTrack = "\x00\xFF\x2F\x00"
	oneBeat    = "\x00\x90\x3C\x40\x60\x80\x3C\x00"
	tempo60    = "\xFF\x51\x03\x0F\x42\x40"
	ppq96      = 96
	smpte25    = 0xE728
)

func encode(format, division uint16, tracks ...string) []byte {
	data := []byte("MThd\x00\x00\x00\x06")
	for _, word := range []uint16{format, uint16(len(tracks)), division} {
		data = binary.BigEndian.AppendUint16(data, word)
	}
	for _, track := range tracks {
		data = append(binary.BigEndian.AppendUint32(append(data, "MTrk"...), uint32(len(track))), track...)
	}
	return data
}

func mustRead(t *testing.T, data []byte) *File {
	t.Helper()
	file, err := Read(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	checkRoundTrip(t, file)
	return file
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadFilesAreRefusedCheaply(t *testing.T) {
	for cause, data := range map[string][]byte{
		"not a MIDI file": []byte("RIFF\x04\x00\x00\x00WAVE"),
		"cut off":         encode(0, ppq96, "\x00\xFF\x01\xFF\xFF\xFF\x7F"),
		"division":        encode(0, 0, oneBeat),
		"over 127":        encode(0, ppq96, "\x00\x90\x3C\xC8"),
		"tempo":           encode(0, ppq96, "\x00\xFF\x51\x03\x00\x00\x00"),
		"no status":       encode(0, ppq96, "\x00\x3C\x40"),
		"four bytes":      encode(0, ppq96, "\x80\x80\x80\x80\x80\x00\xC0\x00"),
		"format 3":        encode(3, ppq96, oneBeat),
		"no tracks":       encode(1, ppq96),
		"12 hours":        encode(0, 1, "\x00\xFF\x51\x03\xFF\xFF\xFF"+strings.Repeat("\xFF\xFF\xFF\x7F\xC0\x00", 20000)),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(bytes.NewReader(data))
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
			t.Errorf("%s: allocated %d bytes", cause, used)
		}
	}
}

func TestFileOverTheSizeLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.mid")
	if err := os.WriteFile(path, encode(0, ppq96, oneBeat), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheLastByteMayBeMissing(t *testing.T) {
	data := encode(1, ppq96, oneBeat+endOfTrack, oneBeat+endOfTrack)
	for size := range len(data) - 1 {
		if _, err := Read(bytes.NewReader(data[:size])); err == nil {
			t.Errorf("accepted %d of %d bytes", size, len(data))
		}
	}
	same(t, 4, len(mustRead(t, data[:len(data)-1]).Messages()))
}

func TestOddButLegalFiles(t *testing.T) {
	longHeader := append([]byte("MThd\x00\x00\x00\x08\x00\x00\x00\x01\x00\x60??"), encode(0, ppq96, oneBeat)[14:]...)
	same(t, []music.Pitch{60}, pitchesOf(mustRead(t, longHeader)))
	longMeta := encode(0, ppq96, "\x00\xFF\x01\xA7\x08"+strings.Repeat("x", 5000)+oneBeat)
	same(t, []music.Pitch{60}, pitchesOf(mustRead(t, longMeta)))
	same(t, 32769, len(mustRead(t, encode(1, ppq96, make([]string, 32769)...)).Tracks))
}

func TestSysexInPacketsIsOneMessage(t *testing.T) {
	messages := mustRead(t, encode(0, ppq96, "\x00\xF0\x02\x43\x01\x10\xF7\x02\x02\xF7\x00\xF7\x01\xF8")).Messages()
	same(t, []Played{{Event: music.Event{Message: music.Message{Status: 0xF0, Sysex: "\x43\x01\x02\xF7"}}}}, messages)
}

func TestFormat2PlaysOneTrackAfterAnother(t *testing.T) {
	var times []time.Duration
	for _, m := range mustRead(t, encode(2, ppq96, oneBeat, "\x00"+tempo60+oneBeat)).Messages() {
		times = append(times, m.At/time.Millisecond)
	}
	same(t, []time.Duration{0, 500, 500, 1500}, times)
}

func TestSMPTEBeatsFollowTheTempoAndTimeDoesNot(t *testing.T) {
	file := mustRead(t, encode(0, smpte25, "\x87\x68"+tempo60))
	same(t, 3*time.Second, file.Time(3000))
	same(t, 4, file.Beats(3000))
	same(t, 3000, file.TickOf(4))
	same(t, 60, file.Tempo(3000))
}

func TestConversionsInvert(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, division := range []Division{{TicksPerBeat: 1}, {TicksPerBeat: 480}, {TicksPerBeat: 32767}, {FramesPerSecond: 29, TicksPerFrame: 80}} {
		var changes []tempoChange
		for range 200 {
			micros := 1 + random.IntN(1<<(1+random.IntN(23)))
			changes = append(changes, tempoChange{Tick(random.IntN(5000)), time.Duration(micros) * time.Microsecond})
		}
		line := newTimeline(division, changes)
		for tick := range Tick(6000) {
			if byTime, byBeats := line.TickAt(line.Time(tick)), line.TickOf(line.Beats(tick)); byTime != tick || byBeats != tick {
				t.Fatalf("%+v: tick %d comes back as %d by time and %d by beats", division, tick, byTime, byBeats)
			}
		}
		same(t, 0, line.TickAt(-time.Second))
		if line.Time(math.MaxInt64) < line.Time(6000) {
			t.Error("time overflowed")
		}
	}
}

func TestPiece(t *testing.T) {
	file := mustRead(t, encode(1, ppq96,
		"\x00\xFF\x58\x04\x04\x02\x18\x08\x00\xFF\x58\x04\x06\x03\x18\x08\x60\xFF\x58\x04\x03\xFF\x18\x08",
		"\x00\x90\x3C\x10\x60\x3C\x20\x60\x3C\x00\x60\x3C\x00"+ // two overlapping Cs
			"\x00\x99\x24\x40\x00\xB9\x40\x7F"+ // drums
			"\x00\xB0\x40\x7F\x00\x40\x70\x00\x91\x40\x30\x60\xB1\x7B\x00\x00\xB0\x40\x00"+
			"\x00\x92\x43\x40\x60\xFF\x2F\x00")) // never released
	same(t, music.Piece{
		Name: "tune", Group: "tune",
		Notes: []music.Note{
			{Start: 0, End: 2, Pitch: 60, Velocity: 0x10, Track: 1},
			{Start: 1, End: 3, Pitch: 60, Velocity: 0x20, Track: 1},
			{Start: 3, End: 4, Pitch: 64, Velocity: 0x30, Channel: 1, Track: 1},
			{Start: 4, End: 5, Pitch: 67, Velocity: 0x40, Channel: 2, Track: 1},
		},
		Pedal:  []music.PedalChange{{At: 3, Down: true}, {At: 4}},
		Metres: []music.MetreChange{{Metre: music.Metre{Count: 6, Unit: 8}}},
	}, file.Piece("tune"))
}

func TestNewFilesKeepTheirTiming(t *testing.T) {
	on, off := music.NoteOn(0, 60, 90), music.NoteOff(0, 60)
	part := Part{"Answer", []music.Event{
		{At: 2500 * time.Millisecond, Message: off},
		{At: time.Second, Message: music.Message{Status: music.StatusClock}},
		{At: 500 * time.Millisecond, Message: on},
	}}
	waltz := music.Metre{Count: 3, Unit: 4}
	for _, c := range []struct {
		built   *File
		on, off Tick
	}{
		{New(90, waltz, part), 720, 3600},
		{mustRead(t, encode(0, ppq96, "\x00\xFF\x58\x04\x03\x02\x18\x08\x60"+tempo60)).WithParts(part), 96, 288},
		{mustRead(t, encode(0, smpte25, "\x00\xFF\x58\x04\x03\x02\x18\x08")).WithParts(part), 500, 2500},
	} {
		path := filepath.Join(t.TempDir(), "out.mid")
		if err := c.built.WriteFile(path); err != nil {
			t.Fatal(err)
		}
		file, err := ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		same(t, []Event{Meta(0, MetaTrackName, "Answer"), {c.on, on}, {c.off, off}}, file.Tracks[1].Events)
		same(t, []TimeSignature{{0, waltz}}, file.TimeSignatures())
		same(t, 2500*time.Millisecond, file.Time(c.off).Round(time.Millisecond))
	}
}

func TestAFailedWriteLeavesNoFile(t *testing.T) {
	file, folder := New(120, music.Metre{}), t.TempDir()
	file.Tracks[0].Events = append(file.Tracks[0].Events, Event{Message: music.Message{Status: music.StatusClock}})
	if err := file.WriteFile(filepath.Join(folder, "out.mid")); err == nil {
		t.Error("wrote a clock message")
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(encode(1, ppq96, "\x00"+tempo60+endOfTrack, oneBeat+"\x00\xF0\x02\x01\xF7"))
	f.Add(encode(2, smpte25, oneBeat, "\x00\xFF\x58\x04\x03\x02\x18\x08\x00\xB0\x40\x7F\x00\xF2\x01\x02"))
	f.Add(append([]byte("RIFF\x00\x00\x00\x00RMIDdata\x00\x00\x00\x00"), encode(0, ppq96, oneBeat)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		checkRoundTrip(t, file)
		for _, note := range file.Piece("").Notes {
			if !(note.End >= note.Start) {
				t.Fatalf("%+v ends before it starts", note)
			}
		}
	})
}
