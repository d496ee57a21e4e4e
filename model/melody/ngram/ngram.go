// Package ngram counts what follows each context in sequences of symbols, and
// predicts with interpolated Kneser-Ney smoothing.
package ngram

import "math"

// Symbol is a pitch, an interval, a duration or any other view of a note.
type Symbol int32

// MaxDepth is the longest context that Counts can hold.
const MaxDepth = 15

const (
	start Symbol = math.MinInt32 // stands before every sequence

	discount      = 0.75 // taken from each count and given to the shorter context
	concentration = 1    // given to the shorter context besides
)

// follower is a symbol and how often it came next. Below the longest context,
// Count is the number of different longer contexts that it followed.
type follower struct {
	Symbol Symbol
	Count  int32
}

// context holds the followers of one run of symbols. Those taken out stay, with a count of zero.
type context struct {
	total, kinds int32
	followers    []follower
}

// Counts is an n-gram model. Reading it allocates nothing and is safe from many goroutines.
type Counts struct {
	depth    int
	contexts map[uint64]*context
}

// New returns an empty model that looks back depth symbols, at most MaxDepth.
func New(depth int) *Counts { return &Counts{depth, map[uint64]*context{}} }

// Add counts a sequence.
func (c *Counts) Add(sequence []Symbol) { c.count(sequence, 1) }

// Remove undoes an Add of the same sequence exactly, for leave-one-out estimates.
func (c *Counts) Remove(sequence []Symbol) { c.count(sequence, -1) }

func (c *Counts) count(sequence []Symbol, by int32) {
	var room [MaxDepth + 1]uint64
	for i, s := range sequence {
		keys := c.keys(room[:0], sequence[:i])
		for order := len(keys) - 1; order >= 0; order-- {
			at := c.contexts[keys[order]]
			if at == nil {
				at = &context{}
				c.contexts[keys[order]] = at
			}
			if !at.count(s, by) {
				break
			}
		}
	}
}

// count reports whether s became a follower or ceased to be one.
func (c *context) count(s Symbol, by int32) bool {
	i := 0
	for i < len(c.followers) && c.followers[i].Symbol != s {
		i++
	}
	if i == len(c.followers) {
		c.followers = append(c.followers, follower{Symbol: s})
	}
	f := &c.followers[i]
	changed := f.Count == 0 || f.Count+by == 0
	f.Count += by
	c.total += by
	if changed {
		c.kinds += by
	}
	return changed
}

// keys appends a hash of each ending of the history, shortest first.
func (c *Counts) keys(keys []uint64, history []Symbol) []uint64 {
	key := uint64(1)
	keys = append(keys, key)
	for back := 1; back <= min(c.depth, len(history)+1); back++ {
		s := start
		if back <= len(history) {
			s = history[len(history)-back]
		}
		key = (key ^ key>>29 + uint64(uint32(s))<<8) * 0x9E3779B97F4A7C15
		keys = append(keys, key)
	}
	return keys
}

// Match is the known contexts that end a history, shortest first.
type Match struct {
	contexts [MaxDepth + 1]*context
	// Orders is how many there are: one more than the length of the longest.
	Orders int
}

// Match looks up a history, newest symbol last. One shorter than the model's
// depth is taken to be the start of a sequence.
func (c *Counts) Match(history []Symbol) (m Match) {
	var room [MaxDepth + 1]uint64
	for _, key := range c.keys(room[:0], history) {
		at := c.contexts[key]
		if at == nil || at.total == 0 {
			break
		}
		m.contexts[m.Orders] = at
		m.Orders++
	}
	return m
}

// Blend calls add with each part of each follower's probability, from the
// longest context down. It returns the probability left for a symbol drawn blindly.
func (m *Match) Blend(add func(order int, s Symbol, probability float32)) (rest float32) {
	rest = 1
	for order := m.Orders - 1; order >= 0; order-- {
		at := m.contexts[order]
		unit := rest / (float32(at.total) + concentration)
		for _, f := range at.followers {
			if f.Count > 0 {
				add(order, f.Symbol, unit*(float32(f.Count)-discount))
			}
		}
		rest = unit * (concentration + discount*float32(at.kinds))
	}
	return rest
}

// Bits returns the total surprise of a sequence drawn from an alphabet of that size.
func (c *Counts) Bits(sequence []Symbol, alphabet int) (bits float64) {
	for i, next := range sequence {
		var p float32
		match := c.Match(sequence[:i])
		rest := match.Blend(func(_ int, s Symbol, part float32) {
			if s == next {
				p += part
			}
		})
		bits -= math.Log2(float64(p) + float64(rest)/float64(alphabet))
	}
	return bits
}
