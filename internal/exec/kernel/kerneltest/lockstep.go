package kerneltest

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/compiler/llvm"
	"clinic/internal/core/options"
)

// CompareResults runs the launches of a source on each engine, with every check and with none, and requires the same
// buffers from all of them, whatever the findings. That holds even with races, as long as none is between groups.
// The JIT generates code for the target.
func CompareResults(t *testing.T, source string, target llvm.Target) {
	t.Helper()
	p := build(t, source)
	p.target = target
	var reference []outcome
	for _, chosen := range engines {
		for _, checks := range []options.Checks{0, options.AllChecks} {
			outcomes := p.run(t, p.settings(chosen, checks))
			if reference == nil {
				reference = outcomes
			}
			for i, l := range p.launches {
				if difference := cmp.Diff(reference[i].Buffers, outcomes[i].Buffers); difference != "" {
					t.Errorf("line %d: %s: -unchecked interpreter +%s with checks %v:\n%s",
						l.line, l.kernel, chosen, checks, difference)
				}
			}
		}
	}
}
