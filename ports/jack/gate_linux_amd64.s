#include "textflag.h"
#include "go_asm.h"

GLOBL ·passGate(SB), NOPTR|RODATA, $8
DATA ·passGate(SB)/8, $pass<>(SB)

// int pass(uint32 frames, gate *g), in the C calling convention.
TEXT pass<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ BX
	PUSHQ R12
	PUSHQ R13
	MOVQ  SI, BX  // g
	MOVL  DI, R12 // frames
	MOVQ  $1, AX
	XCHGQ AX, gate_busy(BX)
	MOVQ  gate_callback(BX), R13
	TESTQ R13, R13
	JZ    leave

	MOVQ gate_outPort(BX), DI
	MOVL R12, SI
	MOVQ gate_portBuffer(BX), AX
	CALL AX
	MOVQ AX, gate_outBuffer(BX)
	MOVQ AX, DI
	MOVQ gate_clearBuffer(BX), AX
	CALL AX

	MOVQ gate_inPort(BX), DI
	MOVL R12, SI
	MOVQ gate_portBuffer(BX), AX
	CALL AX
	MOVQ AX, gate_inBuffer(BX)
	MOVQ AX, DI
	MOVQ gate_eventCount(BX), AX
	CALL AX

	ORL  gate_wanted(BX), AX
	JZ   leave
	MOVL R12, DI
	CALL R13

leave:
	MOVQ $0, gate_busy(BX)
	POPQ R13
	POPQ R12
	POPQ BX
	XORL AX, AX
	RET
