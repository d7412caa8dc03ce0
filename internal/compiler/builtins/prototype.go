package builtins

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
)

// An element is a scalar type of OpenCL C. A half has the type I16, and isReal tells it from a short.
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
	"ocl_event": {typ: ir.I64}, "ocl_sampler": {typ: ir.I64}, "void": {},
	"memory_order": intElement, "memory_scope": intElement,
}

// A parameter is an image, a scalar or a vector, or a pointer to one.
type parameter struct {
	element
	lanes    int
	pointer  bool
	space    ir.Space
	volatile bool
	image    image.Kind // 0 for anything else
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

// A prototype is the name and the parameters of an overload, as its mangled name gives them.
type prototype struct {
	name   string
	params []parameter
}

func (p prototype) components() (count int) {
	for _, param := range p.params {
		count += param.components()
	}
	return count
}

var genericPointer = parameter{lanes: 1, pointer: true, space: ir.Generic}

// unmangled lists the functions that Clang itself calls, under plain names, with the one parameter of each.
var unmangled = map[string]parameter{
	"__to_global": genericPointer, "__to_local": genericPointer, "__to_private": genericPointer,
	"__translate_sampler_initializer": {element: intElement, lanes: 1},
}

// parsePrototype decodes a mangled name. It reports false if the function cannot be a built-in one, but even then
// it returns the name, for use in messages.
func parsePrototype(mangled string) (prototype, bool) {
	if param, ok := unmangled[mangled]; ok {
		return prototype{mangled, []parameter{param}}, true
	}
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

var imageName = regexp.MustCompile(`^ocl_(image\w+)_(ro|wo|rw)$`)

// read fills in the parameter from a demangled type. It reports false for a type that no built-in function takes.
func (p *parameter) read(tree demangle.AST) (ok bool) {
	switch t := tree.(type) {
	case *demangle.PointerType:
		p.pointer = true
		return p.read(t.Base)
	case *demangle.VendorQualifier:
		if space, ok := spaces[demangle.ASTToString(t.Qualifier)]; ok { // or else it is _Atomic
			p.space = space
		}
		return p.read(t.Type)
	case *demangle.TypeWithQualifiers:
		p.volatile = strings.Contains(demangle.ASTToString(t.Qualifiers), "volatile")
		return p.read(t.Base)
	case *demangle.VectorType:
		lanes, err := strconv.Atoi(demangle.ASTToString(t.Dimension))
		p.lanes = lanes
		return err == nil && p.read(t.Base)
	default:
		name := demangle.ASTToString(tree)
		if match := imageName.FindStringSubmatch(name); match != nil {
			p.image, _ = image.ParseKind(match[1])
			return p.image != 0
		}
		p.element, ok = elements[strings.Replace(name, "unsigned ", "u", 1)]
		return ok
	}
}

// mangle returns the Itanium mangled name of the overload. It handles only what this package declares: pointers to
// private scalars, and vectors that all have the same type.
func (p prototype) mangle() string {
	name := fmt.Sprintf("_Z%d%s", len(p.name), p.name)
	repeated := false
	if len(p.params) == 0 {
		return name + "v"
	}
	for _, param := range p.params {
		switch {
		case param.pointer:
			name += "P" + param.code
		case param.lanes == 1:
			name += param.code
		case repeated:
			name += "S_"
		default:
			name = fmt.Sprintf("%sDv%d_%s", name, param.lanes, param.code)
			repeated = true
		}
	}
	return name
}
