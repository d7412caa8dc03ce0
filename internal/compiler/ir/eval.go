package ir

import (
	"fmt"
	"math/bits"
)

type evaluator = func(a, b, c uint64) uint64

// Evaluator returns the function that computes an operation for which [Op.IsArithmetic] holds. operand is the type
// of the operation's first argument. The arguments and the result are bits, held as [Type.Mask] describes. The
// function ignores the arguments that the operation does not have.
func Evaluator(op Op, result, operand Type) func(a, b, c uint64) uint64 {
	switch ops[op].signature {
	case sameInt:
		return intEvaluator(op, result)
	case testInt:
		return intComparison(op, operand)
	case sameReal, testReal:
		return floatEvaluator(op, operand)
	case convert:
		return conversion(op, result, operand)
	case special:
		if op == Select {
			return func(a, b, c uint64) uint64 { return choose(a != 0, b, c) }
		}
	}
	panic(noEvaluator(op))
}

func noEvaluator(op Op) string { return fmt.Sprintf("ir: %v is not arithmetic", op) }

func choose(condition bool, yes, no uint64) uint64 {
	if condition {
		return yes
	}
	return no
}

func truth(condition bool) uint64 { return choose(condition, 1, 0) }

func intEvaluator(op Op, t Type) evaluator {
	mask, width := t.Mask(), uint64(t.Bits())
	sign, count := uint64(1)<<(width-1), width-1
	switch op {
	case Add:
		return func(a, b, _ uint64) uint64 { return (a + b) & mask }
	case Sub:
		return func(a, b, _ uint64) uint64 { return (a - b) & mask }
	case Mul:
		return func(a, b, _ uint64) uint64 { return a * b & mask }
	case SDiv, UDiv, SRem, URem:
		return division(op, t)
	case And:
		return func(a, b, _ uint64) uint64 { return a & b }
	case Or:
		return func(a, b, _ uint64) uint64 { return a | b }
	case Xor:
		return func(a, b, _ uint64) uint64 { return a ^ b }
	case Shl:
		return func(a, b, _ uint64) uint64 { return a << (b & count) & mask }
	case LShr:
		return func(a, b, _ uint64) uint64 { return a >> (b & count) }
	case AShr:
		return func(a, b, _ uint64) uint64 { return uint64(t.Signed(a)>>(b&count)) & mask }
	case RotL:
		return func(a, b, _ uint64) uint64 { return (a<<(b&count) | a>>(-b&count)) & mask }
	case SMin:
		return func(a, b, _ uint64) uint64 { return min(a^sign, b^sign) ^ sign }
	case SMax:
		return func(a, b, _ uint64) uint64 { return max(a^sign, b^sign) ^ sign }
	case UMin:
		return func(a, b, _ uint64) uint64 { return min(a, b) }
	case UMax:
		return func(a, b, _ uint64) uint64 { return max(a, b) }
	case Clz:
		return func(a, _, _ uint64) uint64 { return width - uint64(bits.Len64(a)) }
	case Ctz:
		return func(a, _, _ uint64) uint64 { return min(width, uint64(bits.TrailingZeros64(a))) }
	case Popcount:
		return func(a, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }
	default:
		panic(noEvaluator(op))
	}
}

func division(op Op, t Type) evaluator {
	mask := t.Mask()
	return func(a, b, _ uint64) uint64 {
		switch {
		case b == 0:
			return 0
		case op == UDiv:
			return a / b
		case op == URem:
			return a % b
		case op == SDiv:
			return uint64(t.Signed(a)/t.Signed(b)) & mask
		}
		return uint64(t.Signed(a)%t.Signed(b)) & mask
	}
}

func intComparison(op Op, t Type) evaluator {
	sign := uint64(1) << (t.Bits() - 1) // flipping it turns signed order into unsigned
	switch op {
	case Eq:
		return func(a, b, _ uint64) uint64 { return truth(a == b) }
	case Ne:
		return func(a, b, _ uint64) uint64 { return truth(a != b) }
	case SLt:
		return func(a, b, _ uint64) uint64 { return truth(a^sign < b^sign) }
	case SLe:
		return func(a, b, _ uint64) uint64 { return truth(a^sign <= b^sign) }
	case ULt:
		return func(a, b, _ uint64) uint64 { return truth(a < b) }
	case AddOverflows, SubOverflows, MulOverflows:
		return func(a, b, _ uint64) uint64 {
			exact, fits := Exact(op.Operation(), t.Signed(a), t.Signed(b))
			return truth(!fits || exact != t.Signed(uint64(exact)))
		}
	case ULe:
		return func(a, b, _ uint64) uint64 { return truth(a <= b) }
	default:
		panic(noEvaluator(op))
	}
}

// Exact computes an Add, Sub or Mul of signed numbers, and reports whether the result fits in 64 bits.
func Exact(op Op, a, b int64) (result int64, fits bool) {
	switch op {
	case Add:
		return a + b, (a+b > a) == (b > 0)
	case Sub:
		return a - b, (a-b < a) == (b > 0)
	}
	// The high word of the signed product is that of the unsigned one, minus each factor whose partner is negative.
	// The product fits if that word only repeats the sign of the low one.
	high, low := bits.Mul64(uint64(a), uint64(b))
	signedHigh := int64(high) - (a>>63)&b - (b>>63)&a
	return int64(low), signedHigh == int64(low)>>63
}
