package cl

import (
	"strings"
	"testing"

	"clinic/internal/core/finding"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
)

// A failingRig expects failures of clinic, and may have a reporter with a bug.
type failingRig struct {
	*rig
	failures chan error
}

func newFailingRig(t *testing.T) failingRig {
	t.Helper()
	r := failingRig{newRig(t), make(chan error, 1)}
	r.Reporter = r
	return r
}

func (failingRig) Report(finding.Finding, string) { panic("planted") }

func (r failingRig) Failure(err error) {
	select {
	case r.failures <- err:
	default: // the first is enough
	}
}

func (r failingRig) failed() {
	r.Helper()
	r.outside(func() {
		if err := <-r.failures; !strings.Contains(err.Error(), "panic: planted") || !strings.Contains(err.Error(), "faults_test.go") {
			r.Errorf("the failure is %v", err)
		}
	})
}

func TestPanicFailsOnlyItsCommand(t *testing.T) {
	for name, plant := range map[string]func(*Config){
		"launch":   func(c *Config) { c.Run = func(*job.Job) (kernel.Result, error) { panic("planted") } },
		"timeline": func(c *Config) { c.Finished = func(job.Command) { panic("planted") } },
		"tidying":  func(c *Config) { c.LongLaunch = func(bool) { panic("planted") } },
	} {
		for runner, run := range map[string]func(failingRig){
			"waiter": func(r failingRig) { r.finish(r.queue) },
			"worker": failingRig.waitForWorker,
			"timer":  func(failingRig) {},
			"exit":   func(r failingRig) { r.outside(r.Quiesce) },
		} {
			t.Run(name+" by "+runner, func(t *testing.T) {
				r := newFailingRig(t)
				sound, b := r.Config, r.buffer(1, 0)
				k := r.kernel(r.program(), "put", b, 7)
				plant(&r.Config)
				r.spareExecution = &execution{watch: launchWatch{long: true}}
				e := must(on(r.queue).Task(k))
				run(r)
				r.failed()
				if err := Wait([]*Event{e}); err == nil || Code(e.Poll()) != OutOfResources {
					t.Errorf("the wait gives %v, and the command's status is %d", err, e.status)
				}
				r.Config = sound
				must(on(r.queue).Task(r.kernel(k.Program, "put", b, 9)))
				r.holds(b, 9)
			})
		}
	}
}

// A brokenCall is a call of the host's.
type brokenCall func() error

func (c brokenCall) Run() error           { return c() }
func (brokenCall) Site() finding.HostCall { return here }

func TestPanicFailsItsCall(t *testing.T) {
	for want, call := range map[Code]brokenCall{
		OutOfResources: func() error { panic("planted") },
		InvalidValue:   func() error { return InvalidValue.Because("it is the reporter that panics") },
	} {
		r := newFailingRig(t)
		r.outside(func() {
			if got := r.Do(call); got != want {
				t.Errorf("the call gives %v, not %v", got, want)
			}
		})
		r.failed()
	}
}

func TestPanicOfTheWatchdogIsReported(t *testing.T) {
	r := newFailingRig(t)
	r.LongLaunch = func(running bool) {
		if running {
			panic("planted")
		}
	}
	r.Config.Run = func(*job.Job) (kernel.Result, error) {
		r.Failure(<-r.failures) // the launch lasts until then
		return kernel.Result{}, nil
	}
	must(on(r.queue).Task(r.kernel(r.program(), "put", r.buffer(1, 0), 7)))
	r.finish(r.queue)
	r.failed()
}
