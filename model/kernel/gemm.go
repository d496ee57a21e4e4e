package kernel

// tileKernel sets a tile of c to base + a·b. Strides are in bytes, and depth is at least 1.
type tileKernel func(depth int, a *float32, aRow, aCol int, b *float32, bRow int, base *float32, baseRow int, c *float32, cRow int)

// tile is a pair of kernels for one width: tallRows rows at once, and one.
type tile struct {
	width       int
	tall, short tileKernel
}

const (
	tallRows = 6
	// depthBlock keeps the rows of b that a column of tiles shares in the first-level cache.
	depthBlock = 128
)

var zeros = Floats(1 << 14)

// Mul sets c to a·b, for up to 16,384 columns.
func Mul(c, a, b Matrix) { Sgemm(c, Repeat(zeros[:c.Cols], c.Rows), a, b) }

// MulAdd adds a·b to c.
func MulAdd(c, a, b Matrix) { Sgemm(c, c, a, b) }

// Sgemm sets c to base + a·b. Only a may be a transposed view, and base may be c.
func Sgemm(c, base, a, b Matrix) { active.sgemm(c, base, a, b) }

func (s *set) sgemm(c, base, a, b Matrix) {
	if a.Rows != c.Rows || b.Cols != c.Cols || a.Cols != b.Rows || base.Rows != c.Rows || base.Cols != c.Cols ||
		b.ColStride != 1 || c.ColStride != 1 || base.ColStride != 1 || a.Cols == 0 {
		panic("kernel: mismatched matrix shapes")
	}
	if c.Rows > 0 && (!a.fits() || !b.fits() || !c.fits() || !base.fits()) {
		panic("kernel: a matrix is larger than its data")
	}
	for k := 0; k < a.Cols; k += depthBlock {
		depth, col := min(depthBlock, a.Cols-k), 0
		for _, t := range s.tiles {
			for ; col+t.width <= c.Cols; col += t.width {
				panel := &b.Data[k*b.RowStride+col]
				for row := 0; row < c.Rows; {
					run, height := t.tall, tallRows
					if row+tallRows > c.Rows {
						run, height = t.short, 1
					}
					run(depth, &a.Data[row*a.RowStride+k*a.ColStride], 4*a.RowStride, 4*a.ColStride, panel, 4*b.RowStride,
						&base.Data[row*base.RowStride+col], 4*base.RowStride, &c.Data[row*c.RowStride+col], 4*c.RowStride)
					row += height
				}
			}
		}
		base = c
	}
}
