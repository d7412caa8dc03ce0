// The routines that steps.go describes. They need AVX-512, and use only its upper sixteen registers, so that they do
// not slow down the code that follows.

#include "go_asm.h"
#include "textflag.h"

// These keep their meaning throughout a run of steps.
#define STEP      SI
#define OBJECTS   R12
#define TABLE     R13
#define REGISTERS DI  // advanced by the lanes that are shifted out of LANES
#define LANES     DX
#define ONE       Z31
#define ZERO      Z29
#define RISING    Z26 // the numbers from 0 to 7
#define NUMBERS   Z25 // those of the first eight lanes in LANES

// These describe the step.
#define MASK   Z30 // step.resultMask
#define UNUSED X28 // step.unusedBits
#define COUNT  Z27 // the width of the first argument, less one
#define LAST   Z24 // the last offset at which an element lies inside the object, or a negative number
#define COPIES Z23 // how far each lane's copy of the object is from that of lane 0
#define APART  Z22 // how far the copies of the next eight lanes are from these

// A routine gets eight lanes of the first two arguments in A and B, and leaves the result in A.
#define A Z16
#define B Z17
#define C Z18
#define T Z19
#define U Z20

#define DISPATCH \
	MOVBLZX step_routine(STEP), AX; \
	MOVQ    (TABLE)(AX*8), AX;      \
	JMP     AX

#define NEXT \
	ADDQ $step__size, STEP; \
	DISPATCH

// ROUTINE defines the routine whose body computes eight lanes. The body may leave bits set above the result's type.
#define ROUTINE(name, index, body) \
DATA table<>+(8*index)(SB)/8, $name<>(SB);     \
TEXT name<>(SB), NOSPLIT|NOFRAME, $0-0;       \
	MOVL         step_a(STEP), R8;            \
	MOVL         step_b(STEP), R9;            \
	MOVL         step_result(STEP), R11;      \
	VPBROADCASTQ step_resultMask(STEP), MASK; \
	MOVQ         REGISTERS, BX;               \
	MOVQ         LANES, CX;                   \
more:                                         \
	KMOVB        CX, K1;                      \
	VMOVDQU64    (BX)(R8*1), A;               \
	VMOVDQU64    (BX)(R9*1), B;               \
	body;                                     \
	VPANDQ       MASK, A, A;                  \
	VMOVDQU64    A, K1, (BX)(R11*1);          \
	ADDQ         $64, BX;                     \
	SHRQ         $8, CX;                      \
	JNZ          more;                        \
	NEXT

#define LOAD_C      MOVL step_c(STEP), R10; VMOVDQU64 (BX)(R10*1), C
#define LOAD_UNUSED VMOVD step_unusedBits(STEP), UNUSED
#define LOAD_COUNT  MOVL $63, AX; SUBL step_unusedBits(STEP), AX; VPBROADCASTQ AX, COUNT

// Signed numbers are either extended to words, or moved to the top of their words.
#define SIGNED(x)   VPSLLQ UNUSED, x, x; VPSRAQ UNUSED, x, x
#define BOTH_SIGNED LOAD_UNUSED; SIGNED(A); SIGNED(B)
#define BOTH_AT_TOP LOAD_UNUSED; VPSLLQ UNUSED, A, A; VPSLLQ UNUSED, B, B

#define UNARY(op)           op A, A
#define BINARY(op)          op B, A, A
#define TEST(op, predicate) op $predicate, B, A, K2; VPMOVM2Q K2, A
#define SELECT              LOAD_C; VPTESTMQ A, A, K2; VPBLENDMQ B, C, K2, A
#define SHIFT(op)           LOAD_COUNT; VPANDQ COUNT, B, B; op B, A, A

// The predicates of comparisons. The first three serve integers and floating point alike.
#define EQUAL     0
#define LESS      1
#define AT_MOST   2
#define DIFFERENT 4
#define ABOVE     6
#define UNORDERED 3

// The modes of rounding.
#define NEAREST   8
#define DOWN      9
#define UP        10
#define TO_ZERO   11

// QUOTIENT leaves A / B in T, and the lanes whose B is not zero in K2. Doubles are exact enough for 32 bits.
#define QUOTIENT \
	VPTESTMQ   B, B, K2; \
	VCVTQQ2PD  A, T;     \
	VCVTQQ2PD  B, U;     \
	VDIVPD.Z   U, T, K2, T; \
	VCVTTPD2QQ T, T
#define DIVIDE    QUOTIENT; VMOVDQA64 T, A
#define REMAINDER QUOTIENT; VPMULLQ B, T, T; VPSUBQ.Z T, A, K2, A

#define ROTATE \
	LOAD_COUNT;            \
	VPSUBQ  B, ZERO, U;    \
	VPANDQ  COUNT, U, U;   \
	VPSRLVQ U, A, T;       \
	SHIFT(VPSLLVQ);        \
	VPORQ   T, A, A

#define LEADING_ZEROS VPLZCNTQ A, A; MOVL step_unusedBits(STEP), AX; VPBROADCASTQ AX, T; VPSUBQ T, A, A

// A sum overflows if its sign differs from those of both operands. A difference does if its own sign and the second
// operand's both differ from the first operand's.
#define SIGN_OF_BOTH        VPANDQ B, A, A; VPSRLQ $63, A, A
#define SUM_OVERFLOWS       BOTH_AT_TOP; VPADDQ B, A, T; VPXORQ T, A, A; VPXORQ T, B, B; SIGN_OF_BOTH
#define DIFFERENCE_OVERFLOWS BOTH_AT_TOP; VPSUBQ B, A, T; VPXORQ A, B, B; VPXORQ T, A, A; SIGN_OF_BOTH
#define PRODUCT_OVERFLOWS   BOTH_SIGNED; VPMULDQ B, A, A; VMOVDQA64 A, B; SIGNED(B); TEST(VPCMPQ, DIFFERENT)

// An F32 is in the low half of its word. The routines compute the high halves too, and the mask drops those.
#define TEST32(predicate) VCMPPS $predicate, B, A, K2; VPMOVM2D K2, A
#define FMA(op)           LOAD_C; op C, B, A
#define BELOW_SIGN        VPSRLQ $1, MASK, T
#define FLIP_SIGN         BELOW_SIGN; VPXORQ MASK, T, T; VPXORQ T, A, A
#define CLEAR_SIGN        BELOW_SIGN; VPANDQ T, A, A
#define ROUND(op, mode)   op $mode, A, A

// EXTREME takes B if it wins, or if A is NaN.
#define EXTREME(op, compare, move) \
	compare $UNORDERED, A, A, K2; \
	op      A, B, A;              \
	move    B, K2, A

#define WIDEN      VPMOVQD A, Y16; VCVTPS2PD Y16, A
#define TO_F32(op) op A, Y16; VPMOVZXDQ Y16, A

// SATURATE converts the doubles in A to integers from U up to T. NaN gives zero.
#define SATURATE \
	VCMPPD       $EQUAL, A, A, K2; \
	VCVTQQ2PD    T, T;             \
	VCVTQQ2PD    U, U;             \
	VMINPD       T, A, A;          \
	VMAXPD       U, A, A;          \
	VCVTTPD2QQ.Z A, K2, A
#define TO_SIGNED   BELOW_SIGN; VPSUBQ T, ZERO, U; VPSUBQ ONE, U, U; SATURATE
#define TO_UNSIGNED VMOVDQA64 MASK, T; VMOVDQA64 ZERO, U; SATURATE

// ACCESS defines the routine for a Read or a Write of elements of some size. Its body gets the lanes that make the access
// in K2, and their distances from the address in R10 in A. The routine returns to Go if one leaves the object.
#define ACCESS(name, index, size, body) \
DATA table<>+(8*index)(SB)/8, $name<>(SB);        \
TEXT name<>(SB), NOSPLIT|NOFRAME, $0-0;           \
	MOVL         step_c(STEP), R10;               \
	ADDQ         OBJECTS, R10;                    \
	MOVQ         objectMemory_size(R10), AX;      \
	SUBQ         $size, AX;                       \
	VPBROADCASTQ AX, LAST;                        \
	VPBROADCASTQ objectMemory_stride(R10), APART; \
	VPMULLQ      NUMBERS, APART, COPIES;          \
	VPSLLQ       $3, APART, APART;                \
	MOVQ         objectMemory_start(R10), R10;    \
	MOVL         step_a(STEP), R8;                \
	MOVL         step_b(STEP), R9;                \
	MOVL         step_result(STEP), R11;          \
	MOVQ         REGISTERS, BX;                   \
	MOVQ         LANES, CX;                       \
more:                                             \
	KMOVB        CX, K1;                          \
	VPTESTMQ     (BX)(R9*1), ONE, K1, K2;         \
	VMOVDQU64    (BX)(R8*1), A;                   \
	VPCMPQ       $ABOVE, LAST, A, K2, K3;         \
	VPCMPQ       $LESS, ZERO, A, K2, K4;          \
	KORTESTB     K3, K4;                          \
	JNZ          giveUp;                          \
	VPADDQ       COPIES, A, A;                    \
	body;                                         \
	VPADDQ       APART, COPIES, COPIES;           \
	ADDQ         $64, BX;                         \
	SHRQ         $8, CX;                          \
	JNZ          more;                            \
	NEXT;                                         \
giveUp:                                           \
	RET

// IF_NOT_IN_A_ROW jumps unless the lanes access consecutive elements. It leaves the first lane's distance in AX and T.
#define IF_NOT_IN_A_ROW(shift, label) \
	VMOVQ        X16, AX;                  \
	VPBROADCASTQ X16, T;                   \
	VPSLLQ       $shift, RISING, U;        \
	VPADDQ       T, U, U;                  \
	VPCMPQ       $DIFFERENT, U, A, K2, K3; \
	KORTESTB     K3, K3;                   \
	JNZ          label

// READ loads a row of elements, or one for all lanes, or else gathers them.
#define READ(shift, loadRow, loadOne, gather) \
	IF_NOT_IN_A_ROW(shift, notInARow);       \
	loadRow        (R10)(AX*1), K2, B;       \
	JMP            done;                     \
notInARow:                                   \
	VPCMPQ         $DIFFERENT, T, A, K2, K3; \
	KORTESTB       K3, K3;                   \
	JNZ            scattered;                \
	loadOne        (R10)(AX*1), AX;          \
	VPBROADCASTQ.Z AX, K2, B;                \
	JMP            done;                     \
scattered:                                   \
	VPXORQ         B, B, B;                  \
	gather;                                  \
done:                                        \
	VMOVDQU64      B, K1, (BX)(R11*1)

#define GATHER32 VPGATHERQD (R10)(A*1), K2, Y17; VPMOVZXDQ Y17, B
#define GATHER64 VPGATHERQQ (R10)(A*1), K2, B

// GATHER_SMALL takes each element out of the aligned word around it, which lies in the same page. It gives up if
// an element continues in the next word.
#define GATHER_SMALL(size) \
	VPBROADCASTQ R10, T;                   \
	VPADDQ       A, T, T;                  \
	MOVL         $7, AX;                   \
	VPBROADCASTQ AX, U;                    \
	VPANDQ       U, T, T;                  \
	MOVL         $(8-size), AX;            \
	VPBROADCASTQ AX, U;                    \
	VPCMPQ       $ABOVE, U, T, K2, K3;     \
	KORTESTB     K3, K3;                   \
	JNZ          giveUp;                   \
	VPSUBQ       T, A, A;                  \
	GATHER64;                              \
	VPSLLQ       $3, T, T;                 \
	VPSRLVQ      T, B, B;                  \
	VPANDQ.BCST  step_resultMask(STEP), B, B

// WRITE stores a row of elements, or else scatters them, which goes from the lowest lane to the highest.
#define WRITE(shift, storeRow, scatter) \
	VMOVDQU64 (BX)(R11*1), B;          \
	IF_NOT_IN_A_ROW(shift, scattered); \
	storeRow  B, K2, (R10)(AX*1);      \
	JMP       done;                    \
scattered:                             \
	scatter;                           \
done:

#define SCATTER32 VPMOVQD B, Y17; VPSCATTERQD Y17, K2, (R10)(A*1)
#define SCATTER64 VPSCATTERQQ B, K2, (R10)(A*1)

DATA rising<>+0(SB)/8, $0x0706050403020100
GLOBL rising<>(SB), RODATA, $8

// func runStepsAVX512(first *step, registers *uint64, objects *objectMemory, lanes mask) int
TEXT ·runStepsAVX512(SB), NOSPLIT, $0-40
	MOVQ first+0(FP), STEP
	MOVQ registers+8(FP), REGISTERS
	MOVQ objects+16(FP), OBJECTS
	MOVQ lanes+24(FP), LANES
	LEAQ table<>(SB), TABLE

	// Whole vectors of idle lanes at the start are skipped.
	BSFQ LANES, CX
	ANDQ $56, CX
	SHRQ CX, LANES
	LEAQ (REGISTERS)(CX*8), REGISTERS

	VPMOVZXBQ    rising<>(SB), RISING
	VPBROADCASTQ CX, NUMBERS
	VPADDQ       RISING, NUMBERS, NUMBERS
	MOVL         $1, AX
	VPBROADCASTQ AX, ONE
	VPXORQ       ZERO, ZERO, ZERO
	CALL         start<>(SB)
	SUBQ         first+0(FP), STEP
	SHRQ         $5, STEP // a step has 32 bytes
	MOVQ         STEP, ret+32(FP)
	RET

TEXT start<>(SB), NOSPLIT|NOFRAME, $0-0
	DISPATCH

TEXT None<>(SB), NOSPLIT|NOFRAME, $0-0
	RET

TEXT SkipNotify<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVL step_a(STEP), BX
	ADDQ REGISTERS, BX
	MOVQ LANES, CX

more:
	KMOVB    CX, K1
	VPTESTMQ (BX), ONE, K1, K2
	KORTESTB K2, K2
	JNZ      holds
	ADDQ     $64, BX
	SHRQ     $8, CX
	JNZ      more
	NEXT

holds:
	RET

DATA table<>+(8*const_routineNone)(SB)/8, $None<>(SB)
DATA table<>+(8*const_routineSkipNotify)(SB)/8, $SkipNotify<>(SB)

ROUTINE(Copy, const_routineCopy, NOP)
ROUTINE(Select, const_routineSelect, SELECT)
ROUTINE(SExt, const_routineSExt, LOAD_UNUSED; SIGNED(A))
ROUTINE(Add, const_routineAdd, BINARY(VPADDQ))
ROUTINE(Sub, const_routineSub, BINARY(VPSUBQ))
ROUTINE(Mul, const_routineMul, BINARY(VPMULLQ))
ROUTINE(SDiv, const_routineSDiv, BOTH_SIGNED; DIVIDE)
ROUTINE(UDiv, const_routineUDiv, DIVIDE)
ROUTINE(SRem, const_routineSRem, BOTH_SIGNED; REMAINDER)
ROUTINE(URem, const_routineURem, REMAINDER)
ROUTINE(And, const_routineAnd, BINARY(VPANDQ))
ROUTINE(Or, const_routineOr, BINARY(VPORQ))
ROUTINE(Xor, const_routineXor, BINARY(VPXORQ))
ROUTINE(Shl, const_routineShl, SHIFT(VPSLLVQ))
ROUTINE(LShr, const_routineLShr, SHIFT(VPSRLVQ))
ROUTINE(AShr, const_routineAShr, LOAD_UNUSED; SIGNED(A); SHIFT(VPSRAVQ))
ROUTINE(RotL, const_routineRotL, ROTATE)
ROUTINE(SMin, const_routineSMin, BOTH_SIGNED; BINARY(VPMINSQ))
ROUTINE(SMax, const_routineSMax, BOTH_SIGNED; BINARY(VPMAXSQ))
ROUTINE(UMin, const_routineUMin, BINARY(VPMINUQ))
ROUTINE(UMax, const_routineUMax, BINARY(VPMAXUQ))
ROUTINE(Clz, const_routineClz, LEADING_ZEROS)
ROUTINE(Eq, const_routineEq, TEST(VPCMPQ, EQUAL))
ROUTINE(Ne, const_routineNe, TEST(VPCMPQ, DIFFERENT))
ROUTINE(SLt, const_routineSLt, BOTH_AT_TOP; TEST(VPCMPQ, LESS))
ROUTINE(SLe, const_routineSLe, BOTH_AT_TOP; TEST(VPCMPQ, AT_MOST))
ROUTINE(ULt, const_routineULt, TEST(VPCMPUQ, LESS))
ROUTINE(ULe, const_routineULe, TEST(VPCMPUQ, AT_MOST))
ROUTINE(AddOverflows, const_routineAddOverflows, SUM_OVERFLOWS)
ROUTINE(SubOverflows, const_routineSubOverflows, DIFFERENCE_OVERFLOWS)
ROUTINE(MulOverflows, const_routineMulOverflows, PRODUCT_OVERFLOWS)
ROUTINE(FNeg, const_routineFNeg, FLIP_SIGN)
ROUTINE(FAbs, const_routineFAbs, CLEAR_SIGN)
ROUTINE(FAdd32, const_routineFAdd32, BINARY(VADDPS))
ROUTINE(FAdd64, const_routineFAdd64, BINARY(VADDPD))
ROUTINE(FSub32, const_routineFSub32, BINARY(VSUBPS))
ROUTINE(FSub64, const_routineFSub64, BINARY(VSUBPD))
ROUTINE(FMul32, const_routineFMul32, BINARY(VMULPS))
ROUTINE(FMul64, const_routineFMul64, BINARY(VMULPD))
ROUTINE(FDiv32, const_routineFDiv32, BINARY(VDIVPS))
ROUTINE(FDiv64, const_routineFDiv64, BINARY(VDIVPD))
ROUTINE(FMA32, const_routineFMA32, FMA(VFMADD213PS))
ROUTINE(FMA64, const_routineFMA64, FMA(VFMADD213PD))
ROUTINE(Sqrt32, const_routineSqrt32, UNARY(VSQRTPS))
ROUTINE(Sqrt64, const_routineSqrt64, UNARY(VSQRTPD))
ROUTINE(Floor32, const_routineFloor32, ROUND(VRNDSCALEPS, DOWN))
ROUTINE(Floor64, const_routineFloor64, ROUND(VRNDSCALEPD, DOWN))
ROUTINE(Ceil32, const_routineCeil32, ROUND(VRNDSCALEPS, UP))
ROUTINE(Ceil64, const_routineCeil64, ROUND(VRNDSCALEPD, UP))
ROUTINE(FTrunc32, const_routineFTrunc32, ROUND(VRNDSCALEPS, TO_ZERO))
ROUTINE(FTrunc64, const_routineFTrunc64, ROUND(VRNDSCALEPD, TO_ZERO))
ROUTINE(Rint32, const_routineRint32, ROUND(VRNDSCALEPS, NEAREST))
ROUTINE(Rint64, const_routineRint64, ROUND(VRNDSCALEPD, NEAREST))
ROUTINE(FMin32, const_routineFMin32, EXTREME(VMINPS, VCMPPS, VMOVAPS))
ROUTINE(FMin64, const_routineFMin64, EXTREME(VMINPD, VCMPPD, VMOVAPD))
ROUTINE(FMax32, const_routineFMax32, EXTREME(VMAXPS, VCMPPS, VMOVAPS))
ROUTINE(FMax64, const_routineFMax64, EXTREME(VMAXPD, VCMPPD, VMOVAPD))
ROUTINE(FEq32, const_routineFEq32, TEST32(EQUAL))
ROUTINE(FEq64, const_routineFEq64, TEST(VCMPPD, EQUAL))
ROUTINE(FLt32, const_routineFLt32, TEST32(LESS))
ROUTINE(FLt64, const_routineFLt64, TEST(VCMPPD, LESS))
ROUTINE(FLe32, const_routineFLe32, TEST32(AT_MOST))
ROUTINE(FLe64, const_routineFLe64, TEST(VCMPPD, AT_MOST))
ROUTINE(FUnordered32, const_routineFUnordered32, TEST32(UNORDERED))
ROUTINE(FUnordered64, const_routineFUnordered64, TEST(VCMPPD, UNORDERED))
ROUTINE(FToS32, const_routineFToS32, WIDEN; TO_SIGNED)
ROUTINE(FToS64, const_routineFToS64, TO_SIGNED)
ROUTINE(FToU32, const_routineFToU32, WIDEN; TO_UNSIGNED)
ROUTINE(FToU64, const_routineFToU64, TO_UNSIGNED)
ROUTINE(SToF32, const_routineSToF32, LOAD_UNUSED; SIGNED(A); TO_F32(VCVTQQ2PS))
ROUTINE(SToF64, const_routineSToF64, LOAD_UNUSED; SIGNED(A); UNARY(VCVTQQ2PD))
ROUTINE(UToF32, const_routineUToF32, TO_F32(VCVTUQQ2PS))
ROUTINE(UToF64, const_routineUToF64, UNARY(VCVTUQQ2PD))
ROUTINE(FConv32, const_routineFConv32, WIDEN)
ROUTINE(FConv64, const_routineFConv64, TO_F32(VCVTPD2PS))

ACCESS(Read8, const_routineRead8, 1, READ(0, VPMOVZXBQ.Z, MOVBLZX, GATHER_SMALL(1)))
ACCESS(Read16, const_routineRead16, 2, READ(1, VPMOVZXWQ.Z, MOVWLZX, GATHER_SMALL(2)))
ACCESS(Read32, const_routineRead32, 4, READ(2, VPMOVZXDQ.Z, MOVL, GATHER32))
ACCESS(Read64, const_routineRead64, 8, READ(3, VMOVDQU64.Z, MOVQ, GATHER64))
ACCESS(Write32, const_routineWrite32, 4, WRITE(2, VPMOVQD, SCATTER32))
ACCESS(Write64, const_routineWrite64, 8, WRITE(3, VMOVDQU64, SCATTER64))

GLOBL table<>(SB), RODATA, $(8*const_routineCount)

// func whereSet(condition *vector, lanes mask) mask
TEXT ·whereSet(SB), NOSPLIT, $0-24
	MOVQ condition+0(FP), BX
	MOVQ lanes+8(FP), LANES
	XORL CX, CX
	XORL R8, R8

more:
	KMOVB     LANES, K1
	VMOVDQU64 (BX)(CX*8), A
	VPTESTMQ  A, A, K1, K2
	KMOVB     K2, AX
	SHLQ      CX, AX
	ORQ       AX, R8
	ADDQ      $8, CX
	SHRQ      $8, LANES
	JNZ       more
	MOVQ      R8, ret+16(FP)
	RET

// func broadcast(result *vector, lanes mask, bits uint64)
TEXT ·broadcast(SB), NOSPLIT, $0-24
	MOVQ         result+0(FP), BX
	MOVQ         lanes+8(FP), LANES
	MOVQ         bits+16(FP), AX
	VPBROADCASTQ AX, A

more:
	KMOVB     LANES, K1
	VMOVDQU64 A, K1, (BX)
	ADDQ      $64, BX
	SHRQ      $8, LANES
	JNZ       more
	RET
