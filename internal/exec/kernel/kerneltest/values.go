package kerneltest

import (
	"encoding/binary"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"math"

	"clinic/internal/compiler/ir"
)

// An element is a scalar type of OpenCL C.
type element struct {
	ir.Type
	unsigned bool
}

var elements = map[string]element{
	"char": {ir.I8, false}, "uchar": {ir.I8, true}, "short": {ir.I16, false}, "ushort": {ir.I16, true},
	"int": {ir.I32, false}, "uint": {ir.I32, true}, "long": {ir.I64, false}, "ulong": {ir.I64, true},
	"float": {ir.F32, false}, "double": {ir.F64, false},
}

// format prints the elements in some bytes. It tells all apart, except one NaN from another.
func (e element) format(bytes []byte) []string {
	var texts []string
	for ; len(bytes) > 0; bytes = bytes[e.Size():] {
		bits, _ := e.Decode(bytes, 0)
		var number any = e.Signed(bits)
		switch {
		case e.Type == ir.F32:
			number = math.Float32frombits(uint32(bits))
		case e.Type == ir.F64:
			number = math.Float64frombits(bits)
		case e.unsigned:
			number = bits
		}
		texts = append(texts, fmt.Sprint(number))
	}
	return texts
}

// encode returns the bytes of the elements from first up to end, which a list of expressions gives.
func (e element) encode(list string, first, end uint64, names map[string]uint64) ([]byte, error) {
	parsed, err := parser.ParseExpr("[]T{" + list + "}")
	literal, _ := parsed.(*ast.CompositeLit)
	if err != nil || literal == nil || len(literal.Elts) == 0 || uint64(len(literal.Elts)) > end-first {
		return nil, fmt.Errorf("%q is not a list of 1 to %d expressions", list, end-first)
	}
	var bytes []byte
	for i := first; i < end; i++ {
		names["i"] = i
		expression := literal.Elts[(i-first)%uint64(len(literal.Elts))]
		bits, ok := e.bits(evaluate(expression, names))
		if !ok {
			return nil, fmt.Errorf("%s gives no %v", types.ExprString(expression), e.Type)
		}
		bytes = append(bytes, binary.LittleEndian.AppendUint64(nil, bits)[:e.Size()]...)
	}
	return bytes, nil
}

// bits rounds a number to a float, or wraps it to an integer.
func (e element) bits(number constant.Value) (bits uint64, ok bool) {
	switch {
	case number.Kind() == constant.Unknown:
		return 0, false
	case e.Type == ir.F32:
		x, _ := constant.Float32Val(number)
		return uint64(math.Float32bits(x)), true
	case e.Type == ir.F64:
		x, _ := constant.Float64Val(number)
		return math.Float64bits(x), true
	}
	return constant.Uint64Val(constant.BinaryOp(constant.ToInt(number), token.AND, constant.MakeUint64(e.Mask())))
}

func evaluate(expression ast.Expr, names map[string]uint64) constant.Value {
	switch e := expression.(type) {
	case *ast.BasicLit:
		return constant.MakeFromLiteral(e.Value, e.Kind, 0)
	case *ast.Ident:
		if n, ok := names[e.Name]; ok {
			return constant.MakeUint64(n)
		}
	case *ast.ParenExpr:
		return evaluate(e.X, names)
	case *ast.UnaryExpr:
		return constant.UnaryOp(e.Op, evaluate(e.X, names), 0)
	case *ast.BinaryExpr:
		return combine(evaluate(e.X, names), e.Op, evaluate(e.Y, names))
	}
	return constant.MakeUnknown()
}

func combine(x constant.Value, op token.Token, y constant.Value) constant.Value {
	switch {
	case x.Kind() == constant.Unknown || y.Kind() == constant.Unknown:
		return constant.MakeUnknown()
	case op.Precedence() == token.EQL.Precedence():
		if constant.Compare(x, op, y) {
			return constant.MakeInt64(1)
		}
		return constant.MakeInt64(0)
	case op == token.SHL || op == token.SHR:
		count, _ := constant.Uint64Val(y)
		return constant.Shift(x, op, uint(count))
	case op == token.QUO && x.Kind() == constant.Int && y.Kind() == constant.Int:
		op = token.QUO_ASSIGN // which is how go/constant spells integer division
	}
	return constant.BinaryOp(x, op, y)
}
