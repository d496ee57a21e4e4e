package engine

import (
	"math/rand/v2"
	"slices"

	"continuo/model"
	"continuo/model/compose"
	"continuo/model/music"
)

// Questions never change the history or sound a note.

// asker is the room that questions are answered in.
type asker struct {
	source       rand.PCG
	draw         model.Draw
	prompt       compose.Prompt
	continuation Continuation
	voiced       [3]Prediction // the likeliest chords since the last change, whose inversions cost the network a step each
}

func (a *asker) prepare(e *Engine) {
	a.draw.Random = rand.New(&a.source)
	a.continuation = Continuation{engine: e, notes: make([]music.Note, 0, 8*longestScore)}
}

// Embed returns a chord's point.
func (e *Engine) Embed(keys music.Keys) model.Point {
	defer e.survive()
	return e.mind.finder.Embed(keys)
}

// Nearest returns the voicing nearest a point.
func (e *Engine) Nearest(point *model.Point) (music.Chord, music.Keys) {
	defer e.survive()
	return e.mind.finder.Nearest(point)
}

// settle hears a chord that has only just arrived, so that a question sent straight after it is about it.
func (e *Engine) settle() {
	if e.listener.grouper.Pending().Count() >= 3 {
		e.listener.closeGroup(e)
	}
}

// Reharmonise returns what would be played for a chord, which must not be empty, if it came next.
func (e *Engine) Reharmonise(keys music.Keys) (music.Chord, music.Keys) {
	defer e.survive()
	e.settle()
	recipe := e.settings.Recipe()
	recipe.Seed += e.rolls
	return e.mind.adviser.Advise(keys, &recipe, e.listener.key, e.listener.chords)
}

// NextFrame gives each key's chance of sounding in the frame after the player's last sound.
func (e *Engine) NextFrame(chances *model.Chances) {
	defer e.survive()
	const draws = 16
	e.asker.source.Seed(e.settings.Seed, 0)
	model.NextChances(e.present(), &e.asker.draw, draws, chances)
}

// NextNote returns the likeliest next note of the player's tune.
func (e *Engine) NextNote() (music.Pitch, float32) {
	chances := e.mind.tune.Next()[:]
	top := slices.Max(chances)
	return music.Pitch(max(slices.Index(chances, top), 0)), top
}

// Continuation is an answer that is written out and not played.
type Continuation struct {
	engine *Engine
	score  score
	length music.Beats
	notes  []music.Note
}

// Continue starts to write up to 256 beats of what might come next, in place of any earlier continuation.
func (e *Engine) Continue(length music.Beats) (c *Continuation) {
	c = &e.asker.continuation
	c.abandon()
	defer e.survive()
	e.settle()
	first := e.listener.expected
	if first.Pulse > 0 { // on from the next beat
		first.Step = (first.Step + first.Pulse - 1) / first.Pulse * first.Pulse
		if first.Step >= max(first.Bar, first.Pulse) {
			first.Step = 0
		}
	}
	c.length = length
	c.score.begin(e, e.mind.asked, first, min(max(length.Step(), 1), longestScore), 0)
	return c
}

func (c *Continuation) abandon() { c.score.length, c.score.written = 0, 0 }

// Work does one short slice. The engine may be used between calls.
func (c *Continuation) Work() (done bool) {
	done = true // if the model fails
	defer c.engine.survive()
	if c.score.written < c.score.length {
		c.score.work(c.engine)
	}
	return c.score.written == c.score.length
}

// Notes returns the notes in time order, in beats from the start. The list is reused.
func (c *Continuation) Notes() []music.Note {
	c.notes = c.notes[:0]
	c.score.notes(0, c.score.written, func(start, end music.Step, p music.Pitch, top bool) {
		velocity := c.engine.listener.touch.Velocity(top, c.score.place(start), 1)
		if len(c.notes) < cap(c.notes) {
			c.notes = append(c.notes, music.Note{Start: start.Beats(), End: min(end.Beats(), c.length), Pitch: p, Velocity: velocity})
		}
	})
	return c.notes
}
