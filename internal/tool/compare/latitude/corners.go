package latitude

import (
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// cornerArities has the functions whose results are undefined, or the implementation's to define, for some operands.
var cornerArities = map[string]int{"mul24": 2, "mad24": 3, "clamp": 3, "min": 2, "max": 2, "fmin": 2, "fmax": 2, "maxmag": 2, "minmag": 2}

// corner sometimes spoils a lane of a result, where its operands leave it open.
func (p *pass) corner(f function, call, lane *ir.Value) *ir.Value {
	arity, lanes := cornerArities[f.name], len(call.Aux.(*ir.Function).Results)
	if arity == 0 || f.halves {
		return lane
	}
	x := []*ir.Value{call.Args[lane.Int]}
	for i := 1; i < arity; i++ {
		if len(call.Args) == arity*lanes {
			x = append(x, call.Args[i*lanes+int(lane.Int)])
		} else { // the others are scalars
			x = append(x, call.Args[lanes+i-1])
		}
	}
	bits := emit.Bits(p.Builder, lane)
	spoil := func(open, spoilt *ir.Value) {
		bits = p.Select(p.Op(ir.And, open, p.coin(x[0], true)), spoilt, bits)
	}
	anything := p.Not(bits)
	switch {
	case f.name == "mul24" || f.name == "mad24":
		spoil(p.Op(ir.Or, p.isWide(f, x[0]), p.isWide(f, x[1])), anything)
	case f.name == "clamp" && lane.Type.IsFloat():
		spoil(p.Op(ir.FLt, x[2], x[1]), emit.Bits(p.Builder, x[1]))
	case f.name == "clamp" && f.unsigned:
		spoil(p.Op(ir.ULt, x[2], x[1]), anything)
	case f.name == "clamp":
		spoil(p.Op(ir.SLt, x[2], x[1]), anything)
	case lane.Type.IsFloat() && (f.name == "min" || f.name == "max"):
		spoil(p.Op(ir.FUnordered, x[0], x[1]), p.Const(bits.Type, bits.Type.Mask()))
	}
	if lane.Type.IsFloat() { // of two zeros, either may be picked
		for _, other := range x {
			spoil(p.Op(ir.FEq, other, lane), emit.Bits(p.Builder, other))
		}
	}
	return p.Reinterpret(bits, lane.Type)
}

// isWide tests for an operand beyond 24 bits.
func (p *pass) isWide(f function, x *ir.Value) *ir.Value {
	if !f.unsigned {
		x = p.OpConst(ir.Add, x, 1<<23)
	}
	return p.Not(p.OpConst(ir.ULt, x, 1<<24))
}
