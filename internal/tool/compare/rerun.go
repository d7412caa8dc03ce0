package compare

import (
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/exec/kernel"
	"clinic/internal/tool/capture"
)

// relocate gives a replay's memory other addresses. The distance keeps their alignment, and changes bits throughout the
// rest of an address.
func relocate(r *capture.Replay) {
	const distance = 1<<56 | 0x5555_5555_5580
	for _, a := range r.Allocations {
		a.PoseAt(a.Address() + distance)
	}
}

// rerun runs the launch again from its inputs, on a given build of the kernel. It calls prepare before the run, and
// inspect after it if it was not stopped. Either may be nil.
func (c *comparison) rerun(k *kernel.Kernel, prepare, inspect func(*capture.Replay)) (result kernel.Result, err error) {
	err = c.replay(func(r *capture.Replay) error {
		if prepare != nil {
			prepare(r)
		}
		result, err = k.Run(&r.Launch)
		if err == nil && !result.Stopped && inspect != nil {
			inspect(r)
		}
		return err
	})
	return result, err
}

// replay gives run a fresh copy of the launch's inputs. A changed kernel may never end, so the copy is stopped once it
// has taken far longer than the original.
func (c *comparison) replay(run func(*capture.Replay) error) error {
	r, err := c.inputs.Restore()
	if err != nil {
		return err
	}
	defer r.Free()
	r.Stop = new(engine.Stop)
	limit := 10*time.Second + 50*c.elapsed
	endPolling := r.Stop.RequestWhen(func() bool { return c.job.Stop.Requested() || r.Stop.Running() >= limit })
	defer endPolling()
	if err := run(r); err != nil || !c.job.Stop.Requested() {
		return err
	}
	return errInterrupted
}
