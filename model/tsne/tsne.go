// Package tsne draws points of many dimensions in two or three, keeping
// neighbours together (van der Maaten's Barnes-Hut t-SNE).
package tsne

import (
	"math"
	"math/cmplx"

	"continuo/model/kernel"
)

// Place is a position on a map. On a flat map its last number is 0.
type Place [3]float32

func (p Place) minus(o Place) Place { return Place{p[0] - o[0], p[1] - o[1], p[2] - o[2]} }

func (p Place) squared() float32 { return p[0]*p[0] + p[1]*p[1] + p[2]*p[2] }

func (p *Place) add(by float32, o Place) { p[0] += by * o[0]; p[1] += by * o[1]; p[2] += by * o[2] }

// turned rotates a place about the third axis, as multiplying by a complex number of length 1 does.
func (p Place) turned(by complex128) Place {
	cos, sin := float32(real(by)), float32(imag(by))
	return Place{p[0]*cos - p[1]*sin, p[0]*sin + p[1]*cos, p[2]}
}

func (g *Graph) rotation(turn int) complex128 {
	return cmplx.Rect(1, 2*math.Pi*float64(turn)/float64(g.turns))
}

const (
	earlySteps, lateSteps = 80, 220
	exaggeration          = 12
	startSpread           = 1e-2
	longestStep           = 5
	stepsPerTree          = 5
)

// Layout returns a place for every point, the same in every run.
//
// It starts from a rough place for each point of the first block, at any
// scale. The map is flat if they all are.
func (g *Graph) Layout(start []Place) []Place {
	n := g.points.Rows
	places, pulls := make([]Place, n), make([]Place, n)
	speeds, gains := make([]Place, g.block), make([]Place, g.block)
	scatter(places[:g.block], start)
	for i := range gains {
		gains[i] = Place{1, 1, 1}
	}
	pushes, crowd := make([]Place, g.block), newTree(n)
	for step := range earlySteps + lateSteps {
		boost, momentum := float32(1), float32(0.8)
		if step < earlySteps {
			boost, momentum = exaggeration, 0.5
		}
		g.unfold(places)
		g.attract(places, pulls)
		crowd.move(places, step%stepsPerTree == 0)
		total := crowd.repel(pushes)*float32(g.turns) + 1e-9
		for i := range g.block {
			speed, gain := &speeds[i], &gains[i]
			for d := range speed {
				slope := boost*pulls[i][d] - pushes[i][d]/total
				if slope*speed[d] < 0 {
					gain[d] += 0.2
				} else {
					gain[d] = max(gain[d]*0.8, 0.01)
				}
				speed[d] = min(max(momentum*speed[d]-float32(n)/boost*gain[d]*slope, -longestStep), longestStep)
			}
			places[i].add(1, *speed)
		}
	}
	g.unfold(places)
	return places
}

// scatter shrinks the starting places, and parts those that coincide.
func scatter(places, start []Place) {
	var size float64
	depth := 2
	for _, p := range start {
		if size += float64(p.squared()); p[2] != 0 {
			depth = 3
		}
	}
	scale := float32(startSpread / math.Sqrt(size/float64(len(start))+1e-12))
	for i := range places {
		places[i].add(scale, start[i])
		for d := range depth {
			places[i][d] += startSpread / 20 * float32(math.Sin(float64((i+1)*(i+3)*(d+1))))
		}
	}
}

// unfold copies the first block's places around the circle.
func (g *Graph) unfold(places []Place) {
	for turn := 1; turn < g.turns; turn++ {
		by := g.rotation(turn)
		for i, p := range places[:g.block] {
			places[turn*g.block+i] = p.turned(by)
		}
	}
}

// attract leaves the pull on each point of the first block in pulls.
func (g *Graph) attract(places, pulls []Place) {
	clear(pulls)
	for i := range g.block {
		x, y, z := places[i][0], places[i][1], places[i][2]
		var sx, sy, sz float32
		for _, link := range g.links[i*g.degree:][:g.degree] {
			to, pull := &places[link.to], &pulls[link.to]
			dx, dy, dz := x-to[0], y-to[1], z-to[2]
			w := link.weight / (1 + dx*dx + dy*dy + dz*dz)
			dx, dy, dz = w*dx, w*dy, w*dz
			sx, sy, sz = sx+dx, sy+dy, sz+dz
			pull[0], pull[1], pull[2] = pull[0]-dx, pull[1]-dy, pull[2]-dz
		}
		pulls[i].add(1, Place{sx, sy, sz})
	}
	for turn := 1; turn < g.turns; turn++ {
		back := g.rotation(-turn)
		for i, pull := range pulls[turn*g.block:][:g.block] {
			pulls[i].add(1, pull.turned(back))
		}
	}
}

// Settle places one more point on each finished map, and moves no other.
// Any goroutine may call it.
func (g *Graph) Settle(point []float32, maps ...[]Place) (settled []Place) {
	links := make([]link, min(g.degree, 12))
	g.nearest(kernel.Dense(point, len(point)), func(_ int, distances []float32) { closest(links, distances, -1) })
	weigh(links, 3)
	for _, places := range maps {
		// A plain mean would fall between clusters; t-SNE's own attraction lets go of the far ones.
		at := places[links[0].to]
		for range 10 {
			var shift Place
			var total float32
			for _, link := range links {
				way := places[link.to].minus(at)
				w := link.weight / (1 + way.squared())
				shift.add(w, way)
				total += w
			}
			at.add(1/total, shift)
		}
		settled = append(settled, at)
	}
	return settled
}
