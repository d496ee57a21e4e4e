#include "textflag.h"
#include "go_asm.h"

GLOBL ·passGate(SB), NOPTR|RODATA, $8
DATA ·passGate(SB)/8, $pass<>(SB)

// int pass(uint32 frames, gate *g), in the C calling convention.
TEXT pass<>(SB), NOSPLIT|NOFRAME, $0
	ADD   $gate_busy, R1, R2
	ADD   $gate_callback, R1, R1
	STP.W (R2, R30), -16(RSP)
	MOVD  $1, R3
	STLR  R3, (R2)
	LDAR  (R1), R3
	CBZ   R3, leave
	CALL  (R3)

leave:
	LDP.P 16(RSP), (R2, R30)
	STLR  ZR, (R2)
	MOVD  ZR, R0
	RET
