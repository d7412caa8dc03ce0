package expr

import (
	"math"
	"strconv"
	"strings"

	"clinic/internal/compiler/ir"
)

// parseLiteral returns the value of a character, integer or floating-point constant.
func parseLiteral(token string) Value {
	lower := strings.ToLower(token)
	switch hex := strings.HasPrefix(lower, "0x"); {
	case token[0] == '\'':
		char, _, rest, err := strconv.UnquoteChar(token[1:], '\'')
		if err == nil && rest == "'" && char <= math.MaxUint8 {
			return number(intType, uint64(int8(char)))
		} else if token == `'\0'` {
			return number(intType, 0)
		}
	case strings.Contains(token, "_"): // strconv accepts underscores, but C does not
	case hex && strings.Contains(lower, "p"), !hex && strings.ContainsAny(lower, ".e"):
		digits, single := strings.CutSuffix(lower, "f")
		t := doubleType
		if single {
			t = floatType
		}
		if x, err := strconv.ParseFloat(digits, int(8*t.Size)); err == nil {
			return realNumber(t, x)
		}
	default:
		digits := strings.TrimRight(lower, "ul")
		if n, err := strconv.ParseUint(digits, 0, 64); err == nil {
			return number(integerTypeOf(n, lower[len(digits):], digits[0] != '0'), n)
		}
	}
	fail("%+q is not a valid constant", token)
	return Value{}
}

// integerTypeOf returns the first type that holds an integer constant, as in C99, 6.4.4.1.
func integerTypeOf(n uint64, suffix string, decimal bool) *ir.DataType {
	unsigned, long := strings.Contains(suffix, "u"), strings.Contains(suffix, "l")
	switch {
	case !unsigned && !long && n <= math.MaxInt32:
		return intType
	case !long && (unsigned || !decimal) && n <= math.MaxUint32:
		return uintType
	case !unsigned && n <= math.MaxInt64:
		return longType
	}
	return ulongType
}

// macros are the constants of OpenCL C that conditions often use. A variable of the same name hides one.
var macros = map[string]Value{
	"true": number(intType, 1), "false": number(intType, 0), "NULL": number(pointerTo(nil), 0),
	"INT_MAX": number(intType, math.MaxInt32), "INT_MIN": number(intType, 1<<31),
	"LONG_MAX": number(longType, math.MaxInt64), "LONG_MIN": number(longType, 1<<63),
	"UINT_MAX": number(uintType, math.MaxUint32), "ULONG_MAX": number(ulongType, math.MaxUint64),
	"FLT_MAX": realNumber(floatType, math.MaxFloat32), "FLT_MIN": realNumber(floatType, 0x1p-126),
	"FLT_EPSILON": realNumber(floatType, 0x1p-23),
	"INFINITY":    realNumber(floatType, math.Inf(1)), "NAN": realNumber(floatType, math.NaN()),
	"M_PI_F": realNumber(floatType, math.Pi), "M_PI": realNumber(doubleType, math.Pi),
}
