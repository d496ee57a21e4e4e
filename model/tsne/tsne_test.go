package tsne

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"continuo/model/kernel"
)

// blobs returns points in ten well-parted clusters, with point i in cluster i%10, and a random start.
func blobs(n, depth int) (kernel.Matrix, []Place) {
	random := rand.New(rand.NewPCG(1, 2))
	points, start := kernel.NewMatrix(n, 21), make([]Place, n)
	for i := range n {
		for d := range points.Cols {
			points.Row(i)[d] = float32(random.NormFloat64())
		}
		points.Row(i)[i%10] += 12
		for d := range depth {
			start[i][d] = float32(random.NormFloat64())
		}
	}
	return points, start
}

func nearestOnMap(places []Place, to Place, except int) (nearest int) {
	least := float32(math.Inf(1))
	for j, p := range places {
		if distance := p.minus(to).squared(); j != except && distance < least {
			nearest, least = j, distance
		}
	}
	return nearest
}

func TestClustersStayTogether(t *testing.T) {
	for _, depth := range []int{2, 3} {
		points, start := blobs(303, depth)
		graph := NewGraph(points, 1)
		places := graph.Layout(start)
		for i, p := range places {
			if j := nearestOnMap(places, p, i); j%10 != i%10 || (p[2] == 0) != (depth == 2) {
				t.Fatalf("in %d dimensions, point %d is at %v beside point %d", depth, i, p, j)
			}
		}
		if good, random := graph.Trustworthiness(places, 10), graph.Trustworthiness(start, 10); good < 0.97 || math.Abs(random-0.5) > 0.05 {
			t.Errorf("trustworthiness is %.3f, and %.3f for a random map", good, random)
		}
		if !slices.Equal(places, graph.Layout(start)) {
			t.Error("a second layout differs")
		}
		for cluster := range 10 {
			unseen := make([]float32, points.Cols)
			unseen[cluster] = 12
			if j := nearestOnMap(places, graph.Settle(unseen, places)[0], -1); j%10 != cluster {
				t.Errorf("a new point of cluster %d settled beside point %d", cluster, j)
			}
		}
	}
}

func TestTreeAgreesWithTheExactSum(t *testing.T) {
	_, places := blobs(500, 3)
	crowd, pushes := newTree(len(places)), make([]Place, len(places))
	crowd.move(places, true)
	for i := range places { // the cells stay as they were divided
		places[i].add(9, places[i])
		places[i].add(0.1, places[i*7%len(places)])
	}
	crowd.move(places, false)
	total := crowd.repel(pushes)
	var exactTotal, wrong, size float32
	for i, p := range places {
		var exact Place
		for j, other := range places {
			if q := 1 / (1 + p.minus(other).squared()); j != i {
				exactTotal += q
				exact.add(q*q, p.minus(other))
			}
		}
		wrong, size = wrong+exact.minus(pushes[i]).squared(), size+exact.squared()
	}
	if ratio := total / exactTotal; ratio < 0.97 || ratio > 1.03 || wrong > 0.03*0.03*size {
		t.Errorf("the total is %.3f of the exact one, and the pushes are off by %.3f", ratio, math.Sqrt(float64(wrong/size)))
	}
}

func TestEqualPointsGetFinitePlaces(t *testing.T) {
	for _, n := range []int{2, 40} {
		for _, p := range NewGraph(kernel.NewMatrix(n, 5), 1).Layout(make([]Place, n)) {
			if !(p.squared() < 1e12) {
				t.Fatalf("one of %d equal points is at %v", n, p)
			}
		}
	}
}
