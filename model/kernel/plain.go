package kernel

import "unsafe"

// plain runs anywhere, and finishes the columns that no vector tile covers.
var plain = set{name: "plain", tiles: []tile{plainTile}, gather: gatherPlain, scatter: scatterPlain, dots: dotsPlain}

var plainTile = tile{1, columnPlain(tallRows), columnPlain(1)}

func at(p *float32, bytes int) *float32 { return (*float32)(unsafe.Add(unsafe.Pointer(p), bytes)) }

func columnPlain(rows int) tileKernel {
	return func(depth int, a *float32, aRow, aCol int, b *float32, bRow int, base *float32, baseRow int, c *float32, cRow int) {
		for i := range rows {
			sum := *at(base, i*baseRow)
			for k := range depth {
				sum += *at(a, i*aRow+k*aCol) * *at(b, k*bRow)
			}
			*at(c, i*cRow) = sum
		}
	}
}

func tableRow(table *float32, e Entry) []float32 {
	return unsafe.Slice(at(table, int(e.Row)*RowWidth*4), RowWidth)
}

func gatherPlain(row, table *float32, entries *int32, n int) {
	sum := unsafe.Slice(row, RowWidth)
	for _, e := range entriesAt(entries, n) {
		for j, w := range tableRow(table, e) {
			sum[j] += e.Value * w
		}
	}
}

func scatterPlain(row, table *float32, entries *int32, n int) {
	for _, e := range entriesAt(entries, n) {
		target := tableRow(table, e)
		for j, g := range unsafe.Slice(row, RowWidth) {
			target[j] += e.Value * g
		}
	}
}

func entriesAt(first *int32, n int) []Entry { return unsafe.Slice((*Entry)(unsafe.Pointer(first)), n) }

func dotsPlain(sums []int32, rows [][]int8, x []int8) {
	for i, row := range rows {
		sums[i] = 0
		for j, w := range row {
			sums[i] += int32(w) * int32(x[j])
		}
	}
}
