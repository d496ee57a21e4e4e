package engine

import (
	"time"

	"continuo/model/music"
)

// Output takes what the engine plays and learns. It must not block.
type Output interface {
	// Play sends a message; times never go back. If it returns false, the
	// message was not sent, and the engine will offer a release again.
	Play(music.Event, Source) bool
	// Report may drop what it has no room for.
	Report(Report)
}

// Source says whose message it is.
type Source uint8

// Player marks what was passed on unchanged, and Continuo everything else.
const (
	Player Source = iota
	Continuo
)

func (s Source) String() string { return [...]string{"player", "continuo"}[s] }

// ReportKind says which fields of a Report are set.
type ReportKind uint8

const (
	// Heard is a new chord of the player's: Keys and Chord.
	Heard ReportKind = iota
	// Predicted follows Heard three times: Rank from 1, Chance, Keys and Chord.
	Predicted
	// Reharmonised is a chord that was played as Original, and sounds as Keys and Chord.
	Reharmonised
	// Accompanied is a new chord of the accompaniment's: Keys and Chord.
	Accompanied
	// KeyChanged is a new Key.
	KeyChanged
	// Beat is Bar and Beat, both from 1, while there is a pulse.
	Beat
	// Surprised is a melody note: its Bits, and the likeliest Next note with its Chance.
	Surprised
	// Planned is a note that an answer will play: Next, from At until Until.
	Planned
	// Cancelled withdraws every planned note.
	Cancelled
	// Forgotten means that the history was cleared.
	Forgotten
	// Faulted means that the model failed, with Fault as the cause. Notes were released and the history cleared.
	Faulted
)

// Report is something that the engine noticed. Key, the one to spell names in, is always set.
type Report struct {
	Kind           ReportKind
	At, Until      time.Duration
	Key            music.Key
	Keys, Original music.Keys
	Chord          music.Chord
	Rank           int
	Chance, Bits   float32
	Next           music.Pitch
	Bar, Beat      int
	Fault          any
}

// Discard is the Output of an engine that is only asked questions, or timed.
type Discard struct{}

// Play implements Output.
func (Discard) Play(music.Event, Source) bool { return true }

// Report implements Output.
func (Discard) Report(Report) {}
