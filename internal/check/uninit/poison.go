package uninit

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A poison goes with each value that may be uninitialised. MemorySanitizer calls its parts shadow and origin.
type poison struct {
	bits *ir.Value // set for each bit of the value that is uninitialised
	// origin, an I32, has the object that nobody wrote in its low half, and in its high half the
	// object that the value was last read from.
	origin *ir.Value
}

const originBits = ir.ObjectBits

// A propagator emits the code that computes the poison of a result from that of the operands.
// In its rules, px and py are the poisoned bits of the operands x and y.
type propagator struct {
	*ir.Builder
	poisons map[*ir.Value]poison
}

// of returns v's poison, which is two zeros for a value that is never uninitialised.
func (p *propagator) of(v *ir.Value) poison {
	if own, has := p.poisons[v]; has {
		return own
	}
	return poison{p.Const(v.Type.AsInt(), 0), p.Const(ir.I32, 0)}
}

// anyOf returns whether any of some values has poison, and the origin of the first that has.
func (p *propagator) anyOf(values ...*ir.Value) (poisoned, origin *ir.Value) {
	poisoned = p.Func.Bool(false)
	origin = p.Const(ir.I32, 0)
	first := true
	for _, v := range slices.Backward(values) {
		own, has := p.poisons[v]
		switch {
		case !has:
		case first:
			poisoned = p.NonZero(own.bits)
			origin = own.origin
			first = false
		default:
			set := p.NonZero(own.bits)
			poisoned = p.Op(ir.Or, poisoned, set)
			origin = p.Select(set, own.origin, origin)
		}
	}
	return poisoned, origin
}

// opaque is the rule for an operation of which nothing is known: any poisoned operand poisons the whole result.
func (p *propagator) opaque(t ir.Type, operands []*ir.Value) poison {
	poisoned, origin := p.anyOf(operands...)
	return poison{p.spread(poisoned, t), origin}
}

// spread returns an integer as wide as t, with all bits set if the condition holds, and otherwise none.
func (p *propagator) spread(condition *ir.Value, t ir.Type) *ir.Value {
	return p.Resize(condition, t.AsInt(), ir.SExt)
}

func (p *propagator) asBits(v *ir.Value) *ir.Value { return p.Reinterpret(v, v.Type.AsInt()) }

// arithmetic follows single bits through the operations that programs mask, shift, add and select with.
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
		bits = p.product(x, y, px, py)
		if !isPowerOfTwo(x) && !isPowerOfTwo(y) {
			bits = p.Op(ir.Or, bits, p.Op(ir.Sub, p.Const(v.Type, 0), bits)) // and all above, which carries may reach
		}
	case op == ir.UDiv && isPowerOfTwo(y):
		bits = p.Op(ir.UDiv, px, y)
	case op == ir.URem && isPowerOfTwo(y):
		bits = p.Op(ir.URem, px, y)
	case op.IsShift():
		bits = p.Op(ir.Or, p.Op(op, px, y), p.spread(p.NonZero(py), v.Type))
	case op == ir.Trunc || op == ir.ZExt || op == ir.SExt:
		bits = p.Emit(op, v.Type, px)
	case op == ir.Eq || op == ir.Ne: // a defined bit that differs decides it
		either := p.Op(ir.Or, px, py)
		differ := p.Op(ir.And, p.Op(ir.Xor, p.asBits(x), p.asBits(y)), p.Not(either))
		bits = p.All(poisoned, p.OpConst(ir.Eq, differ, 0))
	case op.IsOrdering() && (x.Op == ir.Const || y.Op == ir.Const):
		bits = p.comparison(op, x, y, px, py)
	case op == ir.Xor || op == ir.Bitcast || op.IsFloatArithmetic():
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

// sum is the rule for x + y and x - y. Besides the operands' poisoned bits, it poisons those in which
// the least and the greatest possible result differ, which are the ones that a carry may reach.
func (p *propagator) sum(op ir.Op, x, y, px, py *ir.Value) *ir.Value {
	yFirst, ySecond := p.Op(ir.And, y, p.Not(py)), p.Op(ir.Or, y, py)
	if op == ir.Sub {
		yFirst, ySecond = ySecond, yFirst
	}
	carries := p.Op(ir.Xor, p.Op(op, p.Op(ir.And, x, p.Not(px)), yFirst), p.Op(op, p.Op(ir.Or, x, px), ySecond))
	either := p.Op(ir.Or, px, py)
	// The choice changes nothing, but shows the prover that clean operands give a clean sum.
	return p.Select(p.NonZero(either), p.Op(ir.Or, either, carries), either)
}

// product is the rule for x * y: a defined zero makes zero, and a constant shifts the poison by its trailing zeros.
func (p *propagator) product(x, y, px, py *ir.Value) *ir.Value {
	if x.Op == ir.Const {
		x, y, px, py = y, x, py, px
	}
	if y.Op == ir.Const {
		return p.OpConst(ir.Mul, px, y.Int&-y.Int)
	}
	neitherIsZero := p.All(p.NonZero(p.Op(ir.Or, x, px)), p.NonZero(p.Op(ir.Or, y, py)))
	return p.Select(neitherIsZero, p.Op(ir.Or, px, py), p.Const(x.Type, 0))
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
	return p.All(differ, p.NonZero(p.Op(ir.Or, px, py)))
}

// selection is the rule for Select. If the condition is poisoned, so is each bit in which the two sides may differ.
func (p *propagator) selection(v *ir.Value) poison {
	condition := v.Args[0]
	yes, no := p.of(v.Args[1]), p.of(v.Args[2])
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
	lanePoisoned, origin := p.anyOf(v.Args[1])
	return poison{
		p.Op(ir.Or, p.Op(ir.Shuffle, own.bits, v.Args[1]), p.spread(lanePoisoned, v.Type)),
		p.Select(lanePoisoned, origin, p.Op(ir.Shuffle, own.origin, v.Args[1])),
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
	own := p.of(v.Args[0])
	marker := v.Aux.(ir.Marker)
	marker.Poison = true
	return poison{p.EmitAux(ir.Recall, own.bits.Type, marker, own.bits), own.origin}
}

// showPoison tells a debugger which bits of a variable's new value are uninitialised.
func (p *propagator) showPoison(mark *ir.Value) {
	if marker := mark.Aux.(ir.Marker); marker.Kind == ir.Assign {
		marker.Poison = true
		mark.Aux = marker
		mark.Args = append(slices.Clip(mark.Args), p.of(mark.Args[0]).bits)
	}
}
