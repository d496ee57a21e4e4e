// Package melody predicts the next pitch of a single line.
//
// A small network scores each likely pitch from its intervals to the latest notes,
// its place in the key and range so far, what followed similar passages of the
// same line and, in a model of a small repertoire, n-grams of that repertoire.
// It hears pitches only, not rhythm.
package melody

import (
	"math"

	"github.com/tphakala/simd/f32"

	"continuo/model/music"
)

// Model is a trained predictor. It never changes, so listeners on any goroutine may share it.
type Model struct {
	network *network
	library *library // nil if the training set was too large to keep
}

func (m *Model) origins() int {
	if m.library == nil {
		return 0
	}
	return len(m.library.shelves)
}

// Listener follows one line. It belongs to one goroutine, its size is fixed, and
// none of its methods allocates or locks.
type Listener struct {
	network  *network
	history  history
	asker    asker
	activity activity
	next     [128]float32
	current  bool // whether next follows from history
}

// NewListener returns a listener that has heard nothing.
func (m *Model) NewListener() *Listener { return m.NewListenerFor("") }

// NewListenerFor is NewListener for a line from one of the origins that the model
// was trained on. Any other origin counts as unknown.
func (m *Model) NewListenerFor(origin string) *Listener {
	l := &Listener{network: m.network, activity: newActivity()}
	l.asker.question = newQuestion()
	if m.library != nil {
		l.asker.origin = m.library.origins[origin]
		l.asker.shelf = &m.library.shelves[l.asker.origin]
	}
	return l
}

// Hear takes the player's next note and returns how surprising it was, in bits.
// A pitch outside 0 to 127 is moved into that range by octaves.
func (l *Listener) Hear(p music.Pitch) (surpriseBits float32) {
	p = p.Within(0, 127)
	surpriseBits = -float32(math.Log2(float64(l.Next()[p])))
	l.history.add(p, true)
	l.current = false
	return surpriseBits
}

// Imagine moves on by a note that the player did not play. Later predictions
// follow from it, but it is never recalled: a line that recalls itself gets stuck in a loop.
func (l *Listener) Imagine(p music.Pitch) {
	l.history.add(p.Within(0, 127), false)
	l.current = false
}

// Reset forgets everything heard.
func (l *Listener) Reset() { l.history, l.current = history{}, false }

// Next returns the chance of each MIDI pitch coming next. All are above zero, and
// they sum to 1. The array is the listener's: read it before the next call, and do not write to it.
func (l *Listener) Next() *[128]float32 {
	if l.current {
		return &l.next
	}
	l.asker.ask(&l.history)
	chances := l.network.answer(&l.activity, &l.asker.question)
	l.spread(chances[len(chances)-1])
	for i, p := range l.asker.candidates {
		l.next[p] = chances[i]
	}
	const floor = 1e-7 // caps a surprise at 23 bits
	f32.Affine(l.next[:], l.next[:], 1-128*floor, floor)
	l.current = true
	return &l.next
}

// spread shares a chance among the pitches that are not candidates, favouring
// the near ones and the pitch classes in use.
func (l *Listener) spread(chance float32) {
	from := l.asker.from
	for p := range music.Pitch(128) {
		l.next[p] = nearness[max(p-from, from-p)] * (0.3 + l.history.classWeight[p%12])
	}
	for _, p := range l.asker.candidates {
		l.next[p] = 0
	}
	f32.Scale(l.next[:], l.next[:], chance/f32.Sum(l.next[:]))
}

var nearness = func() (weights [128]float32) {
	for distance := range weights {
		weights[distance] = float32(math.Pow(0.8, float64(distance)))
	}
	return weights
}()
