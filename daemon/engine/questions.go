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

// Predict fills a list with the likeliest next chords, and returns the part that it filled.
func (e *Engine) Predict(into []Prediction) []Prediction {
	defer e.survive()
	e.settle()
	return e.predict(into)
}

func (e *Engine) predict(into []Prediction) []Prediction {
	names, scale, total := *e.mind.changes.Names(), e.settings.Limits.Scale(), float32(0)
	current := music.SymbolOf(e.listener.chord)
	if looped := e.listener.looped(); looped != music.NoSymbol {
		names[looped]++ // in songs a loop often ends after two rounds, but a player who loops means it
	}
	for symbol := range music.Symbol(music.Symbols) {
		if symbol == current || symbol.Chord().Tones()&^scale != 0 || !(names[symbol] > 0) {
			names[symbol] = 0
			continue
		}
		if e.listener.chords == 0 { // the network is alike in all keys, so start from the one that is set
			names[symbol] /= float32(int(1) << (3 * (symbol.Chord().Tones() &^ e.Key().Scale()).Count()))
		}
		total += names[symbol]
	}
	for i := range into {
		top := slices.Max(names[:])
		if top == 0 {
			return into[:i]
		}
		symbol := slices.Index(names[:], top)
		names[symbol] = 0
		chord, voiced := music.Symbol(symbol).Chord(), e.asker.voiced[:]
		if i >= len(voiced) {
			into[i] = e.voiceSuggestion(chord, false)
		} else if into[i] = voiced[i]; into[i].Keys.Empty() || into[i].Chord.Symbol() != chord.Symbol() {
			voiced[i] = e.voiceSuggestion(chord, true)
			into[i] = voiced[i]
		}
		into[i].Chance = top / total
	}
	return into
}

// voiceSuggestion voices a chord as the player voiced the last: in one hand or
// over a bass. Over a bass, the network may choose an inversion.
func (e *Engine) voiceSuggestion(chord music.Chord, invert bool) (best Prediction) {
	last, limits := e.listener.chord, e.settings.Limits
	if last.Count() < 3 {
		last = e.Key().Chord().Voicing()
	}
	bass := last.Lowest()
	overBass := bass < 48 || last.Without(bass).Lowest()-bass > 6
	hand := min(max(last.Highest(), 60), 79) - 10
	least := float32(1e9)
	for _, above := range [...]music.Pitch{0, 4, 7} {
		chord.Bass = chord.Quality.Tones().Up(int(chord.Root)).Snap(60 + music.Pitch(chord.Root) + above).Class()
		keys := chord.Tones().From(chord.Bass.Nearest(bass).Within(50, 66))
		if overBass {
			keys = chord.Tones().From(hand).With(chord.Bass.Nearest(bass).Within(36, min(hand-1, 55)))
		}
		keys = thinned(keys.Within(limits.Low, limits.High), chord, limits)
		cost := float32(0)
		if invert && overBass {
			cost = e.mind.changes.Score(music.Strike(keys)) + min(float32(above), 1)
		}
		if above == 0 || cost < least {
			best, least = Prediction{Chord: chord, Keys: keys}, cost
		}
	}
	return best
}

// thinned drops doublings, then the fifth, then the top, until the voices are few enough.
func thinned(keys music.Keys, chord music.Chord, limits music.Limits) music.Keys {
	for limits.Full(keys.Count() - 1) {
		upper := keys.Without(keys.Lowest())
		spare := upper.And(music.ClassesOf(int(chord.Bass)).Keys())
		if spare.Empty() {
			spare = upper.And(music.ClassesOf(int(chord.Root) + 7).Keys())
		}
		if spare.Empty() {
			spare = upper
		}
		keys = keys.Without(spare.Highest())
	}
	return keys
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
