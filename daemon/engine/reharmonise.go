package engine

import (
	"time"

	"continuo/configs"
	"continuo/model/ear"
	"continuo/model/harmony"
	"continuo/model/music"
)

// reharmoniser holds a chord's notes back until it is known, and plays another in its place.
type reharmoniser struct {
	grouper ear.Grouper
	waiting [128]music.Event
	count   int
	passed  music.Keys // of the open group, sent on at once
}

func (e *Engine) reharmonising() bool {
	return e.settings.Mode == configs.Reharmonise && e.settings.Amount > 0
}

func (e *Engine) beatAt(at time.Duration) harmony.Beat {
	step := e.clock.BeatAt(at).Step()
	return harmony.Beat{Clocked: e.clock.State().Locked, Step: step, Position: e.clock.Position(step), Bar: e.settings.Metre.Bar()}
}

func (r *reharmoniser) press(e *Engine, event music.Event) {
	if r.count == len(r.waiting) {
		r.flush(e)
	}
	p, live, hearing := event.Pitch(), e.mind.live, &e.listener.ear
	r.grouper.Press(event.At, p)
	if e.listener.sequenced() || live.Expects(r.grouper.Pending(), e.beatAt(event.At)) {
		r.grouper.Hurry()
	}
	keep := e.settings.Keep
	sureMelody := keep.Melody() && r.grouper.SurelyMelody(p, hearing)
	sureBass := keep.Bass() && p == hearing.Sounding().Lowest() && p < 48
	// Notes that only wait for others at the same instant lose nothing by it, and are then judged with their whole chord.
	if !r.grouper.Prompt() && (sureMelody || sureBass || live.Leaves(p)) {
		r.passed = r.passed.With(p)
		e.passNote(event)
		return
	}
	r.waiting[r.count] = event
	r.count++
}

// beforeRelease plays a note that is let go while it is still waiting.
func (r *reharmoniser) beforeRelease(e *Engine, off music.Event) {
	k := &e.hands.keys[off.Channel()][off.Pitch()]
	if k.presses > k.passes && k.plays.Empty() && r.grouper.Pending().Has(off.Pitch()) {
		r.flush(e)
	}
}

// drop discards the open group.
func (r *reharmoniser) drop(e *Engine) {
	if !r.grouper.Pending().Empty() {
		r.grouper.Close(&e.listener.ear)
	}
	r.count, r.passed = 0, music.Keys{}
}

func (r *reharmoniser) flush(e *Engine) {
	if r.grouper.Pending().Empty() {
		return
	}
	prompt := r.grouper.Prompt()
	g, waiting, passed := r.grouper.Close(&e.listener.ear), r.waiting[:r.count], r.passed
	r.count, r.passed = 0, music.Keys{}
	at := e.now
	if prompt {
		at = e.replyTime(g)
	}
	live := e.mind.live
	kept, chose := live.Take(harmony.Strike{Group: g, Beat: e.beatAt(g.First), Passed: passed, Playing: e.playing(g.Keys)})
	played := kept
	for _, on := range waiting {
		p, k := on.Pitch(), &e.hands.keys[on.Channel()][on.Pitch()]
		if on.At = at; k.presses <= k.passes {
			continue
		}
		if kept.Has(p) {
			e.passNote(on)
			continue
		}
		e.letGo(at, k)
		k.plays, played = live.Plays(p), played.Or(live.Plays(p))
		for as := range k.plays.All() {
			source := Continuo
			if as == p {
				source = Player
			}
			// A common tone of a chord is held over. A note on its own is struck, or its rhythm would be lost.
			if note := music.NoteOn(k.out, as, on.Data2); g.Keys.Count() > 1 {
				e.ledger.join(at, note, bent, source)
			} else {
				e.ledger.strike(at, note, bent, source)
			}
		}
	}
	if chose {
		e.report(Report{Kind: Reharmonised, Original: g.Sounding, Chord: live.Chord(), Keys: played.Or(e.playing(g.Keys))})
	}
}

// playing returns what sounds for the held keys, apart from some.
func (e *Engine) playing(except music.Keys) (keys music.Keys) {
	for ch, down := range &e.hands.down {
		if music.Channel(ch) == music.DrumChannel {
			continue
		}
		for p := range down.Minus(except).All() {
			k := &e.hands.keys[ch][p]
			if keys = keys.Or(k.plays); k.passes > 0 {
				keys = keys.With(p)
			}
		}
	}
	return keys
}
