package music

import (
	"fmt"
	"strings"
)

// Key is a tonality. The zero value is C major.
type Key struct {
	Tonic Class
	Minor bool
}

// ParseKey reads "Eb major", "e♭ MINOR", "F#m", "B flat minor" or a bare tonic, which is major.
func ParseKey(text string) (Key, error) {
	plain := strings.NewReplacer(" ", "", "-", "", "_", "").Replace(text)
	upperM := strings.HasSuffix(plain, "M")
	tonic, mode, ok := cutNoteName(strings.NewReplacer("flat", "b", "sharp", "#").Replace(strings.ToLower(plain)))
	switch {
	case ok && (mode == "" || mode == "maj" || mode == "major" || mode == "m" && upperM):
		return Key{Tonic: Class(0).Up(tonic)}, nil
	case ok && (mode == "m" || mode == "min" || mode == "minor"):
		return Key{Class(0).Up(tonic), true}, nil
	}
	return Key{}, fmt.Errorf("%q is not a key: write it like Eb major or F# minor", text)
}

// Scale returns the seven notes of the key signature.
func (k Key) Scale() Classes {
	return ClassesOf(0, 2, 4, 5, 7, 9, 11).Up(int(k.relativeMajor()))
}

// Chord returns the tonic triad.
func (k Key) Chord() Chord {
	if k.Minor {
		return RootPosition(k.Tonic, Minor)
	}
	return RootPosition(k.Tonic, Major)
}

func (k Key) String() string {
	if k.Minor {
		return k.Spell(k.Tonic) + " minor"
	}
	return k.Spell(k.Tonic) + " major"
}

func (k Key) relativeMajor() Class {
	if k.Minor {
		return k.Tonic.Up(3)
	}
	return k.Tonic
}

// lineOfFifths runs from Fb; C is at naturalC.
var lineOfFifths = strings.Fields("Fb Cb Gb Db Ab Eb Bb F C G D A E B F# C# G# D# A# E# B#")

const naturalC = 8

// Spell names a pitch class with the accidental that the key suggests.
func (k Key) Spell(c Class) string { return k.spellFrom(c, -4) }

// spellRoot leans to flats for major chords (Db in C) and to sharps for
// diminished ones (G#dim in C), as lead sheets do.
func (k Key) spellRoot(c Chord) string {
	switch c.Quality.Triad() {
	case Diminished:
		return k.spellFrom(c.Root, -1)
	case Minor:
		return k.spellFrom(c.Root, -3)
	default:
		return k.spellFrom(c.Root, -5)
	}
}

// spellFrom picks the spelling among the twelve fifths that begin flattest
// fifths from the key signature's own tonic.
func (k Key) spellFrom(c Class, flattest int) string {
	sharps := (int(k.relativeMajor())*7+5)%12 - 5
	if k.Minor && sharps == 6 {
		sharps = -6 // Eb minor, not D# minor
	}
	first := sharps + flattest
	return plainSpelling(first + int(Class(int(c)*7).Up(-first)))
}

// plainSpelling avoids Cb, Fb, E#, B# and double accidentals.
func plainSpelling(fifths int) string {
	for fifths < -6 {
		fifths += 12
	}
	for fifths > 10 {
		fifths -= 12
	}
	return lineOfFifths[naturalC+fifths]
}

// spellAbove spells a slash chord's bass from its root, so that E's third is G#.
func spellAbove(root string, interval int, in Key) string {
	for i, name := range lineOfFifths {
		if name == root {
			return plainSpelling(i - naturalC + (interval*7+6)%12 - 6)
		}
	}
	return in.Spell(Class(interval))
}
