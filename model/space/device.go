package space

import (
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
