package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const sentinel = 12345

// padded returns an unaligned random matrix with sentinels around every row.
func padded(random *rand.Rand, rows, cols int) Matrix {
	data := slices.Repeat([]float32{sentinel}, 1+(rows+1)*(cols+3))
	m := Matrix{data[1:], rows, cols, cols + 3, 1}
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = random.Float32() - 0.5
		}
	}
	return m
}

func element(m Matrix, i, j int) float64 { return float64(m.Data[i*m.RowStride+j*m.ColStride]) }

func requireClose(t *testing.T, got, want []float32) {
	t.Helper()
	for i := range want {
		if bothNaN := got[i] != got[i] && want[i] != want[i]; !bothNaN && !(math.Abs(float64(got[i]-want[i])) < 1e-4) {
			t.Fatalf("element %d is %v, want %v", i, got[i], want[i])
		}
	}
}

func forEachSet(t *testing.T, test func(*testing.T, set, *rand.Rand)) {
	for _, s := range available() {
		t.Run(s.name, func(t *testing.T) { test(t, s, rand.New(rand.NewPCG(1, 2))) })
	}
}

func TestSgemmMatchesTheDefinition(t *testing.T) {
	forEachSet(t, func(t *testing.T, s set, random *rand.Rand) {
		for trial := range 150 {
			rows, cols, depth := random.IntN(15), 1+random.IntN(135), 1+random.IntN(2*depthBlock+9)
			a, b, c := padded(random, rows, depth), padded(random, depth, cols), padded(random, rows, cols)
			if trial%2 == 0 {
				a = padded(random, depth, rows).T()
			}
			if trial%7 == 0 {
				b.Row(depth - 1)[cols-1] = float32(math.NaN())
			}
			base := []Matrix{c, padded(random, rows, cols), Repeat(padded(random, 1, cols).Row(0), rows)}[trial%3]
			want := slices.Clone(c.Data)
			for i := range rows {
				for j := range cols {
					sum := element(base, i, j)
					for k := range depth {
						sum += element(a, i, k) * element(b, k, j)
					}
					want[i*c.RowStride+j] = float32(sum)
				}
			}
			s.sgemm(c, base, a, b)
			requireClose(t, c.Data, want)
		}
	})
}

func TestSparseKernelsMatchTheDefinition(t *testing.T) {
	forEachSet(t, func(t *testing.T, s set, random *rand.Rand) {
		for n := 1; n < 40; n++ {
			row, table := padded(random, 1, RowWidth).Data, padded(random, 1, 9*RowWidth).Data
			entries := make([]Entry, n)
			wantRow, wantTable := slices.Clone(row), slices.Clone(table)
			for i := range entries {
				e := Entry{random.Int32N(9), random.Float32()}
				entries[i] = e
				for j := range RowWidth {
					wantRow[j] += e.Value * table[int(e.Row)*RowWidth+j]
					wantTable[int(e.Row)*RowWidth+j] += e.Value * row[j]
				}
			}
			gathered := slices.Clone(row)
			s.gather(&gathered[0], &table[0], &entries[0].Row, n)
			requireClose(t, gathered, wantRow)
			s.scatter(&row[0], &table[0], &entries[0].Row, n)
			requireClose(t, table, wantTable)
		}
	})
}

func TestByteKernelsAreExact(t *testing.T) {
	forEachSet(t, func(t *testing.T, s set, random *rand.Rand) {
		for count := 1; count < 12; count++ {
			data := make([]int8, (count+1)*count*byteBlock)
			for i := range data {
				data[i] = int8(random.IntN(255) - 127)
			}
			rows := slices.Collect(slices.Chunk(data, count*byteBlock))
			got, want := slices.Repeat([]int32{sentinel}, count+1), slices.Repeat([]int32{sentinel}, count+1)
			s.dots(got[:count], rows[:count], rows[count])
			if dotsPlain(want[:count], rows[:count], rows[count]); !slices.Equal(got, want) {
				t.Fatalf("the sums are %v, want %v", got, want)
			}
		}
	})
}

func TestBytesComeCloseToFloats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var scratch ByteScratch
	for _, size := range [][2]int{{300, 17}, {1, 1}, {51, 400}, {128, 16}} {
		x, m, want := padded(random, 1, size[0]), padded(random, size[0], size[1]), padded(random, 1, size[1])
		got := slices.Clone(want.Row(0))
		Round(m).MulAdd(got, x.Row(0), &scratch)
		MulAdd(want, x, m)
		for j, w := range want.Row(0) {
			if math.Abs(float64(got[j]-w)) > 0.002*math.Sqrt(float64(size[0])) {
				t.Fatalf("size %v: element %d is %v, want %v", size, j, got[j], w)
			}
		}
	}
}

func TestSgemmRefusesAViewPastItsData(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	short := NewMatrix(4, 4)
	short.Data = short.Data[:15]
	Mul(NewMatrix(4, 4), NewMatrix(4, 4), short)
}

func BenchmarkSgemm(b *testing.B) {
	x, w, y := NewMatrix(12, 64), NewMatrix(64, 64), NewMatrix(12, 64)
	for b.Loop() {
		Mul(y, x, w)
	}
	b.ReportMetric(2*12*64*64*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
}
