package dataset

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"sync"

	"continuo/model"
	"continuo/model/ear"
	"continuo/model/music"
)

// Packed is a piece in a fifth of the memory, so that a large collection can be trained on.
type Packed struct {
	outline       music.Piece // all but the notes and labels
	notes, labels []byte
	steps         music.Step
	harmony       func() []ear.Span
}

// grain is the number of packed time units in a beat. The usual MIDI divisions all divide it.
const grain = 13440

// Pack copies a piece.
func Pack(piece *music.Piece) *Packed {
	p := &Packed{outline: *piece, notes: packNotes(piece.Notes), labels: packNotes(piece.Labels)}
	p.outline.Notes, p.outline.Labels, p.steps = nil, nil, NewWork(piece).Steps
	p.harmony = sync.OnceValue(func() []ear.Span { return slices.Clone(NewWork(p.Piece()).Harmony()) })
	return p
}

// Piece returns a new copy of the piece.
func (p *Packed) Piece() *music.Piece {
	piece := p.outline
	piece.Notes, piece.Labels = unpackNotes(p.notes), unpackNotes(p.labels)
	return &piece
}

func (p *Packed) work() *Work {
	w := NewWork(p.Piece())
	w.Harmony = p.harmony
	return w
}

func packNotes(notes []music.Note) []byte {
	data := binary.AppendVarint(nil, int64(len(notes)))
	var last int64
	for _, n := range notes {
		start, end := int64(math.Round(float64(n.Start)*grain)), int64(math.Round(float64(n.End)*grain))
		data = binary.AppendVarint(binary.AppendVarint(data, start-last), end-start)
		data = append(binary.AppendVarint(data, int64(n.Track)*music.Channels+int64(n.Channel)), byte(n.Pitch), n.Velocity)
		last = start
	}
	return slices.Clone(data)
}

func unpackNotes(data []byte) []music.Note {
	next := func() int64 {
		value, size := binary.Varint(data)
		data = data[size:]
		return value
	}
	notes := make([]music.Note, next())
	var start int64
	for i := range notes {
		start += next()
		end, part := start+next(), next()
		notes[i] = music.Note{
			Start: music.Beats(start) / grain, End: music.Beats(end) / grain, Pitch: music.Pitch(data[0]), Velocity: data[1],
			Channel: music.Channel(part % music.Channels), Track: int(part / music.Channels),
		}
		data = data[2:]
	}
	return notes
}

// Shelf is a collection of pieces.
type Shelf []*Packed

// Pieces unpacks them all.
func (s Shelf) Pieces() []music.Piece {
	pieces := make([]music.Piece, len(s))
	for i, p := range s {
		pieces[i] = *p.Piece()
	}
	return pieces
}

// AsWritten makes an example of each piece.
func (s Shelf) AsWritten() []*model.Example {
	examples := make([]*model.Example, len(s))
	for i, p := range s {
		examples[i] = AsWritten(p.Piece())
	}
	return examples
}

// Large is the size from which a collection can spare a test split.
const Large = 300

// Divide deals the pieces into splits, indexed by music.Split. A large collection
// goes by each piece's own split. A smaller one has no test split, and holds out
// a tenth of its groups, first those that no large collection would train on.
func (s Shelf) Divide() (splits [len(music.SplitNames)]Shelf) {
	splitOf := (*music.Piece).Split
	if len(s) < Large {
		held := s.heldOut()
		splitOf = func(p *music.Piece) music.Split {
			if slices.Contains(held, p.Group) {
				return music.Valid
			}
			return music.Train
		}
	}
	for _, p := range s {
		split := splitOf(&p.outline)
		splits[split] = append(splits[split], p)
	}
	return splits
}

func (s Shelf) heldOut() (groups []string) {
	const fewest = 3 // with fewer groups, none can be spared
	preference := [...]int{music.Valid: 0, music.Test: 1, music.Train: 2}
	for _, p := range slices.SortedFunc(slices.Values(s), func(a, b *Packed) int {
		x, y := &a.outline, &b.outline
		return cmp.Or(preference[x.Split()]-preference[y.Split()],
			cmp.Compare(crc32.ChecksumIEEE([]byte(x.Group)), crc32.ChecksumIEEE([]byte(y.Group))), cmp.Compare(x.Group, y.Group))
	}) {
		groups = append(groups, p.outline.Group)
	}
	if groups = slices.Compact(groups); len(groups) < fewest {
		return nil
	}
	return groups[:max(1, len(groups)/10)]
}
