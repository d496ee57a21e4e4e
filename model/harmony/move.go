package harmony

import (
	"math"

	"continuo/model"
	"continuo/model/music"
	"continuo/model/space"
)

// colours reports whether the transform keeps the root, and only changes what is built on it.
func (t Transform) colours() bool { return t == None || t >= Darken && t <= Simplify }

// Share returns how many of the chords are to be changed, from 0 to 1. Decoding
// is a step function, so the size of a movement alone would leave half the knob dead.
func (r *Recipe) Share() float64 {
	switch {
	case r.Amount > 0 && (r.Plain || r.Chain[0] == Vector):
		return 1
	case r.Chain[0] == Substitute:
		return r.Amount
	}
	return 1 - (1-r.Amount)*(1-r.Amount)
}

// move carries a chord's point along each transform in turn.
func (c *Chooser) move(s *Situation, r *Recipe) model.Point {
	point, keys, amount := c.finder.Embed(s.Keys), s.Keys, float32(r.Amount)
	frame, colour := s.Chord.Root, 1+0.5*amount
	if r.Plain {
		frame, colour = s.Key.Tonic, 3*amount
	}
	for i, transform := range r.Chain {
		if i > 0 && transform != None && !r.Chain[i-1].colours() && !r.Plain {
			var reached music.Chord
			reached, keys = c.finder.Nearest(&point)
			frame = reached.Root
		}
		toward := func(goal music.Keys) {
			there := c.finder.Embed(goal)
			space.Approach(&point, 0.6+0.4*amount, &there)
		}
		switch transform {
		case Substitute:
			toward(c.likeliestOther(s, r).Voicing())
		case Darken:
			space.Move(&point, colour, c.finder.Direction(space.Darker, frame))
		case Brighten:
			space.Move(&point, -colour, c.finder.Direction(space.Darker, frame))
		case Enrich:
			space.Move(&point, 0.4+1.4*amount, c.finder.Direction(space.Richer, frame))
		case Simplify:
			space.Move(&point, -1.5*colour, c.finder.Direction(space.Richer, frame))
		case Rotate:
			c.finder.Rotate(&point, 1+2*r.Amount)
		case Mirror:
			toward(mirrored(keys, s.Key))
		case Widen:
			space.Approach(&point, -0.5-1.5*amount, &s.Centre)
		case Toward:
			toward(r.goal(s.Key).Voicing())
		case Vector:
			vector := r.Vector
			if !r.Plain {
				vector = c.finder.OnRoot(&r.Vector, frame)
			}
			space.Move(&point, 2*amount, &vector)
		case None:
		}
	}
	return point
}

func (r *Recipe) goal(key music.Key) music.Chord {
	if r.HasTarget {
		return r.Target
	}
	return key.Chord()
}

// mirrored reflects a chord about the axis between the key's two thirds, which swaps tonic and fifth.
func mirrored(keys music.Keys, key music.Key) music.Keys {
	var tones music.Classes
	for class := range keys.Classes().All() {
		tones = tones.With(key.Tonic.Up(7 - class.Above(key.Tonic)))
	}
	chord := music.Identify(tones.From(48))
	chord.Bass = chord.Root
	return chord.Voicing()
}

// likeliestOther returns the chord that the network would most expect in this one's place, among those that can stand there.
func (c *Chooser) likeliestOther(s *Situation, r *Recipe) (best music.Chord) {
	top, source := float32(-1e9), s.Chord.Tones()
	for symbol, chance := range s.Names {
		chord := music.Symbol(symbol).Chord()
		if chord.Root == s.Chord.Root || chance < 1e-5 && chord.Quality > music.Minor {
			continue
		}
		shared := float32((chord.Tones() & source).Count()) / float32(max(chord.Tones().Count(), source.Count()))
		score := 0.6*log32(chance+1e-3) + 4*shared + s.suits(chord, r) - 2*chord.Quality.Rarity() + c.whim(r)
		if score > top {
			best, top = chord, score
		}
	}
	return best
}

// changes says whether the nth chord is one of those to change. The golden ratio
// spreads them evenly, and a higher amount changes the same chords and more.
func (r *Recipe) changes(n int, roll uint64) bool {
	_, chance := math.Modf(float64(n)*(math.Phi-1) + float64((r.Seed+roll)%1009)*math.Sqrt2)
	return chance < r.Share()
}
