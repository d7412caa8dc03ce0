package code

import (
	"math/bits"
	"strings"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
)

// A Cost is the instructions that the hardware issues for an operation, apart from an access to memory.
// An instruction that an unrolled loop issues only in some rounds counts as a fraction.
type Cost struct {
	Integer, Float, Double, Special, Control, Exchange float64 // instructions by class
	// Logic is the load on the integer pipeline. That pipeline also compares and selects floats. Integer sums and
	// products count half, as another pipeline shares them.
	Logic float64
	// Flops counts the floating-point operations of the source.
	Flops float64
	// Depth is the longest chain of instructions, other than special ones, in which each waits for the one before.
	Depth float64
}

// Instructions returns those of all classes.
func (c *Cost) Instructions() float64 {
	return c.Integer + c.Float + c.Double + c.Special + c.Control + c.Exchange
}

func (c Cost) times(n float64) Cost {
	return Cost{
		Integer: c.Integer * n, Float: c.Float * n, Double: c.Double * n,
		Special: c.Special * n, Control: c.Control * n, Exchange: c.Exchange * n,
		Logic: c.Logic * n, Flops: c.Flops * n, Depth: c.Depth * n,
	}
}

// The costs of single instructions. The special ones run on the unit for reciprocals, roots and the like.
var (
	logic   = Cost{Integer: 1, Logic: 1, Depth: 1}
	sum     = Cost{Integer: 1, Logic: 0.5, Depth: 1}
	special = Cost{Special: 1}
	control = Cost{Control: 1}
)

// routine is the cost of a function that takes some instructions, a few of them special.
func routine(t ir.Type, instructions, specials float64) Cost {
	rest := instructions - specials
	if t == ir.F64 { // about half of them move constants and take numbers apart
		return Cost{
			Double: rest * 0.45, Integer: rest * 0.55, Special: specials,
			Logic: rest * 0.3, Flops: 1, Depth: rest * 0.6,
		}
	}
	return Cost{Float: rest, Special: specials, Flops: 1, Depth: rest * 0.6}
}

// functions gives the instructions of built-in functions of floats and of doubles, and how many are special.
// They come from the microbenchmarks, or from a function of the same family.
var functions = map[string]struct{ float, double, specials float64 }{
	"rsqrt": {4, 18, 1}, "cbrt": {25, 50, 2}, "hypot": {22, 45, 1},
	"exp": {10, 41, 1}, "exp2": {4, 41, 1}, "exp10": {10, 41, 1}, "expm1": {31, 50, 1},
	"log": {31, 100, 0}, "log2": {33, 100, 0}, "log10": {32, 100, 0}, "log1p": {27, 100, 0},
	"pow": {89, 300, 2}, "powr": {100, 300, 2}, "pown": {89, 300, 2}, "rootn": {100, 300, 3},
	"sin": {27, 64, 1}, "cos": {29, 64, 1}, "tan": {27, 90, 2}, "sincos": {36, 80, 1},
	"asin": {22, 64, 1}, "acos": {21, 64, 1}, "atan": {35, 64, 1}, "atan2": {48, 100, 2},
	"sinh": {13, 60, 1}, "cosh": {27, 60, 2}, "tanh": {13, 49, 1},
	"asinh": {50, 140, 2}, "acosh": {50, 140, 2}, "atanh": {40, 120, 1},
	"erf": {28, 100, 1}, "erfc": {40, 144, 3}, "lgamma": {52, 200, 1}, "lgamma_r": {56, 200, 1},
	"tgamma": {36, 200, 2},
	"fmod":   {28, 60, 2}, "remainder": {36, 80, 2}, "remquo": {40, 90, 2},
	"length": {8, 34, 1}, "normalize": {12, 30, 1},
}

// callCost returns the cost of a built-in function.
func callCost(callee *ir.Function) Cost {
	const bitTwiddling = 6 // conversions, frexp and their like
	name, approximate := strings.CutPrefix(builtins.Spell(callee).Name, "native_")
	known, ok := functions[strings.TrimSuffix(name, "pi")]
	switch {
	case !ok:
		return sum.times(bitTwiddling)
	case callee.Params[0] == ir.F64:
		return routine(ir.F64, known.double, known.specials)
	case approximate:
		return routine(ir.F32, min(known.float, 3), 1)
	}
	return routine(ir.F32, known.float, known.specials)
}

// cost returns the cost of a value that shares no instruction with another.
// Invariant says that the value is in a loop, and that its second argument comes from outside that loop.
func cost(v *ir.Value, invariant bool) Cost {
	switch op := v.Op; {
	case op == ir.Call:
		return callCost(v.Aux.(*ir.Function))
	case op == ir.GlobalID:
		return sum.times(3)
	case op == ir.LocalID || op == ir.GroupID || op == ir.Ballot:
		return sum
	case op == ir.Shuffle:
		return Cost{Exchange: words(v.Type), Depth: 6}
	case op == ir.Barrier || op == ir.Fence || op == ir.Branch || op == ir.Return:
		return control
	case !op.IsArithmetic(), v.DividesRange(): // a driver passes the number of groups
		return Cost{}
	case op.IsConversion():
		return conversionCost(v)
	case v.Args[0].Type.IsFloat():
		return floatCost(v)
	}
	return integerCost(v, invariant)
}

// words returns the registers that a value takes. Truth values have registers of their own.
func words(t ir.Type) float64 { return float64((t.Size() + 3) / 4) }

func conversionCost(v *ir.Value) Cost {
	from := v.Args[0].Type
	switch v.Op {
	case ir.Trunc, ir.Bitcast:
		return Cost{}
	case ir.ZExt, ir.SExt:
		if from == ir.I1 {
			return logic
		}
		return Cost{} // loads and wide multiplications extend for nothing
	case ir.SToF, ir.UToF, ir.HalfToFloat, ir.FloatToHalf:
		if v.Type != ir.F64 && from != ir.I64 {
			return logic
		}
	}
	return special
}

func floatCost(v *ir.Value) Cost {
	t := v.Args[0].Type
	c := Cost{Float: 1, Flops: 1, Depth: 1}
	double := t == ir.F64
	switch op := v.Op; {
	case op == ir.FNeg || op == ir.FAbs: // which other instructions apply to their operands for nothing
		return Cost{}
	case op == ir.FDiv && double:
		return routine(t, 24, 1)
	case op == ir.Sqrt && double:
		return routine(t, 27, 1)
	case op == ir.FDiv && v.Args[1].Op != ir.Const:
		return routine(t, 9, 1)
	case op == ir.Sqrt:
		return routine(t, 4, 1)
	case op.IsRounding():
		return special
	case op == ir.FMA:
		c.Flops = 2
	case op == ir.FMin || op == ir.FMax || op.IsComparison():
		c.Logic = 1
		c.Flops = 0
	}
	if double {
		return Cost{Double: 1, Flops: c.Flops, Depth: 2}
	}
	return c
}

func integerCost(v *ir.Value, invariant bool) Cost {
	size := max(1, words(v.Args[len(v.Args)-1].Type))
	constant := v.Args[len(v.Args)-1].Op == ir.Const
	switch v.Op {
	case ir.Add, ir.Sub:
		return sum.times(size)
	case ir.Mul:
		if size == 1 || constant || isExtension(v.Args[0]) && isExtension(v.Args[1]) {
			return sum
		}
		return sum.times(5)
	case ir.SDiv, ir.UDiv, ir.SRem, ir.URem:
		switch {
		case constant && bits.OnesCount64(v.Args[1].Int) == 1:
			return sum.times(3 * size)
		case constant:
			return sum.times(6 * size * size)
		case size > 1:
			return sum.times(125)
		case invariant: // the reciprocal is worked out once
			return Cost{Integer: 11, Logic: 6, Depth: 8}
		}
		return Cost{Integer: 17, Logic: 8, Special: 3, Depth: 12}
	case ir.Clz, ir.Ctz, ir.Popcount:
		return special.times(size)
	}
	return logic.times(size)
}

func isExtension(v *ir.Value) bool { return v.Op == ir.SExt || v.Op == ir.ZExt }

// fuses reports whether one instruction can compute a value together with an argument that nothing else uses.
func fuses(v, arg *ir.Value) bool {
	switch v.Op {
	case ir.Add, ir.Sub:
		shiftsByConstant := arg.Op.IsShift() && arg.Args[1].Op == ir.Const
		return arg.Op == ir.Add || arg.Op == ir.Sub || arg.Op == ir.Mul || shiftsByConstant
	case ir.FAdd, ir.FSub:
		return arg.Op == ir.FMul || arg.Op == ir.FDiv && arg.Type == ir.F32 && arg.Args[1].Op == ir.Const
	}
	return v.Op.IsBitwise() && arg.Op.IsBitwise()
}
