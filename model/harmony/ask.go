package harmony

import (
	"continuo/model"
	"continuo/model/ear"
	"continuo/model/music"
	"continuo/model/space"
)

// Adviser reharmonises one chord at a time on request, without allocating. It belongs to one goroutine.
type Adviser struct {
	chooser *Chooser
	context context
	voicer  voicer
}

// NewAdviser answers in the context of a stream of changes, which it only reads.
func NewAdviser(changes model.Stream, s *space.Space) *Adviser {
	return &Adviser{chooser: NewChooser(s), context: context{stream: changes}}
}

// Advise returns what would be played for some keys, as the nth chord heard.
// The first is always changed, so that a question asked out of the blue gets an answer.
func (a *Adviser) Advise(keys music.Keys, r *Recipe, heard music.KeyFinder, n int) (music.Chord, music.Keys) {
	chord := music.Identify(keys)
	if r.Amount == 0 {
		return chord, keys
	}
	g := ear.Group{Keys: keys, Sounding: keys, Melody: keys.Above(r.Split)}
	if r.Split == 0 {
		g.Melody = keys.Above(max(keys.Highest()-1, keys.Lowest()))
	}
	f := follower{Passage: Passage{Chord: chord, Keys: keys, Melody: g.Melody, bass: keys.Lowest()}}
	for p := range g.Melody.All() {
		f.Tune[p.Class()] = 1
	}
	to := chord
	if n == 0 || r.changes(n, 0) {
		a.context.tonality = tonality{finder: heard, key: heard.Key(), known: n > 0}
		s := a.context.situation(&f.Passage, r, a.chooser.finder)
		to = a.chooser.Choose(&s, r, uint64(n))
	}
	played := r.Keep.of(g, &f)
	b := f.batch(g, played, music.Keys{}, r.Keep)
	a.voicer.start(chord, to)
	a.voicer.voice(b, r.Limits)
	for p := range b.keys.All() {
		played = played.Or(a.voicer.bent[p])
	}
	if played.Empty() || played.Classes()&^to.Tones() == 0 && played.Lowest().Class() == to.Bass {
		return to, played
	}
	return music.Identify(played), played
}
