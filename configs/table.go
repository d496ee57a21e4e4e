package configs

import (
	"fmt"
	"time"

	"continuo/model/harmony"
	"continuo/model/music"
)

// The groups of settings, in the order of the Table.
const (
	groupGeneral     = "General"
	groupAnswer      = "Answers"
	groupAccompany   = "Accompaniment"
	groupReharmonise = "Reharmonisation"
	groupNotes       = "Notes"
	groupTime        = "Time"
)

const millisecond = float64(time.Millisecond)

// Table lists every setting. Flags, the config file, OSC, MIDI learn, the page
// and the manual all derive from it. It is read-only.
var Table = finish(
	choice(Setting{
		Name: "mode", Group: groupGeneral, Choices: modeNames[:],
		Help: "What Continuo plays. In suggest it plays nothing of its own.",
	}, func(s *Settings) *Mode { return &s.Mode }),
	choice(Setting{
		Name: "style", Group: groupGeneral, Choices: music.StyleNames[:],
		Help: "The kind of music to expect; auto follows whichever explains your playing best.",
	}, func(s *Settings) *music.Style { return &s.Style }),
	number(Setting{
		Name: "adventure", Group: groupGeneral, Kind: Number, Max: 1,
		Help: "From the likeliest notes and chords to surprising ones.",
	}, 1, func(s *Settings) *float64 { return &s.Adventure }),
	seed(Setting{
		Name: "seed", Group: groupGeneral, Setup: true,
		Help: "The same seed and the same playing give the same result.",
	}),
	either(Setting{
		Name: "lock", Group: groupGeneral, Choices: []string{"off", "on"},
		Help: "Repeat the last pass of a loop; reroll tries another.",
	}, func(s *Settings) *bool { return &s.Lock }),

	number(Setting{
		Name: "bars", Group: groupAnswer, Kind: Whole, Min: 1, Max: 32, Zero: "auto",
		Help: "The length of an answer; auto matches your phrase.",
	}, 1, func(s *Settings) *int { return &s.Bars }),
	choice(Setting{
		Name: "trigger", Group: groupAnswer, Choices: []string{"auto", "pause", "bars", "manual"},
		Help: "Answer at a pause, trade bars, or wait for the answer button; auto answers at a pause, and trades with a clocked part that never pauses.",
	}, func(s *Settings) *Trigger { return &s.Trigger }),
	number(Setting{
		Name: "pause", Group: groupAnswer, Kind: Number, Min: 0.25, Max: 16, Unit: "beats",
		Help: "How long all keys are up, whatever the pedal does, before an answer starts.",
	}, 1, func(s *Settings) *music.Beats { return &s.Pause }),
	choice(Setting{
		Name: "yield", Group: groupAnswer, Choices: []string{"stop", "duck", "play"},
		Help: "What an answer does when you come back in.",
	}, func(s *Settings) *Yield { return &s.Yield }),

	choice(Setting{
		Name: "parts", Group: groupAccompany, Choices: []string{"both", "bass", "chords"},
		Help: "What the accompaniment plays.",
	}, func(s *Settings) *Parts { return &s.Parts }),

	transform(Setting{
		Name: "transform", Group: groupReharmonise,
		Help: "How your chords move through the chord space; a chain such as darken+enrich applies in order.",
	}),
	number(Setting{
		Name: "amount", Group: groupReharmonise, Kind: Number, Max: 1,
		Help: "How far the transform goes; 0 passes your notes through unchanged.",
	}, 1, func(s *Settings) *float64 { return &s.Amount }),
	choice(Setting{
		Name: "keep", Group: groupReharmonise, Choices: []string{"melody", "bass", "both", "none"},
		Help: "The voices that stay as you played them.",
	}, func(s *Settings) *harmony.Keep { return &s.Keep }),
	pitch(Setting{
		Name: "split", Group: groupReharmonise, Min: 1, Zero: "auto", Setup: true,
		Help: "Every key above this one is melody; auto tracks the top line.",
	}, func(s *Settings) *music.Pitch { return &s.Split }, func(*Settings) {}),
	number(Setting{
		Name: "gather", Group: groupReharmonise, Kind: Number, Max: 80, Unit: "ms", Setup: true,
		Help: "How long the notes of one chord may take to arrive.",
	}, millisecond, func(s *Settings) *time.Duration { return &s.Gather }),
	either(Setting{
		Name: "method", Group: groupReharmonise, Choices: []string{"ranked", "plain"},
		Help: "Rank the chords near where the transform lands by how well they fit, or take the nearest.",
	}, func(s *Settings) *bool { return &s.Plain }),
	target(Setting{
		Name: "target", Group: groupReharmonise,
		Help: "The chord that the toward transform pulls to.",
	}),
	vector(Setting{
		Name: "vector", Group: groupReharmonise,
		Help: "The movement that the vector transform makes, as it would move a chord on C.",
	}),

	choice(Setting{
		Name: "thru", Group: groupNotes, Choices: []string{"auto", "on", "off"}, Setup: true,
		Help: "Pass your own notes on; auto does so for hardware and files, but not for virtual ports, where the DAW already plays them.",
	}, func(s *Settings) *Thru { return &s.Thru }),
	number(Setting{
		Name: "channel", Group: groupNotes, Kind: Whole, Min: 1, Max: 16, Zero: "auto", Setup: true,
		Help: "The channel of generated notes; auto keeps a reharmonisation on yours, and puts answers and accompaniment on another.",
	}, 1, func(s *Settings) *int { return &s.Channel }),
	key(Setting{
		Name: "key", Group: groupNotes, Setup: true,
		Help: "Generated notes stay inside this key.",
	}),
	pitch(Setting{
		Name: "low", Group: groupNotes, Setup: true,
		Help: "The lowest generated note.",
	}, func(s *Settings) *music.Pitch { return &s.Limits.Low }, func(s *Settings) { s.Limits.High = max(s.Limits.High, s.Limits.Low) }),
	pitch(Setting{
		Name: "high", Group: groupNotes, Setup: true,
		Help: "The highest generated note.",
	}, func(s *Settings) *music.Pitch { return &s.Limits.High }, func(s *Settings) { s.Limits.Low = min(s.Limits.Low, s.Limits.High) }),
	number(Setting{
		Name: "voices", Group: groupNotes, Kind: Whole, Min: 1, Max: 16, Zero: "any",
		Help: "The most generated notes that sound at once.",
	}, 1, func(s *Settings) *int { return &s.Limits.Voices }),

	choice(Setting{
		Name: "clock", Group: groupTime, Choices: []string{"auto", "midi", "internal", "follow"}, Setup: true,
		Help: "Where the beat comes from; auto takes MIDI clock if any arrives, and otherwise follows your pulse.",
	}, func(s *Settings) *Clock { return &s.Clock }),
	number(Setting{
		Name: "tempo", Group: groupTime, Kind: Number, Min: 20, Max: 300, Unit: "BPM", Setup: true,
		Help: "The internal clock's tempo in quarter notes, and the first guess at yours.",
	}, 1, func(s *Settings) *float64 { return &s.Tempo }),
	metre(Setting{
		Name: "metre", Group: groupTime, Setup: true,
		Help: "The time signature, which MIDI clock does not carry.",
	}),
	number(Setting{
		Name: "swing", Group: groupTime, Kind: Number, Min: 50, Max: 75, Unit: "%", Zero: "auto", Setup: true,
		Help: "The share of a beat taken by its first eighth: 50 is straight, 67 is triplets, and auto follows you.",
	}, 1, func(s *Settings) *float64 { return &s.Swing }),
	number(Setting{
		Name: "offset", Group: groupTime, Kind: Number, Min: -250, Max: 250, Unit: "ms", Setup: true,
		Help: "Plays generated notes later, or earlier if negative, to make up for a synth's delay.",
	}, millisecond, func(s *Settings) *time.Duration { return &s.Offset }),
)

func finish(rows ...*Setting) []*Setting {
	defaults := Defaults()
	for i, row := range rows {
		row.bit, row.Default = 1<<i, row.format(&defaults)
	}
	return rows
}

// Names returns the name of every setting.
func Names() []string {
	names := make([]string, len(Table))
	for i, row := range Table {
		names[i] = row.Name
	}
	return names
}

// Find returns the setting with that name in any letter case.
func Find(name string) (*Setting, error) {
	spelt := Spelling(name)
	for _, row := range Table {
		if row.Name == spelt {
			return row, nil
		}
	}
	return nil, fmt.Errorf("there is no setting called %s%s", Quote(name), DidYouMean(name, Names()))
}
