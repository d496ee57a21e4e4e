package ear

import "continuo/model/music"

// Changes picks the chord changes out of a run of harmonies. The zero value is ready.
type Changes struct {
	keys  music.Keys
	chord music.Chord
}

// Next reports whether the frame brings a new chord. A chord has three pitch
// classes, or is a struck power chord. The same chord struck again is no
// change, and neither is a melody moving over a held one.
func (c *Changes) Next(frame music.Frame) bool {
	keys := frame.Sounding
	if frame.Struck.Empty() || keys.Count() < 3 {
		return false
	}
	chord := music.Identify(keys)
	if keys.Classes().Count() < 3 && (chord.Quality != music.Fifth || frame.Struck != keys) {
		return false
	}
	if !c.keys.Empty() {
		melodyOnly := frame.Struck == music.KeysOf(keys.Highest()) && keys.Minus(c.keys).Count() <= 1
		if melodyOnly || chord.Symbol() == c.chord.Symbol() {
			return false
		}
	}
	c.keys, c.chord = keys, chord
	return true
}
