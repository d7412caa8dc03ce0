package jit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// A machine is what a plan depends on besides the kernel.
type machine struct {
	features     string
	lanes        uint64
	largeBuffers bool
}

var (
	sse2      = machine{features: "+sse2", lanes: 8}
	avx2      = machine{features: "+avx2", lanes: 8}
	avx512f   = machine{features: "+avx2,+avx512f", lanes: 16}
	avx512    = machine{features: "+avx2,+avx512f,+avx512bw", lanes: 16}
	avx2Large = machine{features: "+avx2", lanes: 8, largeBuffers: true}
)

// methodsOf plans the body of a kernel with groups of 64, and returns the method of each access in order.
// The body can use the objects below, the id, and "unknown", which differs between lanes in an unknown way.
func methodsOf(t *testing.T, m machine, body string) (methods []string) {
	t.Helper()
	f := irtest.Parse(t, `func k() {
		object @in global align 4 param 0 buffer
		object @out global align 4 param 1 buffer
		object @shared local size 256 align 4
		object @own private size 64 align 4
	entry:
		id:i64 = globalid[0]
		group:i64 = groupid[0]
		unknown:i64 = mul id, id
		`+strings.ReplaceAll(body, ";", "\n")+`
		return
	}`)[0]
	options := Options{
		Target:       llvm.Target{Features: m.features},
		SmallBuffers: !m.largeBuffers,
		Extents:      slices.Repeat([]uint64{256}, len(f.Objects)),
	}
	p := newPlan(f, simd.NewLayout([3]uint64{64, 1, 1}, m.lanes, 1), options)
	for v := range p.Regions[0].Func.Values {
		if a := p.accesses[v]; a != nil {
			methods = append(methods, a.method.String())
		}
	}
	return methods
}

// read returns a read of some type whose result is used.
func read(name string, t ir.Type, object, offset string) string {
	return fmt.Sprintf("%s:%v = read %s, %s, true; notify[seen] true, %[1]s;", name, t, object, offset)
}

// indexBelow sets "index" to an unknown number below a power of two, and "at" to a multiple of that.
func indexBelow(limit, factor int) string {
	return fmt.Sprintf("index:i64 = and unknown, %d; at:i64 = mul index, %d;", limit-1, factor)
}

// walk returns a loop in which "at" goes through 400 bytes of each work-item's own.
func walk(step int, body string) string {
	return fmt.Sprintf(`row:i64 = mul id, 400; jump loop
		loop:; k:i64 = phi entry: 0, loop: next; at:i64 = add row, k; %s
		next:i64 = add k, %d; more:i1 = ult next, 400; branch more, loop, done; done:`, body, step)
}

func TestMethods(t *testing.T) {
	word := func(object string) string { return read("x", ir.I32, object, "at") }
	const writeByte = "b:i8 = trunc unknown; write @out, at, true, b"
	for _, c := range []struct {
		name    string
		machine machine
		body    string
		want    string
	}{
		{"one address", avx2, "at:i64 = mul group, 4;" + word("@in"), "scalar"},
		{"a write to one address", avx2, "write @out, 8, true, id", "consecutive, 1 elements at [0], shared"},
		{"neighbours", avx2, "at:i64 = mul id, 4;" + word("@in"), "consecutive, 8 elements at [0], prefetch 1"},
		{"neighbours, backwards", avx2, "at:i64 = mul id, -4;" + word("@in"), "consecutive, 8 elements at [-7]"},
		{"neighbours in local memory", avx2, "at:i64 = mul id, 4;" + word("@shared"), "consecutive, 8 elements at [0]"},
		{
			"clamped neighbours", avx2, "i:i64 = umin id, 99; at:i64 = mul i, 4;" + word("@in"),
			"consecutive, 8 elements at [0], prefetch 1",
		},
		{"every other", avx2, "at:i64 = mul id, 8;" + word("@in"), "consecutive, 8 elements at [0 7], prefetch 1"},
		{
			"four components", avx2,
			"at:i64 = mul id, 16; at1:i64 = add at, 4; at2:i64 = add at, 8; at3:i64 = add at, 12;" + word("@in") +
				read("y", ir.I32, "@in", "at1") + read("z", ir.I32, "@in", "at2") + read("w", ir.I32, "@in", "at3"),
			"consecutive, 8 elements at [0 8 16 24], transposed, prefetch 2",
		},
		{"one index of a private array", avx2, "at:i64 = mul group, 4;" + word("@own"), "consecutive, 8 elements at [0]"},
		{"a long stride", avx2, "at:i64 = mul id, 400;" + word("@in"), "scattered"},
		{"a stride that is no multiple of the size", avx2, "at:i64 = mul id, 6;" + word("@in"), "scattered"},
		{
			"an object for each lane", avx2,
			"c:i1 = ult unknown, 9; o:obj = select c, @in, @out; at:i64 = mul id, 4;" + word("o"), "scattered",
		},

		{"a small table", avx512, indexBelow(16, 4) + word("@in"), "in registers, 128 bytes"},
		{"the largest table", avx512, indexBelow(128, 4) + word("@in"), "in registers, 512 bytes"},
		{"a table of a known size", avx512, "at:i64 = mul unknown, 4;" + word("@shared"), "in registers, 256 bytes"},
		{"a table of bytes", avx512, indexBelow(64, 1) + read("x", ir.I8, "@in", "at"), "in registers, 128 bytes"},
		{"a table of bytes without masks", avx512f, indexBelow(64, 1) + read("x", ir.I8, "@in", "at"), "scattered"},
		{"too large a table", avx512, indexBelow(256, 4) + word("@in"), "scattered"},
		{"a misaligned table", avx512, indexBelow(16, 2) + word("@in"), "scattered"},
		{"a table for each lane", avx512, indexBelow(16, 4) + word("@own"), "scattered"},
		{"a table without AVX-512", avx2, indexBelow(16, 4) + word("@in"), "scattered"},

		{"a walk", sse2, walk(4, word("@in")), "streamed, step 4"},
		{"a walk in long steps", avx2, walk(16, word("@in")), "scattered"},
		{"a walk in a large buffer", avx2Large, walk(4, word("@in")), "scattered"},
		{"a walk that writes bytes", avx512, walk(1, writeByte), "streamed, step 1"},
		{"a walk that writes bytes without masks", avx2, walk(1, writeByte), "scattered"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := methodsOf(t, c.machine, c.body); !slices.Equal(got, []string{c.want}) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// Once a kernel has used up a bound, its later accesses get the next best method.
func TestMethodsThatAreSlowToCompileAreBounded(t *testing.T) {
	// The reads lie too far apart, or have offsets too unlike, to form a run.
	reads := func(count int, offset func(i int) string) (body string) {
		for i := range count {
			at := fmt.Sprint("at", i)
			body += fmt.Sprintf("%s:i64 = %s;", at, offset(i)) + read(fmt.Sprint("x", i), ir.I32, "@in", at)
		}
		return body
	}
	far := func(i int) string { return fmt.Sprint("add at, ", 100*(i+1)) }
	small := func(int) string { return "mul index, 4" }
	for _, c := range []struct {
		body          string
		bound         int
		method, after string
	}{
		{walk(4, reads(maxStreams+1, far)), maxStreams, "streamed, step 4", "scattered"},
		{indexBelow(128, 4) + reads(17, small), maxBytesInRegisters / 512, "in registers, 512 bytes", "scattered"},
		{
			"at:i64 = mul id, 4;" + reads(maxPrefetches+1, far), maxPrefetches,
			"consecutive, 16 elements at [0], prefetch 1", "consecutive, 16 elements at [0]",
		},
	} {
		want := append(slices.Repeat([]string{c.method}, c.bound), c.after)
		if got := methodsOf(t, avx512, c.body); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
