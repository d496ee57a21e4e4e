package engine

import (
	"continuo/configs"
	"continuo/model/music"
)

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
