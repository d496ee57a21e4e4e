// Package music holds the vocabulary that the rest of Continuo shares: pitches,
// chords, keys, musical time and MIDI messages. It imports nothing of ours.
package music

import (
	"fmt"
	"iter"
	"math/bits"
	"strconv"
	"strings"
)

// Pitch is a MIDI note number, 0 to 127. Middle C, C4, is 60.
type Pitch int

// The piano's range, which is what the networks see.
const (
	LowestKey  Pitch = 21
	HighestKey Pitch = 108
	PianoKeys        = 88
)

// Class returns the pitch without its octave.
func (p Pitch) Class() Class { return Class(0).Up(int(p)) }

// Within moves p by octaves into low..high. A range under an octave wide may
// hold no such pitch; the result is then the nearest one below high.
func (p Pitch) Within(low, high Pitch) Pitch {
	for p < low {
		p += 12
	}
	for p > high {
		p -= 12
	}
	return p
}

func (p Pitch) String() string { return p.Class().String() + strconv.Itoa(int(p)/12-1) }

// ParsePitch reads a MIDI number ("60") or a name with its octave ("C4", "b♭2").
func ParsePitch(text string) (Pitch, error) {
	text = strings.TrimSpace(text)
	number, err := strconv.Atoi(text)
	if offset, rest, ok := cutNoteName(text); ok {
		number, err = strconv.Atoi(rest)
		number = (min(max(number, -9), 99)+1)*12 + offset
	}
	if err != nil || number < 0 || number > 127 {
		return 0, fmt.Errorf("%q is not a pitch: use 0 to 127, or a name such as C4", text)
	}
	return Pitch(number), nil
}

// Class is a pitch class, counted in semitones from C.
type Class int

// Up returns the class that many semitones higher; negative goes down.
func (c Class) Up(semitones int) Class { return Class(((int(c)+semitones)%12 + 12) % 12) }

// Above returns the interval from root up to c, 0 to 11.
func (c Class) Above(root Class) int { return int(c.Up(-int(root))) }

// Nearest returns the pitch of this class closest to p, the lower one on a tie.
func (c Class) Nearest(p Pitch) Pitch { return p + Pitch((c.Above(p.Class())+6)%12-6) }

func (c Class) String() string { return Key{}.Spell(c) }

// cutNoteName reads a letter and its accidentals. The offset is in semitones
// from the C of the written octave, so Cb gives -1.
func cutNoteName(text string) (offset int, rest string, ok bool) {
	if text == "" {
		return 0, "", false
	}
	offset = strings.IndexByte("c d ef g a b", text[0]|0x20)
	if offset < 0 || text[0] < 'A' {
		return 0, text, false
	}
	rest = text[1:]
	for _, mark := range []struct {
		text string
		step int
	}{{"##", 2}, {"bb", -2}, {"#", 1}, {"♯", 1}, {"b", -1}, {"B", -1}, {"♭", -1}, {"♮", 0}} {
		if after, found := strings.CutPrefix(rest, mark.text); found {
			return offset + mark.step, after, true
		}
	}
	return offset, rest, true
}

// Classes is a set of pitch classes; bit 0 is C.
type Classes uint16

// AllClasses is the chromatic scale.
const AllClasses Classes = 1<<12 - 1

// ClassesOf builds a set from semitones above C.
func ClassesOf(semitones ...int) Classes {
	var set Classes
	for _, s := range semitones {
		set = set.With(Class(0).Up(s))
	}
	return set
}

// Has reports whether c is in the set.
func (s Classes) Has(c Class) bool { return s>>uint(c)&1 != 0 }

// With returns the set with c added.
func (s Classes) With(c Class) Classes { return s | 1<<uint(c) }

// Count returns the size of the set.
func (s Classes) Count() int { return bits.OnesCount16(uint16(s)) }

// Up transposes the set.
func (s Classes) Up(semitones int) Classes {
	n := uint(Class(0).Up(semitones))
	return (s<<n | s>>(12-n)) & AllClasses
}

// Neighbours returns the classes outside the set that lie a semitone from one inside it.
func (s Classes) Neighbours() Classes { return (s.Up(1) | s.Up(-1)) &^ s }

// All yields the classes from C upward.
func (s Classes) All() iter.Seq[Class] {
	return func(yield func(Class) bool) {
		for rest := uint16(s); rest != 0; rest &= rest - 1 {
			if !yield(Class(bits.TrailingZeros16(rest))) {
				return
			}
		}
	}
}

// Snap returns the pitch nearest to p whose class is in the set, the lower one
// on a tie, so a higher p never gives a lower result. An empty set returns p.
func (s Classes) Snap(p Pitch) Pitch {
	for distance := range Pitch(12) {
		if p-distance >= 0 && s.Has((p - distance).Class()) {
			return p - distance
		}
		if p+distance <= 127 && s.Has((p + distance).Class()) {
			return p + distance
		}
	}
	return p
}
