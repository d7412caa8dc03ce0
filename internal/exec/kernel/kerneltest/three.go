package kerneltest

import (
	"testing"
	"time"

	"clinic/internal/compiler/llvm"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
)

// CompareThree runs each launch of a source on the interpreter with every check. Those without a finding then run,
// each as a subtest, on the JIT with the source's checks and on another implementation, and must leave the same.
// It returns the findings.
func CompareThree(t *testing.T, source string, target llvm.Target, other Runner) []finding.Finding {
	t.Helper()
	p := build(t, source)
	p.target = target
	reference := p.run(t, p.settings(options.Interp, options.AllChecks))
	loaded, err := kernel.Load(p.bitcode, p.settings(options.JIT, p.options.Checks))
	if err != nil {
		t.Fatal(err)
	}
	defer loaded.Release()
	for i, l := range p.launches {
		if len(reference[i].Findings) > 0 {
			continue
		}
		t.Run(l.kernel, func(t *testing.T) {
			for name, runner := range map[string]Runner{"the JIT": p.runner, "the other": other} {
				got, err := l.run(loaded, runner, time.Minute)
				l.free()
				if err != nil {
					t.Errorf("line %d: %s: %v", l.line, name, err)
				} else if difference := disagreement(reference[i], got); difference != "" {
					t.Errorf("line %d: %s differs from the interpreter:\n%s", l.line, name, difference)
				}
			}
		})
	}
	return allFindings(reference)
}
