// Package profile records, in each process of a run, its commands and what the model of a GPU makes of its launches.
// The launcher merges the records (package data) and shows them (package render).
package profile

import (
	"errors"
	"fmt"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/device"
	"clinic/internal/core/fault"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/report/journal"
	"clinic/internal/report/profile/data"
)

// A tool keeps the journal of a process. It needs no lock, as commands run one at a time.
type tool struct {
	*job.Environment

	journal  *journal.Writer[data.Entry]
	timeline timeline
	sampler  *launchSampler // nil if only commands are recorded
}

// Open returns the tool, or nil if the options do not ask for it.
func Open(env *job.Environment) (job.Tool, error) {
	record := env.Options.Profile.Record
	if record == "" {
		return nil, nil
	}
	if env.Options.RunDir == "" {
		return nil, errors.New("a profile needs its launcher: start the program with 'clinic profile'")
	}
	t := &tool{Environment: env}
	var err error
	if t.journal, err = data.NewJournal(env.Options.RunDir); err != nil {
		env.Reporter.Note(fmt.Sprintf("a process cannot reach its launcher, and is left out of the profile: %v", err))
		return nil, nil
	}
	env.Finished = t.finished
	if record == options.RecordProfile {
		t.sampler = newLaunchSampler(env, t.write)
		t.timeline.hardware = &env.Device.Hardware
		t.write(data.Entry{Device: describe(&env.Device)})
	}
	return t, nil
}

func describe(d *device.Device) *data.Device {
	const flopsPerLane = 2 // in each cycle, with a fused multiply-add
	h := &d.Hardware
	return &data.Device{
		Name:          d.Name,
		Validated:     h.Validated,
		WavefrontSize: d.WavefrontSize,
		PeakFlops:     flopsPerLane * float64(h.Units*h.FloatLanes) * float64(d.ClockMHz) * 1e6,
		PeakBandwidth: h.MemoryBandwidth * 1e9,
	}
}

func (t *tool) write(e data.Entry) {
	if err := t.journal.Append(&e); err != nil {
		t.Reporter.Failure(fmt.Errorf("cannot record the profile: %w", err))
	}
}

// Run implements job.Tool. The model starts first, as it must see the launch's inputs. It then goes on beside the
// launch if it can, so that a launch that never ends still shows its findings.
func (t *tool) Run(j *job.Job, next job.Runner) (kernel.Result, error) {
	if t.sampler == nil || !t.Options.ChecksKernel(j.Kernel.Name) {
		return next(j)
	}
	var sampled *sample
	t.attempt(j, func() (err error) {
		t.timeline.launch, sampled, err = t.sampler.start(j)
		return err
	})
	if sampled == nil {
		return next(j)
	}
	finish := func(stop *engine.Stop) {
		t.attempt(j, func() (err error) {
			t.timeline.launch, err = t.sampler.finish(sampled, stop)
			return err
		})
	}
	if !sampled.mayOverlap || t.Options.On != "" { // a driver has no findings before the end of its launch
		finish(j.Stop)
		return next(j)
	}

	stop := j.Stop
	defer func() { finish(stop) }() // even after a panic, as the model reads the launch's memory
	started := time.Now()
	result, err := next(j)
	if timeout := t.Options.Timeout; timeout > 0 && time.Since(started) >= timeout {
		stop = nil // an interrupt gives the model up, but a launch that has run out of time is still profiled
	}
	return result, err
}

// attempt does a step of the model. If that fails or panics, the launch itself can still run.
func (t *tool) attempt(j *job.Job, step func() error) {
	if err := fault.Catch(step); err != nil {
		t.Reporter.Failure(fmt.Errorf("cannot profile '%s': %w", j.Kernel.Name, err))
	}
}

func (t *tool) finished(c job.Command) { t.write(t.timeline.add(c)) }

// Close implements job.Tool. There is nothing to flush, as the journal is not buffered.
func (*tool) Close() {}
