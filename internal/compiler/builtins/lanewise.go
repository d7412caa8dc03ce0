package builtins

import (
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// A formula computes one lane of a function from that lane of each argument.
type formula func(c *call, x scalars) *ir.Value

// operation returns the formula that applies one operation of the IR to the arguments.
func operation(op ir.Op) formula {
	return func(c *call, x scalars) *ir.Value { return c.b.Op(op, x...) }
}

// lane returns lane i of each argument that is not a pointer. A scalar argument stands for the same value in every
// lane.
func (c *call) lane(i int) scalars {
	var x scalars
	for p, arg := range c.args {
		if !c.params[p].pointer {
			x = append(x, arg[i%len(arg)])
		}
	}
	return x
}

// realLane is like lane, but widens halves to floats. If any argument is a double, it widens floats to doubles too.
func (c *call) realLane(i int) scalars {
	x := c.lane(i)
	widest := ir.F32
	if slices.ContainsFunc(x, func(v *ir.Value) bool { return v.Type == ir.F64 }) {
		widest = ir.F64
	}
	for p := range x {
		if c.params[p].isReal {
			x[p] = emit.Widen(c.b, x[p], widest)
		}
	}
	return x
}

// narrow rounds a result that was computed as a float to the type t, which may be a half.
func (c *call) narrow(result *ir.Value, t ir.Type) *ir.Value {
	if result.Type.IsFloat() {
		return emit.ConvertReal(c.b, result, t)
	}
	return result
}

// lanewiseRaw returns the rule for a function that works lane by lane. Unlike lanewise, it gives halves to the
// formula as their 16 bits.
func lanewiseRaw(shape string, f formula) rule {
	return rule{shape, func(c *call) scalars {
		results := make(scalars, len(c.results))
		for i := range results {
			results[i] = f(c, c.lane(i))
		}
		return results
	}}
}

// lanewise returns the rule for a function that works lane by lane. Halves are computed as floats.
func lanewise(shape string, f formula) rule {
	return rule{shape, func(c *call) scalars {
		results := make(scalars, len(c.results))
		for i := range results {
			results[i] = c.narrow(f(c, c.realLane(i)), c.results[i])
		}
		return results
	}}
}

// withPointerResult is lanewise for a function that stores a second result through its last argument.
func withPointerResult(shape string, f func(c *call, x scalars) (result, stored *ir.Value)) rule {
	return rule{shape, func(c *call) scalars {
		results, stored := make(scalars, len(c.results)), make(scalars, len(c.results))
		target := c.params[len(c.params)-1]
		for i := range results {
			result, second := f(c, c.realLane(i))
			results[i] = c.narrow(result, c.results[i])
			stored[i] = c.narrow(second, target.typ)
		}
		emit.StoreLanes(c.b, c.args[len(c.args)-1][0], target.extent(target.size()), stored...)
		return results
	}}
}

// callScalar calls the scalar overload of a function on x, which is a result of realLane. If the function has a
// pointer parameter, what it would store there comes back as a second result.
func (c *call) callScalar(name string, x scalars) scalars {
	p := prototype{name: name}
	results := []ir.Type{c.results[0]}
	if c.params[0].element == halfElement && results[0] == ir.I16 {
		results[0] = ir.F32
	}
	for _, param := range c.params {
		param.lanes = 1
		if param.element == halfElement {
			param.element = floatElement
		}
		if param.pointer {
			results = append(results, param.typ)
		}
		p.params = append(p.params, param)
	}
	return c.callPure(c.b, p, results, x)
}

// opaque returns the formula that calls the named function for each lane. Define supplies its body later.
func opaque(name string) formula {
	return func(c *call, x scalars) *ir.Value { return c.callScalar(name, x)[0] }
}

// constant returns a floating-point constant of like's type.
func (c *call) constant(like *ir.Value, x float64) *ir.Value { return emit.Real(c.b, like.Type, x) }

// bySign picks an operation by whether the first argument is signed.
func (c *call) bySign(signed, unsigned ir.Op) ir.Op {
	if c.params[0].signed {
		return signed
	}
	return unsigned
}
