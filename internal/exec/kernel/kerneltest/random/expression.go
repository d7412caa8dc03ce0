package random

import (
	"fmt"
	"strings"
)

// Templates of operations. Each # stands for an operand of the result's type.
var (
	integerOperations = []string{
		"# + #", "# + #", "# - #", "# * #", "# & #", "# | #", "# ^ #", "# ^ #", "# << #", "# >> #",
		"# / #", "# % #", "~#", "-#",
		"min(#, #)", "max(#, #)", "rotate(#, #)", "clz(#)", "popcount(#)", "add_sat(#, #)", "hadd(#, #)", "mul_hi(#, #)",
		"bitselect(#, #, #)",
	}
	floatOperations = []string{
		"# + #", "# - #", "# * #", "# / #", "# * # + #", "-#", "fabs(#)", "sqrt(#)", "floor(#)", "rint(#)", "trunc(#)",
		"fmin(#, #)", "fmax(#, #)", "fma(#, #, #)", "mad(#, #, #)",
	}
	comparisons = []string{"<", "<=", ">", ">=", "==", "!="}
)

// expression returns a primary or cast expression of exactly the type t.
func (g *generator) expression(s scope, t numeric, depth int) string {
	if depth == 0 {
		return g.leaf(s, t)
	}
	operand := func() string { return g.expression(s, t, g.IntN(depth)) }
	switch n := g.IntN(100); {
	case n < 50:
		return fmt.Sprintf("(%v)(%s)", t, expand(g.operation(t), operand))
	case n < 58:
		return fmt.Sprintf("(%v)(%s ? %s : %s)", t, g.condition(s, depth-1), operand(), operand())
	case n < 62:
		return g.convert(fmt.Sprintf("%s %s %s", operand(), pick(g, comparisons...), operand()), intType.times(t.lanes), t)
	case n < 70:
		from := g.scalar().times(t.lanes)
		return g.convert(g.expression(s, from, depth-1), from, t)
	case n < 76 && len(g.helpers) > 0 && len(s.records) > 0:
		h := pick(g, g.helpers...)
		call := fmt.Sprintf("%s(%s, &%s, a, i)", h.name, g.expression(s, h.param, depth-1), pick(g, s.records...))
		return g.convert(call, h.result, t)
	}
	return g.load(s, t, depth-1)
}

func (g *generator) operation(t numeric) string {
	switch {
	case g.portable:
		return g.portableOperation(t)
	case !t.float:
		return pick(g, integerOperations...)
	case t == floatType && g.chance(10): // these are long, and branch
		return pick(g, "exp(#)", "log(#)", "sin(#)", "fmod(#, #)")
	}
	return pick(g, floatOperations...)
}

func expand(template string, operand func() string) string {
	for strings.Contains(template, "#") {
		template = strings.Replace(template, "#", operand(), 1)
	}
	return template
}

func (g *generator) leaf(s scope, t numeric) string {
	if len(s.variables) == 0 || g.chance(20) {
		return g.literal(t)
	}
	if g.chance(15) {
		return g.convert(g.affine(s), longType, t)
	}
	// Later variables are the more interesting ones.
	v := s.variables[max(g.IntN(len(s.variables)), g.IntN(len(s.variables)))]
	return g.convert(v.name, v.numeric, t)
}

func (g *generator) literal(t numeric) string {
	parts := make([]string, t.lanes)
	for i := range parts {
		switch {
		case t.float:
			parts[i] = pick(g, "0.0f", "-0.0f", "1.0f", "-1.5f", "0.1f", "3.0f", "1e-40f", "1e30f", "255.5f")
		case g.chance(75):
			parts[i] = fmt.Sprint(g.IntN(12) - 2)
		default:
			parts[i] = pick(g, "31", "32", "127", "255", "0x7fff", "0x7fffffff", "0x80000000", "0x9e3779b97f4a7c15UL")
		}
	}
	return fmt.Sprintf("(%v)(%s)", t, strings.Join(parts, ", "))
}

// convert changes the number of components by a swizzle or a splat, and then their type.
func (g *generator) convert(text string, from, to numeric) string {
	mustSaturate := g.portable && from.float && !to.float
	if from.lanes == 1 {
		if mustSaturate {
			text = fmt.Sprintf("convert_%s_sat(%s)", to.scalar, text)
		}
		return fmt.Sprintf("(%v)((%s)(%s))", to, to.scalar, text)
	}
	if from.lanes != to.lanes || g.chance(20) {
		text = "(" + text + ").s"
		for range to.lanes {
			text += fmt.Sprintf("%x", g.IntN(from.lanes))
		}
	}
	if mustSaturate || !to.float && g.chance(20) {
		return fmt.Sprintf("convert_%v_sat(%s)", to, text)
	}
	return fmt.Sprintf("convert_%v(%s)", to, text)
}

func (g *generator) condition(s scope, depth int) string {
	switch n := g.IntN(100); {
	case n < 20 && depth > 0:
		return fmt.Sprintf("(%s %s %s)", g.condition(s, depth-1), pick(g, "&&", "||"), g.condition(s, depth-1))
	case n < 35:
		return g.affineCondition(s)
	case n < 50 && s.hasID():
		return pick(g, fmt.Sprintf("(i < %d)", g.IntN(g.items+1)), fmt.Sprintf("(i %% %d == 1)", 2+g.IntN(9)))
	case n < 70:
		return fmt.Sprintf("(%s & %d)", g.expression(s, intType, depth), 1<<g.IntN(3))
	}
	t := g.scalar()
	return fmt.Sprintf("(%s %s %s)", g.expression(s, t, depth), pick(g, comparisons...), g.expression(s, t, 0))
}

func (g *generator) load(s scope, t numeric, depth int) string {
	a := pick(g, s.arrays...)
	if t.lanes == 1 || t.lanes > a.length {
		return g.convert(fmt.Sprintf("%s[%s]", a.name, g.index(s, a, 1, depth)), a.element, t)
	}
	loaded, at := a.element.times(t.lanes), g.index(s, a, t.lanes, depth)
	if g.sloppy && g.chance(20) {
		return g.convert(fmt.Sprintf("*(%s const %v *)(%s + %s)", a.space, loaded, a.name, at), loaded, t)
	}
	return g.convert(fmt.Sprintf("vload%d(0, %s + %s)", t.lanes, a.name, at), loaded, t)
}

// index returns an index at which count elements of an array fit. In a sloppy kernel it is sometimes out of bounds.
func (g *generator) index(s scope, a array, count, depth int) string {
	places := a.length - count + 1
	switch n := g.IntN(100); {
	case g.sloppy && n < 6:
		return g.expression(s, pick(g, intType, uintType, longType, shortType), depth)
	case g.sloppy && n < 12:
		return fmt.Sprintf("(%s %% %d)", g.expression(s, intType, depth), places+1)
	case g.sloppy && n < 30:
		return g.affine(s)
	case n < 70 && a.large && s.hasID():
		start := pick(g, "i", "i", "i", "2 * i", "3 * i", "i / 2", "(i ^ 1)", fmt.Sprint(g.items, " - i"))
		return fmt.Sprintf("(%s + %s)", start,
			pick(g, "0", "1", "7", g.below(s.uniformPart(), 8, 0), g.below(s, 8, 0)))
	case n < 80 && g.chance(30):
		return fmt.Sprint(g.IntN(places))
	}
	return g.below(s, places, depth)
}

// below returns an expression whose value is at least 0 and less than limit.
func (g *generator) below(s scope, limit, depth int) string {
	x := g.expression(s, uintType, depth)
	if g.chance(30) {
		x = "(uint)" + g.affine(s)
	}
	if g.chance(25) {
		return fmt.Sprintf("min(%s, %du)", x, limit-1)
	}
	return fmt.Sprintf("(%s %% %d)", x, limit)
}
