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

// Space never changes once built, so goroutines may share it.
type Space struct {
	network model.Network
	// turns is set if transposing a chord rotates its point, so that one key's points serve all twelve.
	turns  bool
	used   int // the dimensions that cosines compare
	shapes []Shape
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
	if _, s.turns = network.(model.Turning); s.turns {
		s.used, s.tables = model.Turned, s.tables[:1]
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

		for q := int(chord.Quality) + 1; q < len(s.first); q++ {
			s.first[q]++
		}
	}
}

// Voicing returns a shape on a root, with its bass in the octave from G2.
func (s *Space) Voicing(shape int, root music.Class) music.Keys {
	keys := s.shapes[shape].Keys.Up(int(root))
	return keys.Up(int(keys.Lowest().Within(43, 54) - keys.Lowest()))
}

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
	turned, shift := *point, model.PerClass*int(music.Class(0).Up(semitones))
	copy(turned[shift:model.Turned], point[:])
	copy(turned[:shift], point[model.Turned-shift:model.Turned])
	return turned
}

// Distance returns the length of the straight path between two points.
func Distance(a, b *model.Point) float64 {
	var sum float64
	for d := range a {
		sum += float64(a[d]-b[d]) * float64(a[d]-b[d])
	}
	return math.Sqrt(sum)
}
