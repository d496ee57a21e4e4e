package thesis

import (
	"github.com/tphakala/simd/f32"

	"continuo/model/kernel"
	"continuo/model/layer"
	"continuo/model/music"
)

const (
	taps  = 12 // the height of a kernel
	below = 5  // how many of them lie under its own key

	stemChannels = 200 // k0
	growth       = 12  // k
	denseLayers  = 4
	grownAll     = denseLayers * growth
	compressed   = (stemChannels + grownAll) / 2 // r = 0.5
	// The dense layers, and then the transition, read all the channels before them.
	readers = denseLayers + 1

	// features is the size of the CNN's output. The simple CNN has as many filters as give the same.
	features       = piano / 2 * compressed
	simpleChannels = features / piano
)

// pattern is the twelve keys under a kernel. The first convolution sees nothing
// else, so its channels, and all that each reader makes of them, are computed
// once for each pattern. That is nine tenths of the DenseNet's arithmetic.
type pattern uint16

func patternAt(keys music.Keys, key int) pattern {
	return pattern(keys.Window(music.LowestKey+music.Pitch(key-below), taps))
}

// tabulate finds the readers' shares of the first convolution, a row for each pattern.
func (e *encoder) tabulate(patterns []pattern, shares []float32) {
	resize(&e.bits, len(patterns), taps)
	for i, p := range patterns {
		for tap := range taps {
			e.bits.Row(i)[tap] = float32(p >> tap & 1)
		}
	}
	kernel.Mul(resize(&e.first, len(patterns), e.weights.first.Cols), e.bits, e.weights.first)
	if e.weights.simple {
		e.tables[0] = e.first
		return
	}
	for r := range e.stem {
		e.stem[r].addTo(zeroed(&e.tables[r], len(patterns), e.stem[r].weight.Cols), e.first, shares)
	}
}

func (e *encoder) lookUp(reader int) kernel.Matrix {
	sums := resize(&e.sums, len(e.rowOf), e.tables[reader].Cols)
	for i, row := range e.rowOf {
		copy(sums.Row(i), e.tables[reader].Row(row))
	}
	return sums
}

// convolve returns the CNN's output for the keys of e.rowOf, with channels as columns.
func (e *encoder) convolve(shares []float32) kernel.Matrix {
	if e.weights.simple {
		return e.lookUp(0)
	}
	grown := zeroed(&e.grownChannels, len(e.rowOf), grownAll)
	for r := range readers {
		sums := e.lookUp(r)
		if r > 0 {
			e.grown[r].addTo(sums, grown.Columns(0, r*growth), shares)
		}
		if r < denseLayers {
			eachTap(grown.Columns(r*growth, (r+1)*growth), sums, func(out, tap *[growth]float32) {
				for i := range out {
					out[i] += tap[i]
				}
			})
		}
	}
	pooled := resize(&e.pooled, len(e.rowOf)/2, compressed)
	for i := range pooled.Rows {
		f32.Add(pooled.Row(i), e.sums.Row(2*i), e.sums.Row(2*i+1))
	}
	f32.Scale(pooled.Data, pooled.Data, 0.5)
	return pooled
}

// eachTap pairs each key's new channels with what every key under its kernel
// gives to them. A row of sums holds a key's gifts, a block for each tap.
func eachTap(channels, sums kernel.Matrix, visit func(out, tap *[growth]float32)) {
	for row := range channels.Rows {
		key, out := row%piano, (*[growth]float32)(channels.Data[row*channels.RowStride:])
		for tap := max(0, below-key); tap < min(taps, piano+below-key); tap++ {
			visit(out, (*[growth]float32)(sums.Data[(row+tap-below)*taps*growth+tap*growth:]))
		}
	}
}

// learnConvolutions is the gradient of convolve and tabulate.
func (e *encoder) learnConvolutions(gradient *encoderWeights, dOut kernel.Matrix) {
	dFirst := zeroed(&e.dFirst, e.first.Rows, e.first.Cols)
	if e.weights.simple {
		e.sumByPattern(dFirst, dOut)
	} else {
		e.learnDenseNet(gradient, dFirst, dOut)
	}
	layer.LearnProduct(gradient.first, e.bits, dFirst)
}

func (e *encoder) learnDenseNet(gradient *encoderWeights, dFirst, dPooled kernel.Matrix) {
	dGrown := zeroed(&e.dGrown, len(e.rowOf), grownAll)
	for r := readers - 1; r >= 0; r-- {
		dSums := zeroed(&e.sums, len(e.rowOf), e.tables[r].Cols)
		if r < denseLayers {
			eachTap(dGrown.Columns(r*growth, (r+1)*growth), dSums, func(dOut, dTap *[growth]float32) { *dTap = *dOut })
		} else {
			for i := range dSums.Rows {
				f32.Scale(dSums.Row(i), dPooled.Row(i/2), 0.5)
			}
		}
		if r > 0 {
			e.grown[r].learn(gradient.grown[r], dGrown.Columns(0, r*growth), dSums)
		}
		dTable := zeroed(&e.tables[r], dFirst.Rows, dSums.Cols)
		e.sumByPattern(dTable, dSums)
		e.stem[r].learn(gradient.stem[r], dFirst, dTable)
	}
}

func (e *encoder) sumByPattern(dTable, dSums kernel.Matrix) {
	for i, row := range e.rowOf {
		f32.Add(dTable.Row(row), dTable.Row(row), dSums.Row(i))
	}
}
