package tsne

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
)

const perplexity = 30

// link leads to a neighbour. Its weight is first a squared distance, and then a share of attention.
type link struct {
	to     int32
	weight float32
}

// Graph is the points and their neighbours. It never changes once built.
type Graph struct {
	points       kernel.Matrix // a row for each
	columns      kernel.Matrix // the points times -2, as columns
	norms        []float32
	turns, block int
	degree       int
	links        []link // degree of them for each point of the first block
}

// NewGraph finds the neighbours of two or more points, one to a row.
//
// If turns is above 1, the rows are that many equal blocks, each the image of
// the one before under a symmetry of the space. The map then has the same
// symmetry, as a rotation, and only one block of it has to be worked out.
func NewGraph(points kernel.Matrix, turns int) *Graph {
	n := points.Rows
	g := &Graph{points: points, turns: turns, block: n / turns, degree: min(3*perplexity, n-1)}
	g.columns, g.norms = kernel.NewMatrix(points.Cols, n), make([]float32, n)
	g.columns.Copy(points.T())
	f32.Scale(g.columns.Flat(), g.columns.Flat(), -2)
	for i := range n {
		g.norms[i] = f32.SumOfSquares(points.Row(i))
	}
	g.links = make([]link, g.block*g.degree)
	g.nearest(points.Slice(0, g.block), func(i int, distances []float32) {
		links := g.links[i*g.degree:][:g.degree]
		closest(links, distances, i)
		weigh(links, perplexity)
		for l := range links {
			links[l].weight /= float32(2 * n)
		}
	})
	return g
}

// nearest gives each query's squared distance to every point, less a constant.
func (g *Graph) nearest(queries kernel.Matrix, each func(query int, distances []float32)) {
	const batch = 24
	room := kernel.NewMatrix(min(batch, queries.Rows), g.points.Rows)
	for from := 0; from < queries.Rows; from += batch {
		rows := min(batch, queries.Rows-from)
		kernel.Sgemm(room.Slice(0, rows), kernel.Repeat(g.norms, rows), queries.Slice(from, from+rows), g.columns)
		for i := range rows {
			each(from+i, room.Row(i))
		}
	}
}

// closest fills links with the least distances in order, leaving out one point.
func closest(links []link, distances []float32, self int) {
	kept := 0
	for j, distance := range distances {
		if j == self || kept == len(links) && !(distance < links[kept-1].weight) {
			continue
		}
		kept = min(kept+1, len(links))
		at := kept - 1
		for ; at > 0 && links[at-1].weight > distance; at-- {
			links[at] = links[at-1]
		}
		links[at] = link{int32(j), distance}
	}
}

// weigh turns sorted distances into shares that sum to 1, spread as if over that many equal neighbours.
func weigh(links []link, spread float64) {
	gaps := make([]float64, len(links))
	for i, l := range links {
		gaps[i] = float64(l.weight - links[0].weight)
	}
	sharpness, low, high := 3/(slices.Max(gaps)+1e-9), 0.0, math.Inf(1)
	var total float64
	for range 30 {
		var mean float64
		total = 0
		for i, gap := range gaps {
			share := math.Exp(-sharpness * gap)
			links[i].weight, total, mean = float32(share), total+share, mean+share*gap
		}
		excess := math.Log(total) + sharpness*mean/total - math.Log(spread)
		if math.Abs(excess) < 1e-2 {
			break
		}
		if excess > 0 {
			low = sharpness
		} else {
			high = sharpness
		}
		sharpness = min(2*sharpness, (low+high)/2)
	}
	for i := range links {
		links[i].weight /= float32(total)
	}
}

// Trustworthiness is 1 if each point's k neighbours on the map are its
// neighbours in the space too, and about 0.5 for a random map (Venna and Kaski).
func (g *Graph) Trustworthiness(places []Place, k int) float64 {
	n := len(places)
	onMap, links, intrusion := make([]float32, n), make([]link, k), 0
	g.nearest(g.points, func(i int, distances []float32) {
		for j := range places {
			onMap[j] = places[j].minus(places[i]).squared()
		}
		closest(links, onMap, i)
		distances[i] = float32(math.Inf(1))
		for _, l := range links {
			rank, own := 1, distances[l.to]
			for _, distance := range distances {
				if distance < own {
					rank++
				}
			}
			intrusion += max(rank-k, 0)
		}
	})
	return 1 - 2*float64(intrusion)/(float64(n*k)*float64(2*n-3*k-1))
}
