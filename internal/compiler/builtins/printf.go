package builtins

import (
	"bytes"
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// stringTag marks an argument of printf as a reference to a string.
//
// A call of printf becomes a Notify that can be formatted without reading the kernel's memory. The notice's Text
// holds every string that the call may refer to, each with its terminating zero, and the format comes first if it
// is a literal. A pointer into one of those strings is passed as stringTag plus its offset in the Text. Any other
// pointer is passed as its address.
const stringTag = 0xc1 << 56

// collectStrings returns the constant objects that may hold a string.
func collectStrings(module *ir.Module) []*ir.Object {
	var found []*ir.Object
	seen := map[*ir.Object]bool{}
	var visit func(o *ir.Object)
	visit = func(o *ir.Object) {
		if seen[o] || o.Space != ir.Constant || o.Param != nil {
			return
		}
		seen[o] = true
		if holdsCharacters(o.Type) {
			found = append(found, o)
		}
		for _, link := range o.Links {
			visit(link.Target)
		}
	}
	for _, f := range module.Functions {
		for v := range f.Values {
			if v.Op == ir.Addr {
				visit(v.Aux.(*ir.Object))
			}
		}
	}
	return found
}

func holdsCharacters(t *ir.DataType) bool {
	if t == nil {
		return false
	}
	if t.Kind == ir.ArrayData {
		return t.Element.Size == 1 || holdsCharacters(t.Element)
	}
	return slices.ContainsFunc(t.Members, func(m ir.Member) bool { return holdsCharacters(m.Type) })
}

// printfOverload returns printf with the arguments of one call, or nil if the declaration is some other function.
func printfOverload(declaration *ir.Function) *overload {
	if len(declaration.Params) == 0 || declaration.Params[0] != ir.Ptr ||
		!slices.Equal(declaration.Results, []ir.Type{ir.I32}) {
		return nil
	}
	params := []parameter{{lanes: len(declaration.Params)}}
	return &overload{prototype: prototype{name: "printf", params: params}, rule: rule{lower: printf}}
}

func printf(c *call) scalars {
	var text []byte
	starts := map[*ir.Object]uint64{}
	reference := func(o *ir.Object) uint64 {
		if _, ok := starts[o]; !ok {
			starts[o] = uint64(len(text))
			text = append(text, o.Data...)
			if !bytes.HasSuffix(text, []byte{0}) {
				text = append(text, 0)
			}
		}
		return stringTag + starts[o]
	}
	b := c.b
	args := each(c.args[0], func(arg *ir.Value) *ir.Value {
		if arg.Type != ir.Ptr {
			return arg
		}
		if o, _ := arg.Aux.(*ir.Object); arg.Op == ir.Addr && slices.Contains(c.strings, o) {
			return b.Const(ir.I64, reference(o))
		}
		address := emit.Bits(b, arg)
		passed := address
		for _, o := range c.strings {
			offset := b.Op(ir.Sub, address, emit.Bits(b, b.EmitAux(ir.Addr, ir.Ptr, o)))
			passed = b.Select(b.OpConst(ir.ULt, offset, o.Size), b.OpConst(ir.Add, offset, reference(o)), passed)
		}
		return passed
	})
	if args[0].Op == ir.Const {
		var types []ir.Type
		for _, arg := range c.args[0][1:] {
			types = append(types, arg.Type)
		}
		problem, texts := checkFormat(stringAt(string(text), args[0].Int), types)
		if problem != nil {
			c.demand(problem, b.Func.Bool(true))
		}
		for _, i := range texts {
			offset := b.OpConst(ir.Sub, args[1+i], stringTag)
			c.demand(literalForString, b.Op(ir.ULe, b.Const(ir.I64, uint64(len(text))), offset))
		}
	}
	PrintfTopic.WithText(string(text)).Emit(b, b.Func.Bool(true), args...)
	return scalars{b.Const(ir.I32, 0)}
}
