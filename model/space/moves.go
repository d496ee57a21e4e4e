package space

import (
	"math"

	"continuo/model"
	"continuo/model/music"
)

// Direction is a change of colour. One fixed translation does nothing, since
// the way from major to minor depends on the root; so each is kept for all twelve.
type Direction int

// Each direction is the mean difference between pairs of voicings.
const (
	// Darker leads from major chords to the minor ones on the same root.
	Darker Direction = iota
	// Richer leads from triads to their sevenths and ninths.
	Richer
	directionCount
)

// Move adds some of a vector to a point.
func Move(point *model.Point, by float32, vector *model.Point) {
	for d := range point {
		point[d] += by * vector[d]
	}
}

// Approach moves a point a share of the way to another; a negative share moves it away.
func Approach(point *model.Point, share float32, goal *model.Point) {
	for d := range point {
		point[d] += share * (goal[d] - point[d])
	}
}

// Direction returns a direction in the frame of a root.
func (s *Space) Direction(d Direction, root music.Class) *model.Point { return &s.directions[d][root] }

// OnRoot turns a vector given for chords on C to another root, where the space allows.
func (s *Space) OnRoot(vector *model.Point, root music.Class) model.Point {
	if s.turns {
		return Turn(vector, int(root))
	}
	return *vector
}

func (s *Space) findDirections(embedder model.Embedder) {
	const commonest = 12
	var pairs [directionCount][][2]music.Keys
	for _, q := range []music.Quality{music.Major, music.Minor, music.Dominant7} {
		for shape := s.first[q]; shape < min(s.first[q]+commonest, s.first[q+1]); shape++ {
			keys := s.shapes[shape].Keys.Up(12)
			if thirds := keys.And(music.ClassesOf(4).Keys()); q != music.Minor {
				pairs[Darker] = append(pairs[Darker], [2]music.Keys{keys, keys.Minus(thirds).Or(thirds.Up(-1))})
			}
			if q == music.Dominant7 {
				continue
			}
			for _, added := range []music.Classes{music.ClassesOf(10), music.ClassesOf(11), music.ClassesOf(10, 2), music.ClassesOf(11, 2)} {
				if q == music.Major || added.Has(10) {
					pairs[Richer] = append(pairs[Richer], [2]music.Keys{keys, keys.Or(added.From(max(keys.Lowest()+1, keys.Highest()-8)))})
				}
			}
		}
	}
	for d, pairs := range pairs {
		for root := range 12 {
			if s.turns && root > 0 {
				s.directions[d][root] = Turn(&s.directions[d][0], root)
				continue
			}
			for _, pair := range pairs {
				from, to := embedder.Embed(pair[0].Up(root)), embedder.Embed(pair[1].Up(root))
				Move(&to, -1, &from)
				Move(&s.directions[d][root], 1/float32(len(pairs)), &to)
			}
		}
	}
}

// plane is two perpendicular unit vectors.
type plane [2]model.Point

func dot(a, b *model.Point) (sum float32) {
	for d := range a {
		sum += a[d] * b[d]
	}
	return sum
}

// findFifths takes a Fourier transform around the twelve roots, and keeps the
// planes in which a fifth is a twelfth of a turn: one for each of a class's
// numbers in a space that turns, and else the one that major triads trace.
func (s *Space) findFifths(embedder model.Embedder) {
	s.fifths = make([]plane, 1, model.PerClass)
	if s.turns {
		s.fifths = s.fifths[:model.PerClass]
	}
	for i := range s.fifths {
		axes := &s.fifths[i]
		for root := range music.Class(12) {
			var point model.Point
			if point[int(root)*model.PerClass+i] = 1; !s.turns {
				point = embedder.Embed(music.RootPosition(root, music.Major).Voicing())
			}
			sin, cos := math.Sincos(2 * math.Pi * float64(root*7) / 12)
			Move(&axes[0], float32(cos), &point)
			Move(&axes[1], float32(sin), &point)
		}
		normalise(&axes[0])
		Move(&axes[1], -dot(&axes[0], &axes[1]), &axes[0])
		normalise(&axes[1])
	}
}

func normalise(vector *model.Point) {
	Move(vector, float32(1/math.Sqrt(float64(dot(vector, vector))+1e-12))-1, vector)
}

// Rotate turns a point by that many fifths in the circle of fifths alone.
func (s *Space) Rotate(point *model.Point, fifths float64) {
	sin, cos := math.Sincos(2 * math.Pi * fifths / 12)
	Move(point, -1, &s.centre)
	for i := range s.fifths {
		axes := &s.fifths[i]
		x, y := float64(dot(point, &axes[0])), float64(dot(point, &axes[1]))
		Move(point, float32(x*cos-y*sin-x), &axes[0])
		Move(point, float32(x*sin+y*cos-y), &axes[1])
	}
	Move(point, 1, &s.centre)
}

// Fifths returns a point's place in the circle-of-fifths plane, with C major
// along x and G major a twelfth of a turn toward y.
func (f *Finder) Fifths(point *model.Point) (x, y float32) {
	home, centred := f.Embed(music.RootPosition(0, music.Major).Voicing()), *point
	Move(&home, -1, &f.centre)
	Move(&centred, -1, &f.centre)
	var size float32
	for i := range f.fifths {
		axes := &f.fifths[i]
		homeX, homeY, px, py := dot(&home, &axes[0]), dot(&home, &axes[1]), dot(&centred, &axes[0]), dot(&centred, &axes[1])
		x, y, size = x+px*homeX+py*homeY, y+py*homeX-px*homeY, size+homeX*homeX+homeY*homeY
	}
	return x / (size + 1e-9), y / (size + 1e-9)
}
