package atlas

import (
	"continuo/model"
	"continuo/model/ear"
	"continuo/model/music"
	"continuo/model/space"
)

// Stop is one chord of a path, from a position until the next.
type Stop struct {
	At   music.Beats
	Keys music.Keys
}

// Path is a piece's chords in order.
type Path struct {
	Stops []Stop
	Key   music.Key // to spell them in
	End   music.Beats
}

// Trace follows a piece from one change of chord to the next, as the daemon
// hears them. A piece with no chords, such as a tune, is followed note by note.
func Trace(piece *music.Piece) Path {
	frames := ear.Frames(piece.Notes, piece.Pedal)
	path := Path{End: music.Step(len(frames)).Beats()}
	var changes ear.Changes
	var finder music.KeyFinder
	var notes []Stop
	for step, frame := range frames {
		stop := Stop{music.Step(step).Beats(), frame.Sounding}
		if changes.Next(frame) {
			path.Stops = append(path.Stops, stop)
		}
		if !frame.Struck.Empty() {
			finder.Hear(frame.Struck, 1)
			notes = append(notes, stop)
		}
	}
	if path.Key = finder.Key(); len(path.Stops) == 0 {
		path.Stops = notes
	}
	return path
}

// Twin returns what sounds at each stop in another version of the piece, with the same rhythm.
func (p Path) Twin(piece *music.Piece) []music.Keys {
	frames, twin := ear.Frames(piece.Notes, piece.Pedal), make([]music.Keys, len(p.Stops))
	for i, stop := range p.Stops {
		if step := int(stop.At.Step()); step < len(frames) {
			twin[i] = frames[step].Sounding
		}
	}
	return twin
}

// Figures describes a path in the 50 dimensions of the space, since distances on a t-SNE map mean little.
type Figures struct {
	Chords   int         `json:"chords"`
	Distinct int         `json:"distinct"` // chords with different pitch classes
	Returns  int         `json:"returns"`  // arrivals at a chord that the path had left
	Beats    music.Beats `json:"beats"`
	Length   float64     `json:"length"`
	Speed    float64     `json:"speed"` // length for each beat
}

// Measure returns a path's figures, and the length of the step to each stop.
func (a *Atlas) Measure(path Path) (f Figures, steps []float64) {
	seen := map[music.Classes]bool{}
	var last model.Point
	steps = make([]float64, len(path.Stops))
	for i, stop := range path.Stops {
		point, classes := a.Point(stop.Keys), stop.Keys.Classes()
		if i > 0 {
			steps[i] = space.Distance(&last, &point)
			if seen[classes] && classes != path.Stops[i-1].Keys.Classes() {
				f.Returns++
			}
		}
		f.Length, last, seen[classes] = f.Length+steps[i], point, true
	}
	if f.Chords, f.Distinct = len(path.Stops), len(seen); f.Chords > 0 && path.End > path.Stops[0].At {
		f.Beats = path.End - path.Stops[0].At
		f.Speed = f.Length / float64(f.Beats)
	}
	return f, steps
}
