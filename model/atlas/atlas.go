// Package atlas maps a network's chord space for the eye, and traces a piece's path across it.
package atlas

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/music"
	"continuo/model/space"
	"continuo/model/tsne"
)

// shapesShown is how many voicings a map holds in each of the twelve keys, if the vocabulary has so many.
const shapesShown = 417

// Spot is where some keys lie in each view. The map's own spots fill a circle or a ball of radius 1.
type Spot struct {
	Keys                music.Keys
	Flat, Solid, Fifths tsne.Place
}

// Atlas is a finished map. Goroutines may share it.
type Atlas struct {
	Spots []Spot
	Space *space.Space

	graph       *tsne.Graph
	flat, solid []tsne.Place
	views       [3]view
	index       map[music.Keys]int
	finders     sync.Pool
}

// New lays out about 5,000 chords. Where transposing a chord turns its point,
// going up a fifth turns the map by a twelfth, which also saves most of the work.
func New(network model.Network, vocabulary space.Vocabulary) *Atlas {
	return layOut(network, vocabulary, shapesOf(vocabulary))
}

func layOut(network model.Network, vocabulary space.Vocabulary, shapes []music.Keys) *Atlas {
	a := &Atlas{Space: space.New(network, vocabulary), index: map[music.Keys]int{}}
	a.finders.New = func() any { return a.Space.NewFinder() }
	finder, chords := a.Space.NewFinder(), inEveryKey(shapes)
	points, fifths := kernel.NewMatrix(len(chords), model.Dimensions), make([]tsne.Place, len(chords))
	deep := make([]tsne.Place, len(chords))
	for i, keys := range chords {
		point := finder.Embed(keys)
		copy(points.Row(i), point[:])
		fifths[i][0], fifths[i][1] = finder.Fifths(&point)
		deep[i] = tsne.Place{fifths[i][0], fifths[i][1], float32(keys.Classes().Count()-3) / 4}
		a.index[keys] = i
	}
	turns := 1
	if _, ok := network.(model.Turning); ok {
		turns = 12
	}
	a.graph = tsne.NewGraph(points, turns)
	block := len(chords) / turns
	a.flat, a.solid = a.graph.Layout(fifths[:block]), a.graph.Layout(deep[:block])
	home := a.index[music.KeysOf(48, 52, 55)]
	a.views = [3]view{fit(a.flat, home), fit(a.solid, home), fit(fifths, home)}
	for i, keys := range chords {
		a.Spots = append(a.Spots, a.spot(keys, a.flat[i], a.solid[i], fifths[i]))
	}
	return a
}

// shapesOf returns voicings over a C: notes, intervals and the inversions of
// plain chords in two octaves, so that every relative can be shown, and then the commonest others.
func shapesOf(vocabulary space.Vocabulary) []music.Keys {
	var shapes []music.Keys
	add := func(keys music.Keys, bass music.Pitch) {
		if keys = keys.Up(int(bass - keys.Lowest())); len(shapes) < shapesShown && !slices.Contains(shapes, keys) {
			shapes = append(shapes, keys)
		}
	}
	for bass := music.Pitch(36); bass <= 84; bass += 12 {
		add(music.KeysOf(bass), bass)
	}
	for _, bass := range []music.Pitch{48, 60} {
		for interval := range music.Pitch(12) {
			add(music.KeysOf(bass, bass+interval+1), bass)
		}
		for q := range music.Quality(music.BasicQualities) {
			for tone := range q.Tones().All() {
				add(q.Tones().From(48+music.Pitch(tone)), bass)
			}
		}
	}
	for q := range music.Quality(music.Qualities) {
		add(music.RootPosition(0, q).Voicing(), 48)
	}
	counts := map[music.Keys]float32{}
	for _, shape := range vocabulary {
		counts[shape.Keys] = shape.Count
	}
	for _, keys := range slices.SortedFunc(maps.Keys(counts), func(a, b music.Keys) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a.Hash(), b.Hash()))
	}) {
		add(keys, 48)
	}
	return shapes
}

// inEveryKey repeats the shapes around the circle of fifths, each within a tritone of where it was.
func inEveryKey(shapes []music.Keys) (chords []music.Keys) {
	for turn := range 12 {
		for _, keys := range shapes {
			chords = append(chords, keys.Up((7*turn+5)%12-5))
		}
	}
	return chords
}

// view centres and scales a layout, and turns it so that C major is at the top and G major clockwise from it.
type view struct {
	centre   tsne.Place
	sin, cos float32
	scale    float32
}

func fit(places []tsne.Place, home int) (v view) {
	for _, p := range places {
		for d := range p {
			v.centre[d] += p[d] / float32(len(places))
		}
	}
	sin, cos := math.Sincos(math.Atan2(float64(places[home][1]-v.centre[1]), float64(places[home][0]-v.centre[0])))
	v.sin, v.cos, v.scale = float32(sin), float32(cos), 1
	radius := 1e-6
	for _, p := range places {
		p = v.show(p)
		radius = max(radius, math.Sqrt(float64(p[0]*p[0]+p[1]*p[1]+p[2]*p[2])))
	}
	v.scale = float32(1 / radius)
	return v
}

func (v view) show(p tsne.Place) tsne.Place {
	x, y, z := v.scale*(p[0]-v.centre[0]), v.scale*(p[1]-v.centre[1]), v.scale*(p[2]-v.centre[2])
	return tsne.Place{y*v.cos - x*v.sin, x*v.cos + y*v.sin, z}
}

func (a *Atlas) spot(keys music.Keys, flat, solid, fifths tsne.Place) Spot {
	return Spot{keys, a.views[0].show(flat), a.views[1].show(solid), a.views[2].show(fifths)}
}

// Place returns the spot of any keys. Those that are not on the map settle among their neighbours.
func (a *Atlas) Place(keys music.Keys) Spot {
	if i, ok := a.index[keys]; ok {
		return a.Spots[i]
	}
	finder := a.finders.Get().(*space.Finder)
	defer a.finders.Put(finder)
	point := finder.Embed(keys)
	settled := a.graph.Settle(point[:], a.flat, a.solid)
	x, y := finder.Fifths(&point)
	return a.spot(keys, settled[0], settled[1], tsne.Place{x, y})
}

// Amid returns a spot for some keys in the middle of all the voicings of their pitch classes, as a place for a label.
func (a *Atlas) Amid(keys music.Keys) Spot {
	voicings, classes := []Spot{a.Place(keys)}, keys.Classes()
	for _, spot := range a.Spots {
		if spot.Keys.Classes() == classes {
			voicings = append(voicings, spot)
		}
	}
	median := func(view func(Spot) tsne.Place) (middle tsne.Place) {
		for d := range middle {
			slices.SortFunc(voicings, func(a, b Spot) int { return cmp.Compare(view(a)[d], view(b)[d]) })
			middle[d] = view(voicings[len(voicings)/2])[d]
		}
		return middle
	}
	return Spot{
		keys, median(func(s Spot) tsne.Place { return s.Flat }),
		median(func(s Spot) tsne.Place { return s.Solid }), median(func(s Spot) tsne.Place { return s.Fifths }),
	}
}

// Point returns the keys' place in the chord space itself.
func (a *Atlas) Point(keys music.Keys) model.Point {
	finder := a.finders.Get().(*space.Finder)
	defer a.finders.Put(finder)
	return finder.Embed(keys)
}

// Way returns the movement from one chord to another. With onC, it is given as it would move a chord on C.
func (a *Atlas) Way(from, to music.Keys, onC bool) model.Point {
	start, way := a.Point(from), a.Point(to)
	if space.Move(&way, -1, &start); onC {
		return a.Space.OnRoot(&way, music.Class(0).Up(-int(music.Identify(from).Root)))
	}
	return way
}

// Trustworthiness scores the flat map at 10 neighbours.
func (a *Atlas) Trustworthiness() float64 { return a.graph.Trustworthiness(a.flat, 10) }
