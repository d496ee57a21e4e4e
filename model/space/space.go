// Package space is the geometry of a network's chords: a vocabulary of real
// voicings in all twelve keys, nearest neighbours among them, and the
// directions and rotations that have a musical meaning.
package space

import (
	"cmp"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/music"
)

const (
	perClass = 4
	// turning is the part of a point that transposition rotates, where it does.
	turning = 12 * perClass
)

// Space never changes once built, so goroutines may share it.
type Space struct {
	network model.Network
	// turns is set if transposing a chord rotates its point, so that one key's points serve all twelve.
	turns  bool
	used   int // the dimensions that cosines compare
	shapes []Shape
	chords []music.Chord // of the shapes, on C
	first  [music.Qualities + 1]int
	centre model.Point
	// tables hold the shapes' centred unit points as columns: on C, and on the other roots unless turns.
	tables     []kernel.Matrix
	directions [directionCount][12]model.Point
	fifths     []plane
	index      Index // nil without a GPU
}

// New embeds the vocabulary.
func New(network model.Network, vocabulary Vocabulary) *Space {
	s := &Space{network: network, used: model.Dimensions, tables: make([]kernel.Matrix, 12)}
	if _, s.turns = network.(interface{ Turns() }); s.turns {
		s.used, s.tables = turning, s.tables[:1]
	}
	s.sortShapes(vocabulary)
	embedder := network.NewEmbedder()
	voicings := make([]music.Keys, len(s.tables)*len(s.shapes))
	for i := range voicings {
		voicings[i] = s.Voicing(i%len(s.shapes), music.Class(i/len(s.shapes)))
	}
	points := s.embedAll(voicings)
	for i := range points {
		f32.AddScaled(s.centre[:], 1/float32(len(points)), points[i][:])
	}
	if s.turns {
		onC := s.centre
		s.centre = model.Point{}
		for root := range 12 {
			turned := Turn(&onC, root)
			f32.AddScaled(s.centre[:], 1.0/12, turned[:])
		}
	}
	columns := (len(s.shapes) + kernel.RowWidth - 1) / kernel.RowWidth * kernel.RowWidth
	for root := range s.tables {
		s.tables[root] = kernel.NewMatrix(s.used, columns)
		for i := range s.shapes {
			unit := s.unit(&points[root*len(s.shapes)+i])
			for d := range s.used {
				s.tables[root].Row(d)[i] = unit[d]
			}
		}
	}
	s.findDirections(embedder)
	s.findFifths(embedder)
	s.accelerate()
	return s
}

// sortShapes groups the shapes by quality, the commonest of each first.
func (s *Space) sortShapes(vocabulary Vocabulary) {
	chords := map[music.Keys]music.Chord{}
	for _, shape := range vocabulary {
		chords[shape.Keys] = music.Identify(shape.Keys)
	}
	s.shapes = slices.SortedStableFunc(slices.Values(vocabulary), func(a, b Shape) int {
		return cmp.Or(cmp.Compare(chords[a.Keys].Quality, chords[b.Keys].Quality), cmp.Compare(b.Count, a.Count))
	})
	for i, shape := range s.shapes {
		chord := chords[shape.Keys]
		s.shapes[i].Keys = shape.Keys.Up(-int(chord.Root))
		s.chords = append(s.chords, chord.Up(-int(chord.Root)))
		for q := int(chord.Quality) + 1; q < len(s.first); q++ {
			s.first[q]++
		}
	}
}

// Shapes returns the vocabulary on C, in the order that Voicing counts it.
func (s *Space) Shapes() []Shape { return s.shapes }

// Voicing returns a shape on a root, with its bass in the octave from G2.
func (s *Space) Voicing(shape int, root music.Class) music.Keys {
	keys := s.shapes[shape].Keys.Up(int(root))
	return keys.Up(int(keys.Lowest().Within(43, 54) - keys.Lowest()))
}

// Centre returns the mean of all chords, about which cosines are taken.
func (s *Space) Centre() model.Point { return s.centre }

func (s *Space) unit(point *model.Point) (unit model.Point) {
	var length float64
	for d := range s.used {
		unit[d] = point[d] - s.centre[d]
		length += float64(unit[d]) * float64(unit[d])
	}
	scale := 1 / (math.Sqrt(length) + 1e-9)
	for d := range s.used {
		unit[d] = float32(float64(unit[d]) * scale)
	}
	return unit
}

// Turn transposes a point of a space that turns.
func Turn(point *model.Point, semitones int) model.Point {
	turned, shift := *point, perClass*int(music.Class(0).Up(semitones))
	copy(turned[shift:turning], point[:])
	copy(turned[:shift], point[turning-shift:turning])
	return turned
}

// Finder searches a space without allocating. It belongs to one goroutine.
type Finder struct {
	*Space
	model.Embedder
	queries, cosines kernel.Matrix // a row for each root
	onDevice         func(*model.Point, []float32) bool
	asked            model.Point // a copy for onDevice, so that callers keep theirs on the stack
}

// NewFinder returns a finder with its own scratch.
func (s *Space) NewFinder() *Finder {
	return &Finder{s, s.network.NewEmbedder(), kernel.NewMatrix(12, s.used), kernel.NewMatrix(12, s.tables[0].Cols), s.newSearch(), model.Point{}}
}

// Search compares a point with every voicing on every root, for Cosine to read.
func (f *Finder) Search(point *model.Point) {
	if f.asked = *point; f.onDevice != nil && f.onDevice(&f.asked, f.cosines.Data) {
		return
	}
	unit := f.unit(point)
	if !f.turns {
		copy(f.queries.Row(0), unit[:])
		for root, table := range f.tables {
			kernel.Mul(f.cosines.Slice(root, root+1), f.queries.Slice(0, 1), table)
		}
		return
	}
	for root := range 12 {
		turned := Turn(&unit, -root)
		copy(f.queries.Row(root), turned[:])
	}
	kernel.Mul(f.cosines, f.queries, f.tables[0])
}

// Cosine returns how near the last searched point is to the nearest voicing of a chord, or -1 if there is none.
func (f *Finder) Cosine(root music.Class, q music.Quality) float32 {
	if f.first[q] == f.first[q+1] {
		return -1
	}
	return f32.Max(f.cosines.Row(int(root))[f.first[q]:f.first[q+1]])
}

// Nearest returns the voicing nearest a point, in the octave that brings it nearest.
func (f *Finder) Nearest(point *model.Point) (music.Chord, music.Keys) {
	f.Search(point)
	best := f.match()
	home := f.Voicing(int(best.Shape), music.Class(best.Root))
	nearest, least := home, math.Inf(1)
	for octave := -2; octave <= 4; octave++ {
		if keys := home.Up(12 * octave); keys.And(music.Piano).Count() == home.Count() {
			there := f.Embed(keys)
			if distance := Distance(point, &there); distance < least {
				nearest, least = keys, distance
			}
		}
	}
	return music.Identify(nearest), nearest
}

// Distance returns the length of the straight path between two points.
func Distance(a, b *model.Point) float64 {
	var sum float64
	for d := range a {
		sum += float64(a[d]-b[d]) * float64(a[d]-b[d])
	}
	return math.Sqrt(sum)
}
