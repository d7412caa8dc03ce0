package opt

import (
	"cmp"
	"math/bits"
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// A folder applies algebraic identities. It keeps sums as "x + constant" with the constant
// outermost, so that neighbouring accesses visibly share a base.
type folder struct {
	*ir.Builder
	cfg   *ir.CFG
	known expressions // the latest value that was placed for each expression
}

// build makes a new operation, and returns it or the simpler value that it folds to.
func (s *folder) build(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	v := s.Func.NewValue(op, t, args...)
	v.Pos = s.Pos
	return s.place(v)
}

func (s *folder) withConst(op ir.Op, x *ir.Value, constant uint64) *ir.Value {
	return s.build(op, x.Type, x, s.Const(x.Type, constant))
}

// fold returns a simpler value that equals v, nil if v does nothing, or v.
func (s *folder) fold(v *ir.Value) *ir.Value {
	if v.Op.IsArithmetic() {
		return s.foldArithmetic(v)
	}
	switch v.Op {
	case ir.Undef:
		return s.Const(v.Type, 0)
	case ir.Touch:
		return nil
	case ir.Info:
		return s.foldInfo(v)
	case ir.Read, ir.Update, ir.MayRace, ir.MayBeUnwritten:
		if v.Args[2].IsConst(0) {
			return s.Const(v.Type, 0)
		}
		return s.foldTableRead(v)
	case ir.Write:
		if v.Args[2].IsConst(0) {
			return nil
		}
	case ir.Notify:
		if v.Args[0].IsConst(0) {
			return nil
		}
	}
	return v
}

// bufferFields are zero for an object that is no buffer.
var bufferFields = []ir.Field{ir.FieldDenied, ir.FieldEntry, ir.FieldMisalignment, ir.FieldUnwritten}

// foldInfo knows the fields of an object that are the same in every launch.
func (s *folder) foldInfo(v *ir.Value) *ir.Value {
	o, field := s.Func.StaticObject(v.Args[0]), ir.Field(v.Int)
	switch {
	case o == nil:
	case v.Args[0].IsConst(0):
		return s.Const(v.Type, 0)
	case v.Type == ir.Obj:
		if shadow := s.Func.ShadowOf(o, field); shadow != nil {
			return s.Func.Object(shadow)
		}
		return s.Func.NoObject()
	case field == ir.FieldSize && o.Size > 0:
		return s.Const(ir.I64, o.Size)
	case field == ir.FieldUnwritten && o.PerLaunch:
		return s.Const(ir.I64, 1)
	case slices.Contains(bufferFields, field) && !o.IsBuffer():
		return s.Const(ir.I64, 0)
	}
	return v
}

// foldTableRead knows the value at a fixed place in a constant table that holds no pointers.
func (s *folder) foldTableRead(v *ir.Value) *ir.Value {
	o, offset := s.Func.StaticObject(v.Args[0]), v.Args[1]
	isTable := o != nil && o.Immutable() && len(o.Links) == 0
	if v.Op != ir.Read || !isTable || offset.Op != ir.Const || !v.Args[2].IsConst(1) {
		return v
	}
	if value, ok := v.Type.Decode(o.Data, offset.Int); ok {
		return s.Const(v.Type, value)
	}
	return v
}

func (s *folder) foldArithmetic(v *ir.Value) *ir.Value {
	if v.Op != ir.SExt {
		v.Int = 0 // only the checks, which have run, need ir.SignedArithmetic
	}
	var operands [3]uint64
	constants := 0
	for i, arg := range v.Args {
		if arg.Op == ir.Const {
			operands[i] = arg.Int
			constants++
		}
	}
	x := v.Args[0]
	switch {
	case constants == len(v.Args):
		return s.Const(v.Type, ir.Evaluator(v.Op, v.Type, x.Type)(operands[0], operands[1], operands[2]))
	case v.Op == ir.Select:
		return s.foldSelect(v, x, v.Args[1], v.Args[2])
	case len(v.Args) == 1:
		return s.foldConversion(v, x)
	case x.Type.IsFloat():
		return v
	}
	y := v.Args[1]
	// One order of the operands, with a constant last, lets equal computations be found.
	if v.Op.Commutes() && (x.Op == ir.Const || y.Op != ir.Const && y.ID < x.ID) {
		x, y = y, x
		v.Args[0], v.Args[1] = x, y
	}
	switch {
	case y.Op == ir.Const:
		return s.foldWithConstant(v, x, y.Int)
	case x == y:
		return s.foldSame(v, x)
	case x.IsConst(0) && (v.Op.IsDivision() || v.Op.IsShift()):
		return x
	case v.Op == ir.Add && v.Type == ir.I64 && isConstantSum(x):
		return s.build(ir.Add, v.Type, s.build(ir.Add, v.Type, x.Args[0], y), x.Args[1])
	case v.Op == ir.Add && v.Type == ir.I64 && isConstantSum(y):
		return s.build(ir.Add, v.Type, s.build(ir.Add, v.Type, x, y.Args[0]), y.Args[1])
	case v.Op == ir.Sub && v.Type == ir.I64:
		return cmp.Or(s.cancel(x, y), v)
	}
	return v
}

// cancel returns sum - term if the sum has that term, and otherwise nil. Both may have a constant added. That tells how
// far an access is from the start of its row, whatever the row is.
func (s *folder) cancel(sum, term *ir.Value) *ir.Value {
	var constant uint64
	if isConstantSum(term) {
		constant = -term.Args[1].Int
		term = term.Args[0]
	}
	const maxDepth = 4
	if rest := s.without(sum, term, maxDepth); rest != nil {
		return s.withConst(ir.Add, rest, constant)
	}
	return nil
}

func (s *folder) without(sum, term *ir.Value, depth int) *ir.Value {
	if sum == term {
		return s.Const(sum.Type, 0)
	}
	if sum.Op != ir.Add || depth == 0 {
		return nil
	}
	for i, arg := range sum.Args {
		if rest := s.without(arg, term, depth-1); rest != nil {
			return s.build(ir.Add, sum.Type, rest, sum.Args[1-i])
		}
	}
	return nil
}

// isConstantSum reports whether v is "x + constant".
func isConstantSum(v *ir.Value) bool { return v.Op == ir.Add && v.Args[1].Op == ir.Const }

// foldSame folds an operation whose two operands are both x.
func (s *folder) foldSame(v, x *ir.Value) *ir.Value {
	switch v.Op {
	case ir.And, ir.Or, ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		return x
	case ir.Sub, ir.Xor, ir.Ne, ir.SLt, ir.ULt:
		return s.Const(v.Type, 0)
	case ir.Eq, ir.SLe, ir.ULe:
		return s.Func.Bool(true)
	}
	return v
}

// foldWithConstant folds an operation on x and the constant c.
func (s *folder) foldWithConstant(v, x *ir.Value, c uint64) *ir.Value {
	t := x.Type
	powerOfTwo, log := bits.OnesCount64(c) == 1, uint64(bits.TrailingZeros64(c))
	switch op := v.Op; {
	case c == 0 && (op == ir.Add || op == ir.Or || op == ir.Xor || op == ir.UMax || op.IsShift()),
		c == 1 && (op == ir.Mul || op == ir.SDiv), c == t.Mask() && op == ir.And:
		return x
	case c == 0 && (op == ir.Mul || op == ir.And || op == ir.ULt):
		return s.Const(v.Type, 0)
	case c == t.Mask() && op == ir.Or:
		return v.Args[1]
	case op == ir.Sub:
		return s.withConst(ir.Add, x, -c)
	case op == ir.UDiv && powerOfTwo:
		return s.withConst(ir.LShr, x, log)
	case op == ir.URem && powerOfTwo:
		return s.withConst(ir.And, x, c-1)
	case op == x.Op && x.Args[1].Op == ir.Const && (op == ir.Add || op == ir.Mul || op.IsBitwise()):
		return s.build(op, t, x.Args[0], s.build(op, t, x.Args[1], v.Args[1]))
	case op == ir.Mul && t == ir.I64 && isConstantSum(x):
		return s.withConst(ir.Add, s.withConst(ir.Mul, x.Args[0], c), x.Args[1].Int*c)
	case op == ir.And && c < 1<<min(analysis.TrailingZeros(x), 63):
		return s.Const(t, 0)
	case op == ir.And && ^c&t.Mask() < 1<<min(analysis.TrailingZeros(x), 63):
		return x
	case op == ir.Eq || op == ir.Ne:
		return s.foldEquality(v, x, c)
	}
	return v
}

// foldEquality folds the tests of the integers that C makes of truth values: "(int)(a < b) != 0" becomes "a < b".
func (s *folder) foldEquality(v, x *ir.Value, c uint64) *ir.Value {
	switch {
	case x.Type == ir.I1 && (c == 0) == (v.Op == ir.Ne):
		return x
	case x.Type == ir.I1:
		return s.withConst(ir.Xor, x, 1)
	case c == 0 && (x.Op == ir.ZExt || x.Op == ir.SExt):
		return s.build(v.Op, ir.I1, x.Args[0], s.Const(x.Args[0].Type, 0))
	}
	return v
}

func (s *folder) foldSelect(v, condition, yes, no *ir.Value) *ir.Value {
	switch {
	case condition.IsConst(1) || yes == no:
		return yes
	case condition.IsConst(0):
		return no
	case v.Type == ir.I1 && no.IsConst(0):
		return s.build(ir.And, ir.I1, condition, yes)
	case v.Type == ir.I1 && yes.IsConst(1):
		return s.build(ir.Or, ir.I1, condition, no)
	}
	return v
}

func (s *folder) foldConversion(v, x *ir.Value) *ir.Value {
	extended := x.Op == ir.ZExt || x.Op == ir.SExt
	switch {
	case v.Int == ir.SmallOperand && isConstantSum(x) && x.Args[1].Int < 1<<(x.Type.Bits()/4):
		rest := s.Func.NewValue(ir.SExt, v.Type, x.Args[0])
		rest.Int = ir.SmallOperand
		rest.Pos = v.Pos
		return s.withConst(ir.Add, s.place(rest), x.Args[1].Int)
	case (v.Op == ir.Bitcast && x.Op == ir.Bitcast || v.Op == ir.Trunc && extended) && x.Args[0].Type == v.Type:
		return x.Args[0]
	case v.Op == ir.Trunc && extended && x.Args[0].Type.Bits() < v.Type.Bits(),
		v.Op == ir.SExt && extended, v.Op == ir.ZExt && x.Op == ir.ZExt:
		return s.build(x.Op, v.Type, x.Args[0])
	case v.Op == ir.Trunc && (extended || x.Op == ir.Trunc):
		return s.build(ir.Trunc, v.Type, x.Args[0])
	}
	return v
}
