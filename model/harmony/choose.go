package harmony

import (
	"math/rand/v2"

	"continuo/model"
	"continuo/model/music"
	"continuo/model/space"
)

// Situation is a chord to be replaced, and what surrounds it.
type Situation struct {
	Chord music.Chord
	Keys  music.Keys
	// Fixed weighs the pitch classes that will sound whatever is chosen.
	Fixed      [12]float32
	Key        music.Key
	Names      *model.Names // what the network expected here
	Centre     model.Point  // of the path so far
	Last, Next Neighbour
}

// Neighbour is the chord before or after, if it is known.
type Neighbour struct {
	music.Chord
	Known bool
}

// clash weighs the fixed notes that a chord does not hold, a semitone's rub most.
func (s *Situation) clash(tones music.Classes) (cost float32) {
	rubs := tones.Neighbours()
	for class, weight := range s.Fixed {
		if rubs.Has(music.Class(class)) {
			cost += 4 * weight
		} else if !tones.Has(music.Class(class)) {
			cost += 1.5 * weight
		}
	}
	return cost
}

// suits scores a chord's fit with the fixed notes, the key and its neighbours.
func (s *Situation) suits(chord music.Chord, r *Recipe) float32 {
	tones := chord.Tones()
	score := -s.clash(tones) - 100*float32((tones&^r.Limits.Scale()).Count())
	if r.Chain[0] == Substitute || r.Chain[0] == Enrich {
		// The melody that is still to come is likely to be in the key.
		score -= float32(2.5-2*r.Adventure) * float32((tones &^ s.Key.Scale() &^ s.Chord.Tones()).Count())
	}
	if s.Last.Known {
		score += follows(s.Last.Chord, chord)
	}
	if s.Next.Known {
		score += follows(chord, s.Next.Chord)
	}
	return score
}

// follows scores the voice leading from one chord to the next. Two alike would lose a change that the player made.
func follows(a, b music.Chord) float32 {
	if a.SameTriad(b) {
		return -1.5
	}
	arriving := b.Tones() &^ a.Tones()
	return -0.2*float32(arriving.Count()) - 0.2*float32((arriving&^a.Tones().Neighbours()).Count())
}

// Option is a chord that could be played.
type Option struct {
	Chord music.Chord
	Score float32
}

const shortlist = 10

// Chooser decodes moved points into chords, without allocating. It belongs to one goroutine.
type Chooser struct {
	finder  *space.Finder
	source  rand.PCG
	random  *rand.Rand
	options [shortlist + 1]Option
}

// NewChooser returns a chooser over a space.
func NewChooser(s *space.Space) *Chooser {
	c := &Chooser{finder: s.NewFinder()}
	c.random = rand.New(&c.source)
	return c
}

// whim is Gumbel noise, so that taking the best of some scores samples among them.
func (c *Chooser) whim(r *Recipe) float32 {
	return -float32(r.Adventure) * log32(float32(c.random.ExpFloat64())+1e-9)
}

// Options moves the chord's point and ranks its neighbours by cosine,
// likelihood, voice leading and fit with the fixed notes. The chord itself is
// the last option, for when all else clashes. The chooser keeps the result.
func (c *Chooser) Options(s *Situation, r *Recipe, salt uint64) []Option {
	c.source.Seed(r.Seed, salt)
	point := c.move(s, r)
	if r.Plain {
		nearest, _ := c.finder.Nearest(&point)
		c.options[0] = Option{Chord: s.withBass(nearest, r)}
		return c.options[:1]
	}
	c.finder.Search(&point)
	options := c.nearest(s, r)
	if len(options) == 0 {
		return append(options, Option{Chord: s.Chord})
	}
	nearness, likelihood := float32(25), float32(0.15)
	if r.Chain == (Chain{Substitute}) || r.Chain == (Chain{Enrich}) {
		nearness, likelihood = 10, 0.3
	}
	nearest, likeliest := options[0].Score, float32(-1e9)
	for i, option := range options {
		chord := option.Chord
		expected := likelihood*log32(s.Names[chord.Symbol()]+1e-3) - 2*chord.Quality.Rarity()
		likeliest = max(likeliest, expected)
		options[i] = Option{s.withBass(chord, r), nearness*(option.Score-nearest) + expected + s.suits(chord, r) + 0.3*c.whim(r)}
	}
	const reluctance = 3.5
	return append(options, Option{s.Chord, likeliest - reluctance - 0.5*s.clash(s.Chord.Tones()) - 100*float32((s.Chord.Tones()&^r.Limits.Scale()).Count())})
}

// Choose returns the best of the options.
func (c *Chooser) Choose(s *Situation, r *Recipe, salt uint64) music.Chord {
	options := c.Options(s, r, salt)
	best := options[0]
	for _, option := range options {
		if option.Score > best.Score {
			best = option
		}
	}
	return best.Chord
}

// nearest lists the admissible chords nearest the searched point, with their cosines, nearest first.
func (c *Chooser) nearest(s *Situation, r *Recipe) []Option {
	list := c.options[:0]
	for root := range music.Class(12) {
		for q := range music.Fifth {
			chord := music.RootPosition(root, q)
			if !r.admits(chord, s) {
				continue
			}
			cosine := c.finder.Cosine(root, q)
			if len(list) == shortlist && cosine <= list[shortlist-1].Score {
				continue
			}
			list = list[:min(len(list)+1, shortlist)]
			at := len(list) - 1
			for ; at > 0 && list[at-1].Score < cosine; at-- {
				list[at] = list[at-1]
			}
			list[at] = Option{chord, cosine}
		}
	}
	return list
}

// admits holds each transform to its word: enrich only adds, simplify only
// takes away, a change of colour keeps the root, and the others go somewhere new.
func (r *Recipe) admits(chord music.Chord, s *Situation) bool {
	tones, source := chord.Tones(), s.Chord.Quality.Tones().Up(int(s.Chord.Root))
	colours, enriches := true, false
	for _, transform := range r.Chain {
		colours, enriches = colours && transform.colours(), enriches || transform == Enrich
	}
	switch {
	case tones&^r.Limits.Scale() != 0, colours && chord.Root != s.Chord.Root:
		return false
	case r.Chain == Chain{Enrich}:
		return source&^tones == 0 && (tones&^source)&music.ClassesOf(10, 11, 2).Up(int(chord.Root)) != 0
	case r.Chain == Chain{Simplify}:
		return chord.Quality == s.Chord.Quality.Triad() || chord.Quality == s.Chord.Quality.Basic() && tones != source
	case r.Chain == Chain{Darken}, r.Chain == Chain{Brighten}:
		return tones.Count() == max(source.Count(), 3)
	case colours:
		return !enriches || tones.Count() > 3
	case r.Chain[0] == Vector, r.Chain[0] == Toward && r.goal(s.Key).SameTriad(s.Chord):
		return true
	case r.Chain == Chain{Substitute}:
		return chord.Root != s.Chord.Root && tones != source && tones.Count() <= max(source.Count(), 3)+1
	}
	return tones != source && (!enriches || tones.Count() > 3)
}

// withBass puts a chord's root in the bass, unless the bass is kept or the player had an inversion.
func (s *Situation) withBass(chord music.Chord, r *Recipe) music.Chord {
	chord.Bass = chord.Root
	switch {
	case r.Keep.Bass():
		chord.Bass = s.Chord.Bass
	case s.Chord.Bass != s.Chord.Root:
		chord.Bass = chord.Quality.Triad().Tones().Up(int(chord.Root)).Snap(60 + music.Pitch(s.Chord.Bass)).Class()
		if !chord.Quality.Tones().Up(int(chord.Root)).Has(chord.Bass) {
			chord.Bass = chord.Root
		}
	}
	return chord
}
