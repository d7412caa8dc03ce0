package check

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A poison goes with each value that may be uninitialised, as a shadow does in MemorySanitizer
// (Stepanov and Serebryany, 2015). The zero poison is that of a value which never is.
type poison struct {
	bits *ir.Value // set for each bit of the value that is uninitialised
	// origin, an I32, has the object that nobody wrote in its low half, and in its high half the
	// object that the value was last read from.
	origin *ir.Value
}

const originBits = ir.ObjectBits

func bitsType(t ir.Type) ir.Type { return ir.IntType(t.Bits()) }

// A propagator computes the poison of a result from that of the operands.
type propagator struct {
	*ir.Builder
	poisons map[*ir.Value]poison
}

// of returns v's poison, spelt out even if it has none.
func (p *propagator) of(v *ir.Value) poison {
	if own, has := p.poisons[v]; has {
		return own
	}
	return poison{p.Const(bitsType(v.Type), 0), p.Const(ir.I32, 0)}
}

// anyOf returns whether any of some values has poison, and the origin of the first that has.
func (p *propagator) anyOf(values ...*ir.Value) (poisoned, origin *ir.Value) {
	poisoned, origin = p.Func.Bool(false), p.Const(ir.I32, 0)
	for i, first := len(values)-1, true; i >= 0; i-- {
		own, has := p.poisons[values[i]]
		switch {
		case !has:
		case first:
			poisoned, origin, first = nonZero(p.Builder, own.bits), own.origin, false
		default:
			set := nonZero(p.Builder, own.bits)
			poisoned, origin = p.Op(ir.Or, poisoned, set), p.Select(set, own.origin, origin)
		}
	}
	return poisoned, origin
}

// spread makes all bits of a type what a truth value is.
func (p *propagator) spread(condition *ir.Value, t ir.Type) *ir.Value {
	return p.Resize(condition, bitsType(t), ir.SExt)
}

func (p *propagator) asBits(v *ir.Value) *ir.Value { return p.Reinterpret(v, bitsType(v.Type)) }

// arithmetic is exact for the operations that people mask, shift, add and select with.
func (p *propagator) arithmetic(v *ir.Value) poison {
	poisoned, origin := p.anyOf(v.Args...)
	x, y := constantOr(v.Args[0]), constantOr(v.Args[len(v.Args)-1])
	px, py := p.of(x).bits, p.of(y).bits
	var bits *ir.Value
	switch op := v.Op; {
	case op == ir.Select:
		return p.selection(v)
	case op == ir.And:
		bits = p.masking(x, y, px, py)
	case op == ir.Or:
		bits = p.masking(p.Not(x), p.Not(y), px, py)
	case op == ir.Add || op == ir.Sub:
		bits = p.sum(op, x, y, px, py)
	case op == ir.Mul:
		if bits = p.product(x, y, px, py); !isPowerOfTwo(x) && !isPowerOfTwo(y) {
			bits = p.Op(ir.Or, bits, p.Op(ir.Sub, p.Const(v.Type, 0), bits)) // and all above, which carries may reach
		}
	case op == ir.UDiv && isPowerOfTwo(y):
		bits = p.Op(ir.UDiv, px, y)
	case op == ir.URem && isPowerOfTwo(y):
		bits = p.Op(ir.URem, px, y)
	case ir.Shl <= op && op <= ir.RotL:
		bits = p.Op(ir.Or, p.Op(op, px, y), p.spread(nonZero(p.Builder, py), v.Type))
	case op == ir.Trunc || op == ir.ZExt || op == ir.SExt:
		bits = p.Emit(op, v.Type, px)
	case op == ir.Eq || op == ir.Ne:
		either := p.Op(ir.Or, px, py)
		differ := p.Op(ir.And, p.Op(ir.Xor, p.asBits(x), p.asBits(y)), p.Not(either))
		bits = all(p.Builder, poisoned, p.OpConst(ir.Eq, differ, 0))
	case ir.SLt <= op && op <= ir.ULe && (x.Op == ir.Const || y.Op == ir.Const):
		bits = p.comparison(op, x, y, px, py)
	case op == ir.Xor || op == ir.Bitcast || ir.FAdd <= op && op <= ir.FMax:
		bits = px
		for _, arg := range v.Args[1:] {
			bits = p.Op(ir.Or, bits, p.of(arg).bits)
		}
	default:
		bits = p.spread(poisoned, v.Type)
	}
	return poison{bits, origin}
}

// masking is the rule for x & y: a defined zero on one side hides the other.
func (p *propagator) masking(x, y, px, py *ir.Value) *ir.Value {
	return p.Op(ir.Or, p.Op(ir.And, px, p.Op(ir.Or, y, py)), p.Op(ir.And, py, x))
}

func isPowerOfTwo(v *ir.Value) bool { return v.Op == ir.Const && v.Int != 0 && v.Int&(v.Int-1) == 0 }

// sum also spoils the bits in which the least and the greatest possible result differ.
func (p *propagator) sum(op ir.Op, x, y, px, py *ir.Value) *ir.Value {
	yFirst, ySecond := p.Op(ir.And, y, p.Not(py)), p.Op(ir.Or, y, py)
	if op == ir.Sub {
		yFirst, ySecond = ySecond, yFirst
	}
	carries := p.Op(ir.Xor, p.Op(op, p.Op(ir.And, x, p.Not(px)), yFirst), p.Op(op, p.Op(ir.Or, x, px), ySecond))
	either := p.Op(ir.Or, px, py)
	// The choice changes nothing, but shows the prover that clean operands give a clean sum.
	return p.Select(nonZero(p.Builder, either), p.Op(ir.Or, either, carries), either)
}

// product knows that a defined zero makes zero, and that a constant shifts the poison by its trailing zeros.
func (p *propagator) product(x, y, px, py *ir.Value) *ir.Value {
	if x.Op == ir.Const {
		x, y, px, py = y, x, py, px
	}
	if y.Op == ir.Const {
		return p.OpConst(ir.Mul, px, y.Int&-y.Int)
	}
	open := all(p.Builder, nonZero(p.Builder, p.Op(ir.Or, x, px)), nonZero(p.Builder, p.Op(ir.Or, y, py)))
	return p.Select(open, p.Op(ir.Or, px, py), p.Const(x.Type, 0))
}

// comparison is undefined if the least and the greatest values that the operands may have compare differently.
func (p *propagator) comparison(op ir.Op, x, y, px, py *ir.Value) *ir.Value {
	extremes := func(v, bits *ir.Value) (least, greatest *ir.Value) {
		if op == ir.SLt || op == ir.SLe {
			v = p.OpConst(ir.Xor, v, 1<<(v.Type.Bits()-1))
		}
		return p.Op(ir.And, v, p.Not(bits)), p.Op(ir.Or, v, bits)
	}
	xLeast, xGreatest := extremes(x, px)
	yLeast, yGreatest := extremes(y, py)
	unsigned := ir.ULt
	if op == ir.SLe || op == ir.ULe {
		unsigned = ir.ULe
	}
	differ := p.Op(ir.Xor, p.Op(unsigned, xLeast, yGreatest), p.Op(unsigned, xGreatest, yLeast))
	return all(p.Builder, differ, nonZero(p.Builder, p.Op(ir.Or, px, py)))
}

func (p *propagator) selection(v *ir.Value) poison {
	condition, yes, no := v.Args[0], p.of(v.Args[1]), p.of(v.Args[2])
	chosen := poison{p.Select(condition, yes.bits, no.bits), p.Select(condition, yes.origin, no.origin)}
	unsure, has := p.poisons[condition]
	if !has {
		return chosen
	}
	either := p.Op(ir.Or, p.Op(ir.Xor, p.asBits(v.Args[1]), p.asBits(v.Args[2])), p.Op(ir.Or, yes.bits, no.bits))
	return poison{p.Select(unsure.bits, either, chosen.bits), p.Select(unsure.bits, unsure.origin, chosen.origin)}
}

// exchange lets poison travel between lanes with its value.
func (p *propagator) exchange(v *ir.Value) poison {
	own := p.of(v.Args[0])
	if v.Op == ir.Ballot {
		bits := p.Emit(ir.Ballot, ir.I64, own.bits)
		return poison{bits, p.Op(ir.Shuffle, own.origin, p.Emit(ir.Trunc, ir.I32, p.Op(ir.Ctz, bits)))}
	}
	lost, origin := p.anyOf(v.Args[1])
	return poison{
		p.Op(ir.Or, p.Op(ir.Shuffle, own.bits, v.Args[1]), p.spread(lost, v.Type)),
		p.Select(lost, origin, p.Op(ir.Shuffle, own.origin, v.Args[1])),
	}
}

// constantOr returns the constant that v is without a debugger, or else v.
func constantOr(v *ir.Value) *ir.Value {
	if plain := v.Unmarked(); plain.Op == ir.Const {
		return plain
	}
	return v
}

// recall lets a debugger clear the poison of a variable that it sets.
func (p *propagator) recall(v *ir.Value) poison {
	own, marker := p.of(v.Args[0]), v.Aux.(ir.Marker)
	marker.Poison = true
	return poison{p.EmitAux(ir.Recall, own.bits.Type, marker, own.bits), own.origin}
}

// showPoison tells a debugger which bits of a variable's new value are uninitialised.
func (p *propagator) showPoison(mark *ir.Value) {
	if marker := mark.Aux.(ir.Marker); marker.Kind == ir.Assign {
		marker.Poison = true
		mark.Aux, mark.Args = marker, append(slices.Clip(mark.Args), p.of(mark.Args[0]).bits)
	}
}
