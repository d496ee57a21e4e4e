// Package demo holds a short built-in phrase, and plays it through each mode.
package demo

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/render"
	"continuo/model/ear"
	"continuo/model/harmony"
	"continuo/model/music"
	"continuo/ports/midifile"
)

// Tempo is the phrase's, in quarter notes a minute.
const Tempo = 100

// The phrase: eight bars of tune as pitch and length in eighths, over a bass and three keys for each bar.
var (
	tune = [][2]int{
		{76, 3}, {74, 1}, {72, 2}, {79, 2}, {76, 3}, {74, 1}, {72, 4},
		{69, 1}, {72, 1}, {77, 2}, {76, 2}, {72, 2}, {74, 6}, {71, 1}, {74, 1},
		{76, 3}, {79, 1}, {84, 2}, {79, 2}, {81, 3}, {79, 1}, {77, 2}, {72, 2},
		{74, 2}, {77, 2}, {74, 2}, {71, 2}, {72, 8},
	}
	chords = [][4]music.Pitch{
		{48, 55, 60, 64}, {45, 57, 60, 64}, {41, 57, 60, 65}, {43, 55, 59, 62},
		{48, 55, 60, 64}, {41, 57, 60, 65}, {43, 53, 59, 62}, {48, 55, 60, 64},
	}
)

// Melody returns the tune alone.
func Melody() (notes []music.Note) {
	var at music.Beats
	for _, note := range tune {
		end := at + music.Beats(note[1])/2
		notes, at = append(notes, music.Note{Start: at, End: end, Pitch: music.Pitch(note[0]), Velocity: 92}), end
	}
	return notes
}

// Phrase returns the tune with its chords, in time order.
func Phrase() []music.Note {
	notes := Melody()
	for bar, chord := range chords {
		at := music.Beats(4 * bar)
		notes = append(notes, music.Note{Start: at, End: at + 4, Pitch: chord[0], Velocity: 76})
		for _, p := range chord[1:] {
			notes = append(notes, music.Note{Start: at, End: at + 2, Pitch: p, Velocity: 66}, music.Note{Start: at + 2, End: at + 4, Pitch: p, Velocity: 60})
		}
	}
	slices.SortStableFunc(notes, func(a, b music.Note) int { return int(a.Start.Step() - b.Start.Step()) })
	return notes
}

// Scene is the phrase in one mode.
type Scene struct {
	Title  string   `json:"title"`
	Bar    int      `json:"bar"` // where it starts in the file
	Chords []string `json:"chords"`
}

// Run plays the scenes one after another into one file.
func Run(mind *engine.Mind, base configs.Settings) (scenes []Scene, file *midifile.File, err error) {
	var all render.Performance
	var at time.Duration
	const bar = 4 * time.Minute / Tempo
	for _, scene := range []struct {
		title     string
		notes     []music.Note
		mode      configs.Mode
		transform harmony.Transform
		amount    float64
	}{
		{"the phrase", Phrase(), configs.Suggest, harmony.None, 0},
		{"continue: the phrase, then an answer", Phrase(), configs.Continue, harmony.None, 0},
		{"reharmonise: substitute", Phrase(), configs.Reharmonise, harmony.Substitute, 0.6},
		{"reharmonise: enrich", Phrase(), configs.Reharmonise, harmony.Enrich, 0.8},
		{"reharmonise: darken", Phrase(), configs.Reharmonise, harmony.Darken, 1},
		{"accompany: chords for the tune alone", Melody(), configs.Accompany, harmony.None, 0},
	} {
		settings := base
		settings.Mode, settings.Transform, settings.Amount, settings.Thru = scene.mode, harmony.Chain{scene.transform}, scene.amount, configs.ThruOn
		if scene.transform == harmony.Darken {
			settings.Keep = harmony.KeepNone
		}
		input := midifile.FromPiece(&music.Piece{Notes: scene.notes}, Tempo)
		performance, err := render.Perform(input, mind, settings)
		if err != nil {
			return nil, nil, err
		}
		scenes = append(scenes, Scene{scene.title, int(at/bar) + 1, chordsOf(performance, input, scene.mode)})
		start := at
		for _, e := range performance.Played {
			e.At += start
			all.Played, at = append(all.Played, e), (e.At+bar*3/2)/bar*bar
		}
		if scene.mode == configs.Suggest {
			scenes = append(scenes, suggest(mind, base))
		}
	}
	return scenes, all.File(midifile.New(Tempo, music.CommonTime)), nil
}

func chordsOf(p *render.Performance, input *midifile.File, mode configs.Mode) (names []string) {
	shown := map[configs.Mode]engine.ReportKind{configs.Reharmonise: engine.Reharmonised, configs.Accompany: engine.Accompanied}[mode]
	if mode == configs.Continue {
		piece := p.File(input).Piece("")
		for _, span := range ear.Analyse(ear.Frames(piece.Notes, nil), piece.Place) {
			if int(span.To) > 16*len(chords)+8 {
				names = append(names, span.Chord.String())
			}
		}
		return names
	}
	for _, r := range p.Reports {
		if r.Kind == shown {
			names = append(names, r.Chord.Name(r.Key))
		}
	}
	return names
}

func suggest(mind *engine.Mind, settings configs.Settings) Scene {
	e, scene := engine.New(mind, settings, engine.Discard{}), Scene{Title: "suggest: after its first three chords", Bar: 1}
	for _, chord := range chords[:3] {
		e.Hear(0, music.KeysOf(chord[:]...))
	}
	for _, p := range e.Predict(make([]engine.Prediction, 3)) {
		scene.Chords = append(scene.Chords, fmt.Sprintf("%s (%.0f%%)", p.Chord.Name(e.Key()), 100*p.Chance))
	}
	return scene
}

func (s Scene) String() string {
	return fmt.Sprintf("bar %-3d %s\n        %s\n", s.Bar, s.Title, strings.Join(s.Chords, "  "))
}
