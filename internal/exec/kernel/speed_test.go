package kernel_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/dev/bench/workload"
	"clinic/internal/dev/testshort"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
)

// A cost is what is left of the slow things in a kernel's plan.
type cost struct {
	topics    string // of the tests that no proof has removed, and "lockstep" if it needs that
	scattered int    // accesses that go lane by lane, those of the checks included
}

// costs holds for the benchmark's small launches with all checks on. A rise makes clinic slower;
// after a fall, record the gain here. A failure shows the plan.
var costs = map[string]cost{
	"saxpy":          {"", 0},
	"matmul":         {"", 0},
	"matmul_tiled":   {"", 0},
	"reduce":         {"", 0},
	"scan":           {"bounds", 8},
	"radix_sort":     {"bounds lockstep stamps uninit", 11},
	"convolve":       {"", 0},
	"transpose":      {"", 1},
	"histogram":      {"", 0},
	"nbody":          {"", 0},
	"mandelbrot":     {"", 0},
	"black_scholes":  {"", 0},
	"spmv":           {"bounds", 1},
	"block_hash":     {"", 0},
	"staged_copy":    {"", 0},
	"many_launches":  {"overflow", 0},
	"daxpy":          {"", 0},
	"gemv":           {"", 0},
	"sobel":          {"", 0},
	"grey":           {"", 0},
	"stencil":        {"bounds", 0},
	"search":         {"", 1},
	"bitonic":        {"", 0},
	"kmeans":         {"", 0},
	"life":           {"overflow", 0},
	"butterfly":      {"bounds", 0},
	"monte_carlo":    {"", 0},
	"edit_distance":  {"overflow", 0},
	"blur_tiled":     {"", 0},
	"permute":        {"bounds", 1},
	"count_words":    {"", 0},
	"particles":      {"overflow", 0},
	"grid_stride":    {"", 0},
	"insertion_sort": {"", 3},
	"merge_pass":     {"bounds overflow", 3},
	"bitonic_step":   {"", 0},
	"bit_reverse":    {"bounds", 2},
	"red_black":      {"", 0},
	"floyd":          {"lockstep overflow stamps", 0},
	"compact":        {"bounds", 1},
	"expand_runs":    {"bounds", 0},
	"scale_rows":     {"bounds", 0},
	"scatter_add":    {"bounds", 2},
	"radix_scatter":  {"bounds overflow uninit", 5},
	"table_lookup":   {"", 3},
	"append":         {"", 1},
	"hash_insert":    {"lockstep stamps", 10},
	"last_block":     {"atomic crowd question stamps", 4},
	"chunks":         {"", 0},
	"upsample":       {"", 0},
	"rotate_image":   {"", 1},
	"dct":            {"", 0},
	"argmin":         {"lockstep stamps uninit", 0},
	"base64":         {"", 4},
	"rank_sort":      {"bounds overflow", 1},
	"lbm":            {"bounds overflow", 0},
	"thomas":         {"", 0},
	"tree_walk":      {"bounds overflow", 5},
	"local_merge":    {"bounds lockstep stamps", 12},
	"haar":           {"", 0},
	"median":         {"bounds overflow", 0},
	"resize":         {"bounds conversion overflow", 4},
	"yuv":            {"", 2},
	"max_pool":       {"", 0},
	"fir":            {"", 0},
	"runge_kutta":    {"", 0},
	"pagerank":       {"bounds", 2},
	"bfs_level":      {"bounds", 1},
	"crc":            {"", 1},
	"find_text":      {"", 0},
	"softmax":        {"", 0},
	"unpack_bits":    {"", 2},
}

var (
	noticeTopic  = regexp.MustCompile(`notify\[([\w-]+)`)
	accessMethod = regexp.MustCompile(`// (consecutive|streamed|scattered)`)
)

func TestCostsOfTheBenchmark(t *testing.T) {
	// The width of a vector decides which accesses are consecutive.
	if !llvm.Host().Has("avx2") {
		t.Skip("the costs are those of AVX2")
	}
	avx2 := target(1)
	for _, w := range workload.All {
		t.Run(w.Name, func(t *testing.T) {
			testshort.KeepOneIn(t, 12)
			t.Parallel()
			plan := finalPlan(t, kerneltest.Compile(t, w.Source(), ""), w.Launch(workload.Small), avx2)
			var topics []string
			for _, match := range noticeTopic.FindAllStringSubmatch(plan, -1) {
				topics = append(topics, match[1])
			}
			if strings.Contains(plan, " lockstep") {
				topics = append(topics, "lockstep")
			}
			slices.Sort(topics)
			got := cost{strings.Join(slices.Compact(topics), " "), strings.Count(plan, "// scattered")}
			if want, ok := costs[w.Name]; !ok || got != want {
				t.Errorf("got %s, want %s\n%s", got, want, plan)
			}
		})
	}
}

func TestAccessesThatNeedNoGather(t *testing.T) {
	if !llvm.Host().Has("avx512bw") {
		t.Skip("the ways are those of AVX-512")
	}
	for _, c := range []struct {
		workload, way string
		count         int
	}{{"base64", "in registers", 4}, {"chunks", "streamed", 2}, {"scale_rows", "streamed", 3}} {
		w, _ := workload.Named(c.workload)
		plan := finalPlan(t, kerneltest.Compile(t, w.Source(), ""), w.Launch(workload.Small), llvm.Host())
		if strings.Count(plan, "// "+c.way) != c.count {
			t.Errorf("%s: want %d accesses %s\n%s", c.workload, c.count, c.way, plan)
		}
	}
}

func TestLanesFollowTheIDThatWalksThroughMemory(t *testing.T) {
	for _, index := range []string{"(z * n + x) * n + y", "(x * n + y) * n + z"} {
		source := "kernel void twice(global float *m, int n) { int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2); m[" + index + "] *= 2; }"
		args := []workload.Arg{{Kind: workload.Buffer, Size: 4 * 16 * 16 * 16}, {Kind: workload.Value, Data: []byte{16, 0, 0, 0}}}
		launch := workload.Launch{Global: []int{16, 16, 16}, Local: []int{4, 8, 8}, Args: args}
		if plan := finalPlan(t, kerneltest.Compile(t, source, ""), launch, llvm.Host()); strings.Count(plan, "// consecutive") != 2 {
			t.Errorf("%s: want two consecutive accesses:\n%s", index, plan)
		}
	}
}

func TestALoopWhoseEndIsInMemoryNeedsNoStampOrGather(t *testing.T) {
	const source = `kernel void k(global float *a, global const int *count) {
		for (int i = get_global_id(0), n = *count; i < n; i += get_global_size(0)) a[i] *= 2;
	}`
	buffer := workload.Arg{Kind: workload.Buffer, Size: 256}
	launch := workload.Launch{Global: []int{64}, Local: []int{64}, Args: []workload.Arg{buffer, buffer}}
	var plan string
	k := loadShowingPlans(t, kerneltest.Compile(t, source, ""), options.JIT, llvm.Host(), &plan)
	if _, err := k.Run(writtenLaunch(t, launch)); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(plan, "notify[stamps") || strings.Count(plan, "// consecutive") != 2 {
		t.Errorf("want two consecutive accesses:\n%s", plan)
	}
}

func TestPlacesFromACounterNeedNoStamps(t *testing.T) {
	const shared = "local int t; if (get_local_id(0) == 0) t = atomic_add(count, STEP); barrier(CLK_LOCAL_MEM_FENCE);"
	for _, body := range []string{
		"out[atomic_inc(count)] = 1;",
		"int t = atomic_add(count + 1, 2); atomic_max(count, t); out[t] = 1; out[t + 1] = 2;",
		strings.Replace(shared, "STEP", "1", 1) + "out[t * 32 + get_local_id(0)] = 1;",
		strings.Replace(shared, "STEP", "get_local_size(0)", 1) + "out[t + get_local_id(0)] = 1;",
	} {
		source := "kernel void k(global int *out, global int *count) {" + body + "}"
		buffer := workload.Arg{Kind: workload.Buffer, Size: 4096}
		launch := workload.Launch{Global: []int{64}, Local: []int{32}, Args: []workload.Arg{buffer, buffer}}
		plan := finalPlan(t, kerneltest.Compile(t, source, ""), launch, llvm.Host())
		if strings.Contains(plan, "notify[stamps") {
			t.Errorf("%s has stamps:\n%s", body, plan)
		}
	}
}

func TestOnlyArraysThatDataIndexesGetSpans(t *testing.T) {
	for index, want := range map[string]bool{"in[i] & 7": true, "i": false} {
		source := `kernel void k(global int *out, global const int *in) {
			int list[8];
			for (int i = 0; i < in[0]; i++) list[i] = in[i];
			for (int i = 0; i < in[1]; i++) out[get_global_id(0)] += list[` + index + `];
		}`
		buffer := workload.Arg{Kind: workload.Buffer, Size: 256}
		launch := workload.Launch{Global: []int{64}, Local: []int{64}, Args: []workload.Arg{buffer, buffer}}
		plan := finalPlan(t, kerneltest.Compile(t, source, ""), launch, llvm.Host())
		if strings.Contains(plan, "seldom") != want {
			t.Errorf("with the index %s, the plan is:\n%s", index, plan)
		}
	}
}

func TestOrderedAtomicsAloneNeedNoHost(t *testing.T) {
	const source = `kernel void count(global atomic_uint *bins, global const uint *in) { atomic_fetch_add(&bins[in[get_global_id(0)] % 64], 1u); }`
	buffer := workload.Arg{Kind: workload.Buffer, Size: 256}
	launch := workload.Launch{Global: []int{64}, Local: []int{64}, Args: []workload.Arg{buffer, buffer}}
	if plan := finalPlan(t, kerneltest.Compile(t, source, "-cl-std=CL3.0"), launch, llvm.Host()); noticeTopic.MatchString(plan) {
		t.Errorf("the plan has notices:\n%s", plan)
	}
}

func (c cost) String() string { return fmt.Sprintf("{%q, %d}", c.topics, c.scattered) }

// loadShowingPlans loads a kernel with every check on, and keeps the plan of its latest machine code in last.
func loadShowingPlans(t *testing.T, code []byte, chosen options.Engine, target llvm.Target, last *string) *kernel.Kernel {
	t.Helper()
	return loadWith(t, code, chosen, target, func(_, plan string) { *last = plan }).Kernels[0]
}

// loadWith loads a program with every check on. Compiled is as in kernel.Settings.
func loadWith(
	t *testing.T, code []byte, chosen options.Engine, target llvm.Target, compiled func(kernel, plan string),
) *kernel.Program {
	t.Helper()
	program, err := kernel.Load(code, kernel.Settings{
		Checks: options.AllChecks, Engine: chosen, Threads: 1, WavefrontSize: device.Default().WavefrontSize,
		Target: target, Compiled: compiled,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(program.Release)
	return program
}

// finalPlan launches a workload several times, as a rehearsal or a precedent may prove more.
func finalPlan(t *testing.T, code []byte, described workload.Launch, target llvm.Target) (last string) {
	t.Helper()
	k := loadShowingPlans(t, code, options.JIT, target, &last)
	launch := writtenLaunch(t, described)
	for range 4 {
		isError := func(f finding.Finding) bool { return f.Severity == finding.Error }
		if result, err := k.Run(launch); err != nil || slices.ContainsFunc(result.Findings, isError) {
			t.Fatalf("error %v, findings %v", err, result.Findings)
		}
	}
	if !accessMethod.MatchString(last) {
		t.Fatalf("the plan does not say how it accesses memory:\n%s", last)
	}
	return last
}

// writtenLaunch makes a launch whose buffers are all initialised.
func writtenLaunch(t *testing.T, described workload.Launch) *kernel.Launch {
	t.Helper()
	launch := &kernel.Launch{Grid: engine.Grid{Dimensions: len(described.Global), Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}}}
	for d := range described.Global {
		launch.Grid.Global[d], launch.Grid.Local[d] = uint64(described.Global[d]), uint64(described.Local[d])
	}
	for _, a := range described.Args {
		var arg kernel.Arg
		switch size := uint64(a.Size); a.Kind {
		case workload.Value:
			arg.Value = a.Data
		case workload.Local:
			arg.LocalSize = size
		case workload.Buffer:
			allocation, err := memory.Allocate(size)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(allocation.Free)
			contents := make([]byte, size)
			copy(contents, a.Data)
			arg.Buffer = &memory.View{Allocation: allocation, Size: size}
			allocation.CopyFrom(0, memory.Adopt(contents), arg.Buffer.Range())
		}
		launch.Args = append(launch.Args, arg)
	}
	return launch
}
