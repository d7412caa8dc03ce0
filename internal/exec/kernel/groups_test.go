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

// Each launch decides another of the kernel's tests, so no code that is made to measure serves the next.
func TestChangingLaunchesNeedFewVariants(t *testing.T) {
	const rows, width = 40, 64
	source := "kernel void k(global int *a, int n) { int i = get_global_id(0);\n"
	for row := range rows {
		source += fmt.Sprintf("if (i + %[1]d < n) a[i + %[1]d] = i;\n", row*width)
	}
	var plans []string
	keep := func(_, plan string) { plans = append(plans, plan) }
	k := loadWith(t, kerneltest.Compile(t, source+"}", ""), options.JIT, llvm.Host(), keep).Kernels[0]
	launch := writtenLaunch(t, workload.Launch{Global: []int{width}, Local: []int{width}, Args: []workload.Arg{
		{Kind: workload.Buffer, Size: 4 * rows * width}, {Kind: workload.Value},
	}})
	for n := range uint32(rows) {
		launch.Args[1].Value = binary.LittleEndian.AppendUint32(nil, (n+1)*width)
		launch.Grid.Global[0] = width - uint64(n%2)
		if result, err := k.Run(launch); err != nil || len(result.Findings) > 0 {
			t.Fatalf("error %v, findings %v", err, result.Findings)
		}
	}
	if len(plans) > 6 || noticeTopic.MatchString(strings.Join(plans, "")) {
		t.Errorf("there are %d variants, and the last is\n%s", len(plans), plans[len(plans)-1])
	}
}
