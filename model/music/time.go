package music

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Beats is a position or a length in quarter notes.
type Beats float64

// Step counts frames, which are sixteenth notes.
type Step int

// StepsPerBeat is the number of frames in a quarter note.
const StepsPerBeat = 4

// Step returns the nearest frame.
func (b Beats) Step() Step { return Step(math.Floor(float64(b)*StepsPerBeat + 0.5)) }

// Beats returns where the frame falls.
func (s Step) Beats() Beats { return Beats(s) / StepsPerBeat }

// Mod returns s modulo n, never negative.
func (s Step) Mod(n Step) Step { return (s%n + n) % n }

// Metre is a time signature.
type Metre struct{ Count, Unit int }

// CommonTime is 4/4.
var CommonTime = Metre{4, 4}

// ParseMetre reads "6/8", or a bare count of quarter notes.
func ParseMetre(text string) (Metre, error) {
	top, bottom, found := strings.Cut(strings.ReplaceAll(text, " ", ""), "/")
	if !found {
		bottom = "4"
	}
	count, _ := strconv.Atoi(top)
	unit, _ := strconv.Atoi(bottom)
	if m := (Metre{count, unit}); m.Valid() {
		return m, nil
	}
	return Metre{}, fmt.Errorf("%q is not a metre: write it like 4/4 or 6/8, with 1 to 32 over 1, 2, 4, 8 or 16", text)
}

// Valid reports whether a bar is a whole number of frames.
func (m Metre) Valid() bool {
	return m.Count >= 1 && m.Count <= 32 && m.Unit >= 1 && 16%m.Unit == 0
}

// Bar returns the length of a bar.
func (m Metre) Bar() Step { return Step(m.Count * 16 / m.Unit) }

// Pulse returns the length of the felt beat: a dotted quarter in 6/8, 9/8 and 12/8.
func (m Metre) Pulse() Step {
	if m.Unit == 8 && m.Count%3 == 0 {
		return 6
	}
	return StepsPerBeat
}

// Place locates a frame counted from a downbeat.
func (m Metre) Place(s Step) Place { return Place{s.Mod(m.Bar()), m.Bar(), m.Pulse()} }

func (m Metre) String() string { return fmt.Sprintf("%d/%d", m.Count, m.Unit) }

// Place is where a frame falls. Bar is zero when the downbeat is unknown, and
// the zero Place means that there is no pulse at all.
type Place struct{ Step, Bar, Pulse Step }

// PulseOnly forgets where the downbeat is.
func (p Place) PulseOnly() Place {
	if p.Pulse == 0 {
		return p
	}
	return Place{Step: p.Step % p.Pulse, Pulse: p.Pulse}
}

// OnPulse reports whether the frame is on a felt beat.
func (p Place) OnPulse() bool { return p.Pulse > 0 && p.Step%p.Pulse == 0 }

// Downbeat reports whether the frame starts a bar.
func (p Place) Downbeat() bool { return p.Bar > 0 && p.Step == 0 }

// Strong reports whether the frame starts a bar, or the second half of an even one.
func (p Place) Strong() bool { return p.Downbeat() || p.OnPulse() && 2*p.Step == p.Bar }
