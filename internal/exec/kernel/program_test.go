package kernel_test

import (
	"encoding/binary"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
)

func settings(e options.Engine) kernel.Settings {
	return kernel.Settings{Checks: options.AllChecks, Engine: e, Threads: 2, WavefrontSize: 32}
}

// onEachEngine runs a test with the first kernel of a source.
func onEachEngine(t *testing.T, source string, test func(*testing.T, *kernel.Kernel)) {
	t.Helper()
	code := kerneltest.Compile(t, source, "")
	for _, e := range []options.Engine{options.Interp, options.JIT, options.Auto} {
		t.Run(string(e), func(t *testing.T) {
			program, err := kernel.Load(code, settings(e))
			if err != nil {
				t.Fatal(err)
			}
			defer program.Release()
			test(t, program.Kernels[0])
		})
	}
}

// over returns a launch whose first argument is the given words.
func over(words []uint32, global, local uint64) *kernel.Launch {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), binary.Size(words))
	return &kernel.Launch{
		Grid: engine.Grid{Dimensions: 1, Global: [3]uint64{global, 1, 1}, Local: [3]uint64{local, 1, 1}},
		Args: []kernel.Arg{{Buffer: &memory.View{Allocation: memory.Adopt(bytes), Size: uint64(len(bytes))}}},
	}
}

// Launches differ in all that code may be specialised for. Together they are enough work for Auto to change engines.
func TestOneKernelServesManyLaunchesAtOnce(t *testing.T) {
	onEachEngine(t, `kernel void k(global uint *out, uint shift) {
    uint i = get_global_id(0), x = i;
    for (int round = 0; round < 100; round++)
        x += shift;
    out[i + shift] = x;
}`, func(t *testing.T, k *kernel.Kernel) {
		t.Helper()
		var running sync.WaitGroup
		for thread := range uint32(3) {
			running.Go(func() {
				for round := range uint32(40) {
					checkShiftedLaunch(t, k, 64*(1+round%5), (round+thread)%4*(round%3), 16<<(round%2))
				}
			})
		}
		running.Wait()
	})
}

func checkShiftedLaunch(t *testing.T, k *kernel.Kernel, items, shift uint32, local uint64) {
	t.Helper()
	out := make([]uint32, items)
	launch := over(out, uint64(items), local)
	launch.Args = append(launch.Args, kernel.Arg{Value: binary.LittleEndian.AppendUint32(nil, shift)})
	result, err := k.Run(launch)
	if outside := countOf(finding.OutOfBounds, result); err != nil || outside != uint64(shift) || len(result.Findings) > 1 {
		t.Errorf("%d items shifted by %d: %v, %+v", items, shift, err, result.Findings)
	}
	for i, x := range out[shift:] {
		if want := uint32(i) + 100*shift; x != want {
			t.Errorf("%d items shifted by %d: item %d gave %d, want %d", items, shift, i, x, want)
			return
		}
	}
}

func countOf(kind finding.Kind, result kernel.Result) (count uint64) {
	for _, f := range result.Findings {
		if f.Kind == kind {
			count += f.Count
		}
	}
	return count
}

func TestStopEndsALaunchAndKeepsItsFindings(t *testing.T) {
	onEachEngine(t, `kernel void k(global uint *started) {
    atomic_xchg(started + 1, 1);
    for (;;)
        atomic_or(started, 1);
}`, func(t *testing.T, k *kernel.Kernel) {
		t.Helper()
		started := make([]uint32, 1)
		launch := over(started, 1024, 64)
		launch.Stop = &engine.Stop{}
		go func() {
			for atomic.LoadUint32(&started[0]) == 0 && !launch.Stop.Requested() {
				time.Sleep(time.Millisecond)
			}
			launch.Stop.Request()
		}()
		defer launch.Stop.Request()
		result, err := k.Run(launch)
		if err != nil || !result.Stopped || countOf(finding.OutOfBounds, result) == 0 {
			t.Errorf("got %+v, %v", result, err)
		}
	})
}

func TestUncheckedLaunchIsSilentAndHarmless(t *testing.T) {
	onEachEngine(t, `kernel void k(global uint *out) { out[get_global_id(0)] = 1; }`, func(t *testing.T, k *kernel.Kernel) {
		t.Helper()
		for _, unchecked := range []bool{true, false, true} {
			words := make([]uint32, 8)
			launch := over(words[:7], 8, 8)
			launch.Unchecked = unchecked
			result, err := k.Run(launch)
			if err != nil || unchecked != (len(result.Findings) == 0) || words[6] != 1 || words[7] != 0 {
				t.Errorf("unchecked %v: got %v, %+v, %v", unchecked, words, result, err)
			}
		}
	})
}

func TestKernelKnowsItsMemory(t *testing.T) {
	onEachEngine(t, `kernel void k(global int *out, local int *more) {
    local int tile[100];
    int own[50] = {0};
    tile[*out] = own[*out] = *more;
    *out = tile[1] + own[1];
}`, func(t *testing.T, k *kernel.Kernel) {
		t.Helper()
		if k.LocalSize() != 400 || k.PrivateSize() != 200 {
			t.Errorf("%d bytes of local memory and %d of private, want 400 and 200", k.LocalSize(), k.PrivateSize())
		}
	})
}

func TestLoadRefusesByName(t *testing.T) {
	for source, want := range map[string]string{
		"int f(int n) { return n ? f(n - 1) : 0; }\nkernel void k(global int *p) { *p = f(*p); }": `:1:\d+: error: .*'f'`,
		"int g(int);\nkernel void k(global int *p) { *p = g(*p); }":                               `:2:\d+: error: .*'g'`,
		"kernel void k(global int *p) { int a[1 << 24]; a[*p] = 1; *p = a[1]; }":                  `:1:\d+: error: 'k' needs 67108864 bytes of private memory`,
	} {
		_, err := kernel.Load(kerneltest.Compile(t, source, ""), settings(options.Auto))
		if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%s\ngot %v, want %s", source, err, want)
		}
	}
}
