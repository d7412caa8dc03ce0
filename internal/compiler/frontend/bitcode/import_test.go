package bitcode_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"clinic/internal/compiler/frontend/bitcode"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/cache/cachetest"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

func tryImport(t *testing.T, source string) (*ir.Module, error) {
	t.Helper()
	output, err := openclc.Compile(openclc.Input{Source: source, Extensions: []string{"cl_khr_fp64"}})
	if err != nil {
		t.Fatalf("%v\n%s", err, output.Log)
	}
	return bitcode.Import(output.Bitcode)
}

func mustImport(t *testing.T, source string) *ir.Module {
	t.Helper()
	module, err := tryImport(t, source)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range module.Functions {
		if err := ir.Verify(f); err != nil {
			t.Fatal(err)
		}
	}
	return module
}

// checkLines compares the comment that ends each line with what describe says of the line's values.
func checkLines(t *testing.T, source string, describe func(v *ir.Value) string) {
	t.Helper()
	got := map[int][]string{}
	for v := range mustImport(t, source).Functions[0].Values {
		if text := describe(v); text != "" {
			got[v.Pos.Line] = append(got[v.Pos.Line], text)
		}
	}
	for i, line := range strings.Split(source, "\n") {
		if _, want, _ := strings.Cut(line, "// "); strings.Join(got[i+1], ", ") != want {
			t.Errorf("%s: got %q", strings.TrimSpace(line), got[i+1])
		}
	}
}

// describeAccess gives an access to global memory as its mode and its bytes from the pointer.
func describeAccess(v *ir.Value) string {
	extent, ok := v.Aux.(ir.Extent)
	if !ok || extent.Space != ir.Global {
		return ""
	}
	mode, start := map[ir.Mode]string{ir.Reads: "read", ir.Writes: "write"}[extent.Mode], uint64(0)
	for pointer := v.Args[0]; pointer.Op == ir.PtrAdd; pointer = pointer.Args[0] {
		if pointer.Args[1].Op != ir.Const {
			return fmt.Sprintf("%s %d somewhere", mode, extent.Size)
		}
		start += pointer.Args[1].Int
	}
	return fmt.Sprintf("%s %d-%d", mode, start, start+extent.Size)
}

func TestAccessesAreThoseOfTheSource(t *testing.T) {
	checkLines(t, `typedef struct { char c; int n; } Pair;
kernel void k(global float4 *p, global float3 *q, global int2 *r, global Pair *s, float4 v, int n) {
    *p = v;                        // write 0-16
    *q = v.xyz;                    // write 0-12
    v.xyz = *q;                    // read 0-12
    p->y = 1;                      // write 4-8
    p->zw = v.xy;                  // write 8-16
    p->zw = 1;                     // write 8-16
    p->wx = v.xy;                  // write 0-4, write 12-16
    p->wzyx = v;                   // write 0-16
    p->hi.x = 1;                   // write 8-12
    p->odd += v.xy;                // read 4-8, read 12-16, write 4-8, write 12-16
    p->x++;                        // read 0-4, write 0-4
    p->x = p->y;                   // read 4-8, write 0-4
    q->hi = v.xy;                  // write 8-12
    v.xy = q->hi;                  // read 8-12
    v.x = p->zw.y;                 // read 12-16
    v = (float4)(p->xy, 0, 0);     // read 0-8
    v = (float4)(p->x, 0, p->w, 0); // read 0-4, read 12-16
    *p = p->xxzw;                  // read 0-4, read 8-16, write 0-16
    (*p)[2] = 1;                   // write 8-12
    (*p)[n] = 1;                   // write 4 somewhere
    (*p)[n] *= 2;                  // read 4 somewhere, write 4 somewhere
    v.x = (*p)[n + 1];             // read 4 somewhere
    v.x = (*p)[n++];               // read 4 somewhere
    v.x = (*p)[get_local_id(0)];   // read 4 somewhere
    r->y /= n;                     // read 4-8, write 4-8
    *p;                            // read 0-16
    s[1] = s[0];                   // read 0-8, write 8-16
}`, describeAccess)
}

func TestArraysInsideStructsAreNarrowed(t *testing.T) {
	checkLines(t, `typedef struct { int first[4]; char name[3]; int grid[2][2]; char tail[3]; } Record;
typedef struct __attribute__((aligned(64))) { int n; char last[5]; } Padded;
typedef struct { Record inner; int after; } Outer;
typedef union { int words[2]; char bytes[16]; } Both;
constant Record table[2] = {{{1}}};
kernel void k(global Record *r, global Padded *p, global Both *b, global void *raw, int i) {
    local Outer shared;
    struct { char a[2]; char b[2]; } anonymous;
    r->first[i] = 1;               // first 16
    r[i].name[1] = 1;              // name 3
    r->grid[i][i] = 1;             // grid 16, row 8
    r->tail[i] = 1;                // tail 3
    p->last[i] = 1;                // last 5
    b->words[i] = 1;
    anonymous.a[i] = anonymous.b[i]; // b 2, a 2
    shared.inner.first[i] = 1;     // first 16
    shared.inner.first[7] = 1;     // first 16
    shared.inner.grid[0][i] = 1;   // grid 16
    i = table[0].first[i];         // first 16
    i = table[1].first[i];         // first 16
    i = table[i].name[0];          // name 3
    i = ((local int *)&shared)[i];
    ((global struct Cast { char x[2], y; } *)raw)->x[i] = 1; // x 2
}`, func(v *ir.Value) string {
		if v.Op != ir.Narrow {
			return ""
		}
		if v.Aux == (ir.Member{}) {
			return fmt.Sprint("row ", v.Int)
		}
		return fmt.Sprint(v.Aux.(ir.Member).Name, " ", v.Int)
	})
}

func TestBugsInConstantsAreNotFolded(t *testing.T) {
	checkLines(t, `kernel void k(global int *p, int n, uint u) {
    *p = 1 / 0;       // sdiv
    *p = 1u % 0u;     // udiv
    *p = n / 0;       // sdiv
    *p = INT_MAX + 1; // signed add
    *p = 1e30f;       // ftos
    *p = -n * 2;      // signed sub, signed mul
    *p = u + 1;       // add
    *p = 6 / 2;
}`, func(v *ir.Value) string {
		switch {
		case v.Op == ir.Call || v.Op == ir.Branch || v.Op.IsArithmetic() && v.Int == 0:
			return v.Op.String()
		case v.Op.IsArithmetic():
			return "signed " + v.Op.String()
		}
		return ""
	})
}

func TestLeavingAScopeAddsNoBranch(t *testing.T) {
	checkLines(t, `kernel void k(global int *p) {
    for (int i = 0; i < 9; i++) { // branch
        int a = p[i];
        if (a == 1) continue;     // branch
        {
            int b = a;
            if (b == 2) break;    // branch
            if (b == 3) return;   // branch
        }
        p[i] = a;
    }
    switch (*p) { case 1: case 2: *p = 1; case 3: default: *p = 2; } // branch, branch
}`, func(v *ir.Value) string { return map[ir.Op]string{ir.Branch: "branch"}[v.Op] })
}

func TestVariablesLiveFromTheirDeclarations(t *testing.T) {
	checkLines(t, `kernel void k(int n) { // n int 4
    while (n--) {
        uint3 v;              // v uint3 16
        struct Node { struct Node *next; } node; // node Node 8
    }
}`, func(v *ir.Value) string {
		if o, _ := v.Aux.(*ir.Object); v.Op == ir.Begin && o.Pos.Line == v.Pos.Line {
			return fmt.Sprint(o.Name, " ", o.Type.Name, " ", o.Size)
		}
		return ""
	})
}

func TestSignature(t *testing.T) {
	kernels := mustImport(t, `typedef struct { char c; long n; } Pair;
kernel __attribute__((reqd_work_group_size(8, 2, 1), vec_type_hint(uint4)))
void k(global const float4 *restrict in, local volatile unsigned int *scratch, constant Pair *table, float3 v, Pair pair) {}
kernel void l() { k(0, 0, 0, 0, (Pair){0}); }`).Kernels
	want := ir.Signature{
		Name: "k", Pos: &ir.Pos{File: openclc.SourceName, Line: 3, Function: "k"},
		RequiredGroupSize: [3]uint64{8, 2, 1}, Attributes: "reqd_work_group_size(8,2,1) vec_type_hint(uint4)",
		Params: []*ir.Param{
			{Index: 0, Name: "in", Kind: ir.BufferParam, Space: ir.Global, TypeName: "float4*", Qualifiers: "restrict const"},
			{Index: 1, Name: "scratch", Kind: ir.LocalParam, Space: ir.Local, TypeName: "uint*", Qualifiers: "volatile"},
			{Index: 2, Name: "table", Kind: ir.BufferParam, Space: ir.Constant, TypeName: "Pair*", Qualifiers: "const"},
			{Index: 3, Name: "v", Size: 16, TypeName: "float3"},
			{Index: 4, Name: "pair", Size: 16, TypeName: "Pair"},
		},
	}
	if difference := cmp.Diff(want, kernels[0].Signature, cmpopts.IgnoreFields(ir.Param{}, "Type")); difference != "" || len(kernels) != 2 {
		t.Errorf("%d kernels; -want +got:\n%s", len(kernels), difference)
	}
	var types []string
	for v := range kernels[0].Entry.Values {
		if o, ok := v.Aux.(*ir.Object); ok {
			types = append(types, o.Type.Name)
		}
		if v.Pos != nil {
			t.Errorf("%v would show in a stack", v)
		}
	}
	if want := []string{"float4", "unsigned int", "Pair", "float3", "Pair"}; !slices.Equal(types, want) {
		t.Errorf("the objects hold %q, want %q", types, want)
	}
}

func TestInitialContents(t *testing.T) {
	module := mustImport(t, `constant short numbers[3] = {1, -2};
constant struct { float f; constant short *p; } linked = {1, &numbers[2]};
kernel void k(global float *out) { *out = linked.f + *linked.p; }`)
	for v := range module.Functions[0].Values {
		if o, ok := v.Aux.(*ir.Object); ok && o.Name == "linked" {
			link := o.Links[0]
			got := fmt.Sprintf("%x, at %d %s+%d %x", o.Data[:4], link.At, link.Target.Name, link.Offset, link.Target.Data)
			if want := "0000803f, at 8 numbers+4 0100feff0000"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
			return
		}
	}
	t.Error("the variable is gone")
}

func TestRefusalsNameTheCauseAndTheLine(t *testing.T) {
	for source, want := range map[string]string{
		"kernel void k(global long *p) {\n*p = (_BitInt(7))*p; }":                ":2:6: error: integers of 7 bits are not supported",
		"extern constant int elsewhere;\nkernel void k() { int n = elsewhere; }": ":2:27: error: the variable 'elsewhere' is declared but not defined",
		"kernel void k(global int *p) {\n__sync_fetch_and_add(p, 1); }":          ":2:1: error: this operation is not supported: %1 = atomicrmw add",
		"kernel void k(global uint *p) {\n*p = __builtin_readcyclecounter(); }":  ":2:6: error: the intrinsic function 'llvm.readcyclecounter' is not supported",
	} {
		if _, err := tryImport(t, source); err == nil || !strings.HasPrefix(err.Error(), openclc.SourceName+want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, data := range []string{"", "BC\xc0\xde and then nonsense"} {
		if _, err := bitcode.Import([]byte(data)); err == nil {
			t.Errorf("%q passes for bitcode", data)
		}
	}
}

func TestImagesAndVariablesOfAProgram(t *testing.T) {
	const source = `typedef image2d_array_t layers;
kernel void k(layers in, write_only image1d_t out, sampler_t sampler) {}
#if __OPENCL_C_VERSION__ > 120
int unused[3]; constant long elsewhere = 1;
#endif`
	for options, want := range map[string]string{
		"":              "false 0",
		"-cl-std=CL2.0": "true 12",
		"-cl-std=CL2.0 -cl-uniform-work-group-size": "false 12",
	} {
		output, err := openclc.Compile(openclc.Input{Source: source, Options: options})
		if err != nil {
			t.Fatalf("%v\n%s", err, output.Log)
		}
		module, err := bitcode.Import(output.Bitcode)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(module.Kernels[0].NonUniform, module.GlobalSize); got != want {
			t.Errorf("%q: got %s, want %s", options, got, want)
		}
		params := []*ir.Param{
			{Name: "in", Kind: ir.ImageParam, Space: ir.Global, TypeName: "layers", ImageType: "image2d_array_t", Access: ir.Reads},
			{Index: 1, Name: "out", Kind: ir.ImageParam, Space: ir.Global, TypeName: "image1d_t", ImageType: "image1d_t", Access: ir.Writes},
			{Index: 2, Name: "sampler", Kind: ir.SamplerParam, Size: 8, TypeName: "sampler_t"},
		}
		if difference := cmp.Diff(params, module.Kernels[0].Params); difference != "" {
			t.Error(difference)
		}
	}
}

func TestUnclaimedPartsOfVersion2AreRefused(t *testing.T) {
	for source, want := range map[string]string{
		"kernel void k(read_only pipe int p) {}":                    "this device has no pipes",
		"kernel void k(queue_t q) {}":                               "this device has no device-side enqueue",
		"kernel void k() { int (^b)(void) = ^{ return 1; }; }":      "this device has no blocks",
		"kernel void k(int n) { int (^b)(void) = ^{ return n; }; }": "this device has no blocks",
	} {
		output, err := openclc.Compile(openclc.Input{Source: source, Options: "-cl-std=CL2.0"})
		if err == nil {
			_, err = bitcode.Import(output.Bitcode)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s\n%s", err, want, output.Log)
		}
	}
}
