package clsource_test

import (
	"regexp"
	"strings"
	"sync"
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/cache/cachetest"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/clsource"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

var grid = engine.Grid{Dimensions: 1, Global: [3]uint64{64, 1, 1}, Local: [3]uint64{8, 1, 1}}

var full = clsource.Dialect{Doubles: true, LongAtomics: true}

// printed prints a kernel for the grid, and for buffers of 4096 bytes.
func printed(t *testing.T, body string, dialect clsource.Dialect) (k *clsource.Kernel, err error) {
	t.Helper()
	source := "kernel void k(global float *out, global const float *in, global const int *at) { int i = get_global_id(0); " + body + " }"
	program, err := kernel.Load(kerneltest.Compile(t, source, ""), kernel.Settings{Checks: options.AllChecks})
	if err != nil {
		t.Fatal(err)
	}
	launch := &kernel.Launch{Grid: grid}
	for range program.Kernels[0].Params {
		launch.Args = append(launch.Args, kernel.Arg{Buffer: &memory.View{Allocation: memory.Adopt(make([]byte, 4096)), Size: 4096}})
	}
	loaded := program.Kernels[0]
	build, err := loaded.Build(loaded.RecipeFor(launch).ForVendor())
	if err != nil {
		t.Fatal(err)
	}
	bound := build.Bind(launch)
	defer bound.Close()
	template := clsource.NewTemplate(loaded.Function(), build.Function)
	views := bound.Views()
	return template.Print(template.Prove(&bound.Launch), clsource.ShapeOf(&bound.Grid, views), views, dialect)
}

// TestText guards what makes a kernel fast on a GPU, or right only there. Package offload runs the text.
func TestText(t *testing.T) {
	for _, c := range []struct {
		body    string
		dialect clsource.Dialect
		counts  map[string]int
	}{
		{"out[i] = sin(in[i]) + rsqrt(in[i]);", full, map[string]int{`tally\(`: 0, `= sin\(`: 1, `rsqrt\(`: 1, `restrict passed`: 1}},
		{"out[i] = 1 / sqrt(in[i]);", clsource.Dialect{ExactDivision: true}, map[string]int{`rsqrt`: 0, `\) / v`: 1}},
		{"out[i] = in[at[i]];", full, map[string]int{`tally\(`: 1}},
		{"((global float4 *)out)[i] = ((global float4 *)in)[i].xyzz;", full, map[string]int{`float4 \*\)`: 2, `any_float`: 0}},
		{"vstore4(1, 0, out + 5 * i);", full, map[string]int{`% 16 == 0`: 1, `float4 \*\)`: 1, `any_float`: 4}},
		{"out[i * 3 + 1] = 64 / (i + 1);", full, map[string]int{`\(int\)v\d+ \* \(int\)3U`: 1, `\?`: 0}},
		{"volatile local float t[9]; t[i % 8] = 1; out[i] = t[i % 8 + 1];", full, map[string]int{`volatile __local`: 2}},
		{"out[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); mem_fence(CLK_LOCAL_MEM_FENCE);", full, map[string]int{`FENCE_DEVICE`: 1, `mem_fence`: 1}},
		{"out[i] = in[i] * 0.1;", clsource.Dialect{}, map[string]int{`lacks cl_khr_fp64`: 1}},
		{"out[i] = in[at[i]];", clsource.Dialect{}, map[string]int{`lacks cl_khr_int64_base_atomics`: 1}},
	} {
		var text string
		if k, err := printed(t, c.body, c.dialect); err != nil {
			text = err.Error()
		} else {
			_, text, _ = strings.Cut(k.Source, "__kernel")
		}
		for pattern, want := range c.counts {
			if got := len(regexp.MustCompile(pattern).FindAllString(text, -1)); got != want {
				t.Errorf("%s: %d of %s, want %d, in\n%s", c.body, got, pattern, want, text)
			}
		}
	}
}

// FuzzLog decodes what a faulty driver may return.
func FuzzLog(f *testing.F) {
	f.Add([]byte{1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1})
	f.Add([]byte{0, 0, 0, 0, 0, 0, 0, 0, 3})
	var (
		once sync.Once
		k    *clsource.Kernel
		err  error
	)
	f.Fuzz(func(t *testing.T, start []byte) {
		if once.Do(func() { k, err = printed(t, `printf("%f", in[at[i]]);`, full) }); err != nil {
			t.Fatal(err)
		}
		size, _ := k.Used(append(start, make([]byte, clsource.HeaderSize)...))
		if size > k.Size() {
			t.Fatalf("%d bytes of %d are used", size, k.Size())
		}
		if size == 0 || size > 1<<14 { // more zeros would only take longer
			return
		}
		log := make([]byte, size)
		copy(log, start)
		said, _ := k.Decode(log, &grid)
		for _, s := range said {
			if s.First.Group >= grid.GroupCount() || len(s.Args) != len(s.Notify.Args)-1 {
				t.Errorf("decoded %+v", s)
			}
		}
	})
}
