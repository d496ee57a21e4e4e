package layer

import (
	"math"

	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
)

// Norm is batch normalisation of each column. Gain is counted from 1. Mean and
// Variance serve live play: they are measured, and have no gradient.
type Norm struct{ Gain, Shift, Mean, Variance []float32 }

// NewNorm claims a layer's weights.
func NewNorm(a *Arena, name string, cols int) Norm {
	claim := func(part string) []float32 { return a.Matrix(name+"."+part, 1, cols, 0).Data }
	return Norm{claim("gain"), claim("shift"), claim("mean"), claim("variance")}
}

// Normaliser runs a Norm on one goroutine, folded into a scale and an offset.
// A batch holds each distinct row once, with its share of the whole.
type Normaliser struct {
	weights                 Norm
	mean, variance, inverse []float32
	scale, offset           []float32
	row, sum, sumAlong      []float32
}

// NewNormaliser starts from the stored statistics.
func (n Norm) NewNormaliser() *Normaliser {
	r := &Normaliser{weights: n}
	for _, vector := range []*[]float32{&r.mean, &r.variance, &r.inverse, &r.scale, &r.offset, &r.row, &r.sum, &r.sumAlong} {
		*vector = make([]float32, len(n.Gain))
	}
	copy(r.mean, n.Mean)
	copy(r.variance, n.Variance)
	r.fold()
	return r
}

func (r *Normaliser) fold() {
	for j, variance := range r.variance {
		r.inverse[j] = float32(1 / math.Sqrt(float64(max(variance, 0))+1e-5))
		r.scale[j] = (1 + r.weights.Gain[j]) * r.inverse[j]
		r.offset[j] = r.weights.Shift[j] - r.mean[j]*r.scale[j]
	}
}

// Measure changes to a batch's own statistics.
func (r *Normaliser) Measure(x kernel.Matrix, shares []float32) {
	kernel.Mul(kernel.Dense(r.mean, x.Cols), kernel.Dense(shares, x.Rows), x)
	clear(r.variance)
	for i, share := range shares {
		f32.Sub(r.row, x.Row(i), r.mean)
		f32.Mul(r.row, r.row, r.row)
		f32.AddScaled(r.variance, share, r.row)
	}
	r.fold()
}

// Keep stores the statistics last measured with the weights.
func (r *Normaliser) Keep() {
	copy(r.weights.Mean, r.mean)
	copy(r.weights.Variance, r.variance)
}

// Apply sets y from x.
func (r *Normaliser) Apply(y, x kernel.Matrix) {
	for i := range x.Rows {
		f32.FMA(y.Row(i), x.Row(i), r.scale, r.offset)
	}
}

// Learn adds to dx and to the layer's gradient, for the batch last measured.
func (r *Normaliser) Learn(gradient Norm, dx, x, dy kernel.Matrix, shares []float32) {
	clear(r.sum)
	clear(r.sumAlong)
	AddRows(r.sum, dy)
	for i := range x.Rows {
		f32.Sub(r.row, x.Row(i), r.mean)
		f32.MulAdd(r.sumAlong, r.row, dy.Row(i))
	}
	f32.Mul(r.sumAlong, r.sumAlong, r.inverse)
	f32.Add(gradient.Gain, gradient.Gain, r.sumAlong)
	f32.Add(gradient.Shift, gradient.Shift, r.sum)
	f32.Mul(r.sumAlong, r.sumAlong, r.inverse)
	for i, share := range shares {
		f32.Sub(r.row, x.Row(i), r.mean)
		f32.FMA(r.row, r.row, r.sumAlong, r.sum)
		f32.Scale(r.row, r.row, -share)
		f32.Add(r.row, r.row, dy.Row(i))
		f32.MulAdd(dx.Row(i), r.row, r.scale)
	}
}
