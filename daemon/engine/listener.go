package engine

import (
	"time"

	"continuo/configs"
	"continuo/model"
	"continuo/model/compose"
	"continuo/model/ear"
	"continuo/model/music"
)

const (
	// longestSilence is the most silent frames that the network hears in a row.
	longestSilence = 16
	// restAfter is how many frames with no onset send the listener to sleep, in bars of the metre.
	restAfter = 3
)

// listener hears the player in every mode: as frames, as chords and as a tune.
type listener struct {
	ear      ear.Ear
	grouper  ear.Grouper
	changes  ear.Changes
	key      music.KeyFinder
	quickKey music.KeyFinder // of the last bar or two
	classes  music.Classes   // all that have been played
	touch    compose.Touch
	prompt   compose.Prompt
	velocity [128]uint8
	onGrid   int // onsets in a row

	chord   music.Keys // the latest
	chords  int
	recent  [16]music.Keys // the latest chords, for a new model to hear
	symbols [16]music.Symbol

	awake      bool
	began      music.Step
	step       music.Step  // the open frame
	beat       music.Step  // the next to report
	expected   music.Place // where the stream takes its next frame to be
	unheard    int         // silent frames held back, so that an answer can follow straight on from the phrase
	sinceOnset music.Step
}

func (l *listener) forget(e *Engine) {
	*l = listener{ear: l.ear, grouper: ear.Grouper{Gather: l.grouper.Gather, Split: l.grouper.Split}, unheard: 1}
	l.ear.CloseFrame()
	l.brief(e)
}

// brief starts the model's streams afresh, and plays them the latest of what was heard.
func (l *listener) brief(e *Engine) {
	const frames = 32
	m, cue := e.mind, model.Cue{Style: e.settings.Style}
	clear(e.asker.voiced[:])
	m.changes.Reset(cue)
	m.frames.Reset(cue)
	m.tune.Reset()
	for i := max(0, l.chords-len(l.recent)); i < l.chords; i++ {
		m.changes.Hear(music.Strike(l.recent[i%len(l.recent)]), cue)
	}
	for i := max(0, l.prompt.Len()-frames); i < l.prompt.Len(); i++ {
		frame, _ := l.prompt.At(i)
		m.frames.Hear(frame, cue)
	}
}

func (l *listener) rest() {
	l.awake = false
	l.grouper.Close(&l.ear)
}

func (l *listener) press(e *Engine, event music.Event) {
	if !l.awake {
		l.awake, l.step, l.sinceOnset = true, e.clock.BeatAt(e.now).Step(), 0
		l.began, l.unheard = l.step, max(l.unheard, 1)
	}
	if l.grouper.Pending().Empty() {
		if l.onGrid++; !e.onGrid(event.At) {
			l.onGrid = 0
		}
	}
	l.classes = l.classes.With(event.Pitch().Class())
	l.ear.Press(event.Pitch())
	l.grouper.Press(event.At, event.Pitch())
	if l.sequenced() || l.onGrid > 0 && e.settings.Mode == configs.Accompany && !e.accompanist.active {
		l.grouper.Hurry()
	}
	l.velocity[event.Pitch()] = event.Data2
}

// sequenced reports a run of onsets too exact for a player's hands, whose chords need no gathering.
func (l *listener) sequenced() bool { return l.onGrid >= 4 }

// closeGroup hears the notes that were struck together.
func (l *listener) closeGroup(e *Engine) {
	if l.grouper.Pending().Empty() {
		return
	}
	g := l.grouper.Close(&l.ear)
	for p := range g.Keys.All() {
		l.touch.Hear(l.velocity[p], g.Melody.Has(p))
	}
	l.hearKey(e, g.Keys)
	e.accompanist.playerStruck(e, g)
	if l.changes.Next(music.Frame{Sounding: g.Sounding, Struck: g.Keys}) {
		l.hearChord(e, e.accompanist.rooted(g.Sounding))
	}
	if !g.Melody.Empty() && !e.Quiet {
		bits := e.mind.tune.Hear(g.Melody.Highest())
		next, chance := e.NextNote()
		e.report(Report{Kind: Surprised, Keys: g.Melody, Bits: bits, Next: next, Chance: chance})
	}
}

func (l *listener) hearKey(e *Engine, keys music.Keys) {
	before, notes := e.Key(), float32(min(keys.Classes().Count(), 4))
	l.key.Hear(keys, 1-0.015*notes)
	l.quickKey.Hear(keys, 1-0.08*notes)
	if e.Key() != before || l.prompt.Len() == 0 && l.chords == 0 {
		e.report(Report{Kind: KeyChanged})
	}
}

func (l *listener) hearChord(e *Engine, keys music.Keys) {
	l.chord, l.recent[l.chords%len(l.recent)] = keys, keys
	l.symbols[l.chords%len(l.symbols)] = music.SymbolOf(keys)
	l.chords++
	clear(e.asker.voiced[:])
	e.mind.changes.Hear(music.Strike(keys), model.Cue{Style: e.settings.Style})
	e.report(Report{Kind: Heard, Keys: keys, Chord: music.Identify(keys)})
	if e.Quiet {
		return
	}
	var top [3]Prediction
	for i, p := range e.predict(top[:]) {
		e.report(Report{Kind: Predicted, Rank: i + 1, Chance: p.Chance, Chord: p.Chord, Keys: p.Keys})
	}
}

// Hear adds a chord to the history, silently, as if it had been held for a bar.
func (e *Engine) Hear(now time.Duration, keys music.Keys) {
	defer e.survive()
	e.advance(now)
	l, metre := &e.listener, e.settings.Metre
	if keys.Empty() {
		return
	}
	l.closeGroup(e)
	l.hearKey(e, keys)
	l.changes.Next(music.Strike(keys))
	if name := music.SymbolOf(keys); name == music.NoSymbol || name != music.SymbolOf(l.chord) {
		l.hearChord(e, keys)
	}
	frame, steps := music.Strike(keys), min(metre.Bar(), compose.LongestBar)
	for step := range steps {
		l.hearFrame(e, frame, metre.Place((step+1)%steps))
		frame.Struck = music.Keys{}
	}
	l.unheard = 0
}

func (l *listener) hearFrame(e *Engine, frame music.Frame, next music.Place) {
	e.mind.frames.Hear(frame, model.Cue{Style: e.settings.Style, Place: next})
	if l.prompt.Len() > 0 || !frame.Sounding.Empty() {
		l.prompt.Add(frame, l.expected)
	}
	l.expected = next
}

// openFrame returns the frame in progress, as it would be if it closed now.
func (l *listener) openFrame() music.Frame {
	listener := l.ear
	return listener.CloseFrame()
}

// present returns a stream that has also heard the frame in progress, if anything was struck in it.
func (e *Engine) present() model.Stream {
	frame, m := e.listener.openFrame(), e.mind
	if frame.Struck.Empty() {
		return m.frames
	}
	m.scratch.Fork(m.frames)
	m.scratch.Imagine(frame, model.Cue{Style: e.settings.Style, Place: e.clock.Place(e.listener.step + 1)})
	return m.scratch
}

func (l *listener) frameDue(e *Engine) time.Duration {
	if !l.awake {
		return Never
	}
	return e.clock.TimeOf(l.step.Beats() + 0.5/music.StepsPerBeat)
}

func (l *listener) closeFrame(e *Engine) {
	frame, step := l.ear.CloseFrame(), l.step
	l.step++
	if l.sinceOnset++; !frame.Struck.Empty() {
		l.sinceOnset = 0
	}
	if frame.Sounding.Empty() && e.settings.Mode != configs.Accompany {
		l.unheard++
	} else {
		for back := music.Step(min(l.unheard, longestSilence)); back > 0; back-- {
			l.hearFrame(e, music.Frame{}, e.clock.Place(step-back+1))
		}
		l.unheard = 0
		l.hearFrame(e, frame, e.clock.Place(step+1))
	}
	l.awake = l.sinceOnset < restAfter*e.settings.Metre.Bar() || e.answerer.listening
	e.answerer.frameClosed(e, step, frame)
}

func (l *listener) beatDue(e *Engine) time.Duration {
	state := e.clock.State()
	if e.Quiet || !state.Locked && (!state.Sure || !l.awake && !e.answerer.active) {
		return Never
	}
	l.beat = e.nextPulse(max(l.beat, e.clock.BeatAt(e.now).Step()))
	return e.clock.TimeOf(l.beat.Beats())
}

func (l *listener) reportBeat(e *Engine) {
	bar, beat := e.barAndBeat(l.beat)
	e.report(Report{Kind: Beat, Bar: bar, Beat: beat})
	l.beat++
}
