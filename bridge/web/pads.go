package web

import (
	"continuo/model/music"
)

type pad struct {
	Name   string        `json:"name"`
	Degree string        `json:"degree"`
	Keys   []music.Pitch `json:"keys"`
}

// padsIn returns the chords of a key that a songwriter reaches for first.
// They follow the key setting and not the key heard, which would move them under the fingers.
func padsIn(key music.Key) (pads []pad) {
	degrees := []string{"I", "ii", "iii", "IV", "V", "vi", "♭VII", "V7"}
	roots := []int{0, 2, 4, 5, 7, 9, 10, 7}
	qualities := []music.Quality{music.Major, music.Minor, music.Minor, music.Major, music.Major, music.Minor, music.Major, music.Dominant7}
	if key.Minor {
		degrees, roots = []string{"i", "ii°", "III", "iv", "v", "VI", "VII", "V7"}, []int{0, 2, 3, 5, 7, 8, 10, 7}
		qualities = []music.Quality{music.Minor, music.Diminished, music.Major, music.Minor, music.Minor, music.Major, music.Major, music.Dominant7}
	}
	for i, degree := range degrees {
		chord := music.RootPosition(key.Tonic.Up(roots[i]), qualities[i])
		pads = append(pads, pad{chord.Name(key), degree, chord.Comping().Pitches()})
	}
	return pads
}
