package builtins

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"clinic/internal/compiler/builtins/elementary"
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// definitions caches the bodies of built-in functions for the whole process. Its lock also guards libraries.
var definitions = struct {
	sync.Mutex
	bodies map[string]*ir.Function
	linked map[*ir.Function]bool
}{bodies: map[string]*ir.Function{}, linked: map[*ir.Function]bool{}}

// Define returns the body, in pointer form, of a declaration that [Lower] left. The functions that the body calls
// have their bodies too. The body has no source positions. It is shared by the whole process, and must not be
// changed.
func Define(declaration *ir.Function) (*ir.Function, error) {
	definitions.Lock()
	defer definitions.Unlock()
	return define(declaration)
}

func define(declaration *ir.Function) (*ir.Function, error) {
	if body := definitions.bodies[declaration.Name]; body != nil {
		return body, nil
	}
	p, _ := parsePrototype(declaration.Name)
	body, err := findBody(declaration, p)
	if err != nil {
		return nil, fmt.Errorf("the built-in function '%s': %w", p.name, err)
	}
	definitions.bodies[declaration.Name] = body
	return body, nil
}

// findBody takes a function's body from the first place that has one: this package, package elementary, the
// overlay, or libclc. It adapts a library's function to the declaration.
func findBody(declaration *ir.Function, p prototype) (*ir.Function, error) {
	if exact, ok := strings.CutPrefix(p.name, approximate); ok {
		name := prototype{exact, p.params}.mangle()
		return define(&ir.Function{Name: name, Params: declaration.Params, Results: declaration.Results})
	}
	if v, ok := parseConversion(p.name); ok {
		return build(declaration, func(b *ir.Builder, x scalars) scalars {
			return scalars{v.apply(b, x[0], p.params[0].element)}
		}), nil
	}
	if helper := imageHelpers[p.name]; helper != nil {
		return build(declaration, helper), nil
	}
	var first ir.Type
	if len(p.params) > 0 {
		first = p.params[0].typ
	}
	if formula := elementary.Find(p.name, first); formula != nil {
		return build(declaration, formula), nil
	}
	if p.name == "length" && first == ir.F32 {
		return build(declaration, lengthOfFloats), nil
	}
	if slices.Contains(computedAsDoubles, p.name) && first == ir.F32 {
		body := throughDoubles(declaration, p)
		return body, defineCallees(body)
	}
	body, err := loadFunction(p.name, declaration.Name)
	if err != nil {
		return nil, err
	}
	if err := link(body); err != nil {
		return nil, err
	}
	if p.name == "erf" { // libclc loses the sign of a zero
		body = withSignOfArgument(declaration, body)
	}
	if len(body.Params) > len(declaration.Params) {
		body = returnStoredResult(declaration, body)
	}
	if !slices.Equal(body.Params, declaration.Params) || !slices.Equal(body.Results, declaration.Results) {
		return nil, fmt.Errorf("%s is not declared as its library defines it", declaration.Name)
	}
	return body, nil
}

// build returns a function with the declaration's name and types, whose code is what body emits.
func build(declaration *ir.Function, body func(b *ir.Builder, x scalars) scalars) *ir.Function {
	f := &ir.Function{
		Name:    declaration.Name,
		Params:  slices.Clone(declaration.Params),
		Results: slices.Clone(declaration.Results),
	}
	b := &ir.Builder{Func: f, Block: f.NewBlock()}
	x := make(scalars, len(f.Params))
	for i, t := range f.Params {
		x[i] = b.EmitInt(ir.Argument, t, uint64(i))
	}
	b.Emit(ir.Return, ir.Void, body(b, x)...)
	return f
}

// computedAsDoubles lists the functions whose float overloads in libclc give wrong results, in some cases only for
// denormal numbers.
var computedAsDoubles = []string{"fmod", "remainder", "remquo", "tgamma"}

// throughDoubles defines a function of floats by its overload for doubles.
func throughDoubles(declaration *ir.Function, p prototype) *ir.Function {
	return build(declaration, func(b *ir.Builder, x scalars) scalars {
		for i := range p.params {
			if p.params[i].isReal {
				p.params[i].element = doubleElement
			}
		}
		resultTypes := slices.Concat([]ir.Type{ir.F64}, declaration.Results[1:])
		wide := each(x, func(v *ir.Value) *ir.Value { return emit.Widen(b, v, ir.F64) })
		results := newLowering().callPure(b, p, resultTypes, wide)
		results[0] = emit.ConvertReal(b, results[0], ir.F32)
		return results
	})
}

func withSignOfArgument(declaration, inner *ir.Function) *ir.Function {
	return build(declaration, func(b *ir.Builder, x scalars) scalars {
		return scalars{emit.CopySign(b, b.Call(inner, x[0])[0], x[0])}
	})
}

// returnStoredResult wraps a function so that what it stores through its last parameter is its last result.
func returnStoredResult(declaration, inner *ir.Function) *ir.Function {
	return build(declaration, func(b *ir.Builder, x scalars) scalars {
		t := declaration.Results[len(declaration.Results)-1]
		address := emit.Temporary(b, t.Size(), t.Size())
		results := b.Call(inner, append(x, address)...)
		return append(results, emit.LoadLanes(b, address, ir.Extent{Align: t.Size()}, t, 1)...)
	})
}

// link prepares a function from a library, and the helpers that it calls. It lowers their calls of built-in
// functions, and makes the remaining calls refer to bodies.
func link(f *ir.Function) error {
	if definitions.linked[f] {
		return nil
	}
	newLowering().lower(f)
	err := defineCallees(f)
	definitions.linked[f] = err == nil
	return err
}

func defineCallees(f *ir.Function) error {
	for v := range f.Values {
		if v.Op != ir.Call {
			continue
		}
		var err error
		callee := v.Aux.(*ir.Function)
		if len(callee.Blocks) > 0 {
			err = link(callee)
		} else {
			callee, err = define(callee)
		}
		if err != nil {
			return err
		}
		v.Aux = callee
	}
	return nil
}
