// Package recall matches the recent past against everything heard, and votes
// for what followed the best matches. It is how a network picks up a loop or a
// motif on second hearing, with no training.
package recall

import (
	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
	"continuo/model/music"
)

const (
	// Capacity is how many steps are remembered.
	Capacity = 2048
	// Scales is how many lengths of context are matched at once.
	Scales = 3

	noteCapacity = 8 * Capacity
)

// A match keeps decay of itself at each step; sharpness is how strongly the best matches win.
var (
	decay     = [Scales]float32{0.5, 0.8, 0.95}
	sharpness = [Scales]float32{12, 24, 40}
)

// Step is one step as recall sees it.
type Step struct {
	Frame     music.Frame
	Signature music.Keys // what is compared, by the share of bits in common
	Name      music.Symbol
}

// Memory holds moments: a signature, and the step that followed it. Moments are
// numbered from the first ever heard. The zero value is empty.
type Memory struct {
	count      int
	signatures [2 * Capacity]music.Keys // stored twice, so that any window is one slice
	sizes      [2 * Capacity]uint8
	followers  [Capacity]follower
	latest     music.Keys
	started    bool

	// The followers' keys, as notes: a vote for a key is then one difference of running sums.
	notes               [noteCapacity]note
	firstNote, nextNote int
	openNote            [128]int
}

type follower struct {
	classes music.Classes
	name    int16
}

// note spans the moments from start up to end, both modulo 2³².
type note struct {
	start, end uint32
	key        uint8
	struck     bool
}

// Clear forgets everything.
func (m *Memory) Clear() { m.count, m.firstNote, m.nextNote, m.started = 0, 0, 0, false }

func (m *Memory) oldest() int { return max(0, m.count-Capacity) }

// Add remembers a step, whose keys must be on the piano.
func (m *Memory) Add(s Step) {
	if m.started {
		slot := m.count % Capacity
		m.signatures[slot], m.signatures[slot+Capacity] = m.latest, m.latest
		size := uint8(m.latest.Count())
		m.sizes[slot], m.sizes[slot+Capacity] = size, size
		m.followers[slot] = follower{s.Frame.Sounding.Classes(), int16(s.Name)}
		m.addNotes(s.Frame)
		m.count++
	}
	m.latest, m.started = s.Signature, true
}

func (m *Memory) addNotes(f music.Frame) {
	now := uint32(m.count)
	for p := range f.Sounding.All() {
		key, index := uint8(p-music.LowestKey), m.openNote[p]
		open := &m.notes[index%noteCapacity]
		if !f.Struck.Has(p) && index >= m.firstNote && index < m.nextNote && open.key == key && open.end == now && now-open.start < 64 {
			open.end++
			continue
		}
		m.notes[m.nextNote%noteCapacity] = note{now, now + 1, key, f.Struck.Has(p)}
		m.openNote[p] = m.nextNote
		m.nextNote++
	}
	m.firstNote = max(m.firstNote, m.nextNote-noteCapacity)
	for m.firstNote < m.nextNote && now-m.notes[m.firstNote%noteCapacity].end+1 >= Capacity {
		m.firstNote++
	}
}

// Match is how like the recent past each moment of a memory is. Several
// matches can follow different futures over one memory.
type Match struct {
	oldest, length int
	score          [Scales][]float32
	weight         [Scales][]float32 // scratch, as are the rest
	likeness       []float32
	running        [][Scales]float32
}

// NewMatch returns a match that has heard nothing.
func NewMatch() *Match {
	m := &Match{likeness: kernel.Floats(Capacity), running: make([][Scales]float32, Capacity+1)}
	for s := range Scales {
		m.score[s], m.weight[s] = kernel.Floats(Capacity), kernel.Floats(Capacity)
	}
	return m
}

// Clear forgets the recent past.
func (m *Match) Clear() { m.oldest, m.length = 0, 0 }

// Set copies another match.
func (m *Match) Set(from *Match) {
	m.oldest, m.length = from.oldest, from.length
	for s := range Scales {
		copy(m.score[s], from.score[s][:from.length])
	}
}

var reciprocal = func() (r [256]float32) {
	for n := 1; n < len(r); n++ {
		r[n] = 1 / float32(n)
	}
	return r
}()

// Advance extends every match by one step. Add the step to the memory first, if it is to be kept.
func (m *Match) Advance(memory *Memory, signature music.Keys) {
	oldest := memory.oldest()
	likeness := m.likeness[:memory.count-oldest]
	signatures, sizes := memory.signatures[oldest%Capacity:][:len(likeness)], memory.sizes[oldest%Capacity:][:len(likeness)]
	if size := uint8(signature.Count()); size > 0 {
		for i := range likeness {
			common := signature.And(signatures[i]).Count()
			likeness[i] = float32(common) * reciprocal[size+sizes[i]-uint8(common)]
		}
	} else {
		for i := range likeness {
			likeness[i] = float32(1 - min(sizes[i], 1)) // silence is like silence
		}
	}

	// Each moment inherits the score of the one before it, where that is known.
	shift := m.oldest + 1 - oldest
	from := min(max(shift, 0), len(likeness))
	to := max(min(m.length+shift, len(likeness)), from)
	for s := range Scales {
		next := m.weight[s][:len(likeness)]
		f32.Affine(next, likeness, 1-decay[s], 1e-9) // the floor keeps scores from going denormal
		if to > from {
			f32.AddScaled(next[from:to], decay[s], m.score[s][from-shift:to-shift])
		}
		m.score[s], m.weight[s] = m.weight[s], m.score[s]
	}
	m.oldest, m.length = oldest, len(likeness)
}
