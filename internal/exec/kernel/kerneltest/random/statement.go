package random

import "fmt"

const (
	maxDepth = 3
	// pointerSlack is how far a pointer variable may be from the start of its buffer.
	pointerSlack = 8
	// Each atomic function has counters of its own, so that the order of calls does not matter.
	countersPerAtomic = 4
)

var atomics = []string{"atomic_add", "atomic_xor", "atomic_max", "atomic_or"}

// statement writes a statement, and returns the scope after it.
func (g *generator) statement(s scope) scope {
	for g.chance(40) {
		g.indexing(s)
	}
	g.budget--
	switch n := g.IntN(100); {
	case n < 15:
		return g.declare(s)
	case n < 45 && s.depth < maxDepth:
		g.compound(s)
	case n < 60 && s.together && !s.tileInUse:
		g.exchange(s)
	case n < 60 && s.depth > 0 && len(s.exits) > 0:
		g.exit(s)
	case n < 68 && g.strayBarriers:
		g.line("barrier(CLK_LOCAL_MEM_FENCE);")
	case n < 75 && s.inKernel:
		g.publish(s)
	default:
		g.assign(s)
	}
	return s
}

func (g *generator) block(s scope) {
	outer := len(s.variables)
	for range max(1, min(1+g.IntN(3), g.budget)) {
		s = g.statement(s)
	}
	if g.chance(50) {
		g.trace(s.variables[outer:])
	}
}

func (g *generator) declare(s scope) scope {
	name := g.name("v")
	t := g.numeric()
	switch n := g.IntN(100); {
	case n < 15:
		a := array{name: name, space: "private", element: g.scalar(), length: pick(g, 2, 4, 5, 9, 40)}
		g.line("%v %s[%d] = {%s, %s};", a.element, name, a.length,
			g.expression(s, a.element, 1), g.expression(s, a.element, 1))
		s.arrays = with(s.arrays, a)
	case n < 30:
		g.line("Record %s = {%s, {%s, 2}, %s};", name,
			g.leaf(s, shortType), g.expression(s, intType, 1), g.leaf(s, floatType.times(2)))
		s = s.withRecord(name)
	case n < 40 && s.inKernel:
		g.line("global const %v *%s = %s ? a : b + %s;", g.input, name, g.condition(s, 1), g.below(s, pointerSlack, 0))
		pointer := g.inputArray(name)
		pointer.access = readOnly
		s.arrays = with(s.arrays, pointer)
	case n < 44:
		v := variable{name, pick(g, intType, uintType, longType), readOnly}
		g.line("const %v %s = %s;", v.numeric, name, g.affine(s))
		s.variables = with(s.variables, v)
	case n < 48:
		g.line("const %v %s = %s;", t, name, g.expression(s.uniformPart(), t, 2))
		s.variables = with(s.variables, variable{name, t, uniform})
	case n < 52 && g.sloppy:
		g.line("%v %s;", t, name)
		s.variables = with(s.variables, variable{name, t, writable})
	default:
		g.line("%v %s = %s;", t, name, g.expression(s, t, 2))
		s.variables = with(s.variables, variable{name, t, writable})
	}
	return s
}

func (g *generator) assign(s scope) {
	variables := matching(s.variables, func(v variable) bool { return v.access == writable })
	arrays := matching(s.arrays, func(a array) bool { return a.access == writable })
	switch n := g.IntN(100); {
	case n < 10 && len(s.records) > 1:
		g.line("%s = %s ? %s : %s;", pick(g, s.records...), g.condition(s, 1), pick(g, s.records...), pick(g, s.records...))
	case n < 35 && len(arrays) > 0:
		a := pick(g, arrays...)
		if g.chance(15) {
			g.line("vstore2(%s, 0, %s + %s);", g.expression(s, a.element.times(2), 1), a.name, g.index(s, a, 2, 1))
			return
		}
		g.update(s, fmt.Sprintf("%s[%s]", a.name, g.index(s, a, 1, 1)), a.element)
	case len(variables) > 0:
		v := pick(g, variables...)
		if v.lanes > 1 && g.chance(30) {
			g.update(s, fmt.Sprintf("%s.s%x", v.name, g.IntN(v.lanes)), v.times(1))
			return
		}
		g.update(s, v.name, v.numeric)
	default:
		g.line("(void)%s;", g.load(s, intType, 1))
	}
}

func (g *generator) update(s scope, place string, t numeric) {
	if g.chance(15) {
		s = s.uniformPart()
	}
	g.line("%s %s %s;", place, pick(g, "=", "=", "+=", "-="), g.expression(s, t, 1+g.IntN(3)))
}

// publish writes a statement that changes global memory.
func (g *generator) publish(s scope) {
	if g.chance(25) {
		kind := g.IntN(len(atomics))
		g.line("%s(counters + %d + %s, %s);", atomics[kind], kind*countersPerAtomic,
			g.below(s, countersPerAtomic, 0), g.expression(s, uintType, 1))
		return
	}
	if lanes := pick(g, 2, 3, 4, 8); g.adjacent && lanes <= g.slots {
		first := fmt.Sprintf(g.slot, fmt.Sprint(g.IntN(g.slots-lanes+1)))
		g.line("vstore%d(%s, 0, out + (%s));", lanes, g.expression(s, g.output.times(lanes), 2), first)
		return
	}
	slot := pick(g, fmt.Sprint(g.IntN(g.slots)), fmt.Sprint(g.IntN(g.slots)), g.below(s, g.slots, 1))
	g.update(s, "out["+fmt.Sprintf(g.slot, slot)+"]", g.output)
}

// exchange passes values through local memory.
func (g *generator) exchange(s scope) {
	tile := array{name: pick(g, "tile", "own_tile"), space: "local", element: g.input, length: g.groupSize, access: uniform}
	own := pick(g, "l", "l", fmt.Sprint(g.groupSize-1, " - l"), fmt.Sprintf("(l + 5) %% %d", g.groupSize))
	g.line("%s[%s] = %s;", tile.name, own, g.expression(s, g.input, 2))
	g.line("barrier(CLK_LOCAL_MEM_FENCE);")
	g.line("{")
	name := g.name("v")
	g.line("%v %s = %s[%s];", g.input, name, tile.name, pick(g, "l", "l / 2", "0", g.index(s, tile, 1, 1)))
	s.variables = with(s.variables, variable{name, g.input, readOnly})
	s.arrays = with(s.arrays, tile)
	s.tileInUse = true
	s.exits = nil
	g.line("hash[i] += %s;", g.convert(name, g.input, ulongType))
	g.block(s)
	g.line("}")
	g.line("barrier(CLK_LOCAL_MEM_FENCE);")
}

func (g *generator) exit(s scope) {
	control := s
	if s.together {
		control = s.uniformPart()
	}
	g.line("if (%s) %s", g.condition(control, 1), s.exits[max(g.IntN(len(s.exits)), g.IntN(len(s.exits)))])
}

func (g *generator) compound(s scope) {
	inner, control := g.enter(s)
	switch n := g.IntN(100); {
	case n < 20 && g.irreducible:
		g.loopWithTwoEntries(inner, control)
	case n < 45:
		g.loop(inner, control)
	case n < 55:
		g.switchStatement(inner, control)
	case n < 65:
		label := g.name("skip")
		inner.exits = with(inner.exits, "goto "+label+";")
		g.line("{")
		g.block(inner)
		g.exit(inner)
		g.block(inner)
		g.line("}")
		g.line("%s:;", label)
	default:
		g.line("if (%s) {", g.condition(control, 2))
		g.block(inner)
		if g.chance(50) {
			g.line("} else {")
			g.block(inner)
		}
		g.line("}")
	}
}

func (g *generator) loop(inner, control scope) {
	counter := variable{g.name("k"), pick(g, intType, uintType, longType), uniform}
	rounds := g.below(control, 6, 1)
	if control.hasID() {
		counter.access = readOnly
	}
	inner.variables = with(inner.variables, counter)
	inner.exits = with(inner.exits, "break;", "continue;")
	k := counter.name
	end := ""
	switch g.IntN(6) {
	case 2:
		g.line("for (%v %s = %s; %[2]s > 0; %[2]s >>= 1) {", counter.numeric, k, pick(g, "8", rounds+" * 4"))
	case 3:
		g.line("for (%v %s = %s; %[2]s < 40; %[2]s += 16) {", counter.numeric, k, g.below(control, 64, 0))
	case 0:
		g.line("for (%v %s = %s; %[2]s > 0; %[2]s--) {", counter.numeric, k, rounds)
	case 1:
		g.line("%v %s = 0;", counter.numeric, k)
		g.line("do {")
		end = fmt.Sprintf(" while (++%s < 4 && %s);", k, g.condition(control, 1))
	default:
		g.line("for (%v %s = 0; %[2]s < %s; %[2]s += %[4]d) {",
			counter.numeric, k, pick(g, "3", rounds, rounds), 1+g.IntN(2))
	}
	g.block(inner)
	if g.chance(40) {
		g.exit(inner)
		g.block(inner)
	}
	g.line("}%s", end)
}

func (g *generator) switchStatement(inner, control scope) {
	g.line("switch (%s) {", g.below(control, 5, 1))
	for _, label := range []string{"case 0", "case 1: case 3", "default"} {
		g.line("%s: {", label)
		g.block(inner)
		g.line("}%s", pick(g, " break;", " break;", ""))
	}
	g.line("}")
}

func (g *generator) loopWithTwoEntries(inner, control scope) {
	rounds, first, second := g.name("k"), g.name("first"), g.name("second")
	g.line("int %s = 0;", rounds)
	g.line("if (%s) goto %s;", g.condition(control, 1), second)
	for _, label := range []string{first, second} {
		g.line("%s: {", label)
		g.block(inner)
		g.line("}")
	}
	g.line("if (++%s < 4 && %s) goto %s;", rounds, g.condition(control, 1), first)
}
