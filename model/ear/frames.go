package ear

import (
	"cmp"
	"slices"

	"continuo/model/music"
)

// Frames plays notes and pedal to an Ear and returns a frame for every step
// from 0 to the last release.
func Frames(notes []music.Note, pedal []music.PedalChange) []music.Frame {
	type action uint8
	const (
		release action = iota // first, so that a repeated note is released and then struck
		pedalUp
		press
		pedalDown
	)
	type move struct {
		at    music.Beats
		does  action
		pitch music.Pitch
	}
	moves := make([]move, 0, 2*len(notes)+len(pedal))
	var end music.Step
	for _, n := range notes {
		moves = append(moves, move{n.Start, press, n.Pitch}, move{max(n.End, n.Start+1e-6), release, n.Pitch})
		end = max(end, n.End.Step(), n.Start.Step()+1)
	}
	for _, change := range pedal {
		if change.Down {
			moves = append(moves, move{at: change.At, does: pedalDown})
		} else {
			moves = append(moves, move{at: change.At, does: pedalUp})
		}
	}
	slices.SortFunc(moves, func(a, b move) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return cmp.Or(int(a.does)-int(b.does), int(a.pitch-b.pitch))
	})

	var listener Ear
	frames := make([]music.Frame, end)
	for step := range end {
		for ; len(moves) > 0 && moves[0].at.Step() <= step; moves = moves[1:] {
			switch m := moves[0]; m.does {
			case press:
				listener.Press(m.pitch)
			case release:
				listener.Release(m.pitch)
			default:
				listener.Pedal(m.does == pedalDown)
			}
		}
		frames[step] = listener.CloseFrame()
	}
	return frames
}
