package kernel_test

import (
	"fmt"
	"os"
	"testing"

	"clinic/internal/compiler/llvm"
	"clinic/internal/dev/testshort"
	"clinic/internal/exec/kernel/kerneltest"
	"clinic/internal/exec/kernel/kerneltest/random"
)

// TestFiles has the host's vectors. Those of other processors are narrower than a wavefront too.
func TestLockstepOnNarrowProcessors(t *testing.T) {
	testshort.Skip(t, "LLVM takes long over vectors of many registers")
	source, err := os.ReadFile("testdata/races/wavefront_lockstep.cl")
	if err != nil {
		t.Fatal(err)
	}
	if !llvm.Host().Has("avx2") {
		t.Skip("the processors are x86-64 ones up to AVX2")
	}
	kerneltest.CompareResults(t, string(source), target(1))
	kerneltest.CompareResults(t, string(source), llvm.Target{Triple: llvm.Host().Triple, CPU: "x86-64", Features: "+sse2"})
}

// TestRacesWithinGroupsHaveOneResult runs random kernels that count on lockstep, on wavefronts of 16, 32 and 64.
func TestRacesWithinGroupsHaveOneResult(t *testing.T) {
	testshort.Skip(t, "it compiles random kernels several times")
	const kernels = 3
	devices := []string{"default", "hd7770", "mali-g610"}
	for seed := *firstSeed; seed < *firstSeed+*programs/2; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			source := "// flags --device " + devices[seed%3] + "\n" + random.RacySource(seed, kernels)
			kerneltest.CompareResults(t, source, target(seed))
			if t.Failed() {
				t.Log(source)
			}
		})
	}
}
