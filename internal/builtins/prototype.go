package builtins

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"clinic/internal/ir"
)

// An element is a scalar type of OpenCL C.
type element struct {
	typ            ir.Type
	signed, isReal bool
	code           string // in mangled names
}

var (
	intElement    = element{ir.I32, true, false, "i"}
	halfElement   = element{ir.I16, true, true, "Dh"}
	floatElement  = element{ir.F32, true, true, "f"}
	doubleElement = element{ir.F64, true, true, "d"}
)

// elements has the types by the names that OpenCL C and the demangler give them.
var elements = map[string]element{
	"char": {ir.I8, true, false, "c"}, "uchar": {ir.I8, false, false, "h"},
	"short": {ir.I16, true, false, "s"}, "ushort": {ir.I16, false, false, "t"},
	"int": intElement, "uint": {ir.I32, false, false, "j"},
	"long": {ir.I64, true, false, "l"}, "ulong": {ir.I64, false, false, "m"},
	"half": halfElement, "float": floatElement, "double": doubleElement,
	"ocl_event": {typ: ir.I64}, "void": {},
}

// A parameter is a scalar or a vector, or a pointer to one.
type parameter struct {
	element
	lanes    int
	pointer  bool
	space    ir.Space
	volatile bool
}

// components returns the number of values that are passed for the parameter.
func (p parameter) components() int {
	if p.pointer {
		return 1
	}
	return p.lanes
}

// size returns the bytes of the scalar or vector. A 3-vector takes those of four lanes.
func (p parameter) size() uint64 {
	if p.lanes == 3 {
		return 4 * p.typ.Size()
	}
	return uint64(p.lanes) * p.typ.Size()
}

// extent returns what is known of an access through the pointer.
func (p parameter) extent(align uint64) ir.Extent {
	return ir.Extent{Align: align, Space: p.space, Volatile: p.volatile}
}

// A prototype is what the mangled name of an overload says.
type prototype struct {
	name   string
	params []parameter
}

// parsePrototype reports false if the function cannot be a built-in one. The name is still of use then.
func parsePrototype(mangled string) (prototype, bool) {
	tree, err := demangle.ToAST(mangled)
	typed, ok := tree.(*demangle.Typed)
	if err != nil || !ok {
		return prototype{name: mangled}, false
	}
	p := prototype{name: demangle.ASTToString(typed.Name)}
	function, ok := typed.Type.(*demangle.FunctionType)
	if !ok {
		return p, false
	}
	for _, arg := range function.Args {
		param := parameter{lanes: 1}
		if !param.read(arg) {
			return p, false
		}
		p.params = append(p.params, param)
	}
	return p, true
}

var spaces = map[string]ir.Space{"AS1": ir.Global, "AS2": ir.Constant, "AS3": ir.Local, "AS4": ir.Generic}

func (p *parameter) read(tree demangle.AST) (ok bool) {
	switch t := tree.(type) {
	case *demangle.PointerType:
		p.pointer = true
		return p.read(t.Base)
	case *demangle.VendorQualifier:
		p.space = spaces[demangle.ASTToString(t.Qualifier)]
		return p.read(t.Type)
	case *demangle.TypeWithQualifiers:
		p.volatile = strings.Contains(demangle.ASTToString(t.Qualifiers), "volatile")
		return p.read(t.Base)
	case *demangle.VectorType:
		lanes, err := strconv.Atoi(demangle.ASTToString(t.Dimension))
		p.lanes = lanes
		return err == nil && p.read(t.Base)
	default:
		p.element, ok = elements[strings.Replace(demangle.ASTToString(tree), "unsigned ", "u", 1)]
		return ok
	}
}

// mangle returns the name of the overload. Its pointers are private, and its vectors all of one type.
func (p prototype) mangle() string {
	name, repeated := fmt.Sprintf("_Z%d%s", len(p.name), p.name), false
	for _, param := range p.params {
		switch {
		case param.pointer:
			name += "P" + param.code
		case param.lanes == 1:
			name += param.code
		case repeated:
			name += "S_"
		default:
			name, repeated = fmt.Sprintf("%sDv%d_%s", name, param.lanes, param.code), true
		}
	}
	return name
}
