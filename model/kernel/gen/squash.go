package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func constant(value float32) reg.VecVirtual {
	bits, all := build.GP32(), build.ZMM()
	build.MOVL(operand.U32(math.Float32bits(value)), bits)
	build.VPBROADCASTD(bits, all)
	return all
}

// squashAVX512 sets dst to height/(1 + 2^(rate·src)) + floor, for that many vectors.
func squashAVX512() {
	begin("squashAVX512", "func(dst, src *float32, vectors int, rate, height, floor float32)")
	spread := func(name string) reg.VecVirtual {
		all := build.ZMM()
		build.VBROADCASTSS(build.Load(build.Param(name), build.XMM()), all)
		return all
	}
	dst, src, rate, height, floor := argument("dst"), argument("src"), spread("rate"), spread("height"), spread("floor")
	one, two, highest, lowest := constant(1), constant(2), constant(100), constant(-100)
	var series []reg.VecVirtual // of 2^f about 0, from the sixth power down
	for power := 6.0; power > 0; power-- {
		series = append(series, constant(float32(math.Pow(math.Ln2, power)/math.Gamma(power+1))))
	}
	repeat(argument("vectors"), func() {
		x, whole, sum, inverse := build.ZMM(), build.ZMM(), build.ZMM(), build.ZMM()
		build.VMULPS(avx512.at(src, 0), rate, x)
		build.VMINPS(x, highest, x) // in this order a NaN survives
		build.VMAXPS(x, lowest, x)
		build.VRNDSCALEPS(operand.U8(0), x, whole)
		build.VSUBPS(whole, x, x)
		build.VMOVAPS(series[0], sum)
		for _, term := range append(series[1:], one) {
			build.VFMADD213PS(term, x, sum)
		}
		build.VSCALEFPS(whole, sum, sum)
		build.VADDPS(one, sum, sum)
		build.VRCP14PS(sum, inverse)
		build.VFNMADD213PS(two, inverse, sum) // one step of Newton's method
		build.VMULPS(sum, inverse, inverse)
		build.VFMADD213PS(floor, height, inverse)
		build.VMOVUPS(inverse, avx512.at(dst, 0))
		build.ADDQ(operand.U8(64), src)
		build.ADDQ(operand.U8(64), dst)
	})
	finish()
}
