#include "textflag.h"
#include "go_asm.h"

GLOBL ·passGate(SB), NOPTR|RODATA, $8
DATA ·passGate(SB)/8, $pass<>(SB)

// int pass(uint32 frames, gate *g), in the C calling convention.
TEXT pass<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ SI // also aligns the stack
	MOVQ  $1, AX
	XCHGQ AX, gate_busy(SI)
	MOVQ  gate_callback(SI), AX
	TESTQ AX, AX
	JZ    leave
	CALL  AX

leave:
	POPQ SI
	MOVQ $0, gate_busy(SI)
	XORL AX, AX
	RET
