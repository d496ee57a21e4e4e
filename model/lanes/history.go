package lanes

import (
	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/music"
	"continuo/model/recall"
)

// faint is the level under which a usage or a vote counts as zero, which keeps the heads' inputs sparse.
const faint = 1e-3

// recent is what the heads see of the past without the LSTM. It is a plain value.
type recent struct {
	cue        model.Cue
	frames     [32]music.Frame // the last one first
	usage      [piano]float32  // a fading count of each key
	classUsage [lanes]float32  // the same by pitch class, fading over several bars
	heldFor    [piano]uint8    // steps since each sounding key was struck
	sinceOnset int
	name       music.Symbol
	nameUsage  [music.Symbols]float32
	cycle      recall.Cycle
}

// history is everything about a stream that does not depend on the weights.
type history struct {
	recent
	kind        model.Kind
	named       bool           // whether chords will be named, which is all that the cycle is for
	own, memory *recall.Memory // memory is own, or the one that a fork borrows
	match       *recall.Match
	votes       recall.Votes
}

func (n *Network) newHistory(kind model.Kind) *history {
	return &history{kind: kind, named: n.Extras, own: new(recall.Memory), match: recall.NewMatch()}
}

func (h *history) reset(first model.Cue) {
	h.recent, h.memory = recent{cue: first, name: music.NoSymbol}, h.own
	h.memory.Clear()
	h.match.Clear()
}

func (h *history) fork(from *history) {
	h.recent, h.memory = from.recent, from.memory
	h.match.Set(from.match)
}

// hear takes a frame on the piano.
func (h *history) hear(frame music.Frame, next model.Cue, remember bool) {
	step := recall.Step{Frame: frame, Signature: frame.Sounding, Name: music.NoSymbol}
	if h.kind == model.Changes {
		step.Name, step.Signature = music.SymbolOf(frame.Sounding), chordSignature(frame.Sounding)
		h.name = step.Name
		fade(h.nameUsage[:], 0.98)
		if h.name != music.NoSymbol {
			h.nameUsage[h.name] += 0.02
		}
	}
	if remember && h.memory == h.own {
		h.memory.Add(step)
	}
	h.match.Advance(h.memory, step.Signature)
	if h.kind == model.Frames && h.memory == h.own && h.named {
		h.cycle.Hear(frame.Sounding.Classes(), next.Place)
	}

	fade(h.usage[:], 0.95)
	fade(h.classUsage[:], 0.985)
	for p := range frame.Sounding.All() {
		key := p - music.LowestKey
		h.usage[key] += 0.05
		if h.heldFor[key] = min(h.heldFor[key]+1, 250); frame.Struck.Has(p) || !h.frames[0].Sounding.Has(p) {
			h.heldFor[key] = 0
		}
	}
	for class := range frame.Sounding.Classes().All() {
		h.classUsage[class] += 0.015
	}
	if h.sinceOnset++; !frame.Struck.Empty() {
		h.sinceOnset = 0
	}
	copy(h.frames[1:], h.frames[:])
	h.frames[0], h.cue = frame, next
}

func fade(counts []float32, keep float32) {
	f32.Affine(counts, counts, keep, -faint*(1-keep))
	f32.ReLUInPlace(counts)
}

// chordSignature lets recall match a chord in any voicing: by its tones, with extra weight on its root.
func chordSignature(keys music.Keys) (signature music.Keys) {
	if keys.Empty() {
		return signature
	}
	chord := music.Identify(keys)
	for tone := range chord.Symbol().Chord().Tones().All() {
		signature = signature.With(music.Pitch(tone))
	}
	return signature.Or(music.KeysOf(12, 24).Up(int(chord.Root))).With(36 + music.Pitch(chord.Bass))
}

func (h *history) vote() { h.match.Vote(h.memory, &h.votes, h.kind == model.Changes) }
