package tsne

import "slices"

const (
	leafSize = 6
	// theta is how wide a cell may look from a point and still count as one body.
	theta = 0.6
)

type body struct {
	at    Place
	point int32
}

// cell is a box of bodies. Cells are stored parent first, so a walk needs no stack.
type cell struct {
	centre   Place
	mass     float32
	far      float32 // the squared distance beyond which it is one body
	skip     int32   // the first cell that is not inside it
	from, to int32   // its bodies, if it is a leaf
}

// tree is a k-d tree of the places, for summing the repulsion between them all.
type tree struct {
	bodies []body // their order is kept from step to step, which leaves little to sort
	cells  []cell
	boxes  []box // of the cells
}

type box struct{ low, high Place }

func newTree(n int) *tree {
	t := &tree{bodies: make([]body, n)}
	for i := range t.bodies {
		t.bodies[i].point = int32(i)
	}
	return t
}

// move takes the bodies to new places. They seldom go far, so the cells need
// dividing afresh only now and then: a loose cell costs time, and not accuracy.
func (t *tree) move(places []Place, afresh bool) {
	for i := range t.bodies {
		t.bodies[i].at = places[t.bodies[i].point]
	}
	if afresh {
		t.cells = t.cells[:0]
		t.divide(0, len(t.bodies))
		t.boxes = slices.Grow(t.boxes[:0], len(t.cells))[:len(t.cells)]
	}
	for i := len(t.cells) - 1; i >= 0; i-- {
		c, b := &t.cells[i], &t.boxes[i]
		if c.from < c.to {
			c.centre, *b = measure(t.bodies[c.from:c.to])
		} else {
			j, k := i+1, t.cells[i+1].skip
			c.centre = Place{}
			c.centre.add(t.cells[j].mass/c.mass, t.cells[j].centre)
			c.centre.add(t.cells[k].mass/c.mass, t.cells[k].centre)
			for d := range b.low {
				b.low[d], b.high[d] = min(t.boxes[j].low[d], t.boxes[k].low[d]), max(t.boxes[j].high[d], t.boxes[k].high[d])
			}
		}
		_, width := b.widest()
		c.far = width * width / (theta * theta)
	}
}

func measure(bodies []body) (centre Place, b box) {
	for d := range centre {
		low, high, sum := bodies[0].at[d], bodies[0].at[d], float32(0)
		for i := range bodies {
			x := bodies[i].at[d]
			if sum += x; x < low {
				low = x
			} else if x > high {
				high = x
			}
		}
		centre[d], b.low[d], b.high[d] = sum/float32(len(bodies)), low, high
	}
	return centre, b
}

func (b *box) widest() (axis int, width float32) {
	for d := range b.low {
		if b.high[d]-b.low[d] > width {
			axis, width = d, b.high[d]-b.low[d]
		}
	}
	return axis, width
}

func (t *tree) divide(from, to int) {
	bodies := t.bodies[from:to]
	self, below := len(t.cells), 0
	t.cells = append(t.cells, cell{mass: float32(len(bodies))})
	if len(bodies) > leafSize {
		centre, b := measure(bodies)
		axis, _ := b.widest()
		for i := range bodies {
			if bodies[i].at[axis] < centre[axis] {
				bodies[i], bodies[below] = bodies[below], bodies[i]
				below++
			}
		}
	}
	if below == 0 || below == len(bodies) {
		t.cells[self].from, t.cells[self].to = int32(from), int32(to)
	} else {
		t.divide(from, from+below)
		t.divide(from+below, to)
	}
	t.cells[self].skip = int32(len(t.cells))
}

// repel sets the push on each of the first points, and returns the sum of their similarities to all others.
func (t *tree) repel(pushes []Place) (total float32) {
	cells := t.cells
	for _, b := range t.bodies {
		if int(b.point) >= len(pushes) {
			continue
		}
		x, y, z := b.at[0], b.at[1], b.at[2]
		var sx, sy, sz, sum float32
		for i := 0; i < len(cells); {
			c := &cells[i]
			dx, dy, dz := x-c.centre[0], y-c.centre[1], z-c.centre[2]
			if squared := dx*dx + dy*dy + dz*dz; squared > c.far {
				q := 1 / (1 + squared)
				w := c.mass * q
				sum, w = sum+w, w*q
				sx, sy, sz, i = sx+w*dx, sy+w*dy, sz+w*dz, int(c.skip)
				continue
			}
			for j := c.from; j < c.to; j++ {
				other := &t.bodies[j].at
				dx, dy, dz := x-other[0], y-other[1], z-other[2]
				q := 1 / (1 + dx*dx + dy*dy + dz*dz)
				w := q * q
				sum, sx, sy, sz = sum+q, sx+w*dx, sy+w*dy, sz+w*dz
			}
			i++
		}
		pushes[b.point], total = Place{sx, sy, sz}, total+sum-1 // less its similarity to itself
	}
	return total
}
