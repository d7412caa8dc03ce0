package random

import "fmt"

// affine returns arithmetic on ids and loop counters. This is the kind of value whose range the prover works out,
// and whose pattern across lanes the JIT does. Its constants lie near the limits at which such reasoning has to
// give up.
func (g *generator) affine(s scope) string {
	sources := matching(s.variables, func(v variable) bool { return v.access != writable && v.lanes == 1 && !v.float })
	if len(sources) == 0 {
		return g.smallNumber()
	}
	text := pick(g, sources...).name
	if s.hasID() && g.chance(50) {
		text = "i"
	}
	for range g.IntN(4) {
		operand := g.smallNumber()
		if g.chance(25) {
			operand = pick(g, sources...).name
		}
		switch n := g.IntN(100); {
		case n < 15:
			text = fmt.Sprintf("(%s)%s", pick(g, "char", "uchar", "short", "int", "int", "uint", "uint", "long"), text)
		case n < 25:
			text = fmt.Sprintf("%s((%s)%s, (%[2]s)%[4]s)",
				pick(g, "min", "max"), pick(g, "int", "uint", "long"), text, operand)
		case n < 35: // a value that wraps around between two lanes
			limit := pick(g, "(char)(0x80", "(uchar)(0", "(ushort)(0",
				"(int)(0x80000000", "(uint)(0", "(long)(0x8000000000000000")
			text = fmt.Sprintf("%s - %s + %s)", limit, g.smallNumber(), text)
		case n < 42:
			text = fmt.Sprintf("(%s - %s)", operand, text)
		case n < 50:
			text = fmt.Sprintf("(%s %s %d)", text, pick(g, "<<", ">>", ">>"), pick(g, 1, 2, 4, 5, 28))
		default:
			operator := pick(g, "+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^")
			if g.portable && (operator == "/" || operator == "%") {
				operand = fmt.Sprint(1 + g.IntN(33))
			}
			text = fmt.Sprintf("(%s %s %s)", text, operator, operand)
		}
	}
	return text
}

func (g *generator) smallNumber() string {
	return fmt.Sprint(pick(g, 1, 1, 2, 2, 3, 4, 7, 15, 16, 31, 33, 63, g.groupSize, g.items, g.items-1))
}

// indexing writes a statement whose index or condition comes from affine.
func (g *generator) indexing(s scope) {
	a := pick(g, matching(s.arrays, func(a array) bool { return a.large })...)
	index := pick(g, "(uchar)%s", "(char)%s + 128", "(ulong)%s %% 200", "%s & 127", "clamp((long)%s, 0L, 100L)")
	if g.sloppy && g.chance(50) {
		index = "%s"
	}
	switch g.IntN(3) {
	case 0:
		g.guardedLoad(s)
	case 1:
		g.line("trace = trace * 3 + %s;", g.convert(a.name+"["+fmt.Sprintf(index, g.affine(s))+"]", a.element, ulongType))
	default:
		g.line("if (%s) trace = trace * 3 + %s;", g.affineCondition(s), g.affine(s))
	}
}

func (g *generator) affineCondition(s scope) string {
	return fmt.Sprintf("(%s%s %s %s)",
		pick(g, "", "(long)"), g.affine(s), pick(g, comparisons...), pick(g, g.smallNumber(), g.affine(s)))
}

// guardedLoad reads at an index that a condition tests first. In a sloppy kernel the test may be a little wrong.
func (g *generator) guardedLoad(s scope) {
	a := pick(g, s.arrays...)
	index := g.name("at")
	low, high := 0, a.length
	if g.sloppy {
		low = pick(g, 0, 0, -1)
		high = pick(g, high, high+1, high+pointerSlack+1)
	}
	g.line("%v %s = %s;", pick(g, intType, uintType, longType, shortType), index, g.affine(s))
	guard := pick(g, "%[1]s >= %[2]d && %[1]s < %[3]d",
		"!(%[1]s < %[2]d || %[3]d <= %[1]s)",
		"(ulong)%[1]s - %[2]d < %[3]d - %[2]d")
	g.line("if (%s) trace += %s;", fmt.Sprintf(guard, index, low, high),
		g.convert(a.name+"["+index+"]", a.element, ulongType))
}
