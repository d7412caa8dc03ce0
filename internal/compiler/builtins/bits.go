package builtins

import (
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// bitRules returns the rules for the functions of cl_khr_extended_bit_ops.
func bitRules() map[string]rule {
	extract := func(shift ir.Op) rule {
		return lanewiseRaw("iii", func(c *call, x scalars) *ir.Value {
			b, t := c.b, x[0].Type
			field := c.bitField(t, x[1], x[2])
			atTop := b.Op(ir.Shl, x[0], b.Op(ir.Sub, field.unused, field.offset))
			return b.Select(field.isEmpty, b.Const(t, 0), b.Op(shift, atTop, field.unused))
		})
	}
	return map[string]rule{
		"bitfield_extract_signed":   extract(ir.AShr),
		"bitfield_extract_unsigned": extract(ir.LShr),
		"bitfield_insert": lanewiseRaw("iiii", func(c *call, x scalars) *ir.Value {
			b, t := c.b, x[0].Type
			field := c.bitField(t, x[2], x[3])
			mask := b.Op(ir.Shl, b.Op(ir.LShr, b.Const(t, t.Mask()), field.unused), field.offset)
			mask = b.Select(field.isEmpty, b.Const(t, 0), mask)
			return b.Op(ir.Or, b.Op(ir.And, x[0], b.Not(mask)), b.Op(ir.And, b.Op(ir.Shl, x[1], field.offset), mask))
		}),
		"bit_reverse": lanewiseRaw("i", func(c *call, x scalars) *ir.Value { return emit.ReverseUnits(c.b, x[0], 1) }),
	}
}

// A bitField is some neighbouring bits of an integer. unused is the number of the integer's other bits.
type bitField struct{ offset, unused, isEmpty *ir.Value }

// bitField tests that count bits from some offset on lie within a type, and describes them in that type.
func (c *call) bitField(t ir.Type, offset, count *ir.Value) bitField {
	b := c.b
	offset = b.Resize(offset, ir.I64, ir.ZExt)
	count = b.Resize(count, ir.I64, ir.ZExt)
	width := b.Const(ir.I64, uint64(t.Bits()))
	c.demand(fieldWithinType, b.Op(ir.ULt, width, b.Op(ir.Add, offset, count)), offset, count)
	return bitField{
		offset:  b.Resize(offset, t, ir.ZExt),
		unused:  b.Resize(b.Op(ir.Sub, width, count), t, ir.ZExt),
		isEmpty: b.OpConst(ir.Eq, count, 0),
	}
}
