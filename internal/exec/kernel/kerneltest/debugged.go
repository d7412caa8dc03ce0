package kerneltest

import (
	"testing"

	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
)

// Debugged compiles a source, and returns a function that any goroutine may call to run its launches, loaded for
// debugging, through a runner. The results and findings must be those that the source states.
func Debugged(t *testing.T, source string, engine options.Engine, run Runner) (play func()) {
	t.Helper()
	p := build(t, source)
	p.runner = run
	return func() {
		findings := allFindings(p.run(t, p.debugging(engine)))
		for _, problem := range mismatches(p.wants, findings) {
			t.Error(problem)
		}
	}
}

// CompareDebugged is like Debugged for a source that states nothing. Its launches must leave what they do in a plain run.
func CompareDebugged(t *testing.T, source string, run Runner) (play func()) {
	t.Helper()
	p := build(t, source)
	reference := p.run(t, p.settings(options.Interp, p.options.Checks))
	p.runner = run
	return func() {
		for i, got := range p.run(t, p.debugging(options.Interp)) {
			if difference := disagreement(reference[i], got); difference != "" {
				t.Errorf("line %d: %s: -plain +debugged:\n%s", p.launches[i].line, p.launches[i].kernel, difference)
			}
		}
	}
}

func (p *program) debugging(engine options.Engine) kernel.Settings {
	settings := p.settings(engine, p.options.Checks)
	settings.Debug = true
	return settings
}
