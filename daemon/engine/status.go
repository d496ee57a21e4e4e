package engine

import (
	"continuo/configs"
	"continuo/daemon/clock"
	"continuo/model/music"
)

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

// Key returns the key that was asked for, or else the one heard.
func (e *Engine) Key() music.Key { return e.settings.Limits.KeyOr(e.listener.key.Key()) }

// Status returns a snapshot for people.
func (e *Engine) Status() Status {
	bar, beat := e.barAndBeat(e.clock.BeatAt(e.now).Step())
	return Status{
		Activity: e.activity(), Clock: e.clock.State(), Bar: bar, Beat: beat, Key: e.Key(), Chord: e.listener.chord, Held: e.hands.fingers(),
		NotesIn: e.hands.notes + e.hands.drums, NotesOut: e.ledger.started, Sounding: e.ledger.count(), Thru: e.passes(),
	}
}

func (e *Engine) barAndBeat(step music.Step) (bar, beat int) {
	metre, position := e.settings.Metre, e.clock.Position(step)
	inBar := position.Mod(metre.Bar())
	if place := e.clock.Place(step); place.Bar > 0 {
		inBar = place.Step
	}
	if !e.clock.State().Locked { // there is no song, so count from when the player began
		position = step - e.listener.began + metre.Bar()/2
	}
	return int(max(position-inBar, 0)/metre.Bar()) + 1, int(inBar/metre.Pulse()) + 1
}

func (e *Engine) activity() Activity {
	switch mode := e.settings.Mode; {
	case e.answerer.active:
		return Answering
	case e.hands.notes == 0 && e.hands.drums > 0:
		return HeardOnlyDrums
	case e.hands.notes == 0:
		return HeardNothing
	case mode == configs.Suggest:
		return Suggesting
	case e.reharmonising():
		return Reharmonising
	case mode == configs.Reharmonise:
		return PassingThrough
	case e.halted():
		return WaitingForTransport
	case mode == configs.Accompany && e.accompanist.active:
		return Accompanying
	case mode == configs.Continue && e.settings.Trigger == configs.TriggerManual:
		return WaitingForButton
	case mode == configs.Accompany || !e.answerer.listening:
		return WaitingForPlayer
	case e.settings.Trigger == configs.TriggerBars:
		return WaitingForTurn
	}
	return WaitingForPause
}

// Busy reports whether the engine may still play something with no more input.
func (e *Engine) Busy() bool {
	answers := e.answerer.listening && e.settings.Trigger != configs.TriggerManual && !e.halted()
	return answers || e.answerer.active || e.accompanist.active || e.ledger.owing ||
		!e.reharmoniser.grouper.Pending().Empty() || !e.listener.grouper.Pending().Empty()
}
