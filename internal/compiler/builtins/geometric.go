package builtins

import (
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// geometricRules returns the rules for what the specification calls the geometric functions.
func geometricRules() map[string]rule {
	return map[string]rule{
		"dot":            {"rr ii", dotOfAny},
		"cross":          onVectors("rr", cross),
		"length":         onVectors("r", length),
		"distance":       onVectors("rr", ofDifference(length)),
		"normalize":      onVectors("r", normalize),
		"fast_length":    onVectors("r", fastLength),
		"fast_distance":  onVectors("rr", ofDifference(fastLength)),
		"fast_normalize": onVectors("r", fastNormalize),
	}
}

// A vectorFormula computes a function from all the lanes of its arguments.
type vectorFormula func(c *call, x []scalars) scalars

// onVectors returns the rule for a function that takes whole vectors. Halves are computed as floats.
func onVectors(shape string, f vectorFormula) rule {
	return rule{shape, func(c *call) scalars {
		x := make([]scalars, len(c.args))
		for lane := range c.args[0] {
			for i, value := range c.realLane(lane) {
				x[i] = append(x[i], value)
			}
		}
		return each(f(c, x), func(result *ir.Value) *ir.Value { return c.narrow(result, c.results[0]) })
	}}
}

func each(lanes scalars, f func(*ir.Value) *ir.Value) scalars {
	results := make(scalars, len(lanes))
	for i, lane := range lanes {
		results[i] = f(lane)
	}
	return results
}

func dotOfAny(c *call) scalars {
	if !c.params[0].isReal {
		return dotOfIntegers(c)
	}
	return onVectors("rr", func(c *call, x []scalars) scalars { return scalars{dot(c.b, x[0], x[1])} }).lower(c)
}

func dot(b *ir.Builder, x, y scalars) *ir.Value {
	sum := b.Op(ir.FMul, x[0], y[0])
	for i := 1; i < len(x); i++ {
		sum = b.Op(ir.FMA, x[i], y[i], sum)
	}
	return sum
}

// cross uses no fused multiply-add, so that the cross product of a vector with itself is exactly zero.
func cross(c *call, x []scalars) scalars {
	results := slices.Repeat(scalars{c.constant(x[0][0], 0)}, len(x[0]))
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		results[i] = c.b.Op(ir.FSub, c.b.Op(ir.FMul, x[0][j], x[1][k]), c.b.Op(ir.FMul, x[0][k], x[1][j]))
	}
	return results
}

func ofDifference(f vectorFormula) vectorFormula {
	return func(c *call, x []scalars) scalars {
		for i := range x[0] {
			x[0][i] = c.b.Op(ir.FSub, x[0][i], x[1][i])
		}
		return f(c, x[:1])
	}
}

func fastLength(c *call, x []scalars) scalars { return scalars{c.b.Op(ir.Sqrt, dot(c.b, x[0], x[0]))} }

func fastNormalize(c *call, x []scalars) scalars {
	norm := fastLength(c, x)[0]
	one := c.constant(norm, 1)
	scale := reciprocal(c, scalars{c.b.Select(c.b.Op(ir.FEq, norm, c.constant(norm, 0)), one, norm)})
	return each(x[0], func(lane *ir.Value) *ir.Value { return c.b.Op(ir.FMul, lane, scale) })
}

func length(c *call, x []scalars) scalars { return c.callOnVector("length", x[0], 1) }

// lengthOfFloats is the body of length for floats. It squares them as doubles, which can neither overflow nor
// underflow. This is not how a GPU computes it.
func lengthOfFloats(b *ir.Builder, x scalars) scalars {
	wide := each(x, func(lane *ir.Value) *ir.Value { return emit.Widen(b, lane, ir.F64) })
	return scalars{emit.ConvertReal(b, b.Op(ir.Sqrt, dot(b, wide, wide)), ir.F32)}
}

func normalize(c *call, x []scalars) scalars { return c.callOnVector("normalize", x[0], len(x[0])) }

// callOnVector calls the overload of a pure function that takes the whole vector x.
func (c *call) callOnVector(name string, x scalars, resultCount int) scalars {
	param := c.params[0]
	if param.element == halfElement {
		param.element = floatElement
	}
	return c.callPure(c.b, prototype{name, []parameter{param}}, slices.Repeat([]ir.Type{param.typ}, resultCount), x)
}
