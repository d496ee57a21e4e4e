package music

import (
	"fmt"
	"strings"
)

// Chord is a chord by name, such as F#m7/A.
type Chord struct {
	Root    Class
	Quality Quality
	Bass    Class
}

// RootPosition returns the chord with its root in the bass.
func RootPosition(root Class, q Quality) Chord { return Chord{root, q, root} }

// Tones returns the chord's pitch classes, its bass included.
func (c Chord) Tones() Classes { return c.Quality.Tones().Up(int(c.Root)).With(c.Bass) }

// SameTriad reports whether two chords differ only in their bass and added notes.
func (c Chord) SameTriad(o Chord) bool {
	return c.Root == o.Root && c.Quality.Triad() == o.Quality.Triad()
}

// Up transposes the chord.
func (c Chord) Up(semitones int) Chord {
	return Chord{c.Root.Up(semitones), c.Quality, c.Bass.Up(semitones)}
}

// Voicing returns a plain two-handed voicing: the bass in the octave below C3,
// and the tones close together from G3 up.
func (c Chord) Voicing() Keys {
	return c.Quality.Tones().Up(int(c.Root)).From(55).With(36 + Pitch(c.Bass))
}

// Comping is Voicing with the root or the fifth on top. The top note is heard
// as the tune, and a third or a seventh kept there would fix the chord's colour.
func (c Chord) Comping() Keys {
	tones := c.Quality.Tones().Up(int(c.Root))
	top := (tones & ClassesOf(0, 7).Up(int(c.Root))).From(62).Lowest()
	return tones.From(top - 11).With(36 + Pitch(c.Bass))
}

// Name spells the chord as it would be written in the given key.
func (c Chord) Name(in Key) string {
	root := in.spellRoot(c)
	if c.Bass == c.Root {
		return root + c.Quality.String()
	}
	return root + c.Quality.String() + "/" + spellAbove(root, c.Bass.Above(c.Root), in)
}

// Spell names the keys of a voicing from the chord's root, as in "E2 G#3 B3".
func (c Chord) Spell(keys Keys, in Key) string {
	var names []string
	for p := range keys.All() {
		names = append(names, fmt.Sprint(spellAbove(in.spellRoot(c), p.Class().Above(c.Root), in), int(p)/12-1))
	}
	return strings.Join(names, " ")
}

func (c Chord) String() string { return c.Name(Key{}) }

// NameOf names a set of keys; silence is "N.C.".
func NameOf(keys Keys, in Key) string {
	if keys.Empty() {
		return "N.C."
	}
	return Identify(keys).Name(in)
}

// Identify returns the name that best fits the keys, which must not be empty.
// A missing fifth costs little, and the bass settles ties such as C6 and Am7.
func Identify(keys Keys) Chord {
	present, bass := keys.Classes(), keys.Lowest().Class()
	upper := keys.Without(keys.Lowest()).Classes()
	best, lowestCost := Chord{}, float32(1e9)
	for root := range present.All() {
		heard, base := present.Up(-int(root)), float32(0.45)
		if root == bass {
			base = 0
		}
		pedal := heard &^ upper.Up(-int(root)) // a bass that nothing doubles may be a slash note
		for q := range Quality(Qualities) {
			tones := qualities[q].tones
			missing, foreign := tones&^heard, heard&^tones
			cost := base + qualities[q].rarity + float32((missing &^ perfectFifth).Count()) + 1.2*float32(foreign.Count())
			if missing&perfectFifth != 0 {
				cost += 0.3
			}
			if foreign&pedal != 0 && upper.Count() >= 3 {
				cost -= 0.7
			}
			if cost < lowestCost {
				best, lowestCost = Chord{root, q, bass}, cost
			}
		}
	}
	return best
}

const perfectFifth Classes = 1 << 7

// Symbol numbers the chords that a network can name: a root and a basic quality.
type Symbol int

const (
	// Symbols is the number of symbols.
	Symbols = 12 * BasicQualities
	// NoSymbol stands where there is no chord to name.
	NoSymbol Symbol = -1
)

// Symbol drops the chord's bass and extensions.
func (c Chord) Symbol() Symbol { return Symbol(int(c.Root)*BasicQualities + int(c.Quality.Basic())) }

// Chord returns the symbol in root position.
func (s Symbol) Chord() Chord {
	return RootPosition(Class(int(s)/BasicQualities), Quality(int(s)%BasicQualities))
}

// SymbolOf names the keys, or returns NoSymbol if they hold under two pitch classes.
func SymbolOf(keys Keys) Symbol {
	if keys.Classes().Count() < 2 {
		return NoSymbol
	}
	return Identify(keys).Symbol()
}
