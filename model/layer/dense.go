package layer

import (
	"math"

	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
)

// Dense is x·Weight + Bias.
type Dense struct{ Weight, Bias kernel.Matrix }

// NewDense claims a layer's weights.
func NewDense(a *Arena, name string, in, out int) Dense {
	return Dense{a.Matrix(name+".weight", in, out, Spread(in)), a.Matrix(name+".bias", 1, out, Spread(in))}
}

// Spread is the range of first weights that keeps a sum of that many inputs near unit size.
func Spread(inputs int) float32 { return float32(1 / math.Sqrt(float64(inputs))) }

// Apply sets y from x.
func (d Dense) Apply(y, x kernel.Matrix) {
	kernel.Sgemm(y, kernel.Repeat(d.Bias.Data, y.Rows), x, d.Weight)
}

// Learn adds to d, a layer of gradients, what one application contributes.
func (d Dense) Learn(x, dy kernel.Matrix) {
	LearnProduct(d.Weight, x, dy)
	AddRows(d.Bias.Data, dy)
}

var one = []float32{1}

// AddRows adds every row of m to sum.
func AddRows(sum []float32, m kernel.Matrix) {
	kernel.MulAdd(kernel.Dense(sum, m.Cols), kernel.Matrix{Data: one, Rows: 1, Cols: m.Rows}, m)
}

// Transpose keeps a dense transposed copy of a matrix, which a gradient needs on the right of a product.
type Transpose struct{ kernel.Matrix }

// Of refreshes the copy.
func (t *Transpose) Of(m kernel.Matrix) {
	if t.Data == nil {
		t.Matrix = kernel.NewMatrix(m.Cols, m.Rows)
	}
	t.Copy(m.T())
}

// ThroughReLU zeroes the gradient wherever the rectified output is zero. It destroys the output.
func ThroughReLU(gradient, output []float32) {
	f32.ClampScale(output, output, 0, 0x1p-60, 0x1p60)
	f32.Mul(gradient, gradient, output)
}
