package atlas

import (
	"math"
	"slices"
	"sync"
	"testing"

	"continuo/model"
	"continuo/model/kernel"
	"continuo/model/music"
	"continuo/model/saved"
	"continuo/model/space"
	"continuo/model/tsne"
)

var builtIn = sync.OnceValue(func() *saved.Model {
	m, err := saved.Open(saved.Default)
	if err != nil {
		panic(err)
	}
	return m
})

var defaultAtlas = sync.OnceValue(func() *Atlas { return New(builtIn().Network, builtIn().Vocabulary) })

func voicing(t *testing.T, name string) music.Keys {
	chord, err := music.ParseChord(name)
	if err != nil {
		t.Fatal(err)
	}
	return chord.Voicing()
}

func apart(a, b tsne.Place) float64 { return math.Hypot(float64(a[0]-b[0]), float64(a[1]-b[1])) }

func TestDefaultMapIsTrustworthyAndTurnsByFifths(t *testing.T) {
	a := defaultAtlas()
	if trust := a.Trustworthiness(); len(a.index) != 12*shapesShown || trust < 0.95 {
		t.Errorf("%d different chords, with trustworthiness %.3f", len(a.index), trust)
	}
	for fifths, up := range []int{0, -5, 2, -3, 4} {
		spot := a.Place(music.KeysOf(48, 52, 55).Up(up))
		if hour := math.Atan2(float64(spot.Flat[0]), float64(spot.Flat[1])) * 6 / math.Pi; math.Abs(hour-float64(fifths)) > 0.01 {
			t.Errorf("%v is at %.2f o'clock, not %d", spot.Keys, hour, fifths)
		}
	}
}

// unturning hides a network's symmetry, as the architectures that lack it do.
type unturning struct{ model.Network }

func TestAnyNetworkGetsAMap(t *testing.T) {
	few := builtIn().Vocabulary[:1]
	if trust := layOut(unturning{builtIn().Network}, few, shapesOf(few)[:32]).Trustworthiness(); trust < 0.9 {
		t.Errorf("trustworthiness is %.3f", trust)
	}
}

func TestUnseenChordSettlesAmongItsKindAndMovesNothing(t *testing.T) {
	a := defaultAtlas()
	before, unseen := slices.Clone(a.Spots), music.KeysOf(26, 38, 45, 62, 66, 69, 74, 78)
	if _, known := a.index[unseen]; known {
		t.Fatal("the chord is on the map")
	}
	spot := a.Place(unseen)
	nearest := slices.MinFunc(a.Spots, func(x, y Spot) int { return int(1e6 * (apart(x.Flat, spot.Flat) - apart(y.Flat, spot.Flat))) })
	if chord := music.Identify(nearest.Keys); !chord.SameTriad(music.Identify(unseen)) || !slices.Equal(before, a.Spots) {
		t.Errorf("a wide D major settled beside %v, or the map moved", chord)
	}
}

func TestWayIsGivenForAChordOnC(t *testing.T) {
	a := defaultAtlas()
	way, moved := a.Way(voicing(t, "G"), voicing(t, "Em"), true), a.Point(voicing(t, "C"))
	space.Move(&moved, 1, &way)
	if chord, _ := a.Space.NewFinder().Nearest(&moved); !chord.SameTriad(music.RootPosition(9, music.Minor)) {
		t.Errorf("the way from G to Em takes C to %v", chord)
	}
}

func TestPathFigures(t *testing.T) {
	a, piece := defaultAtlas(), &music.Piece{}
	for i, name := range []string{"C", "C", "F", "G", "C", "F"} {
		for pitch := range voicing(t, name).All() {
			piece.Notes = append(piece.Notes, music.Note{Start: music.Beats(2 * i), End: music.Beats(2*i + 2), Pitch: pitch, Velocity: 80})
		}
	}
	c, f, g := a.Point(voicing(t, "C")), a.Point(voicing(t, "F")), a.Point(voicing(t, "G"))
	length := 2*space.Distance(&c, &f) + space.Distance(&f, &g) + space.Distance(&g, &c)
	got, _ := a.Measure(Trace(piece))
	if got.Chords != 5 || got.Distinct != 3 || got.Returns != 2 || math.Abs(got.Length-length) > 1e-6 || math.Abs(got.Speed*12/length-1) > 0.03 {
		t.Errorf("C C F G C F, of length %.2f, measures %+v", length, got)
	}
	tune := &music.Piece{Notes: []music.Note{{End: 1, Pitch: 60}, {Start: 1, End: 2, Pitch: 67}}}
	if stops := Trace(tune).Stops; !slices.Equal(stops, []Stop{{0, music.KeysOf(60)}, {1, music.KeysOf(67)}}) {
		t.Errorf("a tune's path is %v", stops)
	}
	if empty, _ := a.Measure(Trace(&music.Piece{})); empty != (Figures{}) {
		t.Errorf("silence measures %+v", empty)
	}
}

// BenchmarkNew is all that a page waits for: the embeddings and both layouts.
func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		New(builtIn().Network, builtIn().Vocabulary)
	}
}

// BenchmarkFlat is one 2-D t-SNE of the map's chords, neighbour search included.
func BenchmarkFlat(b *testing.B) {
	a := defaultAtlas()
	points, start := kernel.NewMatrix(len(a.Spots), model.Dimensions), make([]tsne.Place, len(a.Spots))
	for i, spot := range a.Spots {
		point := a.Point(spot.Keys)
		copy(points.Row(i), point[:])
		start[i] = tsne.Place{spot.Fifths[1], spot.Fifths[0]}
	}
	for name, turns := range map[string]int{"plain": 1, "symmetric": 12} {
		b.Run(name, func(b *testing.B) {
			var graph *tsne.Graph
			var places []tsne.Place
			for b.Loop() {
				graph = tsne.NewGraph(points, turns)
				places = graph.Layout(start[:len(start)/turns])
			}
			b.ReportMetric(graph.Trustworthiness(places, 10), "trustworthiness")
		})
	}
}
