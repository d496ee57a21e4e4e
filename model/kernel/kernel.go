// Package kernel holds the matrix routines under every network layer, with
// AVX-512, AVX2 and NEON versions chosen at start-up and a plain one beside
// them. Element-wise work is left to github.com/tphakala/simd.
package kernel

import (
	"os"
	"unsafe"
)

//go:generate go run -C gen . -out ../kernel_amd64.s -stubs ../stubs_amd64.go -pkg kernel

// set is the kernels of one instruction set.
type set struct {
	name    string
	tiles   []tile // widest first
	gather  sparseKernel
	scatter sparseKernel
	dots    dotsKernel
	squash  squashKernel
}

// sparseKernel works on RowWidth columns of a row and of the table rows that n entries name.
type sparseKernel func(row, table *float32, entries *int32, n int)

// active is the best set that the processor has, unless CONTINUO_SIMD names a lesser one.
var active = func() set {
	sets := available()
	for _, s := range sets {
		if s.name == os.Getenv("CONTINUO_SIMD") {
			return s
		}
	}
	return sets[0]
}()

// Name returns the instruction set in use: avx512, avx2, neon or plain.
func Name() string { return active.name }

// Floats allocates n zeros that start on a cache line.
func Floats(n int) []float32 {
	const perLine = 16
	room := make([]float32, n+perLine)
	skip := int(-uintptr(unsafe.Pointer(&room[0])) % (4 * perLine) / 4)
	return room[skip : skip+n : skip+n]
}
