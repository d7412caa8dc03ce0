package kernel_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clinic/internal/compiler/llvm"
	"clinic/internal/core/finding"
	"clinic/internal/dev/testshort"
	"clinic/internal/exec/kernel/kerneltest"
	"clinic/internal/exec/kernel/kerneltest/random"
)

var (
	firstSeed = flag.Uint64("random.seed", 0, "the seed of the first random program")
	programs  = flag.Uint64("random.programs", 18, "how many random programs to run")
	keep      = flag.String("random.keep", "", "a `directory` for the sources of random programs")
)

const kernelsPerProgram = 10

// sampled returns how many of some random programs to run: all, or under -short only the first.
func sampled(count uint64) uint64 { return testshort.AtMost(1, count) }

// TestRandomKernels compares the engines, and looks for false alarms, on programs named by their seeds.
func TestRandomKernels(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+sampled(*programs); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			checks := []string{"all", "bounds", "none"}[seed%3]
			source := "// flags --checks " + checks + "\n" + random.Source(seed, kernelsPerProgram)
			if *keep != "" {
				if err := os.WriteFile(filepath.Join(*keep, fmt.Sprint(seed, ".cl")), []byte(source), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			for _, f := range kerneltest.Compare(t, source, target(seed)) {
				if !possible(f) {
					t.Errorf("%s: false alarm: %s, at %v", f.Kernel, f.Message, f.Stack)
				}
			}
			if t.Failed() {
				t.Logf("for the source, run with -random.seed %d -random.programs 1 -random.keep DIR", seed)
			}
		})
	}
}

// target keeps the JIT to AVX2 for every other program, as that takes paths of its own.
func target(seed uint64) llvm.Target {
	host := llvm.Host()
	if seed%2 == 0 || !host.Has("avx2") {
		return host
	}
	return llvm.Target{Triple: host.Triple, CPU: "x86-64-v3", Features: "+avx2"}
}

// possible reports whether a random kernel can have such a bug.
func possible(f finding.Finding) bool {
	switch f.Kind {
	case finding.Overflow, finding.DivisionByZero:
		return true
	case finding.DataRace:
		return false
	default:
		return strings.HasPrefix(f.Kernel, random.SloppyPrefix)
	}
}
