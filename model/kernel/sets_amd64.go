package kernel

import (
	"github.com/tphakala/simd/i8"
	"golang.org/x/sys/cpu"
)

// available lists the sets that this processor runs, best first.
func available() []set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return []set{plain}
	}
	narrow := []tile{{4, tile6x4, tile1x4}, {2, tile6x2, tile1x2}, plainTile}
	avx2 := set{"avx2", append([]tile{{16, tile6x16AVX2, tile1x16AVX2}}, narrow...), gatherAVX2, scatterAVX2, i8.DotProductBatch, nil}
	if !cpu.X86.HasAVX512F {
		return []set{avx2, plain}
	}
	wide := []tile{{64, tile6x64AVX512, tile1x64AVX512}, {32, tile6x32AVX512, tile1x32AVX512}, {16, tile6x16AVX512, tile1x16AVX512}}
	avx512 := set{"avx512", append(wide, narrow...), gatherAVX512, scatterAVX512, i8.DotProductBatch, squashAVX512}
	if cpu.X86.HasAVX512VNNI {
		avx512.dots = func(sums []int32, rows [][]int8, x []int8) {
			dotsVNNI(&sums[0], &rows[0][0], &x[0], len(x), len(rows), -128*i8.Sum(x))
		}
	}
	return []set{avx512, avx2, plain}
}
