package builtins_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/frontend/bitcode"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/dev/testshort"
)

func lower(t *testing.T, source string, options ...string) (*ir.Module, error) {
	t.Helper()
	module, err := bitcode.Import(compile(t, source, options...))
	if err != nil {
		t.Fatal(err)
	}
	return module, builtins.Lower(module, 32, 1024)
}

var (
	attribute   = regexp.MustCompile(`__attribute__\(\(\w+\)\)`)
	declaration = regexp.MustCompile(`(\w+)\s*\(([^()]*)\);`)
	namedParam  = regexp.MustCompile(`(\*|\b(u?(char|short|int|long)|half|float|double)\d*|_t|_flags|_order|_scope)\s*\b\w+$`)
)

// callsOfEveryOverload writes a call for each function in Clang's header, and a parameter for each image and sampler.
func callsOfEveryOverload(t *testing.T, standard string) (calls, opaque []string) {
	t.Helper()
	clang := exec.Command(fmt.Sprint("clang-", llvm.MajorVersion), "-E", "-P", "-x", "cl", standard, "-cl-no-stdinc",
		"--target=spir64", "-U__SPIR__", "-Xclang", "-cl-ext=-all,+"+strings.Join(extensions, ",+"), "-")
	for _, name := range extensions {
		if strings.HasPrefix(name, "cl_") || standard == "-cl-std=CL3.0" {
			clang.Args = append(clang.Args, "-D"+name)
		}
	}
	clang.Stdin = strings.NewReader("#include <opencl-c.h>\n")
	header, err := clang.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range declaration.FindAllStringSubmatch(attribute.ReplaceAllString(string(header), ""), -1) {
		if match[1] == "printf" {
			continue
		}
		var args []string
		for param := range strings.SplitSeq(match[2], ",") {
			param = strings.TrimSpace(param)
			if found := namedParam.FindStringSubmatchIndex(param); found != nil {
				param = param[:found[3]]
			}
			if strings.Contains(param, "image") || strings.Contains(param, "sampler_t") {
				name := strings.ReplaceAll(param, " ", "_") + "_value"
				args, opaque = append(args, name), append(opaque, param+" "+name)
			} else if param != "void" {
				args = append(args, "("+param+")0")
			}
		}
		calls = append(calls, match[1]+"("+strings.Join(args, ", ")+");")
	}
	slices.Sort(opaque)
	return calls, slices.Compact(opaque)
}

func TestEveryOverloadLowersAndIsDefined(t *testing.T) {
	testshort.Skip(t, "it compiles thousands of calls")
	t.Parallel()
	for _, standard := range []string{"-cl-std=CL1.2", "-cl-std=CL3.0"} {
		t.Run(standard, func(t *testing.T) {
			t.Parallel()
			checkEveryOverload(t, standard)
		})
	}
}

func checkEveryOverload(t *testing.T, standard string) {
	t.Helper()
	calls, opaque := callsOfEveryOverload(t, standard)
	if len(calls) < 9500 {
		t.Fatalf("found only %d overloads", len(calls))
	}
	source := "void all_of_them(" + strings.Join(opaque, ", ") + ") {\n" + strings.Join(calls, "\n") + "\n}"
	module, err := lower(t, "kernel "+source, standard)
	if err != nil {
		t.Fatal(err)
	}
	verified := map[*ir.Function]bool{}
	for _, f := range module.Functions {
		if len(f.Blocks) > 0 {
			if err := ir.Verify(f); err != nil {
				t.Error(err)
			}
			continue
		}
		if slices.Contains(f.Params, ir.Ptr) {
			t.Errorf("%s takes a pointer", f.Name)
		}
		if body, err := builtins.Define(f); err != nil {
			t.Error(err)
		} else {
			verifyWithCallees(t, body, verified)
		}
	}
}

func verifyWithCallees(t *testing.T, f *ir.Function, verified map[*ir.Function]bool) {
	t.Helper()
	if verified[f] {
		return
	}
	verified[f] = true
	if err := ir.Verify(f); err != nil || len(f.Blocks) == 0 {
		t.Errorf("%s has %d blocks: %v", f.Name, len(f.Blocks), err)
	}
	for v := range f.Values {
		if v.Op == ir.Call {
			verifyWithCallees(t, v.Aux.(*ir.Function), verified)
		}
		if v.Op == ir.Add && v.Int == ir.SignedArithmetic || v.Pos != nil {
			t.Errorf("%s: %v passes for the user's code", f.Name, v)
		}
	}
}

func TestUndefinedFunctionsAreNamed(t *testing.T) {
	t.Parallel()
	_, err := lower(t, `int missing(int);
__attribute__((overloadable)) int sqrt(int);
int unused(void); int never_called(void) { return unused(); }
kernel void k(global int *p) {
    p[0] = missing(1);
    p[1] = sqrt(p[1]);
}`)
	want := "<program>:5:12: error: the function 'missing' is not defined\n<program>:6:12: error: the function 'sqrt' is not defined"
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestOnlyLibraryFunctionsStayCalls(t *testing.T) {
	t.Parallel()
	module, err := lower(t, `kernel void k(global float4 *p, global int4 *n) {
    p[0] = select(clamp(p[1], 0.0f, 1.0f), shuffle(fabs(p[2]), (uint4)(1)), n[0]) * sqrt(dot(p[3], p[3]));
    n[1] = rotate(mad24(n[2], n[3], abs(n[4]).x), convert_int4(p[4]));
    p[5] = exp(p[5]) + native_exp(p[6].x) + frexp(p[7], n);
    n[5] = convert_int4_sat(p[8]);
}`)
	if err != nil {
		t.Fatal(err)
	}
	var declared []string
	for _, f := range module.Functions {
		if len(f.Blocks) == 0 {
			declared = append(declared, fmt.Sprintf("%s%v %v", f.Name, f.Params, f.Results))
		}
	}
	want := []string{"_Z3expf[f32] [f32]", "_Z10native_expf[f32] [f32]", "_Z5frexpfPi[f32] [f32 i32]", "_Z15convert_int_satf[f32] [i32]"}
	if !slices.Equal(declared, want) {
		t.Errorf("got %q, want %q", declared, want)
	}
}

func TestAccessesOfBuiltInFunctions(t *testing.T) {
	t.Parallel()
	for statement, want := range map[string]ir.Extent{
		"vload3(1, f);":                                  {Size: 12, Align: 4, Mode: ir.Reads},
		"vstore8((float8)1, 1, f);":                      {Size: 32, Align: 4, Mode: ir.Writes},
		"vload_half4(1, (global half *)f);":              {Size: 8, Align: 2, Mode: ir.Reads},
		"vstorea_half3((float3)1, 1, (global half *)f);": {Size: 6, Align: 8, Mode: ir.Writes},
		"sincos((float3)1, (global float3 *)f);":         {Size: 12, Align: 16, Mode: ir.Writes},
		"atomic_xchg(f, 1.0f);":                          {Size: 4, Align: 4, Mode: ir.Reads | ir.Writes | ir.Atomically},
	} {
		module, err := lower(t, "kernel void k(global float *f) {\n"+statement+"\n}")
		if err != nil {
			t.Fatal(err)
		}
		var got []ir.Extent
		for v := range module.Functions[0].Values {
			if extent, ok := v.Aux.(ir.Extent); ok && extent.Space == ir.Global && v.Pos.Line == 2 {
				got = append(got, extent)
			}
		}
		if want.Space = ir.Global; !slices.Equal(got, []ir.Extent{want}) {
			t.Errorf("%s: got %+v, want %+v", statement, got, want)
		}
	}
}
