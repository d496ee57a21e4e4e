package corpus

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"continuo/model/music"
	"continuo/ports/midifile"
)

func played(channel music.Channel, pitch music.Pitch, velocity uint8, before ...music.Event) []music.Event {
	return append(before, music.Event{Message: music.NoteOn(channel, pitch, velocity)}, music.Event{At: time.Second / 4, Message: music.NoteOff(channel, pitch)})
}

func entryOf(t *testing.T, path string, parts ...midifile.Part) *Entry {
	t.Helper()
	entry, err := readEntry("root", filepath.Join("root", path), func() (*midifile.File, error) { return midifile.New(120, music.CommonTime, parts...), nil })
	if err != nil {
		t.Fatal(err)
	}
	return entry
}

func TestComposersAreFoundWhereverPeopleKeepThem(t *testing.T) {
	for _, c := range []struct{ path, track, want string }{
		{"Chopin/Etudes/op10.mid", "", "Chopin"},
		{"2019/classical/Erik_Satie/1.mid", "", "Erik Satie"},
		{"misc/Gabriel Fauré - Pavane.MID", "", "Gabriel Fauré"},
		{"brahms-lc57.mid", "", "brahms"},
		{"misc/x.mid", "Composer: Dvo\xf8\xe1k\x1b", "Dvoøák"},
		{"jazz/bebop-134.mid", "", ""},
		{"take 3.mid", "", ""},
	} {
		if got := entryOf(t, c.path, midifile.Part{Name: c.track, Events: played(0, 60, 80)}).Composer(); got != c.want {
			t.Errorf("%s is by %q, want %q", c.path, got, c.want)
		}
	}
}

func TestNearNamesMergeIntoTheCommonest(t *testing.T) {
	c := MergeComposers([]string{
		"Rachmaninoff", "Rachmaninoff", "Rachmaninov", "RACHMANINOFF", "Antonín Dvořák", "Dvorak, Antonin", "Faure\u0301", "Fauré",
		"Bach", "Beach", "Schubert", "Schumann", "", "",
	}, NameDistance)
	want := []Merge{{"Dvorak, Antonin", "Antonín Dvořák", 0}, {"Fauré", "Faure\u0301", 0}, {"RACHMANINOFF", "Rachmaninoff", 0}, {"Rachmaninov", "Rachmaninoff", 2.0 / 12}}
	if diff := cmp.Diff(want, c.Merges); diff != "" {
		t.Error(diff)
	}
	if !c.Is("Dvorak, Antonin", "dvorak") || !c.Is("Rachmaninov", "rachmaninof") || c.Is("Beach", "bach") || c.Is("", "") {
		t.Error("selection by name is wrong")
	}
}

func TestTracksAreMatchedByNameAndThenByProgram(t *testing.T) {
	for name, want := range map[string]Instrument{
		"Violino II": "violin", "VIOLA": "viola", "Violoncelo": "cello", "Bass Clarinet": "clarinet", "Alto Sax": "saxophone", "Flöte": "flute",
		"Double Bass": "contrabass", "Bass Guitar": "bass", "English Horn": "oboe", "Sopran": "voice", "Track 1": "trumpet", "": "trumpet",
	} {
		trumpet := music.Event{Message: music.Message{Status: music.StatusProgram | 2, Data1: 56}}
		if e := entryOf(t, "a.mid", midifile.Part{Name: name, Events: played(2, 60, 80, trumpet)}); e.Instrument(e.Notes[0]) != want {
			t.Errorf("%q is %s, want %s", name, e.Instrument(e.Notes[0]), want)
		}
	}
	if _, err := ParseInstrument("kazoo"); err == nil {
		t.Error("a kazoo was accepted")
	}
}

func TestRollsKeepEveryPitchWithItsVelocity(t *testing.T) {
	e := entryOf(t, "a.mid", midifile.Part{Name: "Organ", Events: slices.Concat(played(0, 0, 33), played(0, 127, 127))},
		midifile.Part{Events: played(1, 60, 70)}, midifile.Part{Events: played(music.DrumChannel, 36, 99)})
	want := map[Instrument][]uint8{"organ": make([]uint8, 2*pitches), "piano": make([]uint8, 2*pitches)}
	for _, step := range []int{0, pitches} {
		want["organ"][step], want["organ"][step+127], want["piano"][step+60] = 33, 127, 70
	}
	if diff := cmp.Diff(want, e.Rolls()); diff != "" {
		t.Error(diff)
	}
	if got := e.Tally(); got != (Tally{Pieces: 1, Notes: 3, Seconds: 0.25, OffPiano: 2, DrumNotes: 1}) {
		t.Errorf("the tally is %+v", got)
	}
	if e.Keep([]Instrument{"piano"}); len(e.Notes) != 1 || e.Notes[0].Pitch != 60 {
		t.Errorf("the piano's notes are %v", e.Notes)
	}
}

func FuzzNamesStayShortPrintableText(f *testing.F) {
	f.Add("Composer: Dvo\xf8\xe1k\x1b[2J")
	f.Add(strings.Repeat("Flöte ", 30))
	f.Fuzz(func(t *testing.T, name string) {
		e := entryOf(t, "a.mid", midifile.Part{Name: name, Events: played(0, 60, 80)})
		if got := e.Composer(); len(got) > longestName || !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) || e.Instrument(e.Notes[0]) == "" {
			t.Errorf("%q gives the composer %q and the instrument %q", name, got, e.Instrument(e.Notes[0]))
		}
	})
}
