package music

import (
	"fmt"
	"iter"
	"math/bits"
)

// Keys is a set of pitches. It is a small value: compare it with ==.
type Keys struct{ low, high uint64 }

// Piano holds the 88 keys of the piano.
var Piano = Span(LowestKey, HighestKey)

// KeysOf builds a set. Pitches outside 0 to 127 are left out.
func KeysOf(pitches ...Pitch) Keys {
	var k Keys
	for _, p := range pitches {
		k = k.With(p)
	}
	return k
}

// Span returns every pitch from low to high inclusive.
func Span(low, high Pitch) Keys {
	all := Keys{^uint64(0), ^uint64(0)}
	return all.Up(int(max(low, 0))).And(all.Up(int(min(high, 127) - 127)))
}

// Go defines a shift past the word's width as zero, which gives these their range checks.
func single(p Pitch) Keys { return Keys{1 << uint(p), 1 << uint(p-64)} }

// Has reports whether p is in the set.
func (k Keys) Has(p Pitch) bool { return !k.And(single(p)).Empty() }

// With returns the set with p added.
func (k Keys) With(p Pitch) Keys { return k.Or(single(p)) }

// Without returns the set with p removed.
func (k Keys) Without(p Pitch) Keys { return k.Minus(single(p)) }

// Or returns the union.
func (k Keys) Or(o Keys) Keys { return Keys{k.low | o.low, k.high | o.high} }

// And returns the intersection.
func (k Keys) And(o Keys) Keys { return Keys{k.low & o.low, k.high & o.high} }

// Minus returns the keys of k that are not in o.
func (k Keys) Minus(o Keys) Keys { return Keys{k.low &^ o.low, k.high &^ o.high} }

// Empty reports whether the set holds nothing.
func (k Keys) Empty() bool { return k.low|k.high == 0 }

// Count returns the size of the set.
func (k Keys) Count() int { return bits.OnesCount64(k.low) + bits.OnesCount64(k.high) }

// Lowest returns the bass, or 128 for an empty set.
func (k Keys) Lowest() Pitch {
	if k.low != 0 {
		return Pitch(bits.TrailingZeros64(k.low))
	}
	return Pitch(64 + bits.TrailingZeros64(k.high))
}

// Highest returns the top note, or -1 for an empty set.
func (k Keys) Highest() Pitch {
	if k.high != 0 {
		return Pitch(63 + bits.Len64(k.high))
	}
	return Pitch(bits.Len64(k.low) - 1)
}

// Up transposes the set, dropping what leaves 0 to 127.
func (k Keys) Up(semitones int) Keys {
	if semitones < 0 {
		n := uint(-semitones)
		return Keys{k.low>>n | k.high<<(64-n) | k.high>>(n-64), k.high >> n}
	}
	n := uint(semitones)
	return Keys{k.low << n, k.high<<n | k.low>>(64-n) | k.low<<(n-64)}
}

// Window returns the width keys from the given pitch upward as bits, lowest first.
func (k Keys) Window(from Pitch, width int) uint64 {
	return k.Up(-int(from)).low & (1<<uint(width) - 1)
}

// Above returns the keys strictly higher than p.
func (k Keys) Above(p Pitch) Keys { return k.And(Span(p+1, 127)) }

// Below returns the keys strictly lower than p.
func (k Keys) Below(p Pitch) Keys { return k.And(Span(0, p-1)) }

// Within moves each key by octaves into low..high.
func (k Keys) Within(low, high Pitch) Keys {
	span := Span(low, high)
	inside := k.And(span)
	for p := range k.Minus(span).All() {
		inside = inside.With(p.Within(low, high))
	}
	return inside.And(span)
}

// OnPiano folds keys outside the piano's range into it by octaves.
func (k Keys) OnPiano() Keys { return k.Within(LowestKey, HighestKey) }

// Classes returns the pitch classes present.
func (k Keys) Classes() Classes {
	var set uint64
	for octave := Pitch(0); octave < 128; octave += 12 {
		set |= k.Window(octave, 12)
	}
	return Classes(set)
}

// Keys returns every pitch whose class is in the set.
func (s Classes) Keys() Keys {
	var k Keys
	for octave := 0; octave < 128; octave += 12 {
		k = k.Or(Keys{low: uint64(s)}.Up(octave))
	}
	return k
}

// From returns one pitch of each class, close together from low upward.
func (s Classes) From(low Pitch) Keys { return Keys{low: uint64(s.Up(-int(low)))}.Up(int(low)) }

// All yields the pitches from the bass upward.
func (k Keys) All() iter.Seq[Pitch] {
	return func(yield func(Pitch) bool) {
		for rest := k; !rest.Empty(); {
			p := rest.Lowest()
			if !yield(p) {
				return
			}
			rest = rest.Without(p)
		}
	}
}

// Pitches lists the set from the bass upward.
func (k Keys) Pitches() []Pitch {
	list := make([]Pitch, 0, k.Count())
	for p := range k.All() {
		list = append(list, p)
	}
	return list
}

// Hash mixes the set into 64 bits, the same in every run.
func (k Keys) Hash() uint64 {
	hi, lo := bits.Mul64(k.low^0x9E3779B97F4A7C15, k.high^0xD1B54A32D192ED03)
	return hi ^ lo
}

func (k Keys) String() string { return fmt.Sprint(k.Pitches()) }

// Frame is one step of music: what sounds, and which of those keys were struck
// on this step rather than held over.
type Frame struct{ Sounding, Struck Keys }

// Strike returns a frame in which every key is new.
func Strike(k Keys) Frame { return Frame{k, k} }

// Up transposes the frame.
func (f Frame) Up(semitones int) Frame {
	return Frame{f.Sounding.Up(semitones), f.Struck.Up(semitones)}
}

// Only keeps the given keys.
func (f Frame) Only(k Keys) Frame { return Frame{f.Sounding.And(k), f.Struck.And(k)} }

// OnPiano folds the frame into the piano's range.
func (f Frame) OnPiano() Frame { return Frame{f.Sounding.OnPiano(), f.Struck.OnPiano()} }
