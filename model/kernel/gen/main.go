// Command gen writes the x86 kernels. It is a module of its own, so that avo
// is no dependency of the product.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vector describes one register size, and how to move that many floats.
type vector struct {
	suffix string
	floats int
	fresh  func() reg.VecVirtual
	move   func(...operand.Op)
}

var (
	avx512 = vector{"AVX512", 16, build.ZMM, build.VMOVUPS}
	avx2   = vector{"AVX2", 8, build.YMM, build.VMOVUPS}
	four   = vector{"", 4, build.XMM, build.VMOVUPS}
	two    = vector{"", 2, build.XMM, func(ops ...operand.Op) { build.VMOVQ(ops[0], ops[1]) }}
)

func main() {
	for _, rows := range []int{6, 1} {
		for _, columns := range []int{64, 32, 16} {
			avx512.tile(rows, columns)
		}
		avx2.tile(rows, 16)
		four.tile(rows, 4)
		two.tile(rows, 2)
	}
	for _, v := range []vector{avx512, avx2} {
		v.gather()
		v.scatter()
	}
	dotsVNNI()
	squashAVX512()
	build.Generate()
}

func begin(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func argument(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func (v vector) at(base reg.Register, i int) operand.Mem {
	return operand.Mem{Base: base, Disp: 4 * v.floats * i}
}

func (v vector) load(base reg.Register, columns int) []reg.VecVirtual {
	row := make([]reg.VecVirtual, columns/v.floats)
	for i := range row {
		row[i] = v.fresh()
		v.move(v.at(base, i), row[i])
	}
	return row
}

func (v vector) store(row []reg.VecVirtual, base reg.Register) {
	for i := range row {
		v.move(row[i], v.at(base, i))
	}
}

func (v vector) broadcast(from operand.Mem) reg.VecVirtual {
	all := v.fresh()
	build.VBROADCASTSS(from, all)
	return all
}

func repeat(counter reg.Register, body func()) {
	build.Label("loop")
	body()
	build.DECQ(counter)
	build.JNZ(operand.LabelRef("loop"))
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func (v vector) tile(rows, columns int) {
	begin(fmt.Sprintf("tile%dx%d%s", rows, columns, v.suffix),
		"func(depth int, a *float32, aRow, aCol int, b *float32, bRow int, base *float32, baseRow int, c *float32, cRow int)")
	base, baseRow := argument("base"), argument("baseRow")
	sums := make([][]reg.VecVirtual, rows)
	for i := range sums {
		sums[i] = v.load(base, columns)
		build.ADDQ(baseRow, base)
	}

	// Addressing reaches two strides past a pointer, so each three rows of a have their own.
	aRow, aCol, b, bRow := argument("aRow"), argument("aCol"), argument("b"), argument("bRow")
	thirds := []reg.Register{argument("a")}
	if rows > 3 {
		lower := build.GP64()
		build.LEAQ(operand.Mem{Base: thirds[0], Index: aRow, Scale: 2}, lower)
		build.ADDQ(aRow, lower)
		thirds = append(thirds, lower)
	}
	repeat(argument("depth"), func() {
		panel := v.load(b, columns)
		for i, sum := range sums {
			element := operand.Mem{Base: thirds[i/3]}
			if i%3 > 0 {
				element.Index, element.Scale = aRow, uint8(i%3)
			}
			factor := v.broadcast(element)
			for j := range sum {
				build.VFMADD231PS(panel[j], factor, sum[j])
			}
		}
		for _, pointer := range thirds {
			build.ADDQ(aCol, pointer)
		}
		build.ADDQ(bRow, b)
	})

	c, cRow := argument("c"), argument("cRow")
	for _, sum := range sums {
		v.store(sum, c)
		build.ADDQ(cRow, c)
	}
	finish()
}

// sparse loads the row, then calls each with an entry's value and its table row.
func (v vector) sparse(name string, each func(row []reg.VecVirtual, value reg.VecVirtual, tableRow reg.Register)) []reg.VecVirtual {
	const rowWidth, rowBytesLog2, entryBytes = 64, 8, 8
	begin(name+v.suffix, "func(row, table *float32, entries *int32, n int)")
	row, table, entries := v.load(argument("row"), rowWidth), argument("table"), argument("entries")
	repeat(argument("n"), func() {
		tableRow := build.GP64()
		build.MOVLQZX(operand.Mem{Base: entries}, tableRow)
		build.SHLQ(operand.U8(rowBytesLog2), tableRow)
		build.ADDQ(table, tableRow)
		each(row, v.broadcast(operand.Mem{Base: entries, Disp: 4}), tableRow)
		build.ADDQ(operand.U8(entryBytes), entries)
	})
	return row
}

func (v vector) gather() {
	sum := v.sparse("gather", func(row []reg.VecVirtual, value reg.VecVirtual, tableRow reg.Register) {
		for i := range row {
			build.VFMADD231PS(v.at(tableRow, i), value, row[i])
		}
	})
	v.store(sum, argument("row"))
	finish()
}

func (v vector) scatter() {
	v.sparse("scatter", func(row []reg.VecVirtual, value reg.VecVirtual, tableRow reg.Register) {
		for i := range row {
			sum := v.fresh()
			v.move(v.at(tableRow, i), sum)
			build.VFMADD231PS(row[i], value, sum)
			v.move(sum, v.at(tableRow, i))
		}
	})
	finish()
}

// dotsVNNI multiplies rows of bytes by x. The instruction wants one side unsigned,
// so each row gains 128, and start takes that out of every sum again.
func dotsVNNI() {
	const block = 128
	begin("dotsVNNI", "func(sums *int32, rows, x *int8, width, count int, start int32)")
	sums, rows, x, width := argument("sums"), argument("rows"), argument("x"), argument("width")
	start, total, signs := build.Load(build.Param("start"), build.GP32()), build.GP32(), build.ZMM()
	build.MOVL(operand.U32(0x80808080), total)
	build.VPBROADCASTD(total, signs)
	repeat(argument("count"), func() {
		halves, at := []reg.VecPhysical{reg.Z0, reg.Z1}, build.GP64()
		for _, sum := range halves {
			build.VPXORD(sum, sum, sum)
		}
		build.XORQ(at, at)
		build.Label("along")
		for i, sum := range halves {
			unsigned := build.ZMM()
			build.VPXORD(operand.Mem{Base: rows, Index: at, Scale: 1, Disp: 64 * i}, signs, unsigned)
			build.VPDPBUSD(operand.Mem{Base: x, Index: at, Scale: 1, Disp: 64 * i}, unsigned, sum)
		}
		build.ADDQ(operand.U32(block), at)
		build.CMPQ(at, width)
		build.JL(operand.LabelRef("along"))

		build.VPADDD(reg.Z1, reg.Z0, reg.Z0)
		build.VEXTRACTI64X4(operand.U8(1), reg.Z0, reg.Y1)
		build.VPADDD(reg.Y1, reg.Y0, reg.Y0)
		build.VEXTRACTI128(operand.U8(1), reg.Y0, reg.X1)
		build.VPADDD(reg.X1, reg.X0, reg.X0)
		build.VPHADDD(reg.X0, reg.X0, reg.X0)
		build.VPHADDD(reg.X0, reg.X0, reg.X0)
		build.VMOVD(reg.X0, total)
		build.ADDL(start, total)
		build.MOVL(total, operand.Mem{Base: sums})
		build.ADDQ(operand.U8(4), sums)
		build.ADDQ(width, rows)
	})
	finish()
}
