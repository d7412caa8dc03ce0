package kernel_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/dev/bench/workload"
	"clinic/internal/exec/kernel/kerneltest"
)

// The kernel divides by zero, and waits until the test has heard of that. Its second round shows that the
// divisor comes from a stray read, which is then the only finding.
func TestInterimFindingsGiveWayToTheFinalOnes(t *testing.T) {
	const source = `kernel void k(volatile global int *go, global int *a) {
		for (int round = 0; round < 2; round++) {
			int divisor = a[round];
			go[1] = 1 / divisor;
			while (!go[0]) {}
		}
	}`
	kinds := func(findings []finding.Finding) (kinds []finding.Kind) {
		for _, f := range findings {
			kinds = append(kinds, f.Kind)
		}
		return kinds
	}
	for _, chosen := range []options.Engine{options.Interp, options.JIT} {
		t.Run(string(chosen), func(t *testing.T) {
			t.Parallel()
			k := loadShowingPlans(t, kerneltest.Compile(t, source, ""), chosen, llvm.Host(), new(string))
			buffers := []workload.Arg{{Kind: workload.Buffer, Size: 8}, {Kind: workload.Buffer, Size: 4}}
			launch := writtenLaunch(t, workload.Launch{Global: []int{1}, Local: []int{1}, Args: buffers})
			launch.Args[0].Buffer.InHostMemory = true // or else the wait would be a hang
			launch.Stop = new(engine.Stop)
			defer time.AfterFunc(time.Minute, launch.Stop.Request).Stop()
			var interim []finding.Kind
			launch.Interim = func(findings []finding.Finding) {
				if interim == nil {
					interim = kinds(findings)
				}
				atomic.StoreInt32((*int32)(unsafe.Pointer(&launch.Args[0].Buffer.Allocation.Bytes()[0])), 1)
			}
			result, err := k.Run(launch)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(interim, []finding.Kind{finding.DivisionByZero}) {
				t.Errorf("the interim findings are %v", interim)
			}
			if final := kinds(result.Findings); !slices.Equal(final, []finding.Kind{finding.OutOfBounds}) {
				t.Errorf("the final findings are %v", final)
			}
		})
	}
}
