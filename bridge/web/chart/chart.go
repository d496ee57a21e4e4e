// Package chart puts a chord map and a path into the forms that people see:
// JSON for the page, and HTML, SVG and CSV files.
package chart

import (
	"math"

	"continuo/model/atlas"
	"continuo/model/music"
	"continuo/model/tsne"
)

// Family is a group of chord qualities that share a colour.
type Family struct {
	Name   string `json:"name"`
	Colour string `json:"colour"`
}

// families is in the order of the legend. Amber and teal are kept for the paths.
var families = []Family{
	{"major", "#e2857a"}, {"minor", "#6f9bf0"}, {"dominant", "#a9c463"}, {"diminished", "#b98ae6"},
	{"augmented", "#f07fc0"}, {"suspended", "#5fae8b"}, {"two notes", "#8891a5"}, {"single note", "#f2f4f8"},
}

func familyOf(keys music.Keys, q music.Quality) string {
	switch classes, basic := keys.Classes().Count(), q.Basic(); {
	case classes == 1:
		return "single note"
	case classes == 2:
		return "two notes"
	case basic == music.Dominant7:
		return "dominant"
	case basic == music.Sus2 || basic == music.Sus4 || basic == music.Dominant7Sus4:
		return "suspended"
	}
	switch q.Triad() {
	case music.Minor:
		return "minor"
	case music.Diminished:
		return "diminished"
	case music.Augmented:
		return "augmented"
	}
	return "major"
}

// Chord is a named spot on the map.
type Chord struct {
	Name   string        `json:"name"`
	Keys   []music.Pitch `json:"keys"`
	Root   music.Class   `json:"root"`
	Family string        `json:"family"`
	Flat   tsne.Place    `json:"flat"`
	Solid  tsne.Place    `json:"solid"`
	Fifths tsne.Place    `json:"fifths"`
}

// ChordOf names a spot as it would be written in a key.
func ChordOf(spot atlas.Spot, in music.Key) Chord {
	chord := music.Identify(spot.Keys)
	return Chord{
		chord.Name(in), spot.Keys.Pitches(), chord.Root, familyOf(spot.Keys, chord.Quality),
		rounded(spot.Flat), rounded(spot.Solid), rounded(spot.Fifths),
	}
}

func rounded(p tsne.Place) tsne.Place {
	for d := range p {
		p[d] = float32(math.Round(float64(p[d])*1e4) / 1e4)
	}
	return p
}

// Map is every chord of an atlas.
type Map struct {
	Families  []Family `json:"families"`
	Chords    []Chord  `json:"chords"`
	Landmarks []Chord  `json:"landmarks"` // the major and minor triads, which are labelled
}

// MapOf names an atlas's chords.
func MapOf(a *atlas.Atlas) Map {
	m := Map{Families: families}
	for _, spot := range a.Spots {
		m.Chords = append(m.Chords, ChordOf(spot, music.Key{}))
	}
	for _, q := range []music.Quality{music.Major, music.Minor} {
		for root := range 12 {
			m.Landmarks = append(m.Landmarks, ChordOf(a.Amid(q.Tones().From(48).Up(root-5)), music.Key{}))
		}
	}
	return m
}

// Step is one chord of a path, with what a transform makes of it.
type Step struct {
	Beat   music.Beats `json:"beat"`
	Length float64     `json:"length"` // from the step before, in the space
	Played Chord       `json:"played"`
	Twin   *Chord      `json:"twin,omitempty"`
}

// Route is a piece's path.
type Route struct {
	Title   string        `json:"title"`
	Key     string        `json:"key"`
	Figures atlas.Figures `json:"figures"`
	Steps   []Step        `json:"steps"`
}

// RouteOf places a path on the map. If twin is not nil, it holds keys for each stop.
func RouteOf(a *atlas.Atlas, title string, path atlas.Path, twin []music.Keys) *Route {
	placed := map[music.Keys]*Chord{}
	place := func(keys music.Keys) *Chord {
		if placed[keys] == nil {
			chord := ChordOf(a.Place(keys), path.Key)
			placed[keys] = &chord
		}
		return placed[keys]
	}
	figures, lengths := a.Measure(path)
	route := &Route{title, path.Key.String(), figures, make([]Step, len(path.Stops))}
	for i, stop := range path.Stops {
		route.Steps[i] = Step{Beat: stop.At, Length: lengths[i], Played: *place(stop.Keys)}
		if twin != nil && !twin[i].Empty() {
			route.Steps[i].Twin = place(twin[i])
		}
	}
	return route
}
