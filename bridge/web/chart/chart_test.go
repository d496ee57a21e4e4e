package chart

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
	"testing"

	"continuo/model/atlas"
	"continuo/model/music"
	"continuo/model/tsne"
)

const markup = `=</script></title><img src=x onerror="alert(1)">&`

func encode(t *testing.T, extension string) []byte {
	chord := ChordOf(atlas.Spot{Keys: music.KeysOf(57, 60, 64), Flat: tsne.Place{0.5, -0.25}}, music.Key{})
	sheet := &Sheet{Map{families, []Chord{chord}, []Chord{chord}}, &Route{Title: markup + "\x1b\xff", Steps: []Step{{Beat: 2.5, Length: 3, Played: chord}}}}
	data, err := Formats[extension](sheet)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSVGIsWellFormedAndKeepsNamesAsText(t *testing.T) {
	var svg struct {
		Title string `xml:"title"`
	}
	data := encode(t, ".svg")
	if err := xml.Unmarshal(data, &svg); err != nil || !strings.HasPrefix(svg.Title, markup) || bytes.Contains(data, []byte("%!")) {
		t.Errorf("error %v in:\n%s", err, data)
	}
	if !bytes.Contains(data, []byte(`<circle cx="725.0" cy="672.5" r="4"`)) {
		t.Errorf("the path is not on its chord in:\n%s", data)
	}
}

func TestHTMLIsSelfContainedAndKeepsNamesAsText(t *testing.T) {
	if found := regexp.MustCompile(`(?m)<img|<link|<script src|^import |https?://`).Find(encode(t, ".html")); found != nil {
		t.Errorf("the file holds %q", found)
	}
}

func TestCSVListsTheMapAndThePath(t *testing.T) {
	rows, err := csv.NewReader(bytes.NewReader(encode(t, ".csv"))).ReadAll()
	if err != nil || len(rows) != 3 || !slices.Equal(rows[2][:8], []string{"path", "2.5", "3.0000", "Am", "57 60 64", "minor", "0.5000", "-0.2500"}) {
		t.Errorf("rows %q, error %v", rows, err)
	}
}

func TestFamilies(t *testing.T) {
	for name, want := range map[string]string{
		"Cmaj7": "major", "Cm9": "minor", "C13": "dominant", "Cm7b5": "diminished", "Caug": "augmented", "C7sus4": "suspended", "C5": "two notes",
	} {
		chord, err := music.ParseChord(name)
		if got := familyOf(chord.Voicing(), chord.Quality); err != nil || got != want {
			t.Errorf("%s is %s, not %s; error %v", name, got, want, err)
		}
	}
}
