package kernel

import (
	"unsafe"

	"github.com/tphakala/simd/f32"
	"github.com/tphakala/simd/i8"
)

// byteBlock divides the width of every row of bytes.
const byteBlock = 128

// dotsKernel sets each sum to the product of x with one of the rows, which lie end to end.
type dotsKernel func(sums []int32, rows [][]int8, x []int8)

// Bytes is a matrix rounded to 8 bits, with a scale for each column. Multiplying one
// row by a large matrix takes as long as reading the matrix, so this is four times as fast.
type Bytes struct {
	columns [][]int8
	scales  []float32
}

// ByteScratch is the working memory of Bytes.MulAdd. It grows to fit, and then never allocates.
type ByteScratch struct {
	x    []int8
	sums []int32
	y    []float32
}

// Round makes the 8-bit form of a matrix.
func Round(m Matrix) *Bytes {
	const together = 16 // columns that share a cache line
	width := (m.Rows + byteBlock - 1) / byteBlock * byteBlock
	b := &Bytes{columns: make([][]int8, m.Cols), scales: make([]float32, m.Cols)}
	data, block := unsafe.Slice((*int8)(unsafe.Pointer(&Floats(width * m.Cols / 4)[0])), width*m.Cols), NewMatrix(together, m.Rows)
	for j := range m.Cols {
		if j%together == 0 {
			part := m.Columns(j, min(j+together, m.Cols)).T()
			block.Slice(0, part.Rows).Copy(part)
		}
		b.columns[j] = data[j*width:][:width]
		b.scales[j] = round(b.columns[j], block.Row(j%together))
	}
	return b
}

func round(bytes []int8, x []float32) (scale float32) {
	scale = max(f32.MaxAbs(x), 1e-15) / 127
	i8.Quantize(bytes[:len(x)], x, scale, 0)
	return scale
}

// MulAdd adds x·b to y, with x rounded to 8 bits too.
func (b *Bytes) MulAdd(y, x []float32, s *ByteScratch) {
	width, count := len(b.columns[0]), len(b.columns)
	if len(s.x) < width || len(s.y) < count {
		most := max(width, count)
		*s = ByteScratch{make([]int8, max(most, len(s.x))), make([]int32, max(most, len(s.y))), make([]float32, max(most, len(s.y)))}
	}
	scale := round(s.x, x) // whatever follows x meets zeros
	active.dots(s.sums[:count], b.columns, s.x[:width])
	f32.Int32ToFloat32Scale(s.y[:count], s.sums[:count], scale)
	f32.MulAdd(y, s.y[:count], b.scales)
}
