package builtins

import (
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// pointsInto tests whether a generic pointer points into an address space. Local and private objects have made-up
// addresses whose high bits show their space, and every other address counts as global.
func pointsInto(b *ir.Builder, pointer *ir.Value, space ir.Space) *ir.Value {
	bits := b.OpConst(ir.LShr, emit.Bits(b, pointer), ir.SpaceShift)
	shows := func(s ir.Space) *ir.Value { return b.OpConst(ir.Eq, bits, s.MadeUpAddress(0)>>ir.SpaceShift) }
	local, private := shows(ir.Local), shows(ir.Private)
	switch space {
	case ir.Local:
		return local
	case ir.Private:
		return private
	default:
		return b.Not(b.Op(ir.Or, local, private))
	}
}

// genericRules returns the rules for the functions that ask for the address space of a generic pointer.
func genericRules() map[string]rule {
	narrow := func(space ir.Space) rule {
		return rule{"p", func(c *call) scalars {
			return scalars{c.b.Select(pointsInto(c.b, c.args[0][0], space), c.args[0][0], c.b.Const(ir.Ptr, 0))}
		}}
	}
	return map[string]rule{
		"__to_global": narrow(ir.Global), "__to_local": narrow(ir.Local), "__to_private": narrow(ir.Private),
		"get_fence": {"p", func(c *call) scalars {
			local := pointsInto(c.b, c.args[0][0], ir.Local)
			return scalars{c.b.Select(local, c.b.Const(ir.I32, ir.FenceLocal), c.b.Const(ir.I32, ir.FenceGlobal))}
		}},
	}
}
