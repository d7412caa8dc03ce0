// The routines that steps.go describes, for processors that have AVX2 and FMA but not AVX-512. They work on four lanes
// at a time. Accesses, divisions and conversions have none, and so no entry in the table.

#include "go_asm.h"
#include "textflag.h"

// These keep their meaning throughout a run of steps.
#define STEP      SI
#define TABLE     R13
#define REGISTERS DI  // advanced by the lanes that are shifted out of LANES
#define LANES     DX
#define ALL_LANES Y14 // LANES in each word
#define TO_TOP    Y13 // the shifts that bring the bits of four lanes to the tops of their words
#define TOP       Y12 // the top bit of each word
#define ONES      Y11

// These describe the step.
#define MASK   Y10 // step.resultMask
#define UNUSED X9  // step.unusedBits
#define SIGN   Y8  // the top bit of the first argument's type
#define COUNT  Y7  // the width of that type, less one
#define REST   Y6  // the lanes that are not done yet, in each word

// A routine gets four lanes of the first two arguments in A and B, and leaves the result in A.
#define A Y0
#define B Y1
#define C Y2
#define T Y3
#define U Y4

#define DISPATCH \
	MOVBLZX step_routine(STEP), AX; \
	MOVQ    (TABLE)(AX*8), AX;      \
	TESTQ   AX, AX;                 \
	JZ      2(PC);                  \
	JMP     AX;                     \
	RET

#define NEXT \
	ADDQ $step__size, STEP; \
	DISPATCH

// TAKE_LANES sets the top bit of each word of T whose lane is active, and goes on to the next four lanes.
#define TAKE_LANES VPSLLVQ TO_TOP, REST, T; VPSRLQ $4, REST, REST

// ROUTINE defines the routine whose body computes four lanes, after a setup that runs once. The body may leave bits set
// above the result's type. Idle lanes are stored again as they were, as masked stores are slow on many processors.
#define ROUTINE(name, index, setup, body) \
DATA table<>+(8*index)(SB)/8, $name<>(SB);     \
TEXT name<>(SB), NOSPLIT|NOFRAME, $0-0;       \
	MOVL         step_a(STEP), R8;            \
	MOVL         step_b(STEP), R9;            \
	MOVL         step_result(STEP), R11;      \
	VPBROADCASTQ step_resultMask(STEP), MASK; \
	MOVQ         REGISTERS, BX;               \
	MOVQ         LANES, CX;                   \
	VMOVDQA      ALL_LANES, REST;             \
	setup;                                    \
more:                                         \
	VMOVDQU      (BX)(R8*1), A;               \
	VMOVDQU      (BX)(R9*1), B;               \
	body;                                     \
	VPAND        MASK, A, A;                  \
	TAKE_LANES;                               \
	VMOVDQU      (BX)(R11*1), U;              \
	VBLENDVPD    T, A, U, A;                  \
	VMOVDQU      A, (BX)(R11*1);              \
	ADDQ         $32, BX;                     \
	SHRQ         $4, CX;                      \
	JNZ          more;                        \
	NEXT

// The setups.
#define THIRD MOVL step_c(STEP), R10
#define WIDTH VMOVD step_unusedBits(STEP), UNUSED; VPSRLQ UNUSED, TOP, SIGN
#define SHIFTS \
	WIDTH;                             \
	MOVL         $63, AX;              \
	SUBL         step_unusedBits(STEP), AX; \
	VMOVQ        AX, X7;               \
	VPBROADCASTQ X7, COUNT

#define UNARY(op)  op A, A
#define BINARY(op) op B, A, A
#define LOAD_C     VMOVDQU (BX)(R10*1), C
#define SELECT     LOAD_C; VPSLLQ $63, A, A; VBLENDVPD A, B, C, A
#define SIGNED(x)  VPXOR SIGN, x, x; VPSUBQ SIGN, x, x
#define SHIFT(op)  VPAND COUNT, B, B; op B, A, A

// Flipping the sign makes a number unsigned, and the shifted sign is then taken off again.
#define SHIFT_SIGNED VPXOR SIGN, A, A; SHIFT(VPSRLVQ); VPSRLVQ B, SIGN, T; VPSUBQ T, A, A

// A product of words is made of the products of their halves.
#define MULTIPLY \
	VPSRLQ   $32, A, T; \
	VPMULUDQ B, T, T;   \
	VPSRLQ   $32, B, U; \
	VPMULUDQ A, U, U;   \
	VPADDQ   U, T, T;   \
	VPSLLQ   $32, T, T; \
	VPMULUDQ B, A, A;   \
	VPADDQ   T, A, A

// AVX2 compares only signed words. These two put words in T and U that compare as the numbers in A and B do.
#define AS_SIGNED   VPSLLQ UNUSED, A, T; VPSLLQ UNUSED, B, U
#define AS_UNSIGNED VPXOR TOP, A, T; VPXOR TOP, B, U

#define IS_LESS(order)    order; VPCMPGTQ T, U, A
#define IS_AT_MOST(order) order; VPCMPGTQ U, T, A; VPXOR ONES, A, A
#define DIFFERS           VPCMPEQQ B, A, A; VPXOR ONES, A, A
#define LEAST(order)      order; VPCMPGTQ U, T, T; VBLENDVPD T, B, A, A
#define GREATEST(order)   order; VPCMPGTQ T, U, T; VBLENDVPD T, B, A, A

// These work as in steps_avx512_amd64.s.
#define SIGN_OF_BOTH         VPAND B, A, A; VPSRLQ $63, A, A
#define SUM_OVERFLOWS        AS_SIGNED; VPADDQ U, T, C; VPXOR C, T, A; VPXOR C, U, B; SIGN_OF_BOTH
#define DIFFERENCE_OVERFLOWS AS_SIGNED; VPSUBQ U, T, C; VPXOR C, T, A; VPXOR T, U, B; SIGN_OF_BOTH
#define PRODUCT_OVERFLOWS \
	SIGNED(A);             \
	SIGNED(B);             \
	VPMULDQ B, A, A;       \
	VPSLLQ  UNUSED, A, B;  \
	VPSRLQ  UNUSED, B, B;  \
	SIGNED(B);             \
	DIFFERS

// The predicates of comparisons, and the modes of rounding.
#define EQUAL     0
#define LESS      1
#define AT_MOST   2
#define UNORDERED 3
#define NEAREST   8
#define DOWN      9
#define UP        10
#define TO_ZERO   11

// An F32 is in the low half of its word. The routines compute the high halves too, and the mask drops those.
#define TEST(op, predicate) op $predicate, B, A, A
#define FMA(op)             LOAD_C; op C, B, A
#define ROUND(op, mode)     op $mode, A, A
#define FLIP_SIGN           VPXOR SIGN, A, A
#define CLEAR_SIGN          VPANDN A, SIGN, A

// EXTREME takes B if it wins, or if A is NaN.
#define EXTREME(op, compare, blend) \
	compare $UNORDERED, A, A, T; \
	op      A, B, A;             \
	blend   T, B, A, A

DATA toTop<>+0(SB)/4, $0x3c3d3e3f
GLOBL toTop<>(SB), RODATA, $4

// func runStepsAVX2(first *step, registers *uint64, lanes mask) int
TEXT ·runStepsAVX2(SB), NOSPLIT, $0-32
	MOVQ first+0(FP), STEP
	MOVQ registers+8(FP), REGISTERS
	MOVQ lanes+16(FP), LANES
	LEAQ table<>(SB), TABLE

	// Whole vectors of idle lanes at the start are skipped.
	BSFQ LANES, CX
	ANDQ $60, CX
	SHRQ CX, LANES
	LEAQ (REGISTERS)(CX*8), REGISTERS

	VMOVQ        LANES, X14
	VPBROADCASTQ X14, ALL_LANES
	VPMOVZXBQ    toTop<>(SB), TO_TOP
	VPCMPEQQ     ONES, ONES, ONES
	VPSLLQ       $63, ONES, TOP
	CALL         start<>(SB)
	VZEROUPPER
	SUBQ         first+0(FP), STEP
	SHRQ         $5, STEP // a step has 32 bytes
	MOVQ         STEP, ret+24(FP)
	RET

TEXT start<>(SB), NOSPLIT|NOFRAME, $0-0
	DISPATCH

TEXT SkipNotify<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVL    step_a(STEP), BX
	ADDQ    REGISTERS, BX
	MOVQ    LANES, CX
	VMOVDQA ALL_LANES, REST

more:
	VMOVDQU (BX), A
	VPSLLQ  $63, A, A
	TAKE_LANES
	VTESTPD T, A
	JNZ     holds
	ADDQ    $32, BX
	SHRQ    $4, CX
	JNZ     more
	NEXT

holds:
	RET

DATA table<>+(8*const_routineSkipNotify)(SB)/8, $SkipNotify<>(SB)

ROUTINE(Copy, const_routineCopy, NOP, NOP)
ROUTINE(Select, const_routineSelect, THIRD, SELECT)
ROUTINE(SExt, const_routineSExt, WIDTH, SIGNED(A))
ROUTINE(Add, const_routineAdd, NOP, BINARY(VPADDQ))
ROUTINE(Sub, const_routineSub, NOP, BINARY(VPSUBQ))
ROUTINE(Mul, const_routineMul, NOP, MULTIPLY)
ROUTINE(And, const_routineAnd, NOP, BINARY(VPAND))
ROUTINE(Or, const_routineOr, NOP, BINARY(VPOR))
ROUTINE(Xor, const_routineXor, NOP, BINARY(VPXOR))
ROUTINE(Shl, const_routineShl, SHIFTS, SHIFT(VPSLLVQ))
ROUTINE(LShr, const_routineLShr, SHIFTS, SHIFT(VPSRLVQ))
ROUTINE(AShr, const_routineAShr, SHIFTS, SHIFT_SIGNED)
ROUTINE(SMin, const_routineSMin, WIDTH, LEAST(AS_SIGNED))
ROUTINE(SMax, const_routineSMax, WIDTH, GREATEST(AS_SIGNED))
ROUTINE(UMin, const_routineUMin, NOP, LEAST(AS_UNSIGNED))
ROUTINE(UMax, const_routineUMax, NOP, GREATEST(AS_UNSIGNED))
ROUTINE(Eq, const_routineEq, NOP, BINARY(VPCMPEQQ))
ROUTINE(Ne, const_routineNe, NOP, DIFFERS)
ROUTINE(SLt, const_routineSLt, WIDTH, IS_LESS(AS_SIGNED))
ROUTINE(SLe, const_routineSLe, WIDTH, IS_AT_MOST(AS_SIGNED))
ROUTINE(ULt, const_routineULt, NOP, IS_LESS(AS_UNSIGNED))
ROUTINE(ULe, const_routineULe, NOP, IS_AT_MOST(AS_UNSIGNED))
ROUTINE(AddOverflows, const_routineAddOverflows, WIDTH, SUM_OVERFLOWS)
ROUTINE(SubOverflows, const_routineSubOverflows, WIDTH, DIFFERENCE_OVERFLOWS)
ROUTINE(MulOverflows, const_routineMulOverflows, WIDTH, PRODUCT_OVERFLOWS)
ROUTINE(FNeg, const_routineFNeg, WIDTH, FLIP_SIGN)
ROUTINE(FAbs, const_routineFAbs, WIDTH, CLEAR_SIGN)
ROUTINE(FAdd32, const_routineFAdd32, NOP, BINARY(VADDPS))
ROUTINE(FAdd64, const_routineFAdd64, NOP, BINARY(VADDPD))
ROUTINE(FSub32, const_routineFSub32, NOP, BINARY(VSUBPS))
ROUTINE(FSub64, const_routineFSub64, NOP, BINARY(VSUBPD))
ROUTINE(FMul32, const_routineFMul32, NOP, BINARY(VMULPS))
ROUTINE(FMul64, const_routineFMul64, NOP, BINARY(VMULPD))
ROUTINE(FDiv32, const_routineFDiv32, NOP, BINARY(VDIVPS))
ROUTINE(FDiv64, const_routineFDiv64, NOP, BINARY(VDIVPD))
ROUTINE(FMA32, const_routineFMA32, THIRD, FMA(VFMADD213PS))
ROUTINE(FMA64, const_routineFMA64, THIRD, FMA(VFMADD213PD))
ROUTINE(Sqrt32, const_routineSqrt32, NOP, UNARY(VSQRTPS))
ROUTINE(Sqrt64, const_routineSqrt64, NOP, UNARY(VSQRTPD))
ROUTINE(Floor32, const_routineFloor32, NOP, ROUND(VROUNDPS, DOWN))
ROUTINE(Floor64, const_routineFloor64, NOP, ROUND(VROUNDPD, DOWN))
ROUTINE(Ceil32, const_routineCeil32, NOP, ROUND(VROUNDPS, UP))
ROUTINE(Ceil64, const_routineCeil64, NOP, ROUND(VROUNDPD, UP))
ROUTINE(FTrunc32, const_routineFTrunc32, NOP, ROUND(VROUNDPS, TO_ZERO))
ROUTINE(FTrunc64, const_routineFTrunc64, NOP, ROUND(VROUNDPD, TO_ZERO))
ROUTINE(Rint32, const_routineRint32, NOP, ROUND(VROUNDPS, NEAREST))
ROUTINE(Rint64, const_routineRint64, NOP, ROUND(VROUNDPD, NEAREST))
ROUTINE(FMin32, const_routineFMin32, NOP, EXTREME(VMINPS, VCMPPS, VBLENDVPS))
ROUTINE(FMin64, const_routineFMin64, NOP, EXTREME(VMINPD, VCMPPD, VBLENDVPD))
ROUTINE(FMax32, const_routineFMax32, NOP, EXTREME(VMAXPS, VCMPPS, VBLENDVPS))
ROUTINE(FMax64, const_routineFMax64, NOP, EXTREME(VMAXPD, VCMPPD, VBLENDVPD))
ROUTINE(FEq32, const_routineFEq32, NOP, TEST(VCMPPS, EQUAL))
ROUTINE(FEq64, const_routineFEq64, NOP, TEST(VCMPPD, EQUAL))
ROUTINE(FLt32, const_routineFLt32, NOP, TEST(VCMPPS, LESS))
ROUTINE(FLt64, const_routineFLt64, NOP, TEST(VCMPPD, LESS))
ROUTINE(FLe32, const_routineFLe32, NOP, TEST(VCMPPS, AT_MOST))
ROUTINE(FLe64, const_routineFLe64, NOP, TEST(VCMPPD, AT_MOST))
ROUTINE(FUnordered32, const_routineFUnordered32, NOP, TEST(VCMPPS, UNORDERED))
ROUTINE(FUnordered64, const_routineFUnordered64, NOP, TEST(VCMPPD, UNORDERED))

GLOBL table<>(SB), RODATA, $(8*const_routineCount)
