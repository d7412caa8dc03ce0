package kerneltest

import (
	"testing"

	"clinic/internal/device"
	"clinic/internal/kernel"
	"clinic/internal/options"
)

// Debugged compiles a source, and returns a function that any goroutine may call to run its launches, loaded for
// debugging, through a runner. The results and findings must be those that the source states.
func Debugged(t *testing.T, source string, engine options.Engine, run Runner) (play func()) {
	t.Helper()
	p := build(t, source)
	p.runner = run
	return func() {
		findings := allFindings(p.run(t, kernel.Settings{
			Checks: p.options.Checks, Engine: engine, Threads: 2, WavefrontSize: device.Default().WavefrontSize, Debug: true,
		}))
		for _, problem := range mismatches(p.wants, findings) {
			t.Error(problem)
		}
	}
}
