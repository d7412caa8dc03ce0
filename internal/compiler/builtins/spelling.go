package builtins

import (
	"strconv"

	"clinic/internal/compiler/ir"
)

// DefineForeign replaces [Define] for a kernel that will be printed as OpenCL C for a vendor's compiler. Where
// OpenCL C has the function, it returns the declaration itself, so that the vendor's own version is used.
func DefineForeign(declaration *ir.Function) (*ir.Function, error) {
	p, _ := parsePrototype(declaration.Name)
	if _, converts := parseConversion(p.name); converts || imageHelpers[p.name] != nil {
		return Define(declaration)
	}
	return declaration, nil
}

// A Spelling says how to call a function in OpenCL C.
type Spelling struct {
	Name   string
	Params []SpelledParam
	// Stores says that the last result comes back through a further parameter, a pointer.
	Stores bool
}

// A SpelledParam is a parameter that takes some arguments of an ir.Call.
type SpelledParam struct {
	Type  string // "float4"
	Lanes int
}

// Spell returns how to call in OpenCL C a declaration that Lower has left.
func Spell(declaration *ir.Function) Spelling {
	p, _ := parsePrototype(declaration.Name)
	s := Spelling{Name: p.name}
	for _, param := range p.params {
		if param.pointer {
			s.Stores = true
			break
		}
		spelled := SpelledParam{Lanes: param.lanes}
		for name, e := range elements {
			if e == param.element && (spelled.Type == "" || len(name) < len(spelled.Type)) { // int, not memory_order
				spelled.Type = name
			}
		}
		if param.lanes > 1 {
			spelled.Type += strconv.Itoa(param.lanes)
		}
		s.Params = append(s.Params, spelled)
	}
	return s
}
