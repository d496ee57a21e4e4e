package music

import (
	"hash/crc32"
	"slices"
	"sort"
	"strings"
)

// Style is a kind of music that the shipped model knows.
type Style uint8

// AnyStyle leaves the network to infer the style from what it hears.
const (
	AnyStyle Style = iota
	Pop
	Jazz
	Classical
	Chorale
	Folk
)

// StyleNames is indexed by Style.
var StyleNames = [...]string{"auto", "pop", "jazz", "classical", "chorale", "folk"}

func (s Style) String() string { return StyleNames[s] }

// StyleNamed returns the style with that name in any letter case, or AnyStyle.
func StyleNamed(name string) Style {
	for s, known := range StyleNames {
		if strings.EqualFold(name, known) {
			return Style(s)
		}
	}
	return AnyStyle
}

// Note is one note of a piece.
type Note struct {
	Start, End Beats
	Pitch      Pitch
	Velocity   uint8
	Channel    Channel
	Track      int
}

// PedalChange is the sustain pedal going down or up.
type PedalChange struct {
	At   Beats
	Down bool
}

// MetreChange starts a new bar in a new metre.
type MetreChange struct {
	At    Step
	Metre Metre
}

// Piece is pitched music in musical time. Its lists are in time order.
type Piece struct {
	Name   string
	Group  string // pieces of one group, such as takes of a tune, share a data split
	Style  Style
	Notes  []Note
	Labels []Note // chord labels as block chords; they are not part of the music
	Pedal  []PedalChange
	Metres []MetreChange
}

// Tune is a melody of at least one note, with where it is from and the fold in which it is tested.
type Tune struct {
	Piece
	Origin string
	Fold   int
}

// Pitches lists the notes' pitches.
func (t *Tune) Pitches() []Pitch {
	pitches := make([]Pitch, len(t.Notes))
	for i, n := range t.Notes {
		pitches[i] = n.Pitch
	}
	return pitches
}

// Place locates a frame in its bar. Music before any metre is in 4/4.
func (p *Piece) Place(s Step) Place {
	next := sort.Search(len(p.Metres), func(i int) bool { return p.Metres[i].At > s })
	if next == 0 {
		return CommonTime.Place(s)
	}
	return p.Metres[next-1].Metre.Place(s - p.Metres[next-1].At)
}

// Melody returns the tune: the first track if it is a single line over others,
// as in a song or a chorale, and otherwise the top line of everything.
func (p *Piece) Melody() []Note {
	if len(p.Notes) == 0 {
		return nil
	}
	first := slices.MinFunc(p.Notes, func(a, b Note) int { return a.Track - b.Track }).Track
	part := slices.DeleteFunc(slices.Clone(p.Notes), func(n Note) bool { return n.Track != first })
	if line := TopLine(part); 10*len(line) >= 9*len(part) {
		return line
	}
	return TopLine(p.Notes)
}

// TopNotes returns the notes, in time order, that are the highest sounding when
// they start. Where the tune rests, that is the top of the accompaniment.
func TopNotes(notes []Note) (line []Note) {
	for _, note := range notes {
		last := len(line) - 1
		switch {
		case last >= 0 && line[last].Start.Step() == note.Start.Step():
			if note.Pitch > line[last].Pitch {
				line[last] = note
			}
		case last < 0:
			line = append(line, note)
		case note.Pitch >= line[last].Pitch || line[last].End.Step() <= note.Start.Step():
			line[last].End = min(line[last].End, note.Start)
			line = append(line, note)
		}
	}
	return line
}

// TopLine returns the melody of notes in time order: at each onset the highest
// note, unless it sounds under a melody note that is still held or lies far
// below the line so far. The result never overlaps.
func TopLine(notes []Note) []Note {
	const together, legato, farBelow = Beats(0.06), Beats(0.13), 10
	var line []Note
	var register float64
	for i := 0; i < len(notes); {
		top, onset := notes[i], notes[i].Start
		for ; i < len(notes) && notes[i].Start-onset < together; i++ {
			if notes[i].Pitch > top.Pitch {
				top = notes[i]
			}
		}
		if len(line) == 0 {
			register = float64(top.Pitch)
		} else {
			last := &line[len(line)-1]
			covered := top.Pitch < last.Pitch && last.End > top.Start+legato
			accompaniment := float64(top.Pitch) < register-farBelow && top.Start-last.End < 4
			if covered || accompaniment {
				continue
			}
			last.End = min(last.End, top.Start)
		}
		register += 0.3 * (float64(top.Pitch) - register)
		line = append(line, top)
	}
	return line
}

// Split says what a piece may be used for.
type Split int

// Weights learn from Train, choices are made on Valid, and figures come from Test.
const (
	Test Split = iota
	Valid
	Train
)

// SplitNames is indexed by Split.
var SplitNames = [...]string{"test", "valid", "train"}

// Split deals a tenth of all groups to Test and a tenth to Valid, the same in every run.
func (p *Piece) Split() Split {
	return min(Split(crc32.ChecksumIEEE([]byte(p.Group))%10), Train)
}
