package builtins

import (
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// A formula computes one lane of a function from that lane of each argument.
type formula func(c *call, x scalars) *ir.Value

// operation is the formula that is one operation.
func operation(op ir.Op) formula {
	return func(c *call, x scalars) *ir.Value { return c.b.Op(op, x...) }
}

// lane returns one lane of each argument that is not a pointer. A scalar serves every lane.
func (c *call) lane(i int) scalars {
	var x scalars
	for p, arg := range c.args {
		if !c.params[p].pointer {
			x = append(x, arg[i%len(arg)])
		}
	}
	return x
}

// realLane is lane with halves widened to floats, and floats to doubles if the last argument has those.
func (c *call) realLane(i int) scalars {
	x, widest := c.lane(i), ir.F32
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

// onBits is the rule of a function that works lane by lane, and takes halves as they are.
func onBits(shape string, f formula) rule {
	return rule{shape, func(c *call) scalars {
		results := make(scalars, len(c.results))
		for i := range results {
			results[i] = f(c, c.lane(i))
		}
		return results
	}}
}

// lanewise is the rule of a function that works lane by lane, and computes halves as floats.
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
			results[i], stored[i] = c.narrow(result, c.results[i]), c.narrow(second, target.typ)
		}
		emit.StoreLanes(c.b, c.args[len(c.args)-1][0], target.extent(target.size()), stored...)
		return results
	}}
}

// callScalar calls the scalar overload of a function for one lane, as realLane gave it.
func (c *call) callScalar(name string, x scalars) scalars {
	p, results := prototype{name: name}, []ir.Type{c.results[0]}
	if c.params[0].element == halfElement && results[0] == ir.I16 {
		results[0] = ir.F32
	}
	for _, param := range c.params {
		if param.lanes = 1; param.element == halfElement {
			param.element = floatElement
		}
		if param.pointer {
			results = append(results, param.typ)
		}
		p.params = append(p.params, param)
	}
	return c.callPure(c.b, p, results, x)
}

// opaque is the formula that leaves each lane to the function of that name, which Define supplies.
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
