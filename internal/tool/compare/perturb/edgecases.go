package perturb

import (
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// edgeCaseArities gives the number of operands of each function whose result is undefined, or left to the implementation,
// for some operands. Examples are mul24 of numbers that need more than 24 bits, and clamp with its bounds reversed.
var edgeCaseArities = map[string]int{
	"mul24": 2, "mad24": 3, "clamp": 3, "min": 2, "max": 2, "fmin": 2, "fmax": 2, "maxmag": 2, "minmag": 2,
}

// varyUndefined returns one lane of a call's result. Where the operands are such that OpenCL does not fix that result,
// it is replaced at random by another that an implementation might give.
func (p *pass) varyUndefined(f function, call, lane *ir.Value) *ir.Value {
	arity := edgeCaseArities[f.name]
	lanes := len(call.Aux.(*ir.Function).Results)
	if arity == 0 || f.halves {
		return lane
	}
	x := []*ir.Value{call.Args[lane.Int]} // this lane of each operand
	for i := 1; i < arity; i++ {
		if len(call.Args) == arity*lanes {
			x = append(x, call.Args[i*lanes+int(lane.Int)])
		} else { // only the first operand is a vector
			x = append(x, call.Args[lanes+i-1])
		}
	}
	bits := emit.Bits(p.Builder, lane)
	replaceIf := func(condition, replacement *ir.Value) {
		bits = p.Select(p.Op(ir.And, condition, p.randomBit(x[0], true)), replacement, bits)
	}
	anything := p.Not(bits)
	switch {
	case f.name == "mul24" || f.name == "mad24":
		replaceIf(p.Op(ir.Or, p.isWide(f, x[0]), p.isWide(f, x[1])), anything)
	case f.name == "clamp" && lane.Type.IsFloat():
		replaceIf(p.Op(ir.FLt, x[2], x[1]), emit.Bits(p.Builder, x[1]))
	case f.name == "clamp" && f.unsigned:
		replaceIf(p.Op(ir.ULt, x[2], x[1]), anything)
	case f.name == "clamp":
		replaceIf(p.Op(ir.SLt, x[2], x[1]), anything)
	case lane.Type.IsFloat() && (f.name == "min" || f.name == "max"):
		replaceIf(p.Op(ir.FUnordered, x[0], x[1]), p.Const(bits.Type, bits.Type.Mask()))
	}
	if lane.Type.IsFloat() { // +0 and -0 compare equal, so either may be returned
		for _, other := range x {
			replaceIf(p.Op(ir.FEq, other, lane), emit.Bits(p.Builder, other))
		}
	}
	return p.Reinterpret(bits, lane.Type)
}

// isWide tests whether an operand needs more than 24 bits.
func (p *pass) isWide(f function, x *ir.Value) *ir.Value {
	if !f.unsigned {
		x = p.OpConst(ir.Add, x, 1<<23)
	}
	return p.Not(p.OpConst(ir.ULt, x, 1<<24))
}
