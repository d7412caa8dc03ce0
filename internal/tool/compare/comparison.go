package compare

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/tool/capture"
)

// A comparison is the state of comparing one launch, which clinic has already run.
type comparison struct {
	*comparer
	state   *kernelState
	job     *job.Job
	inputs  *capture.Snapshot
	result  kernel.Result  // of clinic's run
	elapsed time.Duration  // how long that took
	checked *kernel.Result // of another run with every check, if that was needed

	objects  []*object
	bindings []*binding

	tolerated  bool // some results differ, but too little to report
	mismatches []finding.Finding
}

// maxBadLaunches is how many launches of a kernel may have errors before its later launches are skipped. Each such
// launch takes long to explain.
const maxBadLaunches = 3

// run runs the launch on the driver, and collects the mismatches. It returns a *skip if the launch cannot be compared.
func (c *comparison) run() error {
	if c.result.Stopped {
		return skipf("it was stopped")
	}
	if !c.job.Kernel.ActsAsOnFreshVariables() {
		return skipf("it uses a variable at program scope that changes or holds a pointer, " +
			"and no call can set one on the driver")
	}
	if err := c.refusePointers(); err != nil {
		return err
	}
	if err := c.layOut(); err != nil {
		return err
	}
	k, err := c.kernelOnDriver()
	if err != nil {
		c.state.rejected = errNotBuilt
		return c.explainBuild(err)
	}
	if err := c.checkLimits(k); err != nil {
		return err
	}
	printed, err := c.runOnDriver(k)
	if _, skipped := errors.AsType[*skip](err); skipped {
		return err
	}
	if err != nil {
		err = c.explainFailure(err)
	} else {
		err = c.explainResults(printed)
	}
	c.dropLesserMismatches()
	return cmp.Or(err, c.cleanUp())
}

// explainResults compares what the driver has left in memory, and what it has printed.
func (c *comparison) explainResults(printed []byte) error {
	if err := c.explainMemory(c.findDifferences()); err != nil {
		return err
	}
	return c.explainOutput(printed)
}

// dropLesserMismatches drops the warnings about a buffer that also has an error. In such a buffer, it is only by chance
// that some of the wrong values have a harmless explanation.
func (c *comparison) dropLesserMismatches() {
	wrong := map[string]bool{}
	for _, f := range c.mismatches {
		wrong[f.Message] = wrong[f.Message] || f.Severity == finding.Error
	}
	c.mismatches = slices.DeleteFunc(c.mismatches, func(f finding.Finding) bool {
		return f.Severity != finding.Error && wrong[f.Message]
	})
}

// cleanUp ends the driver's process if the launch may have corrupted its memory. Otherwise a later launch might fail in
// place of this one. The next request starts a new process.
func (c *comparison) cleanUp() (err error) {
	findings := c.result.Findings
	if !c.env.Options.Checks.Has(options.Bounds) {
		findings, err = c.findings()
	}
	if firstUndefined(findings) != nil || firstUndefined(c.mismatches) != nil {
		c.driver.Close()
		c.state.badLaunches++
		if c.state.badLaunches == maxBadLaunches {
			c.state.skipReason = skipf("%d earlier ones went wrong", maxBadLaunches)
		}
	}
	return err
}

// refusePointers skips a launch that follows pointers which it finds in memory, because those would not be valid on the
// driver. To find out, it runs the launch again with its memory at other addresses.
func (c *comparison) refusePointers() error {
	if !c.job.Kernel.Function().Has(ir.Find) {
		return nil
	}
	followed := false
	_, err := c.rerun(c.job.Kernel, func(r *capture.Replay) {
		relocate(r)
		r.Find = func(address uint64) *memory.View {
			if address != 0 {
				followed = true
				r.Stop.Request()
			}
			return nil
		}
	}, nil)
	if err == nil && followed {
		return skipf("it follows pointers into shared virtual memory, or others that it finds in memory")
	}
	return err
}
