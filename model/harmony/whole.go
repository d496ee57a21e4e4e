package harmony

import (
	"cmp"
	"slices"
	"time"

	"continuo/model"
	"continuo/model/ear"
	"continuo/model/music"
	"continuo/model/space"
)

// Change is one chord of a reharmonised piece.
type Change struct {
	At       time.Duration
	From, To music.Chord
	Key      music.Key
}

// stretch is a passage of a whole piece, with its notes and its options.
type stretch struct {
	Passage
	groups  []wholeGroup
	key     music.Key
	options []Option
	chosen  music.Chord
}

type wholeGroup struct {
	batch
	events []int // the note-ons
}

// Whole reharmonises a piece with all of it in view: each chord is known in
// full before its first note, with the whole melody over it, and the best path
// is taken through all the chords' options. For each note-on among the events,
// which are in time order and hold no drums, it returns what is played instead.
func Whole(events []music.Event, network model.Network, s *space.Space, r Recipe, style music.Style, gather time.Duration) ([]music.Keys, []Change) {
	plays := make([]music.Keys, len(events))
	for i, e := range events {
		if e.StartsNote() {
			plays[i] = music.KeysOf(e.Pitch())
		}
	}
	if r.Amount == 0 {
		return plays, nil
	}
	w := whole{Recipe: r, style: style, chooser: NewChooser(s), context: context{stream: network.NewStream(model.Changes)}}
	w.context.reset(style)
	w.read(events, gather)
	w.findPath()

	var v voicer
	var changes []Change
	for _, stretch := range w.stretches {
		v.start(stretch.Chord, stretch.chosen)
		var played [128]music.Keys
		for _, g := range stretch.groups {
			held := g.playing
			g.playing = music.Keys{}
			for p := range held.All() {
				g.playing = g.playing.Or(played[p])
			}
			v.voice(g.batch, r.Limits)
			for _, i := range g.events {
				p := events[i].Pitch()
				if g.keys.Has(p) {
					plays[i] = v.bent[p]
				}
				played[p] = plays[i]
			}
		}
		if !stretch.Keys.Empty() {
			changes = append(changes, Change{stretch.began, stretch.Chord, stretch.chosen, stretch.key})
		}
	}
	return plays, changes
}

type whole struct {
	Recipe
	style     music.Style
	chooser   *Chooser
	context   context
	follower  follower
	stretches []stretch
}

// read cuts the piece into stretches, with the same ear as live play.
func (w *whole) read(events []music.Event, gather time.Duration) {
	var listener ear.Ear
	var open []int
	grouper := ear.Grouper{Gather: gather, Split: w.Split}
	w.stretches = []stretch{{options: []Option{{}}}} // for a melody that starts alone
	for i, e := range events {
		if e.At >= grouper.Deadline() {
			w.take(grouper.Close(&listener), listener.Held(), open)
			open = nil
		}
		switch {
		case e.StartsNote():
			listener.Press(e.Pitch())
			grouper.Press(e.At, e.Pitch())
			open = append(open, i)
		case e.EndsNote():
			listener.Release(e.Pitch())
		case e.IsControl(music.ControlSustain):
			listener.Pedal(e.SwitchedOn())
		}
	}
	if len(open) > 0 {
		w.take(grouper.Close(&listener), listener.Held(), open)
	}
	w.finishStretch()
}

func (w *whole) take(g ear.Group, held music.Keys, events []int) {
	f := &w.follower
	struck, sounding := f.accompaniment(g, w.Keep)
	turn := f.turnOf(g.First, struck, sounding)
	if turn == begun {
		w.finishStretch()
		w.stretches = append(w.stretches, stretch{})
	}
	f.take(turn, g, struck, sounding, w.context.stream.Names(), w.context.finder.Key())
	last := &w.stretches[len(w.stretches)-1]
	last.groups = append(last.groups, wholeGroup{f.batch(g, w.Keep.of(g, f), held.Minus(g.Keys), w.Keep), events})
}

func (w *whole) finishStretch() {
	if !w.follower.started {
		return
	}
	n := len(w.stretches) - 1
	last := &w.stretches[n]
	last.Passage = w.follower.Passage
	s := w.context.situation(&last.Passage, &w.Recipe, w.chooser.finder)
	last.key, last.options = s.Key, []Option{{Chord: last.Chord}}
	if w.changes(n, 0) {
		for class := range last.groups[0].playing.Minus(last.Melody).Classes().All() {
			s.Fixed[class] = max(s.Fixed[class], 0.7) // notes tied over from the last chord
		}
		last.options = slices.Clone(w.chooser.Options(&s, &w.Recipe, uint64(n)))
	}
	w.context.hear(&last.Passage, w.chooser.finder, w.style)
}

// findPath is Viterbi over the options.
func (w *whole) findPath() {
	cameFrom := make([][]int, len(w.stretches))
	for n := 1; n < len(w.stretches); n++ {
		before, options := w.stretches[n-1].options, w.stretches[n].options
		lead := slices.MaxFunc(before, byScore).Score
		for i := range options {
			best, top := 0, float32(-1e30)
			for j, earlier := range before {
				if score := earlier.Score - lead + follows(earlier.Chord, options[i].Chord); score > top {
					best, top = j, score
				}
			}
			options[i].Score += top
			cameFrom[n] = append(cameFrom[n], best)
		}
	}
	final := w.stretches[len(w.stretches)-1].options
	at := max(slices.Index(final, slices.MaxFunc(final, byScore)), 0)
	for n := len(w.stretches) - 1; n > 0; n-- {
		w.stretches[n].chosen, at = w.stretches[n].options[at].Chord, cameFrom[n][at]
	}
}

func byScore(a, b Option) int { return cmp.Compare(a.Score, b.Score) }
