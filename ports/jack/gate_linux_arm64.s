#include "textflag.h"
#include "go_asm.h"

GLOBL ·passGate(SB), NOPTR|RODATA, $8
DATA ·passGate(SB)/8, $pass<>(SB)

// int pass(uint32 frames, gate *g), in the C calling convention.
TEXT pass<>(SB), NOSPLIT|NOFRAME, $0
	STP.W (R19, R20), -32(RSP)
	STP   (R21, R30), 16(RSP)
	MOVD  R1, R19 // g
	MOVWU R0, R20 // frames
	MOVD  $1, R3
	ADD   $gate_busy, R19, R2
	STLR  R3, (R2)
	ADD   $gate_callback, R19, R2
	LDAR  (R2), R21
	CBZ   R21, leave

	MOVD gate_outPort(R19), R0
	MOVD R20, R1
	MOVD gate_portBuffer(R19), R2
	CALL (R2)
	MOVD R0, gate_outBuffer(R19)
	MOVD gate_clearBuffer(R19), R2
	CALL (R2)

	MOVD gate_inPort(R19), R0
	MOVD R20, R1
	MOVD gate_portBuffer(R19), R2
	CALL (R2)
	MOVD R0, gate_inBuffer(R19)
	MOVD gate_eventCount(R19), R2
	CALL (R2)

	ADD  $gate_wanted, R19, R2
	LDAR (R2), R3
	ORRW R3, R0
	CBZW R0, leave
	MOVD R20, R0
	CALL (R21)

leave:
	ADD   $gate_busy, R19, R2
	STLR  ZR, (R2)
	LDP   16(RSP), (R21, R30)
	LDP.P 32(RSP), (R19, R20)
	MOVD  ZR, R0
	RET
