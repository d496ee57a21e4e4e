package engine

import (
	"slices"

	"continuo/model/music"
)

// Prediction is a likely next chord.
type Prediction struct {
	Chance float32
	Chord  music.Chord
	Keys   music.Keys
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

// looped returns the next chord of the longest loop that has just been played twice running, if there is one.
func (l *listener) looped() music.Symbol {
	back := func(n int) music.Symbol { return l.symbols[(l.chords-n)%len(l.symbols)] }
	for length := min(l.chords, len(l.symbols)) / 2; length >= 3; length-- {
		n := 1
		for n <= length && back(n) == back(n+length) {
			n++
		}
		if n > length {
			return back(length)
		}
	}
	return music.NoSymbol
}
