package tsne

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
}

func newTree(n int) *tree {
	t := &tree{bodies: make([]body, n)}
	for i := range t.bodies {
		t.bodies[i].point = int32(i)
	}
	return t
}

func (t *tree) build(places []Place) {
	for i := range t.bodies {
		t.bodies[i].at = places[t.bodies[i].point]
	}
	t.cells = t.cells[:0]
	t.divide(0, len(t.bodies))
}

func (t *tree) divide(from, to int) {
	bodies := t.bodies[from:to]
	var centre Place
	var width float32
	axis := 0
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
		if centre[d] = sum / float32(len(bodies)); high-low > width {
			axis, width = d, high-low
		}
	}
	self := len(t.cells)
	t.cells = append(t.cells, cell{centre: centre, mass: float32(len(bodies)), far: width * width / (theta * theta)})
	below := 0
	if len(bodies) > leafSize {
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
