package workload

import (
	"fmt"
	"slices"
	"strings"
)

// manyItems is a number of work-items that fills a large GPU several times over.
const manyItems = 2 * million

// microbenchmarks returns the cases that calibrate the model. Each stresses one mechanism of a GPU.
func microbenchmarks() []Case {
	return slices.Concat(starts(), throughputs(), functions(), latencies(), bankConflicts(),
		streams(), tables(), rereads(), contentions(), stacks())
}

// micro makes a case from a kernel under micro/. Each macro is what follows #define: a name, a space and a definition.
func micro(kernel, variant string, launch func(generator) Launch, macros ...string) Case {
	var source strings.Builder
	for _, macro := range macros {
		source.WriteString("#define " + macro + "\n")
	}
	return Case{kernel + "/" + variant, source.String() + read("micro/"+kernel), kernel, launch}
}

// zeros returns an input buffer for a kernel whose time does not depend on the values.
func zeros(bytes int) Arg { return buffer(make([]uint8, bytes)) }

// starts measures the cost of starting a launch and its groups. Room is the bytes of local memory in a group.
func starts() (cases []Case) {
	for _, c := range []struct{ groups, size, room int }{
		{1, 32, 4}, {million, 1, 4}, {million, 32, 4}, {million, 128, 4}, {million, 256, 4}, {million, 1024, 4},
		{million, 32, 32 << 10},
	} {
		name := fmt.Sprintf("%d groups of %d with %d bytes", c.groups, c.size, c.room)
		cases = append(cases, micro("start", name, func(generator) Launch {
			return launch1D(c.groups*c.size, c.size, output[int32](1), local(c.room), integer(0))
		}))
	}
	return cases
}

// arithmetic returns a case that applies step, an expression in x, a and b, to values of a type over and over.
func arithmetic(typ, step string) Case {
	return micro("arithmetic", typ+" "+step, func(generator) Launch {
		operands := map[string][2]Arg{
			"float": {value[float32](0.5), value[float32](0.01)}, "double": {value(0.5), value(0.01)},
			"uint": {integer(12345), integer(77)}, "ulong": {value[uint64](1<<40 + 5), value[uint64](1<<33 + 77)},
		}[typ]
		return launch1D(manyItems, 256, output[float64](manyItems), operands[0], operands[1], integer(64))
	}, "T "+typ, "STEP(x) "+step)
}

// throughputs measures the throughput of arithmetic. Each row is a type, followed by expressions.
func throughputs() (cases []Case) {
	for _, c := range [][]string{
		{
			"float", "x * a + b", "x * a", "fmin(x, a) + b", "x < a ? x + b : x * a", "a / x", "x / 3.0f + b",
			"(int)x + b", "floor(x) + b", "sqrt(x)", "rsqrt(x)",
		},
		{"double", "x * a + b", "a / x", "sqrt(x)", "rsqrt(x)", "(float)x + b"},
		{
			"uint", "x * x + b", "(x ^ x >> 7) + b", "(x & a | ~x & b) + i", "rotate(x, 5u) + a", "min(x + i, a)",
			"x / b + a", "x % b + a", "x / 7 + a", "popcount(x) + a",
		},
		{"ulong", "x * x + b", "(x ^ x >> 7) + b", "x / b + a"},
	} {
		for _, step := range c[1:] {
			cases = append(cases, arithmetic(c[0], step))
		}
	}
	return cases
}

// functions measures the throughput of built-in functions. Each row is a type, the functions of one argument, and those
// of two. The arguments stay between 0 and 1, where no function takes a rare path.
func functions() (cases []Case) {
	for _, c := range [][]string{
		{
			"float",
			`acos asin atan cbrt cos cosh cospi erf erfc exp exp2 exp10 expm1 lgamma log log2 log10 log1p sin sinh tan
			tanh tgamma asinh native_exp native_log native_sin native_sqrt native_rsqrt native_recip`,
			"atan2 fmod hypot pow powr native_divide",
		},
		{"double", "atan erfc exp log sin tanh", "pow"},
	} {
		for name := range strings.FieldsSeq(c[1]) {
			cases = append(cases, arithmetic(c[0], name+"(x) * b + a"))
		}
		for name := range strings.FieldsSeq(c[2]) {
			cases = append(cases, arithmetic(c[0], name+"(x, a) * b + a"))
		}
	}
	return cases
}

// latencies measures chains of dependent operations, and then of dependent loads from each level of memory.
func latencies() (cases []Case) {
	const wait = "barrier(CLK_LOCAL_MEM_FENCE)"
	for _, c := range []struct {
		name, step   string
		global, size int
	}{
		{"fma", "x = x * a + a", 32, 32},
		{"rsqrt", "x = native_rsqrt(x)", 32, 32},
		{"division", "x = a / x", 32, 32},
		{"local", "x = cells[as_uint(x) % 32]", 32, 32},
		{"exit", "x = x * a + a; if (x > 99) break", 32, 32},
		{"exit, crowded", "x = x * a + a; if (x > 999) break", manyItems / 4, 256},
		{"barrier of 64", "x = x * a + a; " + wait, 64, 64},
		{"barrier of 1024", "x = x * a + a; " + wait, 1024, 1024},
		{"barriers of 128, crowded", "x = x * a + a; " + wait, manyItems / 4, 128},
		{"exchange", wait + "; x += cells[id ^ 33]; " + wait + "; cells[id] = x", 256, 256},
		{"exchange, crowded", wait + "; x += cells[id ^ 33]; " + wait + "; cells[id] = x", manyItems / 4, 256},
		{"one lane, crowded", "if (id == (i & 255)) cells[0] += x; " + wait + "; x = i", manyItems / 4, 256},
	} {
		cases = append(cases, micro("chain", c.name, func(generator) Launch {
			return launch1D(c.global, c.size, output[float32](c.global), value[float32](0.5), integer(4096))
		}, "STEP "+c.step))
	}
	for _, c := range []struct{ bytes, groups, rounds int }{
		{16 << 10, 1, 1 << 15}, {2 * million, 1, 1 << 17}, {512 * million, 512, 1 << 12},
	} {
		cases = append(cases, micro("chase", fmt.Sprintf("%d KiB", c.bytes>>10), func(g generator) Launch {
			const line32 = 32 // words from one link to the next
			next := make([]uint32, c.bytes/4)
			order := g.Perm(c.bytes / 4 / line32)
			for i, from := range order {
				next[from*line32] = uint32(order[(i+1)%len(order)] * line32)
			}
			return launch1D(c.groups, 1, output[uint32](c.groups), buffer(next), integer(line32), integer(c.rounds))
		}))
	}
	return cases
}

// bankConflicts measures accesses of local memory, with and without bank conflicts.
func bankConflicts() (cases []Case) {
	const load = "sum += cells[at + (i & 63)]"
	const sumOfEight = "for (int k = 0; k < 8; k++) sum += "
	for _, c := range []struct {
		name, typ, step string
		strides         []int
	}{
		{"read", "float", load, []int{0, 1, 2, 32}},
		{"read", "float2", load, []int{0, 1}},
		{"read", "float4", load, []int{0, 1}},
		{"write", "float", "((volatile __local T *)cells)[at + (i & 63)] = i", []int{1, 8}},
		{"run", "float", sumOfEight + "cells[(at + (i & 7)) * 8 % 1024 + k]", []int{0}},
		{"row", "float", sumOfEight + "((__local T(*)[8])cells)[(int)at + (i & 63)][k]", []int{0}},
		{"row of two", "float", sumOfEight + "((__local T(*)[8])cells)[(int)(id / 16) + (i & 63)][k]", []int{0}},
		{"column", "float", sumOfEight + "((__local T(*)[33])cells)[k][(int)(at % 32) + (i & 63)]", []int{1}},
	} {
		for _, stride := range c.strides {
			name := fmt.Sprintf("%s %s, stride %d", c.name, c.typ, stride)
			cases = append(cases, micro("banks", name, func(generator) Launch {
				return launch1D(manyItems, 256, output[float32](4*manyItems), integer(stride), integer(512))
			}, "T "+c.typ, "STEP "+c.step))
		}
	}
	return cases
}

// streams measures the bandwidth of the device's memory, for accesses that are consecutive or some way apart.
func streams() (cases []Case) {
	const (
		bytes = 512 * million
		move  = "out[i] = in[i]"
		few   = 32 << 10 // so much local memory that only a few groups fit on a unit
	)
	for _, c := range []struct {
		name, typ, step string
		each            int // the bytes of the buffer for each work-item
		group           int // the size of a group
		extra           int // its bytes of local memory
	}{
		{"copy", "uchar", move, 1, 256, 4}, {"copy", "float", move, 4, 256, 4}, {"copy", "float4", move, 16, 256, 4},
		{"copy", "float", move, 4, 64, 4}, {"copy", "float", move, 4, 1024, 4},
		{"copy", "float", move, 4, 256, few}, {"copy", "float4", move, 16, 64, few},
		{"fill", "float4", "out[i] = 1", 16, 256, 4},
		{"read", "float4", "if (in[i].x + in[i].y + in[i].z + in[i].w > 1) out[0] = 1", 16, 256, 4},
		{"read apart", "float", "if (in[i * stride] > 1) out[0] = 1", 8, 256, 4},
		{"read apart", "float", "if (in[i * stride] > 1) out[0] = 1", 32, 256, 4},
		{"read apart", "float", "if (in[i * stride] > 1) out[0] = 1", 64, 256, 4},
		{"read apart", "float", "if (in[i * stride] > 1) out[0] = 1", 128, 256, 4},
		{"write apart", "float", "out[i * stride] = 1", 8, 256, 4},
		{"write apart", "float", "out[i * stride] = 1", 32, 256, 4},
		{"write apart", "float", "out[i * stride] = 1", 128, 256, 4},
		{"write runs", "float", "for (int k = 0; k < 8; k++) out[i * stride + k] = k", 32, 256, 4},
		{"read runs", "float", "float s = 0; for (int k = 0; k < 8; k++) s += in[i * 8 + k]; out[i] = s", 32, 256, 4},
	} {
		name := fmt.Sprintf("%s %s, %d bytes each, groups of %d with %d bytes", c.name, c.typ, c.each, c.group, c.extra)
		cases = append(cases, micro("stream", name, func(generator) Launch {
			return launch1D(bytes/c.each, c.group, output[uint8](bytes), zeros(bytes),
				local(max(c.extra, 16)), integer(max(c.each/4, 1)))
		}, "T "+c.typ, "STEP "+c.step))
	}
	return cases
}

// tables measures the caches, by reading tables of several sizes in several orders.
func tables() (cases []Case) {
	const (
		walk   = "id * stride + i * 32"
		sweep  = "id * stride + i * (n + 4096 + 256)"
		random = "scramble(id + i * n)"
	)
	for _, c := range []struct {
		name, space, index        string
		kibibytes, stride, global int
	}{
		{"walk", "__global", walk, 16, 0, manyItems}, {"walk", "__global", walk, 16, 1, manyItems},
		{"walk", "__global", walk, 16, 2, manyItems}, {"walk", "__global", walk, 16, 8, manyItems},
		{"walk", "__global", walk, 16, 32, manyItems}, {"walk", "__global", walk, 16, 33, manyItems},
		{"walk", "__constant", walk, 1, 0, manyItems}, {"walk", "__constant", walk, 1, 1, manyItems},
		{"walk alone", "__global", walk, 1, 1, 32}, {"sweep alone", "__global", sweep, 8 << 10, 1, 32},
		{"sweep", "__global", sweep, 16 << 10, 1, manyItems}, {"sweep", "__global", sweep, 16 << 10, 8, manyItems},
		{"sweep", "__global", sweep, 1 << 20, 1, manyItems / 2},
		{"sweep few", "__global", sweep, 1 << 20, 8, manyItems / 64},
		{"lines", "__global", "scramble(id / 32 + i * n) * 32 + id % 32", 8 << 10, 1, manyItems},
		{"half lines", "__global", "scramble(id / 16 + i * n) * 16 + id % 16", 8 << 10, 1, manyItems},
		{"lines", "__global", "scramble(id / 32 + i * n) * 32 + id % 32", 512 << 10, 1, manyItems},
		{"random", "__global", random, 64, 1, manyItems}, {"random", "__global", random, 512, 1, manyItems},
		{"random", "__global", random, 8 << 10, 1, manyItems}, {"random", "__global", random, 32 << 10, 1, manyItems},
		{"random", "__global", random, 64 << 10, 1, manyItems}, {"random", "__global", random, 512 << 10, 1, manyItems},
	} {
		name := fmt.Sprintf("%s %s %d KiB, stride %d", c.name, c.space, c.kibibytes, c.stride)
		cases = append(cases, micro("table", name, func(generator) Launch {
			rounds := 256
			if c.global == 32 {
				rounds = 8192
			}
			return launch1D(c.global, min(c.global, 256), output[float32](c.global), zeros(c.kibibytes<<10),
				integer(c.kibibytes<<8-1), integer(c.stride), integer(rounds))
		}, "SPACE "+c.space, "INDEX "+c.index))
	}
	return cases
}

// rereads measures loads that hit in the L1 cache.
func rereads() (cases []Case) {
	for _, c := range []struct{ space, typ, lane string }{
		{"__global", "float", "0"}, {"__global", "float", "id % 32"}, {"__global", "float", "id / 16 % 2 * 512"},
		{"__global", "float4", "0"}, {"__global", "float4", "id % 32"}, {"__constant", "float", "0"},
	} {
		name := fmt.Sprintf("%s %s at %s", c.space, c.typ, c.lane)
		cases = append(cases, micro("reread", name, func(generator) Launch {
			return launch1D(manyItems, 256, output[float32](4*manyItems), zeros(16<<10), integer(256))
		}, "SPACE "+c.space, "T "+c.typ, "LANE "+c.lane))
	}
	return cases
}

// contentions measures atomic operations on local and global memory, spread over some number of addresses.
func contentions() (cases []Case) {
	for _, c := range []struct {
		step   string
		rounds int
		bins   []int
	}{
		{"atomic_add(&near[id & mask], random)", 256, []int{1, 4, 1024}},
		{"atomic_inc(&near[id & mask])", 256, []int{1, 4}},
		{"atomic_add(&near[random >> 20 & mask], random)", 256, []int{16, 1024}},
		{"atomic_inc(&near[random >> 20 & mask])", 256, []int{16, 1024}},
		{"atomic_add(&bins[0], random)", 4, []int{1}},
		{"atomic_add(&bins[get_global_id(0) & mask], random)", 4, []int{1, 32, 1024, million}},
		{"atomic_add(&bins[random >> 10 & mask], random)", 4, []int{16, 1024, million}},
	} {
		for _, bins := range c.bins {
			cases = append(cases, micro("contend", fmt.Sprintf("%s, %d bins", c.step, bins), func(generator) Launch {
				return launch1D(manyItems, 256, zeros(4*bins), integer(bins-1), integer(c.rounds))
			}, "STEP "+c.step))
		}
	}
	return cases
}

// stacks measures private arrays that cannot be held in registers.
func stacks() (cases []Case) {
	for _, c := range []struct{ size, stride int }{{16, 0}, {16, 1}, {128, 0}} {
		name := fmt.Sprintf("%d words, stride %d", c.size, c.stride)
		cases = append(cases, micro("stack", name, func(generator) Launch {
			return launch1D(manyItems, 256, output[float32](manyItems), integer(c.stride), integer(128))
		}, fmt.Sprint("SIZE ", c.size)))
	}
	return cases
}
