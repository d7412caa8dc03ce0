package kerneltest

import (
	"slices"
	"strings"
	"testing"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/pipeline"
)

// A Runner runs a launch.
type Runner func(*kernel.Kernel, *kernel.Launch) (kernel.Result, error)

// CompareForeign runs the launches of a source on a vendor's device. They must leave what they do on the interpreter
// with the same checks. Those with a bug that makes a real device's results undefined stay on the interpreter.
func CompareForeign(t *testing.T, source string, foreign Runner) {
	t.Helper()
	p := build(t, source)
	settings := p.settings(options.Interp, options.AllChecks)
	settings.Threads = 1
	checked := p.run(t, settings)
	settings.Checks = p.options.Checks & pipeline.ForeignChecks
	reference := p.run(t, settings)
	next := 0
	p.runner = func(k *kernel.Kernel, launch *kernel.Launch) (kernel.Result, error) {
		next++
		findings := checked[next-1].Findings
		if len(disorders(findings)) > 0 || slices.ContainsFunc(findings, differsOnDevices) {
			return k.Run(launch)
		}
		return foreign(k, launch)
	}
	for i, got := range p.run(t, settings) {
		if difference := disagreement(reference[i], got); difference != "" {
			t.Errorf("line %d: %s: -interpreter +device:\n%s", p.launches[i].line, p.launches[i].kernel, difference)
		}
	}
}

// differsOnDevices knows that unwritten memory need not be zeros there, and that a misaligned atomic operation is dropped.
func differsOnDevices(f finding.Finding) bool {
	return f.Kind == finding.Uninitialized || strings.HasPrefix(f.Message, "misaligned atomic")
}
