package ir

import (
	"math"
	"strconv"

	"github.com/x448/float16"
)

// Float returns the floating-point number that some bits of type t stand for. An integer type is read as the
// floating-point type of the same width, so I16 is read as a half.
func (t Type) Float(bits uint64) float64 {
	switch t {
	case F32, I32:
		return float64(math.Float32frombits(uint32(bits)))
	case I16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	}
	return math.Float64frombits(bits)
}

// FormatFloat spells what Float returns, with the fewest digits that read back as the same float or double.
func (t Type) FormatFloat(bits uint64) string {
	return strconv.FormatFloat(t.Float(bits), 'g', -1, max(int(t.Bits()), 32))
}

// FromFloat rounds a number to t, which is F32 or F64, and returns its bits.
func (t Type) FromFloat(x float64) uint64 {
	if t == F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// floatEvaluator computes in double precision. A double has more than twice the digits of a
// float, so rounding a sum, product, quotient or root a second time does no harm (Figueroa,
// "When is double rounding innocuous?", 1995). Only FMA needs more care.
func floatEvaluator(op Op, t Type) evaluator {
	sign := uint64(1) << (t.Bits() - 1)
	switch op {
	case FAdd:
		return func(a, b, _ uint64) uint64 { return t.FromFloat(t.Float(a) + t.Float(b)) }
	case FSub:
		return func(a, b, _ uint64) uint64 { return t.FromFloat(t.Float(a) - t.Float(b)) }
	case FMul:
		return func(a, b, _ uint64) uint64 { return t.FromFloat(t.Float(a) * t.Float(b)) }
	case FDiv:
		return func(a, b, _ uint64) uint64 { return t.FromFloat(t.Float(a) / t.Float(b)) }
	case FMA:
		if t == F32 {
			return fma32
		}
		return func(a, b, c uint64) uint64 {
			return F64.FromFloat(math.FMA(F64.Float(a), F64.Float(b), F64.Float(c)))
		}
	case FNeg:
		return func(a, _, _ uint64) uint64 { return a ^ sign }
	case FAbs:
		return func(a, _, _ uint64) uint64 { return a &^ sign }
	case Sqrt:
		return floatFunction(t, math.Sqrt)
	case Floor:
		return floatFunction(t, math.Floor)
	case Ceil:
		return floatFunction(t, math.Ceil)
	case FTrunc:
		return floatFunction(t, math.Trunc)
	case Rint:
		return floatFunction(t, math.RoundToEven)
	case FMin:
		return func(a, b, _ uint64) uint64 {
			return choose(t.Float(b) < t.Float(a) || math.IsNaN(t.Float(a)), b, a)
		}
	case FMax:
		return func(a, b, _ uint64) uint64 {
			return choose(t.Float(b) > t.Float(a) || math.IsNaN(t.Float(a)), b, a)
		}
	case FEq:
		return func(a, b, _ uint64) uint64 { return truth(t.Float(a) == t.Float(b)) }
	case FLt:
		return func(a, b, _ uint64) uint64 { return truth(t.Float(a) < t.Float(b)) }
	case FLe:
		return func(a, b, _ uint64) uint64 { return truth(t.Float(a) <= t.Float(b)) }
	case FUnordered:
		return func(a, b, _ uint64) uint64 { return truth(math.IsNaN(t.Float(a)) || math.IsNaN(t.Float(b))) }
	default:
		panic(noEvaluator(op))
	}
}

func floatFunction(t Type, f func(float64) float64) evaluator {
	return func(a, _, _ uint64) uint64 { return t.FromFloat(f(t.Float(a))) }
}

// fma32 computes a fused multiply-add of floats in doubles. The product of two floats is exact as a double, so it
// does not matter whether Go fuses it with the sum. Rounding the sum first to a double and then to a float could
// give the wrong neighbour. So an inexact sum is moved to the adjacent double whose last bit is odd, which makes
// the second rounding right (Boldo and Melquiond, "Emulation of FMA and correctly rounded sums", 2008).
func fma32(a, b, c uint64) uint64 {
	product, addend := F32.Float(a)*F32.Float(b), F32.Float(c)
	sum := product + addend
	part := sum - product
	lost := (product - (sum - part)) + (addend - part) // Knuth's two-sum; NaN unless the sum is finite
	if lost != 0 && !math.IsNaN(lost) && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.MaxFloat64, lost))
	}
	return F32.FromFloat(sum)
}

func conversion(op Op, to, from Type) evaluator {
	mask := to.Mask()
	switch op {
	case Trunc, ZExt, Bitcast:
		return func(a, _, _ uint64) uint64 { return a & mask }
	case SExt:
		return func(a, _, _ uint64) uint64 { return uint64(from.Signed(a)) & mask }
	case FToS:
		return func(a, _, _ uint64) uint64 { return saturateSigned(to, from.Float(a)) }
	case FToU:
		return func(a, _, _ uint64) uint64 { return saturateUnsigned(to, from.Float(a)) }
	case SToF:
		return func(a, _, _ uint64) uint64 { return roundInteger(to, from.Signed(a)) }
	case UToF:
		return func(a, _, _ uint64) uint64 { return roundInteger(to, a) }
	case FConv:
		return func(a, _, _ uint64) uint64 { return to.FromFloat(from.Float(a)) }
	case HalfToFloat:
		return func(a, _, _ uint64) uint64 { return uint64(math.Float32bits(float16.Frombits(uint16(a)).Float32())) }
	case FloatToHalf:
		return func(a, _, _ uint64) uint64 {
			return uint64(float16.Fromfloat32(math.Float32frombits(uint32(a))).Bits())
		}
	default:
		panic(noEvaluator(op))
	}
}

// roundInteger converts an integer to F32 or F64 directly. Converting to a float by way of a double would round
// twice.
func roundInteger[Integer int64 | uint64](t Type, n Integer) uint64 {
	if t == F32 {
		return uint64(math.Float32bits(float32(n)))
	}
	return math.Float64bits(float64(n))
}

func saturateSigned(t Type, x float64) uint64 {
	least := uint64(1) << (t.Bits() - 1)
	switch limit := float64(least); {
	case math.IsNaN(x):
		return 0
	case x >= limit:
		return least - 1
	case x <= -limit:
		return least
	}
	return uint64(int64(x)) & t.Mask()
}

func saturateUnsigned(t Type, x float64) uint64 {
	switch {
	case math.IsNaN(x) || x <= 0:
		return 0
	case x >= float64(t.Mask()):
		return t.Mask()
	}
	return uint64(x)
}
