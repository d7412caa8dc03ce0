package kernel_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"clinic/internal/compiler/llvm"
	"clinic/internal/core/options"
	"clinic/internal/dev/bench/workload"
	"clinic/internal/exec/kernel/kerneltest"
)

func TestWhichKernelsIgnoreTheirGroups(t *testing.T) {
	cases := []struct {
		body    string
		ignores bool
	}{
		{"a[get_global_id(0)] = get_global_size(0) + get_global_offset(0);", true},
		{"atomic_inc(a);", true},
		{"*a = get_local_id(0);", false},
		{"*a = get_local_size(0);", false},
		{"*a = get_group_id(0);", false},
		{"*a = get_num_groups(0);", false},
		{"*a = get_sub_group_local_id();", false},
		{"*a = sub_group_reduce_add(1);", false},
		{"barrier(CLK_GLOBAL_MEM_FENCE);", false},
		{"mem_fence(CLK_GLOBAL_MEM_FENCE);", false},
		{"local int sum; atomic_inc(&sum);", false},
		{"atomic_fetch_add_explicit((global atomic_int *)a, 1, memory_order_relaxed, memory_scope_work_group);", false},
		{"while (!atomic_add(a, 0)) {}", false},
	}
	var source strings.Builder
	for i, c := range cases {
		fmt.Fprintf(&source, "kernel void k%02d(global int *a) { %s }\n", i, c.body)
	}
	program := loadWith(t, kerneltest.Compile(t, source.String(), "-cl-std=CL3.0"), options.Auto, llvm.Host(), nil)
	for i, c := range cases {
		if got := program.Kernels[i].IgnoresGroups(); got != c.ignores {
			t.Errorf("%s: got %v", c.body, got)
		}
	}
}

// Each launch decides another of the kernel's tests, so no code that is made to measure serves the next. In the second
// case the prover cannot rule out races for a range of launches, as the distance between the rows varies.
func TestChangingLaunchesNeedFewVariants(t *testing.T) {
	const rows, width = 40, 64
	for index, mostVariants := range map[string]int{"i + %d * 64": 3, "i + %d * n / 64 * 64": 5} {
		source := "kernel void k(global int *a, int n) { int i = get_global_id(0);\n"
		for row := range rows {
			source += fmt.Sprintf("if (i + %d < n) a[%s] = i;\n", row*width, fmt.Sprintf(index, row))
		}
		var plans []string
		keep := func(_, plan string) { plans = append(plans, plan) }
		k := loadWith(t, kerneltest.Compile(t, source+"}", ""), options.JIT, llvm.Host(), keep).Kernels[0]
		launch := writtenLaunch(t, workload.Launch{Global: []int{width}, Local: []int{width}, Args: []workload.Arg{
			{Kind: workload.Buffer, Size: 4 * rows * rows * width}, {Kind: workload.Value},
		}})
		for n := range uint32(rows) {
			launch.Args[1].Value = binary.LittleEndian.AppendUint32(nil, (n+1)*width)
			if result, err := k.Run(launch); err != nil || len(result.Findings) > 0 {
				t.Fatalf("error %v, findings %v", err, result.Findings)
			}
		}
		if len(plans) > mostVariants || strings.Contains(strings.Join(plans, ""), "notify[stamps") {
			t.Errorf("%s: there are %d variants, and the last is\n%s", index, len(plans), plans[len(plans)-1])
		}
	}
}
