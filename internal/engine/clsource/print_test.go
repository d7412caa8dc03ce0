package clsource_test

import (
	"fmt"
	"regexp"
	"testing"

	"clinic/internal/cache/cachetest"
	"clinic/internal/engine"
	"clinic/internal/engine/clsource"
	"clinic/internal/ir"
	"clinic/internal/kernel"
	"clinic/internal/kernel/kerneltest"
	"clinic/internal/memory"
	"clinic/internal/options"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

// printed returns the text, or the refusal, for 64 work-items and buffers of 4096 bytes.
func printed(t *testing.T, body string, dialect clsource.Dialect) (text string) {
	t.Helper()
	source := "kernel void k(global float *out, global const float *in, global const int *at) { int i = get_global_id(0); " + body + " }"
	program, err := kernel.Load(kerneltest.Compile(t, source, ""), kernel.Settings{Checks: options.AllChecks})
	if err != nil {
		t.Fatal(err)
	}
	launch := &kernel.Launch{Grid: engine.Grid{Dimensions: 1, Global: [3]uint64{64, 1, 1}, Local: [3]uint64{8, 1, 1}}}
	for _, param := range program.Kernels[0].Params {
		if param.Kind == ir.BufferParam {
			launch.Args = append(launch.Args, kernel.Arg{Buffer: &memory.View{Allocation: memory.Adopt(make([]byte, 4096)), Size: 4096}})
		}
	}
	_, err = program.Kernels[0].RunForeign(launch, func(v *kernel.Visit) error {
		template := clsource.NewTemplate(v.Source, v.Checked)
		k, err := template.Print(template.Prove(v.Launch), clsource.ShapeOf(&v.Grid, v.Views), v.Views, dialect)
		if err == nil {
			text = k.Source[regexp.MustCompile(`__kernel`).FindStringIndex(k.Source)[0]:]
		}
		return err
	})
	if err != nil {
		return fmt.Sprint(err)
	}
	return text
}

// TestText guards what makes a kernel fast on a GPU, or right only there. Package offload runs the text.
func TestText(t *testing.T) {
	full := clsource.Dialect{Doubles: true, LongAtomics: true}
	for _, c := range []struct {
		body    string
		dialect clsource.Dialect
		counts  map[string]int
	}{
		{"out[i] = sin(in[i]) + rsqrt(in[i]);", full, map[string]int{`tally\(`: 0, `= sin\(`: 1, `rsqrt\(`: 1, `restrict passed`: 1}},
		{"out[i] = 1 / sqrt(in[i]);", clsource.Dialect{ExactDivision: true}, map[string]int{`rsqrt`: 0, ` / `: 1}},
		{"out[i] = in[at[i]];", full, map[string]int{`tally\(`: 1}},
		{"((global float4 *)out)[i] = ((global float4 *)in)[i].xyzz;", full, map[string]int{`float4 \*\)`: 2, `any_float`: 0}},
		{"vstore4(1, 0, out + 5 * i);", full, map[string]int{`% 16 == 0`: 1, `float4 \*\)`: 1, `any_float`: 4}},
		{"out[i * 3 + 1] = 64 / (i + 1);", full, map[string]int{`\(int\)v\d+ \* \(int\)3U`: 1, `\?`: 0}},
		{"volatile local float t[9]; t[i % 8] = 1; out[i] = t[i % 8 + 1];", full, map[string]int{`volatile __local`: 2}},
		{"out[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); mem_fence(CLK_LOCAL_MEM_FENCE);", full, map[string]int{`FENCE_DEVICE`: 1, `mem_fence`: 1}},
		{"out[i] = in[i] * 0.1;", clsource.Dialect{}, map[string]int{`lacks cl_khr_fp64`: 1}},
		{"out[i] = in[at[i]];", clsource.Dialect{}, map[string]int{`lacks cl_khr_int64_base_atomics`: 1}},
	} {
		text := printed(t, c.body, c.dialect)
		for pattern, want := range c.counts {
			if got := len(regexp.MustCompile(pattern).FindAllString(text, -1)); got != want {
				t.Errorf("%s: %d of %s, want %d, in\n%s", c.body, got, pattern, want, text)
			}
		}
	}
}
