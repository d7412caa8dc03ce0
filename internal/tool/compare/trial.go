package compare

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/foreign"
	"clinic/internal/tool/capture"
)

// A trial is the comparison of one launch, which clinic has run.
type trial struct {
	*comparer
	subject *subject
	job     *job.Job
	inputs  *capture.Snapshot
	result  kernel.Result
	elapsed time.Duration
	checked *kernel.Result // of another run with every check, if that was needed

	objects  []*object
	bindings []*binding

	tolerated  bool // some results differ, but not by enough to tell
	mismatches []finding.Finding
}

// maxStrikes is how many launches of a kernel may go wrong before the rest are left out, as each takes long to explain.
const maxStrikes = 3

func (t *trial) run() error {
	if t.result.Stopped {
		return skipf("it was stopped")
	}
	if !t.job.Kernel.ActsAsOnFreshVariables() {
		return skipf("it uses a variable at program scope that changes or holds a pointer, and no call can set one on the driver")
	}
	if err := t.refusePointers(); err != nil {
		return err
	}
	if err := t.layOut(); err != nil {
		return err
	}
	k, err := t.kernelOnDriver()
	if err != nil {
		t.subject.rejected = errNotBuilt
		return t.judgeBuild(err)
	}
	if err := t.fits(k); err != nil {
		return err
	}
	printed, err := t.runOnDriver(k)
	if _, skipped := errors.AsType[*skip](err); skipped {
		return err
	}
	if err != nil {
		err = t.judgeFailure(err)
	} else if err = t.judgeMemory(t.findDifferences()); err == nil {
		err = t.judgeOutput(printed)
	}
	t.dropLesserMismatches()
	return cmp.Or(err, t.cleanUp())
}

// dropLesserMismatches drops the warnings about a buffer that has an error too: some of its wrong values only happen to have an excuse.
func (t *trial) dropLesserMismatches() {
	wrong := map[string]bool{}
	for _, f := range t.mismatches {
		wrong[f.Message] = wrong[f.Message] || f.Severity == finding.Error
	}
	t.mismatches = slices.DeleteFunc(t.mismatches, func(f finding.Finding) bool { return f.Severity != finding.Error && wrong[f.Message] })
}

// cleanUp ends the driver's process if the launch may have damaged it, as a later one would get the blame.
func (t *trial) cleanUp() (err error) {
	findings := t.result.Findings
	if !t.env.Options.Checks.Has(options.Bounds) {
		findings, err = t.findings()
	}
	if undefines(findings) != nil || undefines(t.mismatches) != nil {
		t.driver.Close()
		if t.subject.strikes++; t.subject.strikes == maxStrikes {
			t.subject.givenUp = skipf("%d earlier ones went wrong", maxStrikes)
		}
	}
	return err
}

// refusePointers finds out whether the launch depends on where its memory is, as the driver's will be elsewhere.
func (t *trial) refusePointers() error {
	if !t.job.Kernel.Function().Has(ir.Find) {
		return nil
	}
	strayed := false
	_, err := t.rerun(t.job.Kernel, func(r *capture.Replay) {
		relocate(r)
		r.Find = func(address uint64) *memory.View {
			if address != 0 {
				strayed = true
				r.Stop.Request()
			}
			return nil
		}
	}, nil)
	if err == nil && strayed {
		return skipf("it follows pointers into shared virtual memory, or others that it finds in memory")
	}
	return err
}

// relocate moves a replay's memory, by a distance that changes every bit of an address which alignment does not fix.
func relocate(r *capture.Replay) {
	const distance = 1<<56 | 0x5555_5555_5580
	for _, a := range r.Allocations {
		a.PoseAt(a.Address() + distance)
	}
}

// rerun runs the launch again from its inputs, with a limit on its time. It calls prepare before,
// and inspect afterwards if the launch came to its end. Either may be nil.
func (t *trial) rerun(k *kernel.Kernel, prepare, inspect func(*capture.Replay)) (result kernel.Result, err error) {
	err = t.replay(func(r *capture.Replay) error {
		if prepare != nil {
			prepare(r)
		}
		if result, err = k.Run(&r.Launch); err == nil && !result.Stopped && inspect != nil {
			inspect(r)
		}
		return err
	})
	return result, err
}

func (t *trial) replay(run func(*capture.Replay) error) error {
	r, err := t.inputs.Restore()
	if err != nil {
		return err
	}
	defer r.Free()
	r.Stop = new(engine.Stop)
	defer r.Stop.RequestWhen(func() bool { return t.job.Stop.Requested() || r.Stop.Running() >= 10*time.Second+50*t.elapsed })()
	if err := run(r); err != nil || !t.job.Stop.Requested() {
		return err
	}
	return errInterrupted
}

// failureOf says what the driver did, and gives what it wrote. It returns an error that is not the driver's doing.
func failureOf(err error) (failure *foreign.Failure, log string, other error) {
	if refusal, refused := errors.AsType[*foreign.Refusal](err); refused {
		return nil, refusal.Log, nil
	}
	switch failure, failed := errors.AsType[*foreign.Failure](err); {
	case !failed:
		return nil, "", err
	case failure.Cause == foreign.Stopped:
		return nil, "", errInterrupted
	default:
		return failure, failure.Log, nil
	}
}
