package space

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/music"
)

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

// Match is the voicing that points most nearly the same way as a point.
type Match struct {
	Shape, Root int32
	Cosine      float32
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
