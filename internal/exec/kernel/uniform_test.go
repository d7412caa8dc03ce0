package kernel_test

import (
	"strings"
	"testing"

	"clinic/internal/check"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel/kerneltest"
	"clinic/internal/exec/pipeline"
)

// Work-items are compared with each other only where the code leaves open that they differ.
func TestUniformCallsAreNotCompared(t *testing.T) {
	const (
		fence   = "barrier(CLK_LOCAL_MEM_FENCE);"
		barrier = "notify[disagreement"
		wait    = "notify[async-listed"
	)
	for _, c := range []struct {
		name, body, notice string
		compared           bool
	}{
		{"condition on the round", "for (int r = 0; r < x[0]; r++) if (r % 3) " + fence, barrier, false},
		{"condition in memory", "x[64 + l] = l; for (int r = 0; r < 9; r++) if (x[r]) " + fence, barrier, false},
		{"condition by a vote", "for (int r = 0; r < 9; r++) if (work_group_any(x[l] > r)) " + fence, barrier, false},
		{"after a return", "if (x[l]) return; for (int r = 0; r < 9; r++) if (x[r]) " + fence, barrier, false},
		{"barrier in every round", "for (int r = l; r < x[0]; r += 64) " + fence + fence, barrier, false},
		{"spin", "for (int r = 0; r < 9; r++) {while (atomic_inc(x) < r); if (*x) " + fence + "}", barrier, false},
		{"flags of the group", "barrier(x[get_group_id(0)]);", barrier, false},
		{"flags of the work-item", "barrier(x[l]);", barrier, true},
		{"condition of the work-item", "for (int r = 0; r < 9; r++) if (x[l + r]) " + fence, barrier, true},
		{"atomic condition", "for (int r = 0; r < 9; r++) if (atomic_inc(x)) " + fence, barrier, true},
		{"events in an array", `event_t e[4];
			for (int r = 0; r < x[0]; r++) e[r] = async_work_group_copy(tile + r, x + get_group_id(0), 1, 0);
			wait_group_events(x[0], e);`, wait, false},
		{"copy after a return", `if (x[l]) return;
			event_t e = async_work_group_copy(tile, x, 4, 0);
			wait_group_events(1, &e);`, wait, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			source := "kernel void k(global int *x) { local int tile[4]; int l = get_local_id(0); " + c.body + "}"
			k := loadShowingPlans(t, kerneltest.Compile(t, source, "-cl-std=CL3.0"), options.Interp, llvm.Host(), nil)
			build, err := k.Build(pipeline.Recipe{Options: check.Options{Checks: options.AllChecks}})
			if err != nil {
				t.Fatal(err)
			}
			if text := build.Function.String(); strings.Contains(text, c.notice) != c.compared {
				t.Errorf("want compared to be %t in:\n%s", c.compared, text)
			}
		})
	}
}
