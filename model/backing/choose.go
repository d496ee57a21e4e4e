// Package backing chooses chords for a melody with no look-ahead, recognises
// the player's own chords, and voices both as bass and chords.
package backing

import (
	"continuo/model"
	"continuo/model/music"
)

// Moment is what is known when a chord has to be chosen.
type Moment struct {
	Names    *model.Names // what the network expects
	Place    music.Place  // the zero Place if the player's onsets lead
	Struck   music.Keys   // melody that came with this beat
	Held     music.Keys   // melody still sounding from before it
	Current  music.Chord
	Playing  bool       // whether Current is sounding
	Age      music.Step // since Current began
	Key      music.Key  // of the last bar or two
	Scale    music.Classes
	Surprise float32 // 0 to 1: noise in the choice
	Random   interface{ ExpFloat64() float64 }
}

// fit is how likely a chord is to carry some melody notes, against one that holds them all.
func fit(tones, melody music.Classes, outside, rub float32) float32 {
	chance := float32(1)
	for class := range (melody &^ tones).All() {
		if tones.Neighbours().Has(class) {
			chance *= rub
		} else {
			chance *= outside
		}
	}
	return chance
}

// Choose returns the chord to play from this moment. It holds on to the current
// one unless another is likelier: a little on a strong beat, and far on a weak one.
func Choose(m *Moment) music.Chord {
	// The triad is judged by all its chords together, and then voiced as the likeliest of them.
	var triads [12][music.Augmented + 1]struct {
		chance, top float32
		chord       music.Chord
	}
	struck, held := m.Struck.Classes(), m.Held.Classes()
	for symbol, chance := range m.Names {
		chord := music.Symbol(symbol).Chord()
		tones := chord.Tones()
		if tones&^m.Scale != 0 {
			continue
		}
		chance = (chance + 1e-6) * fit(tones, struck, 0.7, 0.4) * fit(tones, held, 0.8, 0.6) * fit(m.Key.Scale(), tones, 0.8, 0.8)
		triad := &triads[chord.Root][chord.Quality.Triad()]
		if triad.chance += chance; chance > triad.top {
			triad.top, triad.chord = chance, chord
		}
	}
	best, top := m.Key.Chord(), float32(0)
	for root := range triads {
		for _, triad := range &triads[root] {
			chance := triad.chance
			if m.Playing && triad.chord.SameTriad(m.Current) {
				chance *= m.loyalty()
			}
			if chance > 0 && m.Surprise > 0 {
				chance *= 1 + m.Surprise*float32(m.Random.ExpFloat64())
			}
			if chance > top {
				best, top = triad.chord, chance
			}
		}
	}
	if m.Playing && best.SameTriad(m.Current) && !m.Place.Downbeat() {
		return m.Current
	}
	return best
}

// loyalty is how much likelier another chord must be to take over.
func (m *Moment) loyalty() float32 {
	switch {
	case m.Place.Downbeat() && m.Age >= 2*m.Place.Bar:
		return 0.6
	case m.Place.Downbeat():
		return 1
	case m.Place.Strong():
		return 1.25
	case m.Place.Bar > 0:
		return 7
	case m.Age < 2*music.StepsPerBeat:
		return 6
	}
	return 1.5
}

// Recognise names a chord of the player's. A jazz pianist leaves the root to the
// bass, so four notes with no bass of their own may stand on a root that is not
// there; what the network expected decides, with how used the player is to doing so.
func Recognise(keys music.Keys, expected *model.Names, habit float32) (chord music.Chord, rootless bool) {
	const lowestRootless = 47
	plain, present := music.Identify(keys), keys.Classes()
	if keys.Lowest() < lowestRootless || present.Count() < 3 {
		return plain, false
	}
	const floor = 0.004
	chord, top := plain, (expected[plain.Symbol()]+floor)*max(1-1.5*plain.Quality.Rarity(), 0.05)
	if plain.Bass != plain.Root && present.Count() > 3 {
		top *= 0.5
	}
	for root := range (music.AllClasses &^ present).All() {
		for _, form := range rootlessForms {
			if tones := present.Up(-int(root)); tones&form.needs != form.needs || tones&^form.needs&^form.allows != 0 {
				continue
			}
			candidate := music.RootPosition(root, form.quality)
			chance := (expected[candidate.Symbol()] + floor) * habit
			if present.Count() == 3 {
				chance *= 0.1 * habit // three notes are nearly always a triad
			}
			if chance > top {
				chord, top, rootless = candidate, chance, true
			}
		}
	}
	return chord, rootless
}

// rootlessForms are the guide tones of each seventh chord, and the colours that may join them.
var rootlessForms = []struct {
	quality       music.Quality
	needs, allows music.Classes
}{
	{music.Dominant7, music.ClassesOf(4, 10), music.ClassesOf(1, 2, 3, 7, 8, 9)},
	{music.Minor7, music.ClassesOf(3, 10), music.ClassesOf(2, 5, 7)},
	{music.Major7, music.ClassesOf(4, 11), music.ClassesOf(2, 7, 9)},
	{music.Sixth, music.ClassesOf(4, 9, 2), music.ClassesOf(7)},
	{music.Minor6, music.ClassesOf(3, 9, 2), music.ClassesOf(7)},
}
