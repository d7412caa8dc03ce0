package random

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// RacySource returns kernels whose work-items exchange values through local and global memory with too few barriers.
// No two groups touch the same bytes, so each launch has one right result on a device of a given wavefront size.
func RacySource(seed uint64, kernels int) string {
	g := &racyGenerator{Rand: rand.New(rand.NewPCG(seed, 0))}
	for i := range kernels {
		g.kernel(fmt.Sprint("racy", i))
	}
	return g.text.String()
}

type racyGenerator struct {
	*rand.Rand
	text  strings.Builder
	loops int // around the current statement
}

// racyCells is the number of elements that a group has of each shared array.
const racyCells = 256

func (g *racyGenerator) kernel(name string) {
	const groups = 4
	shapes := [][2]int{{64, 1}, {96, 1}, {40, 1}, {8, 1}, {5, 1}, {16, 4}, {4, 16}, {6, 10}, {4, 3}, {3, 3}, {64, 2}}
	shape := shapes[g.IntN(len(shapes))]
	g.line("// launch %s global %d,%d local %d,%d", name, groups*shape[0], shape[1], shape[0], shape[1])
	g.line("//   all: uint[%d] = i * 7", groups*racyCells)
	g.line("//   out: uint[%d] = 0", groups*shape[0]*shape[1])
	g.line("//   n: uint = 3")
	g.line("kernel void %s(global uint *all, global uint *out, uint n) {", name)
	g.line("local uint t[%d];", racyCells)
	g.line("global uint *own = all + %d * get_group_id(0);", racyCells)
	g.line("uint size = get_local_size(0) * get_local_size(1), " +
		"l = get_local_id(0) + get_local_size(0) * get_local_id(1), x = l;")
	g.line("for (uint i = l; i < %d; i += size) t[i] = 3 * i;", racyCells)
	for range 1 + g.IntN(2) {
		g.line("barrier(CLK_LOCAL_MEM_FENCE);")
		g.statements(3)
	}
	g.line("barrier(CLK_LOCAL_MEM_FENCE);")
	g.line("out[size * get_group_id(0) + l] = x + 31 * t[l] + t[l + 128];")
	g.line("}\n")
}

func (g *racyGenerator) line(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

func (g *racyGenerator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *racyGenerator) statements(depth int) {
	for range 1 + g.IntN(3) {
		g.statement(depth)
	}
}

func (g *racyGenerator) statement(depth int) {
	const simpleKinds, allKinds = 7, 11
	kinds := allKinds
	if depth == 0 {
		kinds = simpleKinds
	}
	switch g.IntN(kinds) {
	case 0, 1:
		g.line("x = 5 * x + %s;", g.cell())
	case 2, 3:
		g.line("%s %s x + %d;", g.cell(), g.oneOf("=", "+="), g.IntN(100))
	case 4:
		array, index := g.oneOf("t", "own"), g.index()
		g.line("%[1]s[%[2]s] = x; %[1]s[%[2]s + 1] = ~x;", array, index)
	case 5:
		g.line("%s%s(&%s, x);", g.oneOf("", "x += "), g.oneOf("atomic_add", "atomic_xor", "atomic_xchg"), g.cell())
	case 6:
		if g.loops > 0 {
			g.line("if (%s) %s;", g.condition(2), g.oneOf("break", "continue"))
		}
	case 7, 8:
		g.line("if (%s) {", g.condition(2))
		g.statements(depth - 1)
		g.line("} else {")
		g.statements(depth - 1)
		g.line("}")
	default:
		g.loop(depth)
	}
}

func (g *racyGenerator) loop(depth int) {
	g.loops++
	form := g.oneOf("{ for (uint %[1]s = 0; %[1]s < %[2]s; %[1]s++) {", "{ uint %[1]s = 0; while (%[1]s++ < %[2]s) {")
	g.line(form, g.counter(), g.oneOf("n", "5", "l % 4"))
	g.statements(depth - 1)
	g.line("} }")
	g.loops--
}

func (g *racyGenerator) counter() string { return fmt.Sprint("i", g.loops) }

func (g *racyGenerator) cell() string { return g.oneOf("t", "own") + "[" + g.index() + "]" }

// index returns an index into a shared array, such that the element after it is in bounds too.
func (g *racyGenerator) index() string {
	if g.loops > 0 && g.IntN(3) == 0 {
		return "l + " + g.counter()
	}
	return g.oneOf("l", "l", "l + 1", "l + 8", "(l ^ 1)", "(l ^ 17)", "l / 2", "x % 128", "3", "get_local_id(1)")
}

// condition includes tests that a launch's proofs decide, as they change the shape of the JIT's code.
func (g *racyGenerator) condition(depth int) string {
	if depth == 0 || g.IntN(2) == 0 {
		return g.oneOf("l < 16", "l & 1", "l % 3 == 0", "x & 4", "n > 2", "n < 2", "l < 1000", "l != 2", g.cell()+" & 1")
	}
	return fmt.Sprintf("%s(%s) %s %s(%s)",
		g.oneOf("", "!"), g.condition(depth-1), g.oneOf("&&", "||"), g.oneOf("", "!"), g.condition(depth-1))
}
