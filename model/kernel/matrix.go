package kernel

// Matrix is a view of floats. Strides may overlap rows, or be zero to repeat one.
type Matrix struct {
	Data                 []float32
	Rows, Cols           int
	RowStride, ColStride int
}

// NewMatrix allocates a dense matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return Dense(Floats(rows*cols), cols) }

// Dense views data as rows of cols floats.
func Dense(data []float32, cols int) Matrix { return Matrix{data, len(data) / cols, cols, cols, 1} }

// Repeat views one row as that many.
func Repeat(row []float32, rows int) Matrix { return Matrix{row, rows, len(row), 0, 1} }

// T returns the transposed view.
func (m Matrix) T() Matrix { return Matrix{m.Data, m.Cols, m.Rows, m.ColStride, m.RowStride} }

// Row returns row i of a matrix whose columns are adjacent.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.RowStride:][:m.Cols] }

// Slice returns rows from up to, not including, to.
func (m Matrix) Slice(from, to int) Matrix {
	return Matrix{m.Data[from*m.RowStride:], to - from, m.Cols, m.RowStride, m.ColStride}
}

// Columns returns columns from up to, not including, to.
func (m Matrix) Columns(from, to int) Matrix { return m.T().Slice(from, to).T() }

// Flat returns the elements of a dense matrix.
func (m Matrix) Flat() []float32 { return m.Data[:m.Rows*m.Cols] }

// Copy sets m to src, which may be any view of the same shape.
func (m Matrix) Copy(src Matrix) {
	for i := range m.Rows {
		row := m.Row(i)
		if src.ColStride == 1 {
			copy(row, src.Row(i))
			continue
		}
		for j := range row {
			row[j] = src.Data[i*src.RowStride+j*src.ColStride]
		}
	}
}

func (m Matrix) fits() bool {
	return (m.Rows-1)*m.RowStride+(m.Cols-1)*m.ColStride < len(m.Data)
}
