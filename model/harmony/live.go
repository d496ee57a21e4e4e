package harmony

import (
	"continuo/model"
	"continuo/model/ear"
	"continuo/model/music"
	"continuo/model/space"
)

// Live reharmonises a performance as it arrives, without allocating. It belongs to one goroutine.
type Live struct {
	Recipe
	Style music.Style
	// Lock plays a repeated passage as it was last played.
	Lock bool

	chooser  *Chooser
	context  context
	follower follower
	voicer   voicer
	loop     loop
	foreseen int // the passage of the last pass that this one is following, or -1
	roll     uint64
}

// NewLive returns a reharmoniser that has heard nothing.
func NewLive(network model.Network, s *space.Space) *Live {
	l := &Live{chooser: NewChooser(s), context: context{stream: network.NewStream(model.Changes)}}
	l.Forget()
	return l
}

// Forget clears the history.
func (l *Live) Forget() {
	l.context.reset(l.Style)
	l.follower, l.foreseen, l.roll = follower{}, -1, 0
	l.voicer.start(music.Chord{}, music.Chord{})
	l.loop.clear()
}

// Reroll makes other choices from here on, even under Lock.
func (l *Live) Reroll() { l.roll++ }

// Leaves reports whether a note now would sound unchanged whatever chord it turns out to be in.
func (l *Live) Leaves(p music.Pitch) bool {
	resting := l.voicer.from == l.voicer.to && (!l.follower.guess || !l.changes(l.loop.count, l.roll))
	return resting && !l.changes(l.loop.count+1, l.roll) && !l.Lock && l.Limits.Voices == 0 && l.Limits.Keys().Has(p)
}

// Expects reports whether the last pass of a loop says what these keys will turn out to be.
func (l *Live) Expects(keys music.Keys, now Beat) bool {
	if i, due := l.loop.due(now); due {
		return l.loop.at(i).holds(keys)
	}
	return l.following(keys)
}

func (l *Live) following(keys music.Keys) bool {
	return l.foreseen >= l.loop.oldest() && l.loop.at(l.foreseen).holds(keys)
}

// Strike is a group of the player's keys to be voiced.
type Strike struct {
	ear.Group
	Beat
	Passed  music.Keys // those that have already sounded as they are
	Playing music.Keys // what sounds for the player's other held keys
}

// Take decides what each key plays, for Plays to give. It returns the keys that
// are kept as they are, and whether it chose a new chord.
func (l *Live) Take(s Strike) (kept music.Keys, chose bool) {
	f := &l.follower
	due, expected := l.loop.due(s.Beat)
	isDue := expected && l.loop.at(due).holds(s.Keys)
	if isDue {
		l.foreseen = due
	} else if expected || !l.following(s.Keys) {
		l.foreseen = -1
	}
	if l.foreseen >= 0 && s.Keys.Count() < 3 { // a hurried note cannot show whether it is the top one
		s.Melody = s.Melody.And(l.loop.at(l.foreseen).Melody)
	}
	struck, sounding := f.accompaniment(s.Group, l.Keep)
	turn := f.turnOf(s.First, struck, sounding)
	if isDue {
		turn, sounding = begun, l.loop.at(due).Keys
	} else if l.foreseen >= 0 {
		turn = same
	}
	if turn == begun && f.started {
		l.context.hear(&f.Passage, l.chooser.finder, l.Style)
	}
	f.take(turn, s.Group, struck, sounding, l.context.stream.Names(), l.context.finder.Key())
	if isDue {
		f.Chord, f.guess = l.loop.at(due).Chord, false
	}
	if turn == begun {
		l.loop.add(played{Passage: f.Passage, Beat: s.Beat, roll: l.roll})
	}
	kept = l.Keep.of(s.Group, f).Or(s.Passed)
	if turn != same {
		l.voicer.start(f.Chord, l.choose(s, kept))
		l.loop.latest().to = l.voicer.to
	}
	if f.started {
		l.loop.latest().Passage = f.Passage
	}
	l.voicer.voice(f.batch(s.Group, kept, s.Playing, l.Keep), l.Limits)
	return kept, turn != same
}

// of returns the keys of a group that are left alone.
func (k Keep) of(g ear.Group, f *follower) (kept music.Keys) {
	if k.Melody() {
		kept = g.Melody
	}
	if k.Bass() {
		kept = kept.Or(g.Keys.And(music.KeysOf(g.Sounding.Lowest(), f.bass)))
	}
	return kept
}

func (f *follower) batch(g ear.Group, kept, playing music.Keys, keep Keep) batch {
	b := batch{keys: g.Keys.Minus(kept), fixed: kept, playing: playing, lowest: min(g.Sounding.Lowest(), f.bass+11), ceiling: 128}
	if keep.Melody() && !g.Melody.Empty() {
		b.ceiling = g.Melody.Highest()
	} else if keep.Melody() && !f.tune.Empty() {
		b.ceiling = f.tune.Highest()
	}
	return b
}

func (l *Live) choose(strike Strike, kept music.Keys) music.Chord {
	passage := l.follower.Passage
	echo := l.foreseen
	if echo < 0 {
		echo = l.loop.echo
	}
	if earlier := l.loop.at(max(echo, 0)); l.Lock && echo >= 0 && earlier.roll == l.roll && earlier.couldBe(&passage) {
		return earlier.to
	}
	if !l.changes(l.loop.count, l.roll) {
		return passage.Chord
	}
	if l.foreseen >= 0 {
		passage.Tune = l.loop.at(l.foreseen).Tune
	}
	s := l.context.situation(&passage, &l.Recipe, l.chooser.finder)
	for class := range strike.Playing.Or(kept).Minus(l.follower.tune).Classes().All() {
		s.Fixed[class] = max(s.Fixed[class], 1) // what has sounded is never retracted
	}
	if l.loop.count > 1 {
		s.Last = Neighbour{l.loop.at(l.loop.count - 2).to, true}
	}
	if l.foreseen >= 0 {
		s.Next = Neighbour{l.loop.at(l.foreseen + 1).Chord, true}
	}
	return l.chooser.Choose(&s, &l.Recipe, l.roll<<32+uint64(l.loop.count))
}

// Plays returns what a key of the last Take plays, unless it was kept.
func (l *Live) Plays(p music.Pitch) music.Keys { return l.voicer.bent[p] }

// Chord returns the chord that sounds for the one that the player is on.
func (l *Live) Chord() music.Chord { return l.voicer.to }
