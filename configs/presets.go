package configs

import (
	"fmt"
	"slices"
	"strings"
)

// Preset is a named sound. Choosing it sets what it names, leaves the other
// Setup rows alone, and returns the rest to their defaults, so that it sounds
// the same whichever preset came before.
type Preset struct {
	Name   string `json:"name"`
	Help   string `json:"help"`
	Change Change `json:"-"`
}

// Presets is a list of presets with different names.
type Presets []*Preset

// BuiltIn holds the presets that need no config file. It is read-only.
var BuiltIn = Presets{
	builtIn("default", "Answers when you pause."),
	builtIn("fours", "Trades four bars at a time with you, in a jazz style.", "trigger=bars", "bars=4", "style=jazz", "adventure=0.6", "yield=duck"),
	builtIn("soloist", "Answers with a single line.", "voices=1", "adventure=0.6"),
	builtIn("band", "Plays bass and chords under your tune.", "mode=accompany", "style=pop", "adventure=0.3"),
	builtIn("bassist", "Plays a bass line under you.", "mode=accompany", "parts=bass"),
	builtIn("hymn", "Sets your tune as a chorale.", "mode=accompany", "style=chorale", "adventure=0.2"),
	builtIn("lounge", "Adds sevenths, ninths and substitutions under your melody.", "mode=reharmonise", "transform=substitute+enrich", "style=jazz", "amount=0.7"),
	builtIn("noir", "Turns your chords dark and rich.", "mode=reharmonise", "transform=darken+enrich", "amount=0.8"),
	builtIn("sunrise", "Turns your chords bright and open.", "mode=reharmonise", "transform=brighten+widen", "amount=0.8"),
	builtIn("negative", "Mirrors every voice: negative harmony.", "mode=reharmonise", "transform=mirror", "amount=1", "keep=none"),
	builtIn("coach", "Plays nothing, and suggests the next chord.", "mode=suggest"),
}

func newPreset(name, help string) *Preset {
	p := &Preset{Name: name, Help: help, Change: Change{values: Defaults()}}
	for _, row := range Table {
		if !row.Setup {
			p.Change.rows |= row.bit
		}
	}
	return p
}

func builtIn(name, help string, assignments ...string) *Preset {
	p := newPreset(name, help)
	for _, assignment := range assignments {
		if err := p.Change.Assign(assignment); err != nil {
			panic(err)
		}
	}
	return p
}

// Find returns the preset with that name in any letter case.
func (list Presets) Find(name string) (*Preset, error) {
	if i := list.index(name); i >= 0 {
		return list[i], nil
	}
	names := make([]string, len(list))
	for i, p := range list {
		names[i] = p.Name
	}
	return nil, fmt.Errorf("there is no preset called %s%s; choose %s", Quote(name), DidYouMean(name, names), ListOf(names))
}

// Has reports whether Find would succeed.
func (list Presets) Has(name string) bool { return list.index(name) >= 0 }

func (list Presets) index(name string) int {
	return slices.IndexFunc(list, func(p *Preset) bool { return strings.EqualFold(p.Name, strings.TrimSpace(name)) })
}

// with returns a list in which p is added, or replaces its namesake.
func (list Presets) with(p *Preset) Presets {
	list = slices.Clone(list)
	if i := list.index(p.Name); i >= 0 {
		list[i] = p
		return list
	}
	return append(list, p)
}
