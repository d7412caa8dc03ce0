package clsource

import (
	"fmt"
	"math"
	"strings"

	"clinic/internal/compiler/ir"
)

var (
	typeNames = [...]string{
		ir.I1: "bool", ir.I8: "uchar", ir.I16: "ushort", ir.I32: "uint", ir.I64: "ulong",
		ir.F32: "float", ir.F64: "double", ir.Obj: "uint",
	}
	signedNames = [...]string{
		ir.I1: "int", ir.I8: "char", ir.I16: "short", ir.I32: "int", ir.I64: "long", ir.F32: "float", ir.F64: "double",
	}
)

func vectorName(t ir.Type, lanes int) string {
	if lanes == 1 {
		return typeNames[t]
	}
	return fmt.Sprint(typeNames[t], lanes)
}

func laneName(lane, lanes int) string {
	if lanes == 1 {
		return ""
	}
	return fmt.Sprintf(".s%x", lane)
}

// name returns a value's variable, or its literal.
func name(v *ir.Value) string {
	if v.Op != ir.Const {
		return fmt.Sprint("v", v.ID)
	}
	switch v.Type {
	case ir.I1:
		return fmt.Sprint(v.Int != 0)
	case ir.I8, ir.I16:
		return fmt.Sprintf("(%s)%d", typeNames[v.Type], v.Int)
	case ir.I64:
		return fmt.Sprint(v.Int, "UL")
	case ir.F32:
		return fmt.Sprintf("as_float(%#xU)", v.Int)
	case ir.F64:
		return fmt.Sprintf("as_double(%#xUL)", v.Int)
	default:
		return fmt.Sprint(v.Int, "U")
	}
}

func names(values []*ir.Value) string {
	all := make([]string, len(values))
	for i, v := range values {
		all[i] = name(v)
	}
	return strings.Join(all, ", ")
}

// unsigned returns a value as an unsigned expression of at least 32 bits. C would promote a narrower one to int,
// whose arithmetic can overflow.
func unsigned(v *ir.Value) string {
	if v.Type < ir.I32 {
		return "(uint)" + name(v)
	}
	return name(v)
}

func signed(v *ir.Value) string {
	if v.Type == ir.I1 {
		return "(-(int)" + name(v) + ")"
	}
	return "(" + signedNames[v.Type] + ")" + name(v)
}

// bits returns the bits of a value as a ulong.
func bits(v *ir.Value) string {
	if v.Type.IsFloat() {
		return fmt.Sprintf("(ulong)as_%s(%s)", typeNames[ir.IntType(v.Type.Bits())], name(v))
	}
	return "(ulong)" + name(v)
}

// formulas has the text for the operations that are one expression. expand replaces these placeholders:
//
//	$a, $b, $c  the arguments
//	$x, $y      the first two arguments, as unsigned numbers of at least 32 bits
//	$X, $Y      the first two arguments, as signed numbers
//	$T, $S      the result's type, unsigned and signed
//	$A          the first argument's type, signed
//	$M          the first argument's width in bits, minus one
//	$N          the value's Int
var formulas = map[ir.Op]string{
	ir.Add: "$x + $y", ir.Sub: "$x - $y", ir.Mul: "$x * $y",
	ir.SDiv: "$X / $Y", ir.UDiv: "$x / $y", ir.SRem: "$X % $Y", ir.URem: "$x % $y",
	ir.And: "$a & $b", ir.Or: "$a | $b", ir.Xor: "$a ^ $b",
	ir.Shl: "$x << ($y & $M)", ir.LShr: "$x >> ($y & $M)", ir.AShr: "$X >> ($y & $M)", ir.RotL: "rotate($a, $b)",
	ir.SMin: "min($X, $Y)", ir.SMax: "max($X, $Y)", ir.UMin: "min($x, $y)", ir.UMax: "max($x, $y)",
	ir.Clz: "clz($a)", ir.Ctz: "popcount(($T)(~$x & ($x - 1)))", ir.Popcount: "popcount($a)",

	ir.FAdd: "$a + $b", ir.FSub: "$a - $b", ir.FMul: "$a * $b", ir.FDiv: "$a / $b", ir.FMA: "fma($a, $b, $c)",
	ir.FNeg: "-$a", ir.FAbs: "fabs($a)", ir.Sqrt: "sqrt($a)", ir.FMin: "fmin($a, $b)", ir.FMax: "fmax($a, $b)",
	ir.Floor: "floor($a)", ir.Ceil: "ceil($a)", ir.FTrunc: "trunc($a)", ir.Rint: "rint($a)",

	ir.Eq: "$a == $b", ir.Ne: "$a != $b", ir.SLt: "$X < $Y", ir.SLe: "$X <= $Y", ir.ULt: "$a < $b", ir.ULe: "$a <= $b",
	ir.AddOverflows: "add_sat($X, $Y) != ($A)($x + $y)",
	ir.SubOverflows: "sub_sat($X, $Y) != ($A)($x - $y)",
	ir.MulOverflows: "mul_hi($X, $Y) != ($A)($x * $y) >> $M",
	ir.FEq:          "$a == $b", ir.FLt: "$a < $b", ir.FLe: "$a <= $b", ir.FUnordered: "isunordered($a, $b)",
	ir.Select: "$a ? $b : $c",

	ir.Trunc: "$a", ir.ZExt: "$a", ir.SExt: "$X", ir.FConv: "$a", ir.Bitcast: "as_$T($a)",
	ir.FToS: "convert_$S_sat($a)", ir.FToU: "convert_$T_sat($a)", ir.SToF: "$X", ir.UToF: "$x",
	ir.HalfToFloat: "half_to_float($a)", ir.FloatToHalf: "float_to_half($a)",

	ir.LocalID: "get_local_id($N)", ir.WorkDim: "get_work_dim()",
}

// exactFormulas replace formulas for operations that are proved not to overflow. Signed arithmetic tells that to
// the vendor's compiler.
var exactFormulas = map[ir.Op]string{ir.Add: "$X + $Y", ir.Sub: "$X - $Y", ir.Mul: "$X * $Y"}

func expand(formula string, v *ir.Value) string {
	parts := strings.Split(formula, "$")
	for i, part := range parts[1:] {
		var text string
		switch letter := part[0]; letter {
		case 'a', 'b', 'c':
			text = name(v.Args[letter-'a'])
		case 'x', 'y':
			text = unsigned(v.Args[letter-'x'])
		case 'X', 'Y':
			text = signed(v.Args[letter-'X'])
		case 'T':
			text = typeNames[v.Type]
		case 'S':
			text = signedNames[v.Type]
		case 'A':
			text = signedNames[v.Args[0].Type]
		case 'M':
			text = fmt.Sprint(v.Args[0].Type.Bits() - 1)
		case 'N':
			text = fmt.Sprint(v.Int)
		}
		parts[i+1] = text + part[1:]
	}
	return strings.Join(parts, "")
}

// expression returns the expression to assign to a value's variable. It may be wider than the value, and the
// assignment truncates it.
func (p *printer) expression(v *ir.Value) string {
	switch v.Op {
	case ir.GlobalID, ir.GroupID, ir.GlobalSize, ir.GlobalOffset:
		return p.gridValue(v.Op, v.Int)
	case ir.Info:
		return p.info(v)
	case ir.Read:
		return p.scalarParam(v)
	case ir.Extract:
		return resultName(v.Args[0], int(v.Int))
	case ir.Shuffle, ir.Ballot:
		p.refuse(v, usesSubGroups)
	}
	formula := formulas[v.Op]
	switch {
	case formula == "":
		p.refuse(v, fmt.Sprintf("OpenCL C has nothing for its operation '%s'", v.Op))
	case p.exact[v]:
		formula = exactFormulas[v.Op]
	case v.Type == ir.I1 && !v.Op.IsComparison() && v.Op != ir.Select:
		formula = "(" + formula + ") & 1"
	case isReciprocalRoot(v) && !p.ExactDivision:
		return expand("rsqrt($a)", v.Args[1]) // the source most likely said this, and it is more accurate
	}
	return expand(formula, v)
}

// isReciprocalRoot reports whether v is 1/sqrt(x) of a float.
func isReciprocalRoot(v *ir.Value) bool {
	one := uint64(math.Float32bits(1))
	return v.Op == ir.FDiv && v.Type == ir.F32 && v.Args[0].IsConst(one) && v.Args[1].Op == ir.Sqrt
}
