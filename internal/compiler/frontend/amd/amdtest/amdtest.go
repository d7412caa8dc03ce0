// Package amdtest compares programs in AMD's assembly languages with the same computations in OpenCL C.
package amdtest

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
)

// The launch. Its three arguments are buffers of uint4: the inputs, three for each work-item;
// the results, one for each work-item in each case; and a cell for each work-item to use as it likes.
const (
	Items     = 128
	groupSize = 32
	// CaseSize is the bytes of one case's results.
	CaseSize = 16 * Items
)

// A Case is one computation, written both in assembly and in OpenCL C.
type Case struct {
	Name     string
	Assembly string
	// C is statements that set r, a uint4 of zeros, from the inputs: uint4 i, float4 f and double2 g.
	C string
}

// Lanewise returns statements that compute an expression in each lane. In the expression, a is that lane of i, and
// b, c and d are the following lanes, in rotation. x, y and z are taken from f in the same way.
func Lanewise(expression string) string {
	return `for (int n = 0; n < 4; n++) {
		uint a = i[n], b = i[(n + 1) % 4], c = i[(n + 2) % 4], d = i[(n + 3) % 4];
		float x = f[n], y = f[(n + 1) % 4], z = f[(n + 2) % 4];
		r[n] = bits(` + expression + `);
	}`
}

// Update returns statements that model an atomic operation on a word that starts as i.x. The expression gives the
// new value from the old one, m, and the operands a and b. The new value goes to r.y, and the old one to r.x if
// result is true.
func Update(expression string, result bool) string {
	statements := "uint m = i.x, a = i.y, b = i.z; r.y = " + expression + ";"
	if result {
		statements += "r.x = m;"
	}
	return statements
}

const prelude = `
#define OVERLOAD __attribute__((overloadable))
OVERLOAD uint bits(uint x) { return x; }
OVERLOAD uint bits(int x) { return x; }
OVERLOAD uint bits(float x) { return as_uint(x); }
#define TRUTH(x) ((x) ? ~0u : 0u)
#define S(x) as_int(x)
#define LOW24(x) (S(x << 8) >> 8)
float legacy(float x, float y) { return x == 0 || y == 0 ? 0 : x * y; }
float unfused(float x, float y) { return x + y; }
float finite(float x) { return isinf(x) ? copysign(FLT_MAX, x) : x; }
uint field(uint word, uint offset, uint width, bool sign) {
	offset &= 31, width &= 31;
	if (width == 0) return 0;
	if (offset + width >= 32) return sign ? S(word) >> offset : word >> offset;
	word <<= 32 - width - offset;
	return sign ? S(word) >> (32 - width) : word >> (32 - width);
}
uint reversed(uint x) { uint r = 0; for (int n = 0; n < 32; n++) r |= (x >> n & 1) << (31 - n); return r; }
`

func source(cases []Case) string {
	var text strings.Builder
	text.WriteString(prelude + `kernel void cases(global uint4 *in, global uint4 *out, global uint4 *cells) {
		size_t id = get_global_id(0);
		uint4 i = in[3 * id]; float4 f = as_float4(in[3 * id + 1]); double2 g = as_double2(in[3 * id + 2]);`)
	for n, c := range cases {
		fmt.Fprintf(&text, "\n{ uint4 r = 0; %s\nout[%d + id] = r; }", c.C, n*Items)
	}
	return text.String() + "}"
}

// inputs returns the input buffer: a fixed random mixture of edge cases and ordinary values.
func inputs() (data []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	integers := []uint32{
		0, 0, 1, 2, 3, 8, 31, 32, 33, 0x80, 0x8000, 0x800000, math.MaxInt32, 1 << 31, math.MaxUint32, math.MaxUint32,
	}
	reals := []float64{
		0, 0, math.Copysign(0, -1), 1, 1, -1, 0.5, 2.5, -3.5, 1e10, -1e-3, math.Inf(1), math.Inf(-1), math.NaN(),
	}
	anyReal := func() float64 {
		if random.IntN(2) == 0 {
			return 300 * random.NormFloat64()
		}
		return reals[random.IntN(len(reals))]
	}
	for range Items {
		for range 4 {
			choices := append(slices.Clip(integers), random.Uint32())
			data = binary.LittleEndian.AppendUint32(data, choices[min(random.IntN(24), len(integers))])
		}
		for range 4 {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(anyReal())))
		}
		for range 2 {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(anyReal()))
		}
	}
	return data
}

// run returns the results. The checks must find nothing.
func run(t *testing.T, code []byte, chosen options.Engine, checks options.Checks, cases int) []byte {
	t.Helper()
	settings := kernel.Settings{Checks: checks, Engine: chosen, Threads: 2, WavefrontSize: groupSize}
	program, err := kernel.Load(code, settings)
	if err != nil {
		t.Fatal(err)
	}
	defer program.Release()
	grid := engine.Grid{Dimensions: 1, Global: [3]uint64{Items, 1, 1}, Local: [3]uint64{groupSize, 1, 1}}
	launch := &kernel.Launch{Grid: grid}
	out := make([]byte, cases*CaseSize)
	for _, bytes := range [][]byte{inputs(), out, make([]byte, CaseSize)} {
		view := &memory.View{Allocation: memory.Adopt(bytes), Size: uint64(len(bytes))}
		launch.Args = append(launch.Args, kernel.Arg{Buffer: view})
	}
	result, err := program.Kernels[0].Run(launch)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range result.Findings {
		t.Errorf("%s: line %d: %s", chosen, f.Place().Line, f.Message)
	}
	return out
}

// Compare runs each family of cases as one program, and returns the program that has them all.
func Compare(t *testing.T, program func([]Case) string, families map[string][]Case) string {
	t.Helper()
	var all []Case
	for name, cases := range families {
		all = append(all, cases...)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			compare(t, program(cases), cases)
		})
	}
	return program(all)
}

// compare runs a program on both engines, or under -short on the interpreter.
// It must give the bits that OpenCL C gives.
func compare(t *testing.T, program string, cases []Case) {
	t.Helper()
	want := run(t, kerneltest.Compile(t, source(cases), ""), options.Interp, 0, len(cases))
	checksByEngine := map[options.Engine]options.Checks{
		options.Interp: options.Bounds | options.Races | options.Uninit | options.Sync,
	}
	if !testing.Short() {
		checksByEngine[options.JIT] = 0 // hundreds of checked accesses would take long to compile
	}
	for chosen, checks := range checksByEngine {
		got := run(t, []byte(program), chosen, checks, len(cases))
		for n, c := range cases {
			for at := n * CaseSize; at < (n+1)*CaseSize; at += 4 {
				x, y := binary.LittleEndian.Uint32(got[at:]), binary.LittleEndian.Uint32(want[at:])
				if x != y && (!isPlainNaN(x) || !isPlainNaN(y)) {
					item := at % CaseSize / 16
					t.Errorf("%s: %s gives %#x in lane %d, and OpenCL C %#x, from %x",
						chosen, c.Name, x, at/4%4, y, inputs()[48*item:][:48])
					break
				}
			}
		}
	}
}

// isPlainNaN reports whether bits are the NaN that arithmetic produces, as a float or as the high word of a double.
// Its sign is unspecified, and is ignored.
func isPlainNaN(bits uint32) bool { return bits<<1 == 0xff800000 || bits<<1 == 0xfff00000 }

// Sorted returns a case for each entry of a table, in the order of the names.
func Sorted(table map[string]string, build func(name, expression string) Case) (cases []Case) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		cases = append(cases, build(name, table[name]))
	}
	return cases
}

// Fuzz feeds a front end with texts. The front end may refuse them, but any IR that it returns must pass the
// verifier.
func Fuzz(f *testing.F, translate func([]byte) (*ir.Module, error), seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if module, err := translate(text); err == nil {
			if err := ir.Verify(module.Kernels[0].Entry); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// Refusals checks that each text in the map is refused with a message that contains its key.
func Refusals(t *testing.T, translate func([]byte) (*ir.Module, error), texts map[string]string) {
	t.Helper()
	for want, text := range texts {
		if _, err := translate([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

// Updates gives the new value of the word m after each atomic operation, as an expression for Update. The keys are
// the operations' names in a VLIW listing.
var Updates = map[string]string{
	"ADD": "m + a", "SUB": "m - a", "RSUB": "a - m", "AND": "m & a", "OR": "m | a", "XOR": "m ^ a", "MSKOR": "m & ~a | b",
	"MIN_INT": "min(S(m), S(a))", "MAX_INT": "max(S(m), S(a))", "MIN_UINT": "min(m, a)", "MAX_UINT": "max(m, a)",
	"INC": "m >= a ? 0 : m + 1", "DEC": "m == 0 || m > a ? a : m - 1", "XCHG": "a", "CMP_XCHG": "m == a ? b : m",
}

// Table returns a case for each piece of assembly, which the table pairs with its OpenCL C.
func Table(table map[string]string) []Case {
	return Sorted(table, func(assembly, c string) Case { return Case{assembly, assembly, c} })
}
