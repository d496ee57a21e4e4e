package engine

import (
	"time"

	"continuo/daemon/clock"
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
	// Reharmonised is a chord that was played as Original and From, and sounds as Keys and Chord.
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
	Chord, From    music.Chord
	Rank           int
	Chance, Bits   float32
	Next           music.Pitch
	Bar, Beat      int
	Fault          any
}

// Activity is what the engine is doing, which is also why it is silent when it is.
type Activity uint8

// The activities.
const (
	HeardNothing Activity = iota
	HeardOnlyDrums
	WaitingForPause
	WaitingForTurn
	WaitingForButton
	WaitingForPlayer
	WaitingForTransport
	Answering
	Reharmonising
	PassingThrough
	Accompanying
	Suggesting
)

func (a Activity) String() string {
	return [...]string{
		HeardNothing:        "no notes have arrived yet",
		HeardOnlyDrums:      "only channel 10 has arrived, and drums are not heard as harmony",
		WaitingForPause:     "listening; it answers when you pause",
		WaitingForTurn:      "listening; it answers when your bars are up",
		WaitingForButton:    "listening; trigger is manual, so it answers on the answer button",
		WaitingForPlayer:    "waiting for you to play",
		WaitingForTransport: "clock is midi, and no MIDI clock is running",
		Answering:           "answering",
		Reharmonising:       "reharmonising",
		PassingThrough:      "amount is 0, so notes pass unchanged",
		Accompanying:        "accompanying",
		Suggesting:          "suggest mode plays nothing of its own",
	}[a]
}

// Status is a snapshot for people.
type Status struct {
	Activity  Activity
	Clock     clock.State
	Bar, Beat int
	Key       music.Key
	Chord     music.Keys // the last one heard
	Held      music.Keys // under the player's fingers
	NotesIn   int
	NotesOut  int
	Sounding  int // notes that the output has started and not yet ended
	Thru      bool
}

// Prediction is a likely next chord.
type Prediction struct {
	Chance float32
	Chord  music.Chord
	Keys   music.Keys
}
