package amdil

import (
	"math"

	"clinic/internal/compiler/frontend/amd"
	"clinic/internal/compiler/ir"
)

func integer(op ir.Op) amd.Operation { return amd.Plain(op, ir.I32, 2) }
func long(op ir.Op) amd.Operation    { return amd.Plain(op, ir.I64, 2) }
func float(op ir.Op) amd.Operation   { return amd.Plain(op, ir.F32, 2) }
func double(op ir.Op) amd.Operation  { return amd.Plain(op, ir.F64, 2) }
func unary(op ir.Op) amd.Operation   { return amd.Plain(op, ir.F32, 1) }

func negate(t ir.Type) amd.Operation {
	return amd.Of(t, 1, func(m *amd.Machine, x ...*ir.Value) *ir.Value { return m.Op(ir.Sub, m.Const(t, 0), x[0]) })
}

func shiftLong(op ir.Op) amd.Operation {
	return amd.Operation{Operands: []ir.Type{ir.I64, ir.I32}, Compute: func(m *amd.Machine, x ...*ir.Value) *ir.Value {
		return m.Op(op, x[0], m.Emit(ir.ZExt, ir.I64, x[1]))
	}}
}

var (
	floatEqual = float(ir.FEq)
	// move is typed as floating point, so that _neg on its source flips the sign bit.
	move = amd.Operation{Operands: []ir.Type{ir.F32}, Compute: amd.Move.Compute}

	selectLogical = amd.Operation{
		Operands: []ir.Type{ir.I32, ir.F32, ir.F32},
		Compute: func(m *amd.Machine, x ...*ir.Value) *ir.Value {
			return m.Select(m.OpConst(ir.Ne, x[0], 0), x[1], x[2])
		},
	}
	// insertBits takes a width, an offset, the new bits and the old word.
	insertBits = amd.Of(ir.I32, 4, func(m *amd.Machine, x ...*ir.Value) *ir.Value {
		return amd.Blend.Compute(m, amd.Mask.Compute(m, x[0], x[1]), m.Op(ir.Shl, x[2], x[1]), x[3])
	})
)

// operations has the opcodes that work on each lane by itself.
var operations = map[string]amd.Operation{
	"mov": move, "cmov_logical": selectLogical,

	"iadd": integer(ir.Add), "inegate": negate(ir.I32), "udiv": integer(ir.UDiv), "umod": integer(ir.URem),
	"imul": integer(ir.Mul), "umul": integer(ir.Mul),
	"imul_high": amd.MultiplyHigh(true), "umul_high": amd.MultiplyHigh(false),
	"imad": integer(ir.Mul).Then(integer(ir.Add)), "umad": integer(ir.Mul).Then(integer(ir.Add)),
	"imul24": amd.Short(true, integer(ir.Mul)), "imad24": amd.Short(true, integer(ir.Mul)).Then(integer(ir.Add)),
	"umul24": amd.Short(false, integer(ir.Mul)), "umad24": amd.Short(false, integer(ir.Mul)).Then(integer(ir.Add)),
	"imin": integer(ir.SMin), "imax": integer(ir.SMax), "umin": integer(ir.UMin), "umax": integer(ir.UMax),
	"icarry": amd.Carry, "iborrow": amd.Borrow,

	"iand": integer(ir.And), "and": integer(ir.And), "ior": integer(ir.Or), "ixor": integer(ir.Xor), "inot": amd.Not,
	"ishl": integer(ir.Shl), "ishr": integer(ir.AShr), "ushr": integer(ir.LShr),
	"ibit_extract": amd.Extract(true).Reversed(), "ubit_extract": amd.Extract(false).Reversed(),
	"ubit_insert":  insertBits,
	"ubit_reverse": amd.ReverseBits, "icbits": amd.Plain(ir.Popcount, ir.I32, 1), "bfi": amd.Blend, "bfm": amd.Mask,
	"bitalign": amd.BitAlign, "bytealign": amd.ByteAlign,
	"ffb_lo": amd.FirstLowBit, "ffb_hi": amd.FirstHighBit, "ffb_shi": amd.FirstSignedBit,

	"ieq": integer(ir.Eq), "ine": integer(ir.Ne), "ilt": integer(ir.SLt), "ige": integer(ir.SLe).Reversed(),
	"ult": integer(ir.ULt), "uge": integer(ir.ULe).Reversed(),
	"eq": floatEqual, "ne": floatEqual.Then(amd.Not), "lt": float(ir.FLt), "ge": float(ir.FLe).Reversed(),

	"add": float(ir.FAdd), "sub": float(ir.FSub), "div": float(ir.FDiv), "fma": amd.Plain(ir.FMA, ir.F32, 3),
	"mul": amd.LegacyMultiply, "mad": amd.LegacyMultiply.Then(float(ir.FAdd)),
	"mul_ieee": float(ir.FMul), "mad_ieee": float(ir.FMul).Then(float(ir.FAdd)),
	"min": float(ir.FMin), "max": float(ir.FMax), "min_ieee": float(ir.FMin), "max_ieee": float(ir.FMax),
	"abs": unary(ir.FAbs), "frc": amd.Fraction(ir.F32), "flr": unary(ir.Floor), "round_neginf": unary(ir.Floor),
	"round_plusinf": unary(ir.Ceil), "round_z": unary(ir.FTrunc), "round_nearest": unary(ir.Rint),
	"sqrt_vec": unary(ir.Sqrt), "rsq_vec": unary(ir.Sqrt).Then(amd.Reciprocal(ir.F32)),
	"rcp_vec": amd.Reciprocal(ir.F32),
	"sin_vec": amd.Builtin("sin"), "cos_vec": amd.Builtin("cos"),
	"exp_vec": amd.Builtin("exp2"), "log_vec": amd.Builtin("log2"),

	"itof": amd.Conversion(ir.SToF, ir.I32, ir.F32), "utof": amd.Conversion(ir.UToF, ir.I32, ir.F32),
	"ftoi": amd.Conversion(ir.FToS, ir.F32, ir.I32), "ftou": amd.Conversion(ir.FToU, ir.F32, ir.I32),
	"f162f": amd.HalfToFloat,
}

// scalarOperations work on lane w of their source, and give the result to every lane.
var scalarOperations = map[string]amd.Operation{
	"sqrt": operations["sqrt_vec"], "rsq": operations["rsq_vec"], "rcp": operations["rcp_vec"],
	"sin": operations["sin_vec"], "cos": operations["cos_vec"],
	"exp": operations["exp_vec"], "log": operations["log_vec"],
}

// wideOperations have operands or results of 64 bits.
var wideOperations = map[string]amd.Operation{
	"dadd": double(ir.FAdd), "dmul": double(ir.FMul), "ddiv": double(ir.FDiv), "dmad": amd.Plain(ir.FMA, ir.F64, 3),
	"dmin": double(ir.FMin), "dmax": double(ir.FMax),
	"dsqrt": amd.Plain(ir.Sqrt, ir.F64, 1), "dfrac": amd.Fraction(ir.F64),
	"deq": double(ir.FEq), "dne": double(ir.FEq).Then(amd.Not), "dlt": double(ir.FLt), "dge": double(ir.FLe).Reversed(),

	"f2d": amd.Conversion(ir.FConv, ir.F32, ir.F64), "d2f": amd.Conversion(ir.FConv, ir.F64, ir.F32),
	"itod": amd.Conversion(ir.SToF, ir.I32, ir.F64), "utod": amd.Conversion(ir.UToF, ir.I32, ir.F64),
	"dtoi": amd.Conversion(ir.FToS, ir.F64, ir.I32), "dtou": amd.Conversion(ir.FToU, ir.F64, ir.I32),

	"i64add": long(ir.Add), "i64sub": long(ir.Sub), "i64mul": long(ir.Mul), "u64mul": long(ir.Mul),
	"i64negate": negate(ir.I64),
	"i64min":    long(ir.SMin), "i64max": long(ir.SMax), "u64min": long(ir.UMin), "u64max": long(ir.UMax),
	"i64shl": shiftLong(ir.Shl), "i64shr": shiftLong(ir.AShr), "u64shr": shiftLong(ir.LShr),
	"i64eq": long(ir.Eq), "i64ne": long(ir.Ne), "i64lt": long(ir.SLt), "i64ge": long(ir.SLe).Reversed(),
	"u64lt": long(ir.ULt), "u64ge": long(ir.ULe).Reversed(),
}

func arithmeticOpcodes() map[string]*opcode {
	table := map[string]*opcode{}
	type emitter func(*translator, *instruction, amd.Operation)
	add := func(operations map[string]amd.Operation, accepts string, emit emitter) {
		for name, o := range operations {
			emitOperation := func(t *translator, in *instruction) { emit(t, in, o) }
			table[name] = &opcode{arity: 1 + len(o.Operands), accepts: accepts, emit: emitOperation}
		}
	}
	const resultOptions = "sat x2 x4 x8 d2 d4 d8 zeroop prec precmask"
	add(operations, resultOptions, func(t *translator, in *instruction, o amd.Operation) {
		t.lanewise(in, o, func(lane int) int { return lane })
	})
	add(scalarOperations, resultOptions, func(t *translator, in *instruction, o amd.Operation) {
		t.lanewise(in, o, func(int) int { return amd.Lanes - 1 })
	})
	add(wideOperations, "prec precmask", (*translator).pairwise)
	return table
}

func (t *translator) sources(in *instruction) (sources []*source) {
	for _, text := range in.operands[1:] {
		sources = append(sources, t.source(text))
	}
	return sources
}

// operands reads an operation's operands from one lane of each source. An operand of 64 bits takes the next lane
// too.
func (t *translator) operands(o amd.Operation, sources []*source, lane int) (x []*ir.Value) {
	for i, typ := range o.Operands {
		bits := t.lane(sources[i], lane, typ)
		if typ.Bits() == 64 {
			bits = t.Pair(bits, t.lane(sources[i], lane+1, typ))
		}
		x = append(x, bits)
	}
	return x
}

// lanewise emits an operation for each lane of the destination. from gives the lane of the sources that it reads.
func (t *translator) lanewise(in *instruction, o amd.Operation, from func(lane int) int) {
	o = withOptions(in, o)
	sources := t.sources(in)
	t.assign(t.destination(in.operands[0]), func(lane int) *ir.Value {
		return o.Apply(t.Machine, t.operands(o, sources, from(lane))...)
	})
}

// pairwise emits an operation with operands or a result of 64 bits, each of which takes a pair of lanes. It reads
// lanes x and y of the sources. Only if both halves of the destination get a 64-bit result is the second computed
// from lanes z and w.
func (t *translator) pairwise(in *instruction, o amd.Operation) {
	sources, d := t.sources(in), t.destination(in.operands[0])
	result := o.Apply(t.Machine, t.operands(o, sources, 0)...)
	t.assign(d, func(lane int) *ir.Value {
		if result.Type == ir.I32 {
			return result
		}
		if lane == 2 && d.wanted[0] {
			result = o.Apply(t.Machine, t.operands(o, sources, lane)...)
		}
		return t.Emit(ir.Trunc, ir.I32, t.OpConst(ir.LShr, result, uint64(32*(lane%2))))
	})
}

var scales = map[string]float64{"x2": 2, "x4": 4, "x8": 8, "d2": 0.5, "d4": 0.25, "d8": 0.125}

// withOptions extends an operation with the instruction's options that change the result: _zeroop, a scale, and
// _sat.
func withOptions(in *instruction, o amd.Operation) amd.Operation {
	if in.has("zeroop") {
		magnitudes := map[string]float64{
			"zero": 0, "fltmax": math.MaxFloat32, "infinity": math.Inf(1), "inf_else_max": math.Inf(1),
		}
		o = atZero(o, choice(in, "zeroop", magnitudes))
	}
	for option, factor := range scales {
		if in.has(option) {
			o = afterwards(o, amd.Scale(factor))
		}
	}
	if in.has("sat") {
		o = afterwards(o, amd.Saturate)
	}
	return o
}

// asFloat lets an option treat the result of any operation as a float.
func asFloat(m *amd.Machine, result *ir.Value) *ir.Value {
	if result.Type == ir.I1 {
		result = m.Emit(ir.SExt, ir.I32, result)
	}
	return m.Reinterpret(result, ir.F32)
}

func afterwards(o, next amd.Operation) amd.Operation {
	return amd.Operation{Operands: o.Operands, Compute: func(m *amd.Machine, x ...*ir.Value) *ir.Value {
		return next.Compute(m, asFloat(m, o.Compute(m, x...)))
	}}
}

// atZero implements _zeroop: where the last operand is zero, as in a division by zero, the result gets the given
// magnitude.
func atZero(o amd.Operation, magnitude float64) amd.Operation {
	if math.IsInf(magnitude, 0) {
		return o
	}
	return amd.Operation{Operands: o.Operands, Compute: func(m *amd.Machine, x ...*ir.Value) *ir.Value {
		result, last := asFloat(m, o.Compute(m, x...)), asFloat(m, x[len(x)-1])
		instead := m.Real(result, 0)
		if magnitude != 0 {
			instead = amd.Finite(magnitude).Compute(m, result)
		}
		return m.Select(m.Op(ir.FEq, last, m.Real(last, 0)), instead, result)
	}}
}
