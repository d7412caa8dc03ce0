package debug_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"clinic/internal/core/options"
	"clinic/internal/dev/testshort"
	"clinic/internal/exec/kernel/kerneltest"
	"clinic/internal/exec/kernel/kerneltest/random"
	"clinic/internal/tool/debug/api"
)

var programs = flag.Uint64("random.programs", 2, "how many random programs to debug")

// TestRandomWalks steps at random through random kernels. Going back must show what was there, and the
// launches must leave the results and findings of a plain run.
func TestRandomWalks(t *testing.T) {
	const kernels = 4
	for seed := range testshort.AtMost(1, *programs) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			source, dice := random.Source(seed, kernels), rand.New(rand.NewPCG(seed, 0))
			r := startPlaying(t, source, api.Config{Breakpoints: []api.Breakpoint{{ID: 1}}}, options.Default(), func(run kerneltest.Runner) func() {
				return kerneltest.CompareDebugged(t, source, run)
			})
			walked := map[api.Launch]bool{}
			for r.resume(api.Continue); r.stop.Reason != api.Closed; r.resume(api.Continue) {
				if !walked[r.stop.Launch] {
					walked[r.stop.Launch] = true
					r.walk(dice)
				}
			}
			if len(walked) < kernels {
				t.Errorf("stopped in only %d launches", len(walked))
			}
		})
	}
}

func (r *rig) walk(dice *rand.Rand) {
	view := func() string {
		return fmt.Sprint(r.stop.Item, listed(r.scope(0, api.Locals)), listed(r.scope(0, api.LocalMemory)))
	}
	for range 4 {
		var id api.ID
		for d := range id {
			id[d] = r.stop.Launch.Offset[d] + dice.Uint64N(r.stop.Launch.Global[d])
		}
		r.stop = must(r, func() (api.Stop, error) { return r.Focus(id) })
		for steps := dice.IntN(30); steps > 0 && r.stop.Item.State != api.Ended; steps-- {
			r.resume([]api.Motion{api.StepInto, api.StepOver}[dice.IntN(2)])
		}
		// A step back goes to the start of a line, where a step forwards may stop in its midst, after a call.
		if r.resume(api.ReverseStepOver); r.stop.Reason != api.Stepped {
			continue
		}
		before := view()
		r.resume(api.StepInto)
		r.resume(api.ReverseStepInto)
		if after := view(); r.stop.Reason == api.Stepped && after != before {
			r.t.Errorf("%s: a step and a step back lead from\n%s to\n%s", r.stop.Launch.Kernel, before, after)
		}
	}
}
