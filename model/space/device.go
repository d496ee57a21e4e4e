package space

import (
	"slices"

	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/music"
)

// Accelerator is a network with a GPU behind it. Every method that returns
// false has left the work to the CPU.
type Accelerator interface {
	EmbedAll(chords []music.Keys, points []model.Point) bool
	// NewIndex takes the tables of a space, whose first so many columns are its shapes.
	// There is one table if the space turns.
	NewIndex(centre model.Point, tables []kernel.Matrix, shapes int) Index
}

// Index is a space on a GPU. Goroutines may share it.
type Index interface {
	// NewSearch returns Finder.Search for one goroutine, or nil if the CPU is to do it.
	NewSearch() func(point *model.Point, cosines []float32) bool
	MatchAll(points []model.Point, matches []Match) bool
}

// Match is the voicing that points most nearly the same way as a point.
type Match struct {
	Shape, Root int32
	Cosine      float32
}

func (s *Space) embedAll(chords []music.Keys) []model.Point {
	points := make([]model.Point, len(chords))
	if a, ok := s.network.(Accelerator); ok && a.EmbedAll(chords, points) {
		return points
	}
	embedder := s.network.NewEmbedder()
	for i, keys := range chords {
		points[i] = embedder.Embed(keys)
	}
	return points
}

func (s *Space) accelerate() {
	if a, ok := s.network.(Accelerator); ok {
		s.index = a.NewIndex(s.centre, s.tables, len(s.shapes))
	}
}

func (s *Space) newSearch() func(*model.Point, []float32) bool {
	if s.index == nil {
		return nil
	}
	return s.index.NewSearch()
}

// match reads the best of the last search.
func (f *Finder) match() Match {
	best := Match{Cosine: -2}
	for root := range 12 {
		row := f.cosines.Row(root)[:len(f.shapes)]
		if top := f32.Max(row); top > best.Cosine {
			best = Match{int32(max(slices.Index(row, top), 0)), int32(root), top}
		}
	}
	return best
}

// Survey embeds and searches many chords at once, such as a whole file's.
func (s *Space) Survey(chords []music.Keys) ([]model.Point, []Match) {
	points, matches := s.embedAll(chords), make([]Match, len(chords))
	if s.index != nil && s.index.MatchAll(points, matches) {
		return points, matches
	}
	f := s.NewFinder()
	for i := range points {
		f.Search(&points[i])
		matches[i] = f.match()
	}
	return points, matches
}
