package amd

import (
	"fmt"
	"math"
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// An Operation is arithmetic on one lane, or on a pair that holds 64 bits.
type Operation struct {
	Operands []ir.Type
	Compute  func(m *Machine, x ...*ir.Value) *ir.Value
}

// Apply emits the operation as one step. The operands and the result are integers that hold the bits of the values.
// A true condition gives a word of ones.
func (o Operation) Apply(m *Machine, bits ...*ir.Value) *ir.Value {
	return m.Step(func() *ir.Value {
		x := make([]*ir.Value, len(bits))
		for i, t := range o.Operands {
			x[i] = m.Reinterpret(bits[i], t)
		}
		result := o.Compute(m, x...)
		if result.Type == ir.I1 {
			return m.Emit(ir.SExt, ir.I32, result)
		}
		return emit.Bits(m.Builder, result)
	})
}

// Of returns an operation whose operands all have one type.
func Of(t ir.Type, operands int, compute func(m *Machine, x ...*ir.Value) *ir.Value) Operation {
	return Operation{slices.Repeat([]ir.Type{t}, operands), compute}
}

// Plain returns one of the IR's own operations.
func Plain(op ir.Op, t ir.Type, operands int) Operation {
	return Of(t, operands, func(m *Machine, x ...*ir.Value) *ir.Value { return m.Op(op, x...) })
}

// Conversion returns one of the IR's own conversions.
func Conversion(op ir.Op, from, to ir.Type) Operation {
	return Of(from, 1, func(m *Machine, x ...*ir.Value) *ir.Value { return m.Emit(op, to, x[0]) })
}

// Builtin returns a function of OpenCL C from float to float.
func Builtin(name string) Operation {
	symbol := fmt.Sprintf("_Z%d%sf", len(name), name)
	return Of(ir.F32, 1, func(m *Machine, x ...*ir.Value) *ir.Value {
		i := slices.IndexFunc(m.builtins, func(f *ir.Function) bool { return f.Name == symbol })
		if i < 0 {
			i = len(m.builtins)
			declaration := &ir.Function{Name: symbol, Params: []ir.Type{ir.F32}, Results: []ir.Type{ir.F32}}
			m.builtins = append(m.builtins, declaration)
		}
		return m.Call(m.builtins[i], x[0])[0]
	})
}

// Then composes two operations: o's result becomes the first operand of next. The composition takes o's operands,
// followed by the remaining ones of next.
func (o Operation) Then(next Operation) Operation {
	own := len(o.Operands)
	return Operation{slices.Concat(o.Operands, next.Operands[1:]), func(m *Machine, x ...*ir.Value) *ir.Value {
		return next.Compute(m, append([]*ir.Value{o.Compute(m, x[:own]...)}, x[own:]...)...)
	}}
}

// Reversed takes the operands in the opposite order.
func (o Operation) Reversed() Operation {
	return Operation{o.Operands, func(m *Machine, x ...*ir.Value) *ir.Value {
		x = slices.Clone(x)
		slices.Reverse(x)
		return o.Compute(m, x...)
	}}
}

// Real returns the floating-point constant x, with the type of like.
func (m *Machine) Real(like *ir.Value, x float64) *ir.Value {
	return emit.Real(m.Builder, like.Type, x)
}

// Operations that both languages have.
var (
	Move = Of(ir.I32, 1, func(_ *Machine, x ...*ir.Value) *ir.Value { return x[0] })
	// Not inverts a word or a truth value.
	Not = Of(ir.I32, 1, func(m *Machine, x ...*ir.Value) *ir.Value { return m.Not(x[0]) })
	// Carry and Borrow give 1 or 0.
	Carry = Of(ir.I32, 2, func(m *Machine, x ...*ir.Value) *ir.Value {
		return m.Emit(ir.ZExt, ir.I32, m.Op(ir.ULt, m.Op(ir.Add, x...), x[0]))
	})
	Borrow = Plain(ir.ULt, ir.I32, 2).Then(Conversion(ir.ZExt, ir.I1, ir.I32))

	// Blend takes the bits of the second operand where the first has ones, and elsewhere those of the third.
	Blend = Of(ir.I32, 3, func(m *Machine, x ...*ir.Value) *ir.Value {
		return m.Op(ir.Or, m.Op(ir.And, x[0], x[1]), m.Op(ir.And, m.Not(x[0]), x[2]))
	})
	// Mask takes a width and an offset.
	Mask = Of(ir.I32, 2, func(m *Machine, x ...*ir.Value) *ir.Value {
		return m.Op(ir.Shl, m.OpConst(ir.Sub, m.Op(ir.Shl, m.Word(1), x[0]), 1), x[1])
	})
	// BitAlign and ByteAlign shift a pair of words, the high one first, to the right.
	BitAlign    = align(1)
	ByteAlign   = align(8)
	ReverseBits = Of(ir.I32, 1, reverseBits)
	// FirstHighBit and FirstLowBit count the zeros before the first set bit, from either end. FirstSignedBit counts
	// from the top to the first bit that differs from the sign. All give -1 if there is no such bit.
	FirstHighBit   = firstBit(ir.Clz)
	FirstLowBit    = firstBit(ir.Ctz)
	FirstSignedBit = Of(ir.I32, 1, func(m *Machine, x ...*ir.Value) *ir.Value {
		return m.Op(ir.Xor, x[0], m.OpConst(ir.AShr, x[0], 31))
	}).Then(FirstHighBit)

	// LegacyMultiply follows Direct3D 9, where zero times anything is zero.
	LegacyMultiply = Of(ir.F32, 2, func(m *Machine, x ...*ir.Value) *ir.Value {
		zero := m.Real(x[0], 0)
		return m.Select(m.Op(ir.Or, m.Op(ir.FEq, x[0], zero), m.Op(ir.FEq, x[1], zero)), zero, m.Op(ir.FMul, x...))
	})
	Saturate = Of(ir.F32, 1, func(m *Machine, x ...*ir.Value) *ir.Value {
		return m.Op(ir.FMin, m.Op(ir.FMax, x[0], m.Real(x[0], 0)), m.Real(x[0], 1))
	})
	HalfToFloat = Conversion(ir.Trunc, ir.I32, ir.I16).Then(Conversion(ir.HalfToFloat, ir.I16, ir.F32))
)

func align(unit uint64) Operation {
	return Of(ir.I32, 3, func(m *Machine, x ...*ir.Value) *ir.Value {
		shift := m.OpConst(ir.And, m.OpConst(ir.Mul, x[2], unit), 31)
		return m.Emit(ir.Trunc, ir.I32, m.Op(ir.LShr, m.Pair(x[1], x[0]), m.Emit(ir.ZExt, ir.I64, shift)))
	})
}

// reverseBits exchanges neighbouring bits, then pairs of bits, and so on up to the two halves of the word.
func reverseBits(m *Machine, x ...*ir.Value) *ir.Value {
	word := x[0]
	for i, mask := range []uint64{0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff} {
		raised := m.OpConst(ir.Shl, m.OpConst(ir.And, word, mask), 1<<i)
		lowered := m.OpConst(ir.And, m.OpConst(ir.LShr, word, 1<<i), mask)
		word = m.Op(ir.Or, raised, lowered)
	}
	return word
}

func firstBit(count ir.Op) Operation {
	return Of(ir.I32, 1, func(m *Machine, x ...*ir.Value) *ir.Value {
		return m.Select(m.OpConst(ir.Eq, x[0], 0), m.Word(math.MaxUint32), m.Op(count, x[0]))
	})
}

// Pair joins two words into an I64.
func (m *Machine) Pair(low, high *ir.Value) *ir.Value {
	return m.Op(ir.Or, m.Emit(ir.ZExt, ir.I64, low), m.OpConst(ir.Shl, m.Emit(ir.ZExt, ir.I64, high), 32))
}

// MultiplyHigh gives the upper word of a product.
func MultiplyHigh(signed bool) Operation {
	return Of(ir.I32, 2, func(m *Machine, x ...*ir.Value) *ir.Value { return emit.MulHigh(m.Builder, signed, x[0], x[1]) })
}

// Short applies an operation to the low 24 bits of its two operands.
func Short(signed bool, o Operation) Operation {
	return Of(ir.I32, 2, func(m *Machine, x ...*ir.Value) *ir.Value {
		low := func(v *ir.Value) *ir.Value { return Extract(signed).Compute(m, v, m.Word(0), m.Word(24)) }
		return o.Compute(m, low(x[0]), low(x[1]))
	})
}

// Extract returns the operation that extracts a bit field. It takes a word, an offset and a width. A field that
// would extend past bit 31 ends there.
func Extract(signed bool) Operation {
	shift := ir.LShr
	if signed {
		shift = ir.AShr
	}
	return Of(ir.I32, 3, func(m *Machine, x ...*ir.Value) *ir.Value {
		width := m.OpConst(ir.And, x[2], 31)
		spare := m.Op(ir.Sub, m.Word(32), width)
		isEmpty := m.OpConst(ir.Eq, width, 0)
		atTop := m.Op(ir.Shl, m.Op(shift, x[0], x[1]), spare)
		return m.Select(isEmpty, m.Word(0), m.Op(shift, atTop, spare))
	})
}

// Fraction returns the operation x - floor(x).
func Fraction(t ir.Type) Operation {
	return Of(t, 1, func(m *Machine, x ...*ir.Value) *ir.Value { return m.Op(ir.FSub, x[0], m.Op(ir.Floor, x[0])) })
}

// Reciprocal returns the operation 1/x.
func Reciprocal(t ir.Type) Operation {
	return Of(t, 1, func(m *Machine, x ...*ir.Value) *ir.Value { return m.Op(ir.FDiv, m.Real(x[0], 1), x[0]) })
}

// Scale multiplies a float by a constant.
func Scale(factor float64) Operation {
	return Of(ir.F32, 1, func(m *Machine, x ...*ir.Value) *ir.Value { return m.Op(ir.FMul, x[0], m.Real(x[0], factor)) })
}

// Finite returns the operation that replaces an infinite float with the given magnitude, keeping its sign.
func Finite(magnitude float64) Operation {
	return Of(ir.F32, 1, func(m *Machine, x ...*ir.Value) *ir.Value {
		infinite := emit.IsInfinite(m.Builder, x[0])
		return m.Select(infinite, emit.CopySign(m.Builder, m.Real(x[0], magnitude), x[0]), x[0])
	})
}
