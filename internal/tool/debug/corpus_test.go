package debug_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/dev/testshort"
	"clinic/internal/tool/debug/api"
)

// TestKernelFiles debugs the kernels that test the checks. Each launch is stopped at its start and at each finding,
// stepped forwards and backwards there, and must still leave the results and findings of a plain run.
func TestKernelFiles(t *testing.T) {
	paths, err := filepath.Glob("../../exec/kernel/testdata/*/*.cl")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files (%v)", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimPrefix(path, "../../exec/kernel/testdata/"), func(t *testing.T) {
			testshort.KeepOneIn(t, 12)
			t.Parallel()
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			o := options.Default()
			o.Engine = options.Interp
			r := startWith(t, string(source), api.Config{Breakpoints: []api.Breakpoint{{ID: 1}}, Errors: true, Warnings: true}, o)
			stopped, reported := map[string]bool{}, map[string]bool{}
			for r.resume(api.Continue); r.stop.Reason != api.Closed; r.resume(api.Continue) {
				if r.scope(0, api.Locals); r.stop.Reason == api.AtBreakpoint {
					r.resume(api.StepInto)
					r.resume(api.ReverseStepInto)
				} else if r.stop.Reason != api.Interrupted { // as it is where it waits for ever
					stopped[r.stop.Launch.Kernel+" "+r.stop.Finding.Kind] = true
				}
			}
			for _, f := range r.findings {
				if f.Kind != finding.Hang && !strings.Contains(f.Message, "restrict") { // these come with the launch's end
					reported[f.Kernel+" "+string(f.Kind)] = true
				}
			}
			if difference := cmp.Diff(reported, stopped); difference != "" {
				t.Errorf("-reported +stopped at:\n%s", difference)
			}
		})
	}
}
