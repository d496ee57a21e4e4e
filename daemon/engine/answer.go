package engine

import (
	"time"

	"continuo/configs"
	"continuo/model/music"
)

const (
	// sliceGap leaves time between slices of composing for the player's notes.
	sliceGap = time.Millisecond
	// headStart is long enough to compose the first bar.
	headStart = 45 * time.Millisecond

	longestAnswer  = 32 // bars
	usualTurn      = 4  // bars, when trading is asked for
	unbrokenPhrase = 8  // bars, after which a clocked part that never pauses is traded with
)

// answerer is continue mode.
type answerer struct {
	// The player's phrase:
	listening              bool
	phraseStart, phraseEnd music.Step
	lastOnset, lastRelease time.Duration
	shortestGap            time.Duration // between chords or notes, not within one
	longestGap             time.Duration

	// The answer:
	active      bool
	traded      bool
	ducked      bool
	score       score
	start, next music.Step
	workAt      time.Duration
	voices      voices
	takes       uint64
	lockedRoll  uint64
}

func (a *answerer) forget() { a.takes, a.score.written, a.score.length = 0, 0, 0 }

func (a *answerer) endPhrase() { a.listening = false }

// playerStruck comes before the key is down.
func (a *answerer) playerStruck(e *Engine) {
	if e.settings.Mode != configs.Continue {
		return
	}
	// A part that plays on through its partner's turn has not come back.
	cameBack := !a.traded || e.hands.fingers().Empty() && e.now-a.lastRelease >= e.lasting(e.settings.Pause)
	if a.active && cameBack {
		switch {
		case e.settings.Yield == configs.YieldStop || a.next == a.start && e.settings.Trigger != configs.TriggerManual:
			a.cancel(e)
		case e.settings.Yield == configs.YieldDuck:
			a.ducked = true
		}
	}
	if !a.listening && (!a.active || !a.traded) {
		step := e.clock.BeatAt(e.now).Step()
		a.listening, a.phraseStart, a.phraseEnd, a.longestGap, a.lastOnset = true, step, step, 0, e.now
		a.shortestGap = Never
	}
	if gap := e.now - a.lastOnset; gap > 100*time.Millisecond {
		a.shortestGap = min(a.shortestGap, gap)
	}
	a.longestGap, a.lastOnset = max(a.longestGap*7/8, e.now-a.lastOnset), e.now
}

// pauseDue is when the phrase will have paused, less the time to prepare.
func (a *answerer) pauseDue(e *Engine) time.Duration {
	if trigger := e.settings.Trigger; !a.listening || a.active || trigger == configs.TriggerBars || trigger == configs.TriggerManual || e.halted() {
		return Never
	}
	pause := e.lasting(e.settings.Pause)
	if e.hands.fingers().Empty() {
		return max(a.lastRelease, a.lastOnset) + max(pause-headStart, 0)
	}
	return a.lastOnset + max(e.lasting(e.settings.Metre.Bar().Beats()), a.longestGap*5/4) + pause - headStart
}

func (a *answerer) answerPause(e *Engine) {
	a.begin(e, a.entry(e, true), a.bars(e), false)
}

// Answer plays an answer from the next beat, in any mode.
func (e *Engine) Answer(now time.Duration) {
	defer e.survive()
	e.advance(now)
	e.closeGroups()
	a := &e.answerer
	a.cancel(e)
	a.begin(e, a.entry(e, false), a.bars(e), false)
}

// entry returns the first step that leaves time to prepare: a beat if there is a pulse.
// A strong one is the half bar too, unless the player has been moving a bar at a time.
func (a *answerer) entry(e *Engine, strong bool) music.Step {
	step := e.nextPulse(e.firstDue(e.now + headStart*2/3))
	for ; strong; step = e.nextPulse(step + 1) {
		place := e.clock.Place(step)
		if place.Bar == 0 || place.Downbeat() || place.Strong() && a.shortestGap < e.lasting(place.Bar.Beats())*3/4 {
			break
		}
	}
	return step
}

func (a *answerer) bars(e *Engine) int {
	if e.settings.Bars > 0 {
		return e.settings.Bars
	}
	if a.phraseEnd == a.phraseStart && !a.listening {
		return usualTurn
	}
	bar := e.settings.Metre.Bar()
	return int(min(max((a.phraseEnd-a.phraseStart+bar*5/8)/bar, 2), longestAnswer))
}

// frameClosed starts a traded answer when the player's bars are up.
func (a *answerer) frameClosed(e *Engine, step music.Step, frame music.Frame) {
	if !a.listening {
		return
	}
	if !frame.Struck.Empty() || !e.hands.fingers().Empty() {
		a.phraseEnd = step + 1
	}
	turn, bar := e.settings.Bars, e.settings.Metre.Bar()
	switch trigger := e.settings.Trigger; {
	case trigger == configs.TriggerBars && turn == 0:
		turn = usualTurn
	case trigger == configs.TriggerAuto && e.clock.State().Locked && turn == 0:
		turn = unbrokenPhrase
	case trigger != configs.TriggerBars && (trigger != configs.TriggerAuto || !e.clock.State().Locked):
		turn = 0
	}
	if turn == 0 || e.halted() {
		a.listening = e.listener.sinceOnset < longestAnswer*bar
		return
	}
	// A turn counts from the bar line nearest the first note, and a pick-up belongs to the next bar.
	next, place := step+1, e.clock.Place(step+1)
	played := next - a.phraseStart
	if place.Bar > 0 && place.Downbeat() && played > music.Step(turn)*bar-bar/2 || place.Bar == 0 && played >= music.Step(turn)*bar {
		a.cancel(e)
		a.begin(e, next, turn, true)
	}
}

// begin ends the answer at a bar line, at most half a bar from its full length.
func (a *answerer) begin(e *Engine, start music.Step, bars int, traded bool) {
	s, place, bar := &a.score, e.clock.Place(start), e.settings.Metre.Bar()
	length := music.Step(bars) * bar
	if place.Bar > 0 && place.Step > 0 {
		if length -= place.Step; place.Step > bar/2 || bars == 1 {
			length += bar
		}
	}
	repeat := e.settings.Lock && s.length > 0 && s.written == s.length && s.length <= longestScore && a.lockedRoll == e.rolls
	if repeat && place.Bar > 0 && s.first.Bar == place.Bar { // wait for the same place in the bar
		for latest := a.entry(e, false) + bar; e.clock.Place(start).Step != s.first.Step && start < latest; {
			start++
		}
	}
	a.listening, a.traded, a.ducked, a.start, a.next, a.workAt, a.lockedRoll = false, traded, false, start, start, e.now, e.rolls
	if repeat {
		a.active = true
		a.announce(e, 0)
		return
	}
	a.takes++
	s.begin(e, e.mind.answers, place, length, a.takes)
	a.active, s.settles = true, true
}

func (a *answerer) cancel(e *Engine) {
	if a.active {
		a.active = false
		a.voices.keep(e, e.now, music.Keys{})
		e.report(Report{Kind: Cancelled})
	}
}

// workDue keeps the score about a bar ahead of the music, so that a change of settings is soon heard.
func (a *answerer) workDue() time.Duration {
	if s := &a.score; !a.active || s.written == s.length || s.written-(a.next-a.start) > min(s.bar, longestScore/2)*3/4 {
		return Never
	}
	return a.workAt
}

func (a *answerer) work(e *Engine) {
	a.workAt = e.now + sliceGap
	if added := a.score.work(e); added > 0 {
		a.announce(e, a.score.written-music.Step(added))
	}
}

func (a *answerer) announce(e *Engine, from music.Step) {
	a.score.notes(from, a.score.written, func(start, end music.Step, p music.Pitch, _ bool) {
		e.report(Report{Kind: Planned, Next: p, At: e.clock.Due(a.start + start), Until: e.clock.Due(a.start + end)})
	})
}

func (a *answerer) stepDue(e *Engine) time.Duration {
	if !a.active || e.stopAt != Never {
		return Never
	}
	return e.clock.Due(a.next)
}

func (a *answerer) playStep(e *Engine) {
	s, step := &a.score, a.next-a.start
	if step == s.length {
		a.active = false
		a.voices.keep(e, e.now, music.Keys{})
		if a.traded && e.now-a.lastOnset < e.lasting(s.bar.Beats()) { // the player's turn starts now
			a.listening, a.phraseStart, a.phraseEnd = true, a.next, a.next
		}
		return
	}
	for step >= s.written {
		a.work(e)
	}
	a.next++
	frame, limits := s.at(step), e.settings.Limits
	var sounding, struck music.Keys
	for p := range frame.Sounding.All() { // the limits may have changed since this bar was written
		if fitted, ok := limits.Fit(p); ok && !limits.Full(sounding.Count()) {
			if sounding = sounding.With(fitted); frame.Struck.Has(p) {
				struck = struck.With(fitted)
			}
		}
	}
	a.voices.keep(e, e.now, sounding.Minus(struck))
	loudness := float32(1)
	if a.ducked {
		loudness = 0.55
	}
	for p := range struck.All() {
		a.voices.strike(e, e.now, p, e.listener.touch.Velocity(p == sounding.Highest(), s.place(step), loudness))
	}
}
