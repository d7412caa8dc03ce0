package kernel_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/dev/bench/workload"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
	"clinic/internal/exec/pipeline"
)

// The files in testdata/waiting run on two threads. These tests are about other settings, and about the host.

// A waitingRun is a launch of a kernel whose only parameter is a buffer of ints, which start as zeros.
type waitingRun struct {
	*kernel.Launch
	t      *testing.T
	kernel *kernel.Kernel
	ints   []int32
}

func newWaitingRun(t *testing.T, source string, settings kernel.Settings, groups, local int) *waitingRun {
	t.Helper()
	const ints = 1024
	settings.WavefrontSize = 32
	settings.Passes = pipeline.Driver{Verify: true}
	program, err := kernel.Load(kerneltest.Compile(t, source, ""), settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(program.Release)
	args := []workload.Arg{{Kind: workload.Buffer, Size: 4 * ints}}
	launch := writtenLaunch(t, workload.Launch{Global: []int{groups * local}, Local: []int{local}, Args: args})
	launch.Stop = new(engine.Stop)
	timer := time.AfterFunc(time.Minute, launch.Stop.Request)
	t.Cleanup(func() { timer.Stop() })
	start := unsafe.Pointer(&launch.Args[0].Buffer.Allocation.Bytes()[0])
	return &waitingRun{Launch: launch, t: t, kernel: program.Kernels[0], ints: unsafe.Slice((*int32)(start), ints)}
}

func (r *waitingRun) run() kernel.Result {
	r.t.Helper()
	result, err := r.kernel.Run(r.Launch)
	if err != nil {
		r.t.Fatal(err)
	}
	return result
}

func (r *waitingRun) runToEnd() {
	r.t.Helper()
	if result := r.run(); result.Stopped {
		r.t.Fatalf("the launch did not end: %v", result.Findings)
	}
}

var allEngines = []options.Engine{options.Interp, options.JIT, options.Auto}

// The loop is bounded and the kernel has local memory, so it is rehearsed, and its first group waits for all others.
func TestEachComputeUnitHoldsAGroup(t *testing.T) {
	const source = `kernel void k(global int *a) {
		local int t[4];
		int l = get_local_id(0);
		t[l * l % 7] = l;
		barrier(CLK_LOCAL_MEM_FENCE);
		if (l == 0) {
			atomic_inc(a);
			for (int tries = 0; tries < 100000 && atomic_or(a, 0) < get_num_groups(0); tries++) {}
			a[1 + get_group_id(0)] = atomic_or(a, 0) + t[0];
		}
	}`
	const units = 600
	for _, chosen := range allEngines {
		t.Run(string(chosen), func(t *testing.T) {
			settings := kernel.Settings{Engine: chosen, Checks: options.AllChecks, Threads: 1, ComputeUnits: units}
			r := newWaitingRun(t, source, settings, units, 2)
			r.runToEnd()
			if got := r.ints[1 : 1+units]; slices.Min(got) != units {
				t.Errorf("the groups have seen %v arrive", got)
			}
		})
	}
}

func TestAChainOfGroupsIsRehearsed(t *testing.T) {
	const source = `kernel void k(global int *a) {
		local int t[7];
		int l = get_local_id(0), g = get_group_id(0);
		t[l * l % 7] = l;
		barrier(CLK_LOCAL_MEM_FENCE);
		if (l == 0) {
			while (atomic_or(a, 0) < g) {}
			atomic_add(a, t[1]);
		}
	}`
	const groups = 600
	var plans []string
	settings := kernel.Settings{Engine: options.JIT, Checks: options.AllChecks, Threads: 2}
	settings.Compiled = func(_, plan string) { plans = append(plans, plan) }
	r := newWaitingRun(t, source, settings, groups, 4)
	r.runToEnd()
	if r.ints[0] != groups || len(plans) != 1 || strings.Contains(plans[0], "notify[stamps]") {
		t.Errorf("%d groups have run, with the code\n%s", r.ints[0], plans)
	}
}

func TestAMissingBarrierOfTheGridShows(t *testing.T) {
	const source = `kernel void k(global int *a) {
		int g = get_group_id(0);
		for (int round = 1; round <= 4; round++) {
			int seen = a[1 + (g ^ 1)];
			mem_fence(CLK_GLOBAL_MEM_FENCE);
			atomic_inc(a);
			while (atomic_or(a, 0) < 2 * round) {}
			a[1 + g] = seen + 1;
		}
	}`
	isError := func(f finding.Finding) bool { return f.Kind == finding.DataRace && f.Severity == finding.Error }
	for _, chosen := range allEngines {
		settings := kernel.Settings{Engine: chosen, Checks: options.AllChecks, Threads: 1}
		if result := newWaitingRun(t, source, settings, 2, 1).run(); !slices.ContainsFunc(result.Findings, isError) {
			t.Errorf("%s: the findings are %v", chosen, result.Findings)
		}
	}
}

func TestTheResidentGroupsDoNotDependOnTheThreads(t *testing.T) {
	const source = `kernel void k(global int *a) {
		atomic_inc(a);
		while (atomic_or(a, 0) < get_num_groups(0)) {}
	}`
	const units = 5
	for _, threads := range []int{1, 2, 8} {
		settings := kernel.Settings{Engine: options.JIT, Threads: threads, ComputeUnits: units}
		newWaitingRun(t, source, settings, units, 1).runToEnd()
		r := newWaitingRun(t, source, settings, units+1, 1)
		result := r.run()
		if countOf(finding.Hang, result) != 1 || r.Stop.Requested() || r.ints[0] != units {
			t.Errorf("on %d threads, %d groups have started, with the findings %v", threads, r.ints[0], result.Findings)
		}
	}
}

func TestPersistentGroupsHoldWorkAtOnce(t *testing.T) {
	const source = `kernel void k(global int *a) {
		for (int i; (i = atomic_inc(a)) < 1000;)
			a[1 + i] = 10000 * get_group_id(0) + atomic_or(a, 0);
	}`
	var reference []int32
	for _, chosen := range allEngines {
		t.Run(string(chosen), func(t *testing.T) {
			r := newWaitingRun(t, source, kernel.Settings{Engine: chosen, Threads: 1}, 8, 1)
			r.runToEnd()
			work := r.ints[1:1001]
			if drawn := work[0]; drawn < 2 {
				t.Errorf("only %d had drawn when the first group began its work", drawn)
			}
			if lastGroup := slices.Max(work[:100]) / 10000; lastGroup != 7 {
				t.Errorf("the first 100 pieces of work went to the groups up to %d", lastGroup)
			}
			if reference == nil {
				reference = slices.Clone(work)
			} else if !slices.Equal(work, reference) {
				t.Errorf("the groups took turns otherwise than in the interpreter:\n%v\n%v", work, reference)
			}
		})
	}
}

// A group that paused between its two operations would keep all others out.
func TestASemaphoreLetsAllGroupsPass(t *testing.T) {
	const source = `kernel void k(global int *a) {
		if (get_group_id(0) < 7)
			while (atomic_dec(a) <= 0)
				atomic_inc(a);
		atomic_inc(a);
	}`
	for _, chosen := range allEngines {
		t.Run(string(chosen), func(t *testing.T) {
			newWaitingRun(t, source, kernel.Settings{Engine: chosen, Threads: 1}, 8, 1).runToEnd()
		})
	}
}

const waitForTheHost = `kernel void k(volatile global int *a) {
	if (get_local_id(0) < 32)
		while (!atomic_or(a, 0)) {}
	barrier(CLK_GLOBAL_MEM_FENCE);
}`

func TestWaitingForTheHostIsNoHang(t *testing.T) {
	for _, chosen := range allEngines {
		t.Run(string(chosen), func(t *testing.T) {
			r := newWaitingRun(t, waitForTheHost, kernel.Settings{Engine: chosen, Threads: 2}, 20, 64)
			r.Args[0].Buffer.Shared = true
			defer r.Stop.RequestWhen(func() bool {
				if r.Stop.Running() > 50*time.Millisecond {
					atomic.StoreInt32(&r.ints[0], 1)
				}
				return false
			})()
			r.runToEnd()
		})
	}
}

func TestAStopFindsAllResidentGroups(t *testing.T) {
	for _, chosen := range allEngines {
		t.Run(string(chosen), func(t *testing.T) {
			r := newWaitingRun(t, waitForTheHost, kernel.Settings{Engine: chosen, Threads: 1}, 20, 64)
			r.Args[0].Buffer.Shared = true
			defer r.Stop.RequestWhen(func() bool { return r.Stop.Running() > 200*time.Millisecond })()
			findings := r.run().Findings
			if len(findings) != 1 || findings[0].Stack[0].Line != 3 || len(findings[0].Related) != 1 ||
				findings[0].Related[0].Text != "256 work-items stood" {
				t.Errorf("got %+v", findings)
			}
		})
	}
}

func TestOnlyLoopsThatMayWaitYield(t *testing.T) {
	for body, want := range map[string]bool{
		"while (!*v) {}":                                                      true,
		"while (!*a) {}":                                                      true,
		"while (atomic_cmpxchg(a, 0, 1)) {}":                                  true,
		"for (int i = 0; !v[i]; i = (i + 1) % n) {}":                          true,
		"do x = *v & ~1; while (atomic_cmpxchg(a, x, x | 1) != x);":           true,
		"do x = *v; while (x == 0 || atomic_cmpxchg(a, x, x - 1) != x);":      true,
		"for (int i = 0; i < n && !*a; i++) mem_fence(CLK_GLOBAL_MEM_FENCE);": true,

		"for (int i = 0; i < n; i++) a[atomic_inc(v)] = i;":                           false,
		"for (int i = 0; i < *a; i++) *v += i;":                                       false,
		"for (int i = 0; v[i]; i++) {}":                                               false,
		"while (x >= 0) x = a[x];":                                                    false,
		"do x = *v; while (atomic_cmpxchg(v, x, as_int(as_float(x) + 1)) != x);":      false,
		"for (int y; x < n && (y = atomic_cmpxchg(a, x, n)) != x;) x = y;":            false,
		"while (!atomic_compare_exchange_weak((global atomic_int *)a, &x, 3 * x)) {}": false,
	} {
		source := "kernel void k(global int *a, volatile global int *v, int n) { int x = a[n]; " + body + " }"
		for _, checks := range []options.Checks{0, options.AllChecks} {
			if got := yields(t, source, checks); got != want {
				t.Errorf("with the checks %v, %q yields: %v", checks, body, got)
			}
		}
	}
}

func yields(t *testing.T, source string, checks options.Checks) bool {
	t.Helper()
	program, err := kernel.Load(kerneltest.Compile(t, source, "-w -cl-std=CL3.0"), kernel.Settings{WavefrontSize: 32})
	if err != nil {
		t.Fatal(err)
	}
	defer program.Release()
	var recipe pipeline.Recipe
	recipe.Checks = checks
	build, err := program.Kernels[0].Build(recipe)
	if err != nil {
		t.Fatal(err)
	}
	_, found, err := (&pipeline.Driver{Verify: true}).AddYields(build.Function, build.Inserted)
	if err != nil {
		t.Fatal(err)
	}
	return found != nil
}
