package mistyped

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
)

// A use says how far a kernel goes in taking what it reads from a parameter for the declared type.
type use uint8

const (
	ignored  use = iota // it does not read it, or only reinterprets the bits
	stored              // it copies it to global memory
	computed            // it computes with it, or keeps it in local or private memory for that
)

type valueSet map[*ir.Value]bool

func (s valueSet) hasOperandOf(v *ir.Value) bool {
	return slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return s[arg] })
}

func useOf(f *ir.Function, param *ir.Param) use {
	f = f.WithoutMarks()
	copies := copiesOf(f, param)
	most := ignored
	for v := range f.Values {
		if copies[v] || v.Op == ir.Bitcast || !copies.hasOperandOf(v) {
			continue
		}
		if v.Op != ir.Write || !copies[v.Args[3]] {
			return computed
		}
		if target := f.StaticObject(v.Args[0]); target != nil && target.Space != ir.Global {
			return computed
		}
		most = stored
	}
	return most
}

// copiesOf returns the values that may be one of a parameter's numbers, read as the declared type and not changed.
func copiesOf(f *ir.Function, param *ir.Param) valueSet {
	declared := NumberOf(param)
	copies := valueSet{}
	accesses, _ := check.FindAccesses(f)
	for _, a := range accesses {
		isOfParam := slices.ContainsFunc(a.Targets, func(o *ir.Object) bool { return o.Param == param })
		hasType := a.Size() == uint64(declared.size) && a.AccessType().IsFloat() == (declared.kind == ir.FloatData)
		if a.Op == ir.Read && isOfParam && hasType {
			copies[a.Value] = true
		}
	}
	for known := 0; known < len(copies); {
		known = len(copies)
		for v := range f.Values {
			if (v.Op == ir.Phi || v.Op == ir.Select) && copies.hasOperandOf(v) {
				copies[v] = true
			}
		}
	}
	return copies
}
