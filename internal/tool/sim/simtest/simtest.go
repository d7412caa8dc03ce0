// Package simtest loads launch files that tests spell out.
package simtest

import (
	"os"
	"path/filepath"
	"testing"

	"clinic/internal/core/device"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/report"
	"clinic/internal/tool/sim"
)

// Load saves a program under a name, and a launch file beside it, and loads that for an engine.
func Load(t *testing.T, engine options.Engine, name, program, launch string) (*job.File, error) {
	t.Helper()
	directory := t.TempDir()
	path := filepath.Join(directory, "launch.sim")
	for path, text := range map[string]string{filepath.Join(directory, name): program, path: launch} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	env := &job.Environment{Options: options.Default(), Device: device.Default()}
	env.Options.Engine = engine
	var err error
	if env.Reporter, err = report.Open(env.Options); err != nil {
		t.Fatal(err)
	}
	return sim.Load(path, env)
}
