// Package engine plays along. It takes timestamped events and gives timestamped
// events, and owns no clock, socket or file, so live play, rendering and tests
// are one code path. An Engine belongs to one goroutine; after New it never
// allocates, blocks or locks.
//
// A note arrives in player.go, is heard in listener.go, and is answered by the
// mode's own file. Everything that sounds leaves through ledger.go.
package engine

import (
	"time"

	"continuo/configs"
	"continuo/daemon/clock"
	"continuo/model/ear"
	"continuo/model/music"
)

// Never is what Next returns when nothing is due.
const Never = ear.Never

// Engine is the daemon's whole musical state.
type Engine struct {
	// Quiet skips the work that only feeds reports of beats, predictions and surprise.
	Quiet bool

	mind     *Mind
	settings configs.Settings
	hardware bool
	delay    time.Duration // of the output
	now      time.Duration
	clock    *clock.Clock
	// stopAt is when a Stop will count as one, and not as the start of a DAW's loop.
	stopAt time.Duration
	rolls  uint64

	ledger       ledger
	hands        hands
	listener     listener
	answerer     answerer
	reharmoniser reharmoniser
	accompanist  accompanist
	asker        asker
}

// New returns an engine at time zero.
func New(mind *Mind, settings configs.Settings, out Output) *Engine {
	e := &Engine{mind: mind, stopAt: Never, settings: settings}
	e.clock, e.ledger.out = clock.New(e.clockConfig()), out
	e.asker.prepare(e)
	e.accompanist.prepare()
	e.configure(settings)
	e.forget()
	return e
}

func (e *Engine) clockConfig() clock.Config {
	s := &e.settings
	sources := [...]clock.Source{configs.ClockAuto: clock.Auto, configs.ClockMIDI: clock.MIDI, configs.ClockInternal: clock.Internal, configs.ClockFollow: clock.Follow}
	return clock.Config{Source: sources[s.Clock], Tempo: s.Tempo, Metre: s.Metre, Swing: s.Swing, Offset: s.Offset - e.delay}
}

// timer is one thing that the engine waits for.
type timer struct {
	due  func(*Engine) time.Duration
	fire func(*Engine)
}

// timers that fall due together fire in this order.
var timers = [...]timer{
	{func(e *Engine) time.Duration { return e.reharmoniser.grouper.Deadline() }, func(e *Engine) { e.reharmoniser.flush(e) }},
	{func(e *Engine) time.Duration { return e.listener.grouper.Deadline() }, func(e *Engine) { e.listener.closeGroup(e) }},
	{func(e *Engine) time.Duration { return e.stopAt }, (*Engine).stop},
	{func(e *Engine) time.Duration { return e.listener.frameDue(e) }, func(e *Engine) { e.listener.closeFrame(e) }},
	{func(e *Engine) time.Duration { return e.answerer.stepDue(e) }, func(e *Engine) { e.answerer.playStep(e) }},
	{func(e *Engine) time.Duration { return e.accompanist.beatDue(e) }, func(e *Engine) { e.accompanist.playBeat(e) }},
	{func(e *Engine) time.Duration { return e.listener.beatDue(e) }, func(e *Engine) { e.listener.reportBeat(e) }},
	{func(e *Engine) time.Duration { return e.answerer.pauseDue(e) }, func(e *Engine) { e.answerer.answerPause(e) }},
	{func(e *Engine) time.Duration { return e.answerer.workDue() }, func(e *Engine) { e.answerer.work(e) }},
}

func (e *Engine) nextTimer() (next *timer, at time.Duration) {
	at = Never
	for i := range timers {
		if due := timers[i].due(e); due < at {
			next, at = &timers[i], due
		}
	}
	return next, at
}

// Next returns when Advance is next needed. Ask again after every other call.
func (e *Engine) Next() time.Duration {
	_, at := e.nextTimer()
	if e.ledger.owing {
		at = min(at, e.now+time.Millisecond)
	}
	return at
}

// Advance does everything that is due by now.
func (e *Engine) Advance(now time.Duration) {
	defer e.survive()
	e.advance(now)
}

func (e *Engine) advance(now time.Duration) {
	if e.ledger.owing {
		e.ledger.repay(now)
	}
	for {
		next, at := e.nextTimer()
		e.now = max(e.now, min(at, now))
		e.transport(e.clock.Advance(e.now))
		if at > now {
			return
		}
		if next.due(e) <= e.now { // the clock may have just moved it
			next.fire(e)
		}
	}
}

// survive turns a panic in the model into silence and a report, and plays on.
func (e *Engine) survive() {
	fault := recover()
	if fault == nil {
		return
	}
	e.silence(e.now)
	e.listener.rest()
	e.report(Report{Kind: Faulted, Fault: fault})
	defer func() { _ = recover() }() // a model that cannot even be reset fails again at the next note, and is reported then
	e.forget()
}

func (e *Engine) report(r Report) {
	if r.Key = e.Key(); r.At == 0 {
		r.At = e.now
	}
	e.ledger.out.Report(r)
}

// Settings returns the settings in force.
func (e *Engine) Settings() configs.Settings { return e.settings }

// Configure changes the settings. Sounding notes end as they would have; a change of mode ends the generated ones.
func (e *Engine) Configure(now time.Duration, s configs.Settings) {
	defer e.survive()
	e.advance(now)
	if s.Mode != e.settings.Mode || s.Amount == 0 || s.Channel != e.settings.Channel {
		e.reharmoniser.flush(e)
	}
	if s.Mode != e.settings.Mode {
		e.stopGenerating()
	}
	before := e.clockConfig()
	if e.configure(s); e.clockConfig() != before {
		e.clock.Configure(e.now, e.clockConfig())
	}
}

func (e *Engine) configure(s configs.Settings) {
	e.settings, e.asker.voiced = s, [len(e.asker.voiced)]Prediction{}
	e.mind.live.Recipe, e.mind.live.Style, e.mind.live.Lock = s.Recipe(), s.Style, s.Lock
	e.reharmoniser.grouper.Gather, e.reharmoniser.grouper.Split, e.reharmoniser.grouper.Eager = s.Gather, s.Split, true
	e.listener.grouper.Gather, e.listener.grouper.Split = s.Gather, s.Split
}

// SetHardware says whether the player's notes are heard only if the engine passes them on.
func (e *Engine) SetHardware(hardware bool) { e.hardware = hardware }

// SetDelay says how long the output takes to deliver a note, so that generated notes leave that much early.
func (e *Engine) SetDelay(delay time.Duration) {
	if delay != e.delay {
		e.delay = delay
		e.clock.Configure(e.now, e.clockConfig())
	}
}

// Swap changes the model, which then hears the last bars again so that it has a context.
func (e *Engine) Swap(now time.Duration, mind *Mind) {
	defer e.survive()
	e.advance(now)
	e.closeGroups()
	e.answerer.cancel(e)
	e.asker.continuation.abandon()
	e.mind = mind
	e.configure(e.settings)
	e.listener.brief(e)
	mind.live.Forget()
}

func (e *Engine) closeGroups() {
	e.reharmoniser.flush(e)
	e.listener.closeGroup(e)
}

func (e *Engine) stopGenerating() {
	e.answerer.cancel(e)
	e.answerer.endPhrase()
	e.accompanist.stop(e)
}

// silence ends every note and pedal.
func (e *Engine) silence(at time.Duration) {
	e.stopGenerating()
	e.releasePlayer(at)
	for who := range holders {
		e.ledger.releaseAll(at, who)
	}
	for ch := range music.Channel(music.Channels) {
		e.ledger.liftPedals(at, ch)
	}
}

// Panic ends every note and pedal, and whatever was planned. The history stays.
func (e *Engine) Panic(now time.Duration) {
	defer e.survive()
	e.now = max(e.now, now)
	e.silence(now)
}

// InputLost releases the player's notes, since their note-offs may never come.
func (e *Engine) InputLost(now time.Duration) {
	defer e.survive()
	e.advance(now)
	e.releasePlayer(now)
}

// OutputBack repeats the releases that a synth may have missed while it was away.
func (e *Engine) OutputBack(now time.Duration) { e.ledger.remind(now) }

// Forget clears the history.
func (e *Engine) Forget(now time.Duration) {
	defer e.survive()
	e.advance(now)
	e.closeGroups()
	e.stopGenerating()
	e.clock.Forget(e.now)
	e.forget()
	e.report(Report{Kind: Forgotten})
}

func (e *Engine) forget() {
	e.rolls = 0
	e.answerer.forget()
	e.accompanist.forget()
	e.asker.continuation.abandon()
	e.listener.forget(e)
	e.mind.live.Forget()
}

// Reroll makes other choices from here on, even under lock.
func (e *Engine) Reroll(now time.Duration) {
	e.Advance(now)
	e.rolls++
	e.mind.live.Reroll()
}
