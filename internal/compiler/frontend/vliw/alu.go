package vliw

import (
	"math"

	"clinic/internal/compiler/frontend/amd"
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// An aluOpcode computes a result, accesses LDS, or has another effect.
type aluOpcode struct {
	arity int
	amd.Operation
	predicates bool // its result is a condition
	dot        bool // its results in four slots are added

	share  *shareOpcode
	effect func(*amd.Machine)
}

func integer(op ir.Op) amd.Operation { return amd.Plain(op, ir.I32, 2) }
func float(op ir.Op) amd.Operation   { return amd.Plain(op, ir.F32, 2) }
func unary(op ir.Op) amd.Operation   { return amd.Plain(op, ir.F32, 1) }

// The comparisons, by the ends of their names.
var (
	floatTests = map[string]amd.Operation{
		"E": float(ir.FEq), "NE": float(ir.FEq).Then(amd.Not),
		"GT": float(ir.FLt).Reversed(), "GE": float(ir.FLe).Reversed(),
	}
	integerTests = map[string]amd.Operation{
		"E_INT": integer(ir.Eq), "NE_INT": integer(ir.Ne),
		"GT_INT": integer(ir.SLt).Reversed(), "GE_INT": integer(ir.SLe).Reversed(),
		"GT_UINT": integer(ir.ULt).Reversed(), "GE_UINT": integer(ir.ULe).Reversed(),
	}
)

// conditional compares its first operand with zero, and gives the second if that holds, otherwise the third.
func conditional(test amd.Operation) amd.Operation {
	t := test.Operands[0]
	return amd.Operation{Operands: []ir.Type{t, ir.I32, ir.I32}, Compute: func(m *amd.Machine, x ...*ir.Value) *ir.Value {
		return m.Select(test.Compute(m, x[0], m.Const(t, 0)), x[1], x[2])
	}}
}

var (
	oneOrZero = amd.Of(ir.I1, 1, func(m *amd.Machine, x ...*ir.Value) *ir.Value {
		return m.Select(x[0], emit.Real(m.Builder, ir.F32, 1), emit.Real(m.Builder, ir.F32, 0))
	})
	reciprocal     = amd.Reciprocal(ir.F32)
	reciprocalRoot = unary(ir.Sqrt).Then(reciprocal)
	finite         = amd.Finite(math.MaxFloat32)
	// integerReciprocal is the estimate of 2^32 / x from which compilers build a division. Their code handles a
	// zero divisor itself.
	integerReciprocal = amd.Of(ir.I32, 1, func(m *amd.Machine, x ...*ir.Value) *ir.Value {
		return m.Op(ir.UDiv, m.Word(math.MaxUint32), m.OpConst(ir.UMax, x[0], 1))
	})
)

func byteToFloat(number uint32) amd.Operation {
	return amd.Of(ir.I32, 1, func(m *amd.Machine, x ...*ir.Value) *ir.Value {
		return m.Emit(ir.UToF, ir.F32, amd.Extract(false).Compute(m, x[0], m.Word(8*number), m.Word(8)))
	})
}

var operations = map[string]amd.Operation{
	"MOV": amd.Move,

	"ADD_INT": integer(ir.Add), "SUB_INT": integer(ir.Sub), "ADDC_UINT": amd.Carry, "SUBB_UINT": amd.Borrow,
	"MULLO_INT": integer(ir.Mul), "MULLO_UINT": integer(ir.Mul),
	"MULHI_INT": amd.MultiplyHigh(true), "MULHI_UINT": amd.MultiplyHigh(false),
	"MUL_UINT24":    amd.Short(false, integer(ir.Mul)),
	"MULADD_UINT24": amd.Short(false, integer(ir.Mul)).Then(integer(ir.Add)),
	"MUL_INT24":     amd.Short(true, integer(ir.Mul)),
	"MULADD_INT24":  amd.Short(true, integer(ir.Mul)).Then(integer(ir.Add)),
	"MULHI_UINT24":  amd.Short(false, amd.MultiplyHigh(false)), "RCP_UINT": integerReciprocal,
	"MIN_INT": integer(ir.SMin), "MAX_INT": integer(ir.SMax), "MIN_UINT": integer(ir.UMin), "MAX_UINT": integer(ir.UMax),

	"AND_INT": integer(ir.And), "OR_INT": integer(ir.Or), "XOR_INT": integer(ir.Xor), "NOT_INT": amd.Not,
	"LSHL": integer(ir.Shl), "LSHR": integer(ir.LShr), "ASHR": integer(ir.AShr),
	"BFE_INT": amd.Extract(true), "BFE_UINT": amd.Extract(false), "BFI_INT": amd.Blend, "BFM_INT": amd.Mask,
	"BIT_ALIGN_INT": amd.BitAlign, "BYTE_ALIGN_INT": amd.ByteAlign,
	"BFREV_INT": amd.ReverseBits, "BCNT_INT": amd.Plain(ir.Popcount, ir.I32, 1),
	"FFBH_UINT": amd.FirstHighBit, "FFBL_INT": amd.FirstLowBit, "FFBH_INT": amd.FirstSignedBit,

	"ADD": float(ir.FAdd), "MUL": amd.LegacyMultiply, "MUL_e": float(ir.FMul), "FMA": amd.Plain(ir.FMA, ir.F32, 3),
	"MULADD": amd.LegacyMultiply.Then(float(ir.FAdd)), "MULADD_e": float(ir.FMul).Then(float(ir.FAdd)),
	"MIN": float(ir.FMin), "MAX": float(ir.FMax), "MIN_DX10": float(ir.FMin), "MAX_DX10": float(ir.FMax),
	"FRACT": amd.Fraction(ir.F32), "FLOOR": unary(ir.Floor), "CEIL": unary(ir.Ceil),
	"TRUNC": unary(ir.FTrunc), "RNDNE": unary(ir.Rint),
	"RCP_e": reciprocal, "RCP_sat": reciprocal.Then(finite),
	"RSQ_e": reciprocalRoot, "RSQ_sat": reciprocalRoot.Then(finite),
	"SQRT_e": unary(ir.Sqrt), "EXP_e": amd.Builtin("exp2"),
	"LOG_e": amd.Builtin("log2"), "LOG_sat": amd.Builtin("log2").Then(finite),
	// These two take an angle in whole turns.
	"SIN": amd.Scale(2).Then(amd.Builtin("sinpi")), "COS": amd.Scale(2).Then(amd.Builtin("cospi")),

	"I_TO_F": amd.Conversion(ir.SToF, ir.I32, ir.F32), "U_TO_F": amd.Conversion(ir.UToF, ir.I32, ir.F32),
	"F_TO_I": amd.Conversion(ir.FToS, ir.F32, ir.I32), "F_TO_U": amd.Conversion(ir.FToU, ir.F32, ir.I32),
	"F_TO_I_FLOOR": unary(ir.Floor).Then(amd.Conversion(ir.FToS, ir.F32, ir.I32)), "F16_TO_F32": amd.HalfToFloat,
	"UBYTE0_FLT": byteToFloat(0), "UBYTE1_FLT": byteToFloat(1), "UBYTE2_FLT": byteToFloat(2), "UBYTE3_FLT": byteToFloat(3),
}

var aluOpcodes = func() map[string]*aluOpcode {
	table := map[string]*aluOpcode{
		"NOP":           {effect: func(*amd.Machine) {}},
		"GROUP_BARRIER": {effect: func(m *amd.Machine) { m.Barrier(ir.FenceLocal | ir.FenceGlobal) }},
	}
	add := func(name string, o amd.Operation) *aluOpcode {
		table[name] = &aluOpcode{arity: 1 + len(o.Operands), Operation: o}
		return table[name]
	}
	for name, o := range operations {
		add(name, o)
	}
	for name, test := range floatTests {
		add("SET"+name, test.Then(oneOrZero))
		add("SET"+name+"_DX10", test)
		add("PRED"+name, test).predicates = true
	}
	for name, test := range integerTests {
		add("SET"+name, test)
		add("PRED"+name, test).predicates = true
	}
	for _, name := range []string{"E", "GT", "GE"} {
		add("CND"+name, conditional(floatTests[name]))
		add("CND"+name+"_INT", conditional(integerTests[name+"_INT"]))
	}
	add("DOT4", amd.LegacyMultiply).dot = true
	add("DOT4_e", float(ir.FMul)).dot = true
	for name, o := range shareOpcodes {
		table["LDS_"+name] = &aluOpcode{arity: o.operands, share: o}
	}
	return table
}()
