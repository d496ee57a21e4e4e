package thesis

import (
	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
	"continuo/model/layer"
)

// stageWeights is the encoder's one building block: batch norm, ReLU, then a product.
type stageWeights struct {
	norm   layer.Norm
	weight kernel.Matrix
}

// layStage normalises that many channels. The product may read several rows of them as one.
func layStage(a *layer.Arena, name string, channels, in, out int, spread float32) stageWeights {
	return stageWeights{layer.NewNorm(a, "encoder."+name, channels), a.Matrix("encoder."+name+".weight", in, out, spread)}
}

// stage runs one, and keeps what its gradient needs.
type stage struct {
	weight             kernel.Matrix
	norm               *layer.Normaliser
	x, active, dActive kernel.Matrix
	shares             []float32
	packed, transposed layer.Packed
}

// resize returns a dense matrix of stale values, and allocates only to grow.
func resize(m *kernel.Matrix, rows, cols int) kernel.Matrix {
	if cap(m.Data) < rows*cols {
		m.Data = kernel.Floats(rows*cols + rows/4*cols)
	}
	*m = kernel.Dense(m.Data[:rows*cols], cols)
	return *m
}

func zeroed(m *kernel.Matrix, rows, cols int) kernel.Matrix {
	clear(resize(m, rows, cols).Data)
	return *m
}

// activate returns the left of the product. Given each row's share of a batch, it normalises by that batch.
func (s *stage) activate(x kernel.Matrix, shares []float32) kernel.Matrix {
	if s.x, s.shares = x, shares; shares != nil {
		s.norm.Measure(x, shares)
	}
	s.norm.Apply(resize(&s.active, x.Rows, x.Cols), x)
	f32.ReLUInPlace(s.active.Data)
	return kernel.Dense(s.active.Data, s.weight.Rows)
}

// addTo adds the stage's result to y.
func (s *stage) addTo(y, x kernel.Matrix, shares []float32) {
	active := s.activate(x, shares)
	if shares == nil {
		kernel.MulAdd(y, active, s.weight)
		return
	}
	s.packed.Of(s.weight)
	s.packed.Product(y, y, active)
}

// learn adds to dx and to the stage's gradient.
func (s *stage) learn(gradient stageWeights, dx, dy kernel.Matrix) {
	layer.LearnProduct(gradient.weight, kernel.Dense(s.active.Data, s.weight.Rows), dy)
	s.transposed.Of(s.weight.T())
	dActive := kernel.Dense(zeroed(&s.dActive, s.x.Rows, s.x.Cols).Data, s.weight.Rows)
	s.transposed.Product(dActive, dActive, dy)
	layer.ThroughReLU(dActive.Data, s.active.Data)
	s.norm.Learn(gradient.norm, dx, s.x, s.dActive, s.shares)
}
