package score

import (
	"github.com/tphakala/simd/f32"
	"gonum.org/v1/gonum/stat"

	"continuo/model"
	"continuo/model/music"
)

// Geometry says how much music theory a space has found. It is measured by cosine
// on the 48 close major and minor triads with roots from C3 to B4, less their mean.
type Geometry struct {
	// Octaves is the percentage of triads whose nearest in the other octave is the same chord. Chance is 4.2.
	Octaves float64 `json:"octave_neighbours"`
	// Fifths is the mean cosine of two major triads in one octave, 1 to 6 fifths apart.
	Fifths [6]float64 `json:"fifths_cosines"`
	// FifthsOrder correlates those pairs' cosines with their nearness on the circle. Chance is 0.
	FifthsOrder float64 `json:"fifths_order"`
	// Analogies is the percentage of "X is to Xm as Y is to ?" that find Ym, with
	// X and Y on any two of the 24 roots and the three given left out. Chance is 2.2.
	Analogies float64 `json:"analogies"`
}

// A triad's index is its root's distance from C3, plus roots if it is minor.
const roots = 24

type triads [2 * roots]model.Point

// Space measures an embedding's geometry.
func Space(embedder model.Embedder) (g Geometry) {
	var t triads
	var mean model.Point
	for i := range t {
		root := music.Pitch(48 + i%roots)
		t[i] = embedder.Embed(music.KeysOf(root, root+4-music.Pitch(i/roots), root+7))
		f32.AddScaled(mean[:], 1/float32(len(t)), t[i][:])
	}
	for i := range t {
		f32.Sub(t[i][:], t[i][:], mean[:])
		f32.Normalize(t[i][:], t[i][:])
	}
	g.Octaves, g.Analogies = t.octaves(), t.analogies()
	g.Fifths, g.FifthsOrder = t.fifths()
	return g
}

func (t *triads) nearest(to model.Point, among func(int) bool) int {
	found, best := -1, float32(0)
	for i := range t {
		if cosine := f32.DotProduct(t[i][:], to[:]); among(i) && (found < 0 || cosine > best) {
			found, best = i, cosine
		}
	}
	return found
}

func (t *triads) octaves() float64 {
	hits := 0
	for i := range t {
		j := t.nearest(t[i], func(j int) bool { return j%roots/12 != i%roots/12 })
		if j%12 == i%12 && j/roots == i/roots {
			hits++
		}
	}
	return 100 * float64(hits) / float64(len(t))
}

func (t *triads) fifths() (means [6]float64, order float64) {
	var cosines, nearness []float64
	for apart := 1; apart <= len(means); apart++ {
		for i := range roots {
			cosine := float64(f32.DotProduct(t[i][:], t[i/12*12+(i+7*apart)%12][:]))
			cosines, nearness = append(cosines, cosine), append(nearness, -float64(apart))
			means[apart-1] += cosine / roots
		}
	}
	if stat.Variance(cosines, nil) == 0 {
		return means, 0
	}
	return means, stat.Correlation(cosines, nearness, nil)
}

func (t *triads) analogies() float64 {
	hits := 0
	for x := range roots {
		for y := range roots {
			var guess model.Point
			f32.Sub(guess[:], t[x+roots][:], t[x][:])
			f32.Add(guess[:], guess[:], t[y][:])
			if x != y && t.nearest(guess, func(i int) bool { return i%roots != x && i != y }) == y+roots {
				hits++
			}
		}
	}
	return 100 * float64(hits) / (roots * (roots - 1))
}
