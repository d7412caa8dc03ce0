package kernel_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"clinic/internal/compiler/llvm"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/dev/bench/workload"
	"clinic/internal/exec/kernel/kerneltest"
)

// summarise returns what a finding from a history must have right: its counts, and what suppressions can test.
func summarise(findings []finding.Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Site(), f.Count))
		for _, v := range f.Split() {
			lines = append(lines, fmt.Sprint(v.Message, v.Stack, v.Object, v.Count))
		}
	}
	return lines
}

func TestReusedFindingsAreRightForTheirLaunch(t *testing.T) {
	const source = `int get(global int *a, int i) { return a[i]; }
	kernel void k(global int *a, global int *out, int shift) {
		int i = get_global_id(0);
		int x = get(a, i + shift);
		int y = get(a, 2 * i);
		out[i] = x / y;
	}`
	k := loadShowingPlans(t, kerneltest.Compile(t, source, ""), options.Interp, llvm.Host(), new(string))
	run := func(elements int, shift uint32, reuse bool) []finding.Finding {
		args := []workload.Arg{
			{Kind: workload.Buffer, Size: 4 * elements},
			{Kind: workload.Buffer, Size: 4 * 8},
			{Kind: workload.Value, Data: binary.LittleEndian.AppendUint32(nil, shift)},
		}
		launch := writtenLaunch(t, workload.Launch{Global: []int{8}, Local: []int{8}, Args: args})
		launch.ReuseFindings = reuse
		result, err := k.Run(launch)
		if err != nil {
			t.Fatal(err)
		}
		return result.Findings
	}
	for i, step := range []struct {
		elements int
		shift    uint32
		reused   bool
	}{
		{8, 0, false}, // the second call overruns, which explains the division by zero
		{8, 0, true},
		{8, 1, false}, // the first call overruns too
		{8, 5, true},  // only the counts differ
		{9, 5, false}, // the buffer's size differs
		{8, 3, true},
		{16, 0, false}, // nothing explains the division
		{16, 0, true},
	} {
		got, want := run(step.elements, step.shift, true), run(step.elements, step.shift, false)
		if len(want) != 1 || !slices.Equal(summarise(got), summarise(want)) {
			t.Fatalf("launch %d has %q, want %q", i, summarise(got), summarise(want))
		}
		if reused := got[0].Split()[0].Serial != 0; reused != step.reused {
			t.Errorf("launch %d has reused its finding: %v", i, reused)
		}
	}
}
