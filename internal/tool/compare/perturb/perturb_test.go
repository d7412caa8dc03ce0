package perturb_test

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"clinic/internal/compiler/frontend"
	"clinic/internal/core/cache/cachetest"
	"clinic/internal/core/options"
	_ "clinic/internal/dev/testinstall" // these tests compile kernels
	"clinic/internal/exec/kernel"
	"clinic/internal/tool/compare/perturb"
	"clinic/internal/tool/sim/simtest"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

// results rewrites a kernel that computes an expression of x, and returns its value in each of 20 runs.
func results(t *testing.T, expression, x string, allowed perturb.Options) (perturb.Variation, []float32) {
	t.Helper()
	source := "kernel void k(global float *out, float x) { *out = " + expression + "; }"
	file, err := simtest.Load(t, options.Interp, "k.cl", source, "k.cl k 1 1 1 1 1 1 <size=4> 0 <size=4> "+x)
	if err != nil {
		t.Fatal(err)
	}
	module, err := frontend.Import(file.Program.Code)
	if err != nil {
		t.Fatal(err)
	}
	variation := perturb.Rewrite(module.Kernels[0], allowed)
	program, err := kernel.LoadModule(module, kernel.Settings{Engine: options.Interp, Threads: 1, WavefrontSize: 32})
	if err != nil {
		t.Fatal(err)
	}
	defer program.Release()
	var values []float32
	for run := range 20 {
		args := append(slices.Clone(file.Args), kernel.Arg{Value: perturb.Seed(run)})
		if _, err := program.Kernels[0].Run(&kernel.Launch{Grid: file.Grid, Args: args}); err != nil {
			t.Fatal(err)
		}
		values = append(values, math.Float32frombits(binary.LittleEndian.Uint32(args[0].Buffer.Allocation.Bytes())))
	}
	return variation, values
}

func TestErrorsHaveTheAllowedSize(t *testing.T) {
	// Each expression is exactly 1, above which a unit in the last place is 2^-23.
	for _, c := range []struct {
		expression, x string
		ulps          float64
	}{
		{"exp(x)", "0", 3},
		{"cos(x)", "0", 4},
		{"pow(x, x)", "1", 16},
		{"1 / x", "1", 3},
		{"half_exp(x)", "0", 8192},
	} {
		variation, values := results(t, c.expression, c.x, perturb.Options{})
		if variation != perturb.Inexact {
			t.Errorf("%s has the variation %d", c.expression, variation)
		}
		for run, value := range values {
			want := c.ulps
			if run >= 4 {
				want *= 4
			}
			if got := math.Abs(float64(value)-1) * 0x1p23; got != want {
				t.Errorf("in run %d, %s is off by %v ULP, and should be by %v", run, c.expression, got, want)
			}
		}
		if slices.Min(values) > 1 || slices.Max(values) < 1 {
			t.Errorf("all errors of %s have the same sign", c.expression)
		}
	}
}

func TestOnlyWhatIsAllowedVaries(t *testing.T) {
	for _, c := range []struct {
		expression, x string
		allowed       perturb.Options
		variation     perturb.Variation
		varies        bool
	}{
		{"x + 1", "0.1", perturb.Options{Contract: true}, perturb.Exact, false},
		{"x + 1", "0.1", perturb.Options{Reassociate: true}, perturb.Inexact, true},
		{"x * x", "0.1", perturb.Options{}, perturb.Exact, false},
		{"x * x", "0.1", perturb.Options{Contract: true}, perturb.Inexact, true},
		{"x * x", "3", perturb.Options{Contract: true}, perturb.Inexact, false}, // this product is not rounded
		{"x + x", "1e-40", perturb.Options{Flush: true}, perturb.EdgeCases, true},
		{"x + x", "1e-30", perturb.Options{Flush: true}, perturb.EdgeCases, false},
		{"x * x", "1e30", perturb.Options{FiniteOnly: true}, perturb.EdgeCases, true},
		{"clamp(0.0f, x, 2.0f)", "1", perturb.Options{}, perturb.EdgeCases, false},
		{"clamp(0.0f, x, 2.0f)", "3", perturb.Options{}, perturb.EdgeCases, true},
		{"mul24((int)x, 2)", "8388607", perturb.Options{}, perturb.EdgeCases, false},
		{"mul24((int)x, 2)", "8388608", perturb.Options{}, perturb.EdgeCases, true},
	} {
		variation, values := results(t, c.expression, c.x, c.allowed)
		if varies := slices.Min(values) != slices.Max(values); variation != c.variation || varies != c.varies {
			t.Errorf("%+v: the variation is %d, and the values are %v", c, variation, values)
		}
	}
}
