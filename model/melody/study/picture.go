package study

import (
	"image"
	"slices"

	"continuo/model/music"
)

// Picture draws the hidden units over the range that holds all but the rarest of the tunes' notes.
func (m Machine) Picture(tunes []music.Tune) image.Image {
	var pitches []music.Pitch
	for i := range tunes {
		pitches = append(pitches, tunes[i].Pitches()...)
	}
	slices.Sort(pitches)
	rare := len(pitches) / 200
	return m.Machine.Picture(pitches[rare], pitches[len(pitches)-1-rare])
}
