package harmony

import (
	"continuo/model"
	"continuo/model/music"
	"continuo/model/space"
)

// context is the player's own progression so far.
type context struct {
	stream model.Stream
	tonality
	centre model.Point
	heard  int
	last   music.Symbol
}

func (c *context) reset(style music.Style) {
	*c = context{stream: c.stream, last: music.NoSymbol}
	c.stream.Reset(model.Cue{Style: style})
}

func (c *context) hear(p *Passage, embedder model.Embedder, style music.Style) {
	keys := p.complete()
	if symbol := p.Chord.Symbol(); symbol != c.last {
		c.stream.Hear(music.Strike(keys), model.Cue{Style: style})
		c.last = symbol
	}
	c.hearKey(p)
	c.heard++
	point := embedder.Embed(keys)
	space.Approach(&c.centre, 1/float32(min(c.heard, 12)), &point)
}

// situation describes a passage that comes next.
func (c *context) situation(p *Passage, r *Recipe, embedder model.Embedder) Situation {
	s := Situation{Chord: p.Chord, Keys: p.complete(), Key: r.Limits.KeyOr(c.keyWith(p)), Names: c.stream.Names(), Centre: c.centre}
	if c.heard == 0 {
		s.Centre = embedder.Embed(s.Key.Scale().From(55))
	}
	if r.Keep.Melody() {
		s.Fixed = p.Tune
	}
	if r.Keep.Bass() {
		s.Fixed[p.Chord.Bass]++
	}
	return s
}

// tonality is the key that a reharmonisation works in.
type tonality struct {
	finder music.KeyFinder
	key    music.Key
	known  bool
	doubts int // chords in a row after which the finder has preferred another key
}

func (t *tonality) hearKey(p *Passage) {
	t.key, t.known = t.keyWith(p), true
	if t.finder.Hear(p.Keys.Or(p.Melody), 0.9); t.finder.Key() == t.key {
		t.doubts = 0
	} else {
		t.doubts++
	}
}

// keyWith returns the key once a passage is heard. A chord that belongs to the
// present key does not move it at once, or the mirror's axis would turn with every chord.
func (t *tonality) keyWith(p *Passage) music.Key {
	const patience = 3
	if t.known && t.doubts < patience && p.Chord.Tones()&^t.key.Scale() == 0 {
		return t.key
	}
	finder := t.finder
	finder.Hear(p.Chord.Voicing().Or(p.Melody), 0.9)
	return finder.Key()
}
