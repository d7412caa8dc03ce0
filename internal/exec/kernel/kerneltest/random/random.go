// Package random generates OpenCL C kernels for differential tests, on which all engines must agree.
//
// The kernels from Source and Portable terminate, have no races, and never expose the sign or the payload of a NaN.
// They may overflow and divide by zero, as the IR defines what that gives. Each work-item folds the values that it
// computes and the branches that it takes into a hash, called trace, so that any difference shows in the output.
package random

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// SloppyPrefix starts the names of the kernels that may have bugs: bad accesses, uses of unwritten variables, or
// barriers that only some work-items reach. The names of the others start with "tidy".
const SloppyPrefix = "sloppy"

const prelude = `typedef struct { short tag; int list[3]; float2 pair; long wide; } Record;
constant int table[7] = {3, -1, 4, 1, -5, 9, 200};
ulong bits(double x) { return isnan(x) ? 1 : as_ulong(x); }
`

// Source returns kernels with their launches, in the form that package kerneltest reads.
func Source(seed uint64, kernels int) string { return source(seed, kernels, false) }

// Portable is like Source, but OpenCL itself fixes the results of its kernels, so other implementations must agree
// too. The kernels are shorter. A few still overflow, and the checks tell which.
func Portable(seed uint64, kernels int) string {
	return "#pragma OPENCL FP_CONTRACT OFF\n" + source(seed, kernels, true)
}

func source(seed uint64, kernels int, portable bool) string {
	var text strings.Builder
	text.WriteString(prelude)
	for n := range kernels {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(n))), text: &text, number: n, portable: portable}
		g.kernel()
	}
	return text.String()
}

// A generator writes one kernel and its helper functions.
type generator struct {
	*rand.Rand
	text   *strings.Builder
	indent int
	number int
	names  int

	portable      bool
	sloppy        bool
	irreducible   bool
	strayBarriers bool // which only some work-items may reach
	items         int  // in the launch
	groupSize     int
	input         numeric // of the buffers a and b
	output        numeric
	slots         int    // the elements of the output that each work-item owns
	adjacent      bool   // and whether they lie side by side
	slot          string // a format that gives the index of one of the work-item's outputs
	helpers       []helper
	budget        int // statements still to write
}

type helper struct {
	name          string
	result, param numeric
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// line writes a line, and indents what stands between braces.
func (g *generator) line(format string, args ...any) {
	if strings.HasPrefix(format, "}") {
		g.indent--
	}
	g.text.WriteString(strings.Repeat("    ", g.indent) + fmt.Sprintf(format, args...) + "\n")
	if strings.HasSuffix(format, "{") {
		g.indent++
	}
}

// inputLength leaves room for every index that a tidy kernel forms.
func (g *generator) inputLength() int { return max(3*g.items+40, 256+pointerSlack) }

func (g *generator) kernel() {
	g.sloppy = g.chance(50) && !g.portable
	g.irreducible = g.chance(15)
	g.input, g.output = g.scalar(), g.scalar()
	grid := g.grid()
	g.slots = pick(g, 1, 2, 3, 4, 8)
	g.adjacent = g.chance(50)
	owner := pick(g, "i", "i", fmt.Sprintf("(%d - i)", g.items-1), fmt.Sprintf("((i + 3) %%%% %d)", g.items))
	g.slot = fmt.Sprintf("%s + %d * %%s", owner, g.items)
	if g.adjacent {
		g.slot = fmt.Sprintf("%d * %s + %%s", g.slots, owner)
	}
	helpers := g.IntN(3)
	launches := 1 + g.IntN(2)
	statements := 8 + g.IntN(18)
	if g.portable { // a driver compiles slowly
		helpers /= 2
		launches = 1
		statements /= 3
	}
	for range helpers {
		g.helper()
	}

	name := fmt.Sprint("tidy", g.number)
	if g.sloppy {
		name = fmt.Sprint(SloppyPrefix, g.number)
	}
	g.line("")
	for range launches { // a second launch may reuse code that was specialised for the first
		g.line("// launch %s %s", name, grid)
		g.arguments()
	}
	g.line("kernel void %s(global const %[2]v *a, global const %[2]v *b, global %v *out, global ulong *hash,",
		name, g.input, g.output)
	g.line("        global uint *counters, local %v *tile, int n, float scale) {", g.input)
	s := g.kernelScope()
	g.budget = statements
	for range 3 {
		s = g.declare(s)
	}
	if g.portable { // short kernels would seldom have these
		if s.together {
			g.exchange(s)
		} else {
			g.compound(s)
		}
	}
	for g.budget > 0 {
		s = g.statement(s)
	}
	g.trace(s.variables)
	g.line("hash[i] += trace;")
	g.line("}")
}

func (g *generator) grid() string {
	local := pick(g, []int{1}, []int{3}, []int{8}, []int{16}, []int{21}, []int{32}, []int{64}, []int{100},
		[]int{8, 8}, []int{16, 2}, []int{5, 3}, []int{1, 9}, []int{4, 4, 2}, []int{2, 3, 5})
	var globals, locals, offsets []string
	g.items, g.groupSize = 1, 1
	for _, size := range local {
		global := size * (1 + g.IntN(5-len(local)))
		g.items *= global
		g.groupSize *= size
		globals = append(globals, fmt.Sprint(global))
		locals = append(locals, fmt.Sprint(size))
		offsets = append(offsets, pick(g, "0", "0", "0", "5", "2147483640"))
	}
	return fmt.Sprintf("global %s local %s offset %s",
		strings.Join(globals, ","), strings.Join(locals, ","), strings.Join(offsets, ","))
}

func (g *generator) arguments() {
	buffer := func(name string, t numeric, length int) {
		flag := ""
		if g.sloppy && g.chance(25) {
			length = max(1, pick(g, length/5, length-1, g.items-1, g.items, g.items+1))
		} else if g.sloppy && g.chance(10) {
			flag = pick(g, " readonly", " writeonly", " released", fmt.Sprintf(" mapwrite[0:%d]", (length+1)/2))
		}
		values := pick(g, "i", "i % 7 - 3", "(i * 2654435761 >> 9) % 50", "i * 0x9e3779b97f4a7c15 >> 7")
		if t.float {
			values = "(" + values + ") / 4.0"
		}
		g.line("//   %s: %v[%d]%s = %s", name, t, length, flag, values)
	}
	buffer("a", g.input, g.inputLength())
	if g.sloppy && g.chance(5) {
		g.line("//   b: null")
	} else {
		buffer("b", g.input, g.inputLength())
	}
	buffer("out", g.output, g.slots*g.items)
	g.line("//   hash: ulong[%d] = 0", g.items)
	g.line("//   counters: uint[%d] = 0", len(atomics)*countersPerAtomic)
	tile := g.groupSize
	if g.sloppy && g.chance(25) {
		tile = (tile + 1) / 2
	}
	g.line("//   tile: %v[%d]", g.input, tile)
	g.line("//   n: int = %d", pick(g, 0, 1, 2, 3, 5, 8, -1, 40, g.items))
	g.line("//   scale: float = %s", pick(g, "0.5", "-3", "1e10"))
}

func (g *generator) kernelScope() scope {
	id := pick(g, intType, uintType, ulongType)
	g.line("local %v own_tile[%d];", g.input, g.groupSize)
	g.line("%v i = %s;", id, linear("(get_global_id(%[1]d) - get_global_offset(%[1]d))", "get_global_size"))
	g.line("%v l = %s;", id, linear("get_local_id(%d)", "get_local_size"))
	s := g.functionScope(id, "return;")
	s.inKernel = true
	s.together = g.chance(50)
	g.strayBarriers = g.sloppy && !s.together && g.chance(25)
	s.variables = append(s.variables,
		variable{"l", id, readOnly}, variable{"get_global_id(0)", ulongType, readOnly},
		variable{"get_local_id(1)", ulongType, readOnly},
		variable{"n", intType, uniform}, variable{"scale", floatType, uniform},
		variable{"get_group_id(0)", ulongType, uniform}, variable{"get_local_size(0)", ulongType, uniform})
	s.arrays = append(s.arrays, g.inputArray("b"))
	return s
}

// linear numbers the points of a box.
func linear(coordinate, size string) string {
	at := func(d int) string { return fmt.Sprintf(coordinate, d) }
	return fmt.Sprintf("(%s * %s(1) + %s) * %[2]s(0) + %[4]s", at(2), size, at(1), at(0))
}

func (g *generator) inputArray(name string) array {
	length := g.inputLength() - pointerSlack
	return array{name: name, space: "global", element: g.input, length: length, access: uniform, large: true}
}

func (g *generator) functionScope(id numeric, exit string) scope {
	g.line("ulong trace = 0;")
	return scope{
		variables: []variable{{"i", id, readOnly}},
		arrays: []array{
			g.inputArray("a"),
			{name: "table", space: "constant", element: intType, length: 7, access: uniform},
		},
		exits: []string{exit},
	}
}

func (g *generator) helper() {
	h := helper{fmt.Sprintf("helper%d_%d", g.number, len(g.helpers)), g.numeric(), g.numeric()}
	g.line("")
	g.line("%v %s(%v x, Record *record, global const %v *a, int i) {", h.result, h.name, h.param, g.input)
	s := g.functionScope(intType, fmt.Sprintf("return %s;", g.literal(h.result))).withRecord("(*record)")
	s.variables = append(s.variables, variable{"x", h.param, writable})
	s.depth = 1
	for g.budget = 1 + g.IntN(3); g.budget > 0; {
		s = g.statement(s)
	}
	g.line("record->wide ^= trace;")
	g.line("return %s;", g.expression(s, h.result, 2))
	g.line("}")
	g.helpers = append(g.helpers, h)
}

// trace writes a statement that folds some variables into the work-item's hash, along with a constant that shows
// that control came this way.
func (g *generator) trace(variables []variable) {
	text := "trace * 7 + " + g.smallNumber()
	for _, v := range variables {
		if v.access != writable {
			continue
		}
		term := v.name
		if v.lanes > 1 {
			term += fmt.Sprintf(".s%x", g.IntN(v.lanes))
		}
		if v.float {
			term = "bits(" + term + ")"
		}
		text = fmt.Sprintf("(%s) * 31UL + %s", text, term)
	}
	g.line("trace = %s;", text)
}
