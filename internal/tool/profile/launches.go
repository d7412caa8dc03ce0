package profile

import (
	"errors"
	"fmt"
	"os"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/report/profile/data"
	"clinic/internal/sys/filelock"
	"clinic/internal/tool/profile/model"
	"clinic/internal/tool/profile/model/sandbox"
)

// These bound the memory and the time of a process that builds programs, or varies its launches, without end.
const (
	maxKernels    = 256
	maxSignatures = 256
	// Once the model has run this often on a kernel, all its launches with the same grid count as one series.
	maxRuns = 1000
)

// thinning sets how a series is sampled if its launches may differ. The model runs each of the first launches,
// and after the n-th it skips ahead by n/thinning. So it samples fewer launches as the run goes on.
const thinning = 16

// A launchSampler decides which launches the model runs, which is slow.
//
// The model gives each launch a signature, and launches of a kernel with the same signature form a series. If their
// counts cannot differ, the model runs the first and the rest are recorded as its repeats. If they may, as when the
// kernel's path depends on its data, the series is sampled, and each launch that is skipped repeats the latest sample.
type launchSampler struct {
	*job.Environment
	write   func(data.Entry)
	kernels map[kernelKey]*profiledKernel
	models  int                 // how many have been written to the journal
	traced  map[data.Place]bool // the kernels that the trace has
}

type kernelKey struct {
	*kernel.Kernel
	sandbox.Traits
}

// A profiledKernel is a kernel that has been launched, compiled for the model.
type profiledKernel struct {
	*model.Program
	places map[*ir.Pos]data.Place
	series map[string]*series // by signature
	runs   int                // how often the model has run it
}

// A series is the launches of a kernel that have the same signature.
type series struct {
	launches int // so far
	due      int // the launch to model next, if they may differ
	// The model of the latest launch that was sampled, and its number in the journal.
	latest *data.Model
	number int
}

func newLaunchSampler(env *job.Environment, write func(data.Entry)) *launchSampler {
	return &launchSampler{
		Environment: env, write: write, kernels: map[kernelKey]*profiledKernel{}, traced: map[data.Place]bool{},
	}
}

// A sample is a launch that the model is running.
type sample struct {
	*model.Background
	mayOverlap bool // the launch itself may run meanwhile
	series     *series
	varies     bool // the launches of the series may differ
	locate     model.Locator
}

// start takes a launch that has not run yet. Either it records the launch as a repeat and returns the result,
// or it starts the model and returns a sample, which the caller must pass to finish.
func (l *launchSampler) start(j *job.Job) (*model.Result, *sample, error) {
	k, err := l.kernel(j)
	if err != nil {
		return nil, nil, err
	}
	s, mayDiffer := l.seriesOf(k, j)
	s.launches++
	needsSample := mayDiffer && (l.Options.Profile.Exact || s.launches >= s.due)
	if s.latest != nil && !needsSample {
		l.write(data.Entry{Repeat: s.number})
		return &model.Result{Model: *s.latest}, nil, nil
	}
	locate := func(pos *ir.Pos) data.Place { return l.locate(k, j, pos) }
	if err := l.trace(k, j, locate); errors.Is(err, model.ErrNoWavefront) {
		l.Reporter.Note(err.Error())
	} else if err != nil {
		return nil, nil, err
	}
	k.runs++
	background, err := k.Start(j.Launch, l.effort(k.runs))
	if err != nil {
		return nil, nil, err
	}
	return nil, &sample{background, k.MayOverlap(), s, mayDiffer, locate}, nil
}

// finish waits for the model, and records its result. It returns nil if a request to stop comes first.
// The stop may be nil.
func (l *launchSampler) finish(sampled *sample, stop *engine.Stop) (*model.Result, error) {
	if stop.Requested() {
		sampled.Stop.Request()
	}
	endForwarding := sampled.Stop.RequestWhen(stop.Requested)
	defer endForwarding()
	result, err := sampled.Wait(sampled.locate)
	if result == nil {
		return nil, err
	}
	result.Varies = sampled.varies
	l.write(data.Entry{Model: &result.Model})
	l.models++
	s := sampled.series
	s.latest = &result.Model
	s.number = l.models
	s.due = s.launches + s.launches/thinning
	return result, nil
}

// effort says how much of a launch the model may run, in its n-th run on a kernel.
func (l *launchSampler) effort(n int) model.Effort {
	if !l.Options.Profile.Exact {
		return model.Sampled.Again(n)
	}
	exact := model.Exact
	if l.Options.Timeout > 0 { // the user expects kernels that never end, so the work on one group stays bounded
		exact.Group = model.Sampled.Group
	}
	return exact
}

// seriesOf returns the series that a launch joins, and whether its launches may differ all the same.
func (l *launchSampler) seriesOf(k *profiledKernel, j *job.Job) (s *series, mayDiffer bool) {
	signature, mayDiffer := k.Signature(j.Launch)
	if k.runs >= maxRuns && !l.Options.Profile.Exact {
		signature = fmt.Sprint(j.Grid)
		mayDiffer = true
	}
	if k.series[signature] == nil {
		if len(k.series) == maxSignatures {
			clear(k.series)
		}
		k.series[signature] = &series{}
	}
	return k.series[signature], mayDiffer
}

func (l *launchSampler) kernel(j *job.Job) (*profiledKernel, error) {
	key := kernelKey{j.Kernel, sandbox.TraitsOf(j.Launch)}
	if l.kernels[key] == nil {
		program, err := model.Compile(j.Kernel, key.Traits, &l.Device)
		if err != nil {
			return nil, err
		}
		if len(l.kernels) == maxKernels {
			clear(l.kernels)
		}
		l.kernels[key] = &profiledKernel{
			Program: program, places: map[*ir.Pos]data.Place{}, series: map[string]*series{},
		}
	}
	return l.kernels[key], nil
}

func (l *launchSampler) locate(k *profiledKernel, j *job.Job, pos *ir.Pos) data.Place {
	if pos == nil {
		return data.Place{Function: j.Kernel.Name}
	}
	if _, known := k.places[pos]; !known {
		frame := finding.Frame{Function: pos.Function, File: pos.File, Line: pos.Line}
		l.Reporter.LocateFrame(&frame, j.Program.Source)
		k.places[pos] = data.Place{Function: frame.Function, File: frame.File, Line: frame.Line, Source: frame.Source}
	}
	return k.places[pos]
}

// trace appends to the trace, if there is one and the launch is the kernel's first.
func (l *launchSampler) trace(k *profiledKernel, j *job.Job, locate model.Locator) error {
	o := &l.Options.Profile
	if o.Trace == "" || l.traced[locate(j.Kernel.Pos)] {
		return nil
	}
	l.traced[locate(j.Kernel.Pos)] = true
	file, err := os.OpenFile(o.Trace, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	// The lock keeps the traces of several processes apart.
	lockErr := filelock.Lock(file)
	traceErr := k.Trace(file, j.Launch, o, l.effort(1), locate)
	return errors.Join(lockErr, traceErr, file.Close())
}
