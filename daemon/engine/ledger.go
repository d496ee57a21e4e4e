package engine

import (
	"time"

	"continuo/model/music"
)

// holder is who keeps a note sounding.
type holder uint8

const (
	passed    holder = iota // the player, through thru
	bent                    // the player, through a reharmonisation
	generated               // an answer or the accompaniment
	holders
)

// entry is one pitch on one channel.
type entry struct {
	holds   [holders]uint8
	unended uint8 // note-ons sent that have had no note-off
	source  Source
}

func (e *entry) held() bool { return e.holds != [holders]uint8{} }

// ledger owns every sounding note and held pedal. Nothing else sends to the output.
type ledger struct {
	out      Output
	last     time.Duration
	notes    [music.Channels][128]entry
	sounding [music.Channels]music.Keys // those with an unended note-on
	used     [music.Channels]music.Keys // those that have ever sounded
	pedals   [music.Channels][len(pedalControls)]struct{ down, owed bool }
	owing    bool // the output refused a release
	started  int
}

var pedalControls = [...]byte{music.ControlSustain, music.ControlSostenuto}

func (l *ledger) send(at time.Duration, m music.Message, source Source) bool {
	l.last = max(l.last, at)
	return l.out.Play(music.Event{At: l.last, Message: m}, source)
}

// strike starts a note. One that another holder has is ended first, so that it is heard again and still ends once.
func (l *ledger) strike(at time.Duration, on music.Message, who holder, source Source) {
	ch, p := on.Channel(), on.Pitch()
	e := &l.notes[ch][p]
	const most = 255
	if e.holds[who] == most {
		return
	}
	if ownOverlap := who == passed && e.holds[bent]+e.holds[generated] == 0 && e.unended == e.holds[passed]; !ownOverlap {
		l.end(at, ch, p)
	}
	e.holds[who]++
	if e.unended < most && l.send(at, on, source) {
		e.unended, e.source, l.sounding[ch] = e.unended+1, source, l.sounding[ch].With(p)
		l.used[ch] = l.used[ch].With(p)
		l.started++
	}
}

// join holds a note, and strikes it only if it is not sounding already.
func (l *ledger) join(at time.Duration, on music.Message, who holder, source Source) {
	if e := &l.notes[on.Channel()][on.Pitch()]; e.held() && e.unended > 0 && e.holds[who] < 255 {
		e.holds[who]++
		return
	}
	l.strike(at, on, who, source)
}

// release lets go of a note, which ends when nobody holds it. off is sent as it is.
func (l *ledger) release(at time.Duration, off music.Message, who holder) {
	ch, p := off.Channel(), off.Pitch()
	e := &l.notes[ch][p]
	if e.holds[who] == 0 {
		return
	}
	e.holds[who]--
	if (!e.held() || e.unended > 1) && e.unended > 0 && l.send(at, off, e.source) {
		e.unended--
	}
	if !e.held() {
		l.end(at, ch, p)
	}
}

// end sends every note-off that a pitch is due.
func (l *ledger) end(at time.Duration, ch music.Channel, p music.Pitch) {
	e := &l.notes[ch][p]
	for e.unended > 0 && l.send(at, music.NoteOff(ch, p), e.source) {
		e.unended--
	}
	if e.unended > 0 {
		l.owing = true
	} else {
		l.sounding[ch] = l.sounding[ch].Without(p)
	}
}

// releaseAll lets go of everything that one holder has.
func (l *ledger) releaseAll(at time.Duration, who holder) {
	for ch := range music.Channel(music.Channels) {
		for p := range music.Pitch(128) {
			if e := &l.notes[ch][p]; e.holds[who] > 0 {
				e.holds[who] = 1
				l.release(at, music.NoteOff(ch, p), who)
			}
		}
	}
}

// pass sends a message that is not a note, and keeps track of the pedals.
func (l *ledger) pass(at time.Duration, m music.Message) {
	sent := l.send(at, m, Player)
	for i, control := range pedalControls {
		if !m.IsControl(control) {
			continue
		}
		pedal := &l.pedals[m.Channel()][i]
		if pedal.owed = !sent && !m.SwitchedOn() && pedal.down; pedal.owed {
			l.owing = true
		} else if sent {
			pedal.down = m.Data2 > 0
		}
	}
}

// liftPedals raises the pedals that are down on a channel.
func (l *ledger) liftPedals(at time.Duration, ch music.Channel) {
	for i, control := range pedalControls {
		if l.pedals[ch][i].down {
			l.pass(at, music.Control(ch, control, 0))
		}
	}
}

// repay offers again the releases that the output refused.
func (l *ledger) repay(at time.Duration) {
	l.owing = false
	for ch := range music.Channel(music.Channels) {
		for p := range l.sounding[ch].All() {
			if !l.notes[ch][p].held() {
				l.end(at, ch, p)
			}
		}
		for i, control := range pedalControls {
			if l.pedals[ch][i].owed {
				l.pass(at, music.Control(ch, control, 0))
			}
		}
	}
}

// remind repeats every release that a synth may have missed.
func (l *ledger) remind(at time.Duration) {
	for ch := range music.Channel(music.Channels) {
		for p := range l.used[ch].Minus(l.sounding[ch]).All() {
			l.send(at, music.NoteOff(ch, p), Continuo)
		}
		for i, control := range pedalControls {
			if !l.used[ch].Empty() && !l.pedals[ch][i].down {
				l.send(at, music.Control(ch, control, 0), Continuo)
			}
		}
	}
}

func (l *ledger) count() (notes int) {
	for _, keys := range l.sounding {
		notes += keys.Count()
	}
	return notes
}
