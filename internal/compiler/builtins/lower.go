// Package builtins provides the built-in functions of OpenCL C, in two steps.
//
// [Lower] runs before the checks are inserted. A function that touches memory, or that takes only a few operations,
// is replaced by those operations, so the checks see each access. For example, vload4 becomes a read of four
// scalars.
//
// The other functions, such as sin, remain as calls of pure functions of scalars, which the checks treat as one
// operation each. [Define] gives their bodies once the checks are in place.
//
// Lower finds a function by its name in a table of rules (table.go). Each family of functions has a file with its
// part of the table.
package builtins

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"clinic/internal/compiler/ir"
)

// scalars are the lanes of one value of the source.
type scalars = []*ir.Value

// Lower replaces the calls of built-in functions in a module. Afterwards the module's only declarations are those
// that [Define] takes. The work-group functions get local memory for maxGroupSize work-items. The error names each
// function that is neither defined nor built in, and belongs in the build log.
func Lower(module *ir.Module, wavefrontSize int, maxGroupSize uint64) error {
	copies := slices.ContainsFunc(module.Functions, func(f *ir.Function) bool {
		return strings.Contains(f.Name, "async_work_group")
	})
	module.Functions = slices.DeleteFunc(module.Functions, func(f *ir.Function) bool { return len(f.Blocks) == 0 })
	l := newLowering()
	l.strings = collectStrings(module)
	requiredSizes := copyForRequiredSizes(module, wavefrontSize)
	l.fromSPIRV = module.FromSPIRV
	l.maxGroupSize = maxGroupSize
	if copies {
		l.counters = addCopyCounters(module)
	}
	for _, k := range module.Kernels {
		k.SubGroups = usesSubGroups(k.Entry, map[*ir.Function]bool{})
		if k.NonUniform {
			l.nonUniform = true
			SkipOutOfRange(k.Entry)
		}
	}
	var problems []error
	for _, f := range module.Functions {
		l.wavefrontSize = uint64(cmp.Or(requiredSizes[f], wavefrontSize))
		for _, call := range l.lower(f) {
			p, _ := parsePrototype(call.Aux.(*ir.Function).Name)
			problems = append(problems, ir.Errorf(call.Pos, "the function '%s' is not defined", p.name))
		}
	}
	module.Functions = append(module.Functions, l.declarations...)
	return errors.Join(problems...)
}

// A lowering holds what the calls of one module share.
type lowering struct {
	recognised   map[*ir.Function]*overload
	declared     map[string]*ir.Function
	declarations []*ir.Function
	strings      []*ir.Object               // the constant strings that printf may be given
	counters     map[*ir.Function]*ir.Value // see addCopyCounters
	slots        *ir.Object                 // the local array through which the work-group functions exchange values

	wavefrontSize uint64 // for the function that is being lowered
	maxGroupSize  uint64
	fromSPIRV     bool
	nonUniform    bool // some kernel may have groups of different sizes
}

func newLowering() *lowering {
	return &lowering{recognised: map[*ir.Function]*overload{}, declared: map[string]*ir.Function{}}
}

// An overload is one form of a built-in function.
type overload struct {
	prototype
	rule
	results []ir.Type
}

// A call is one use of an overload.
type call struct {
	*lowering
	*overload
	b    *ir.Builder
	args []scalars // by parameter
}

// lower replaces the calls in f, and returns those of functions that are neither defined nor built in.
func (l *lowering) lower(f *ir.Function) (unknown []*ir.Value) {
	results := map[*ir.Value]scalars{}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Extract && results[v.Args[0]] != nil {
			return results[v.Args[0]][v.Int]
		}
		callee, _ := v.Aux.(*ir.Function)
		if v.Op != ir.Call || len(callee.Blocks) > 0 {
			return v
		}
		o := l.recognise(callee)
		if o == nil {
			unknown = append(unknown, v)
			return v
		}
		c := &call{lowering: l, overload: o, b: b}
		rest := v.Args
		for _, param := range o.params {
			c.args = append(c.args, rest[:param.components()])
			rest = rest[param.components():]
		}
		results[v] = o.lower(c)
		return nil
	})
	return unknown
}

// printfInCXX is the mangled name that printf has in C++ for OpenCL.
const printfInCXX = "_Z6printfPU3AS2Kcz"

// recognise returns the built-in function that a declaration stands for, or nil.
func (l *lowering) recognise(declaration *ir.Function) *overload {
	o, known := l.recognised[declaration]
	if known {
		return o
	}
	if declaration.Name == "printf" || declaration.Name == printfInCXX {
		return printfOverload(declaration)
	}
	p, ok := parsePrototype(declaration.Name)
	r, found := findRule(p.name)
	if ok && found && r.accepts(p.params) && p.components() == len(declaration.Params) {
		o = &overload{p, r, declaration.Results}
	} else if ok {
		o = pairOverload(p, declaration)
	}
	l.recognised[declaration] = o
	return o
}

// callPure emits a call of the overload with prototype p, and declares it if this is the first. What the function
// would store through a pointer is a further result of the call.
func (l *lowering) callPure(b *ir.Builder, p prototype, results []ir.Type, args scalars) scalars {
	name := p.mangle()
	declaration := l.declared[name]
	if declaration == nil {
		declaration = &ir.Function{Name: name, Results: slices.Clone(results)}
		for _, arg := range args {
			declaration.Params = append(declaration.Params, arg.Type)
		}
		l.declared[name] = declaration
		l.declarations = append(l.declarations, declaration)
	}
	return b.Call(declaration, args...)
}
