package profile

import (
	"errors"
	"fmt"
	"os"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/report/profile/data"
	"clinic/internal/sys/filelock"
	"clinic/internal/tool/profile/model"
)

// These bound the memory of a process that builds programs, or varies its launches, without end.
const (
	maxKernels    = 256
	maxSignatures = 256
	maxRuns       = 1000 // of the model on a kernel, after which launches with one grid are a series
)

// thinning sets how launches that may differ are sampled: all at first, and later n/thinning apart around the n-th.
const thinning = 16

// launches decides which launches the model runs, and which an earlier one stands for.
type launches struct {
	*job.Environment
	write   func(data.Entry)
	kernels map[kernelKey]*profiled
	models  int // written so far
	traced  map[data.Place]bool
}

type kernelKey struct {
	*kernel.Kernel
	kernel.Variant
}

// profiled is a kernel that has been launched.
type profiled struct {
	*model.Program
	places  map[*ir.Pos]data.Place
	earlier map[string]*series // by signature
	runs    int                // of the model
}

// A series is launches that look alike to the model.
type series struct {
	launches int
	due      int // the launch to model next, if they may differ
	// The latest that was modelled, and the number of its model.
	latest *data.Model
	number int
}

func newLaunches(env *job.Environment, write func(data.Entry)) *launches {
	return &launches{Environment: env, write: write, kernels: map[kernelKey]*profiled{}, traced: map[data.Place]bool{}}
}

// model records a launch that has not run yet. It returns nil if the user has interrupted it.
func (l *launches) model(j *job.Job) (result *model.Result, err error) {
	k, err := l.kernel(j)
	if err != nil {
		return nil, err
	}
	s, differs := l.seriesOf(k, j)
	if s.launches++; s.latest != nil && (!differs || !l.Options.Profile.Exact && s.launches < s.due) {
		l.write(data.Entry{Repeat: s.number})
		return &model.Result{Model: *s.latest}, nil
	}
	locate := func(pos *ir.Pos) data.Place { return l.locate(k, j, pos) }
	if err := l.trace(k, j, locate); errors.Is(err, model.ErrNoWavefront) {
		l.Reporter.Note(err.Error())
	} else if err != nil {
		return nil, err
	}
	k.runs++
	if result, err = k.Run(j.Launch, l.effort(k.runs), locate); result != nil {
		l.models++
		result.Varies, s.latest, s.number, s.due = differs, &result.Model, l.models, s.launches+s.launches/thinning
		l.write(data.Entry{Model: &result.Model})
	}
	return result, err
}

// effort returns that for the n-th run of the model on a kernel.
func (l *launches) effort(n int) model.Effort {
	if !l.Options.Profile.Exact {
		return model.Sampled.Again(n)
	}
	exact := model.Exact
	if l.Options.Timeout > 0 { // the user expects kernels that never end
		exact.Group = model.Sampled.Group
	}
	return exact
}

// seriesOf returns the series that a launch joins, and whether its launches may differ all the same.
func (l *launches) seriesOf(k *profiled, j *job.Job) (s *series, differs bool) {
	signature, differs := k.Signature(j.Launch)
	if k.runs >= maxRuns && !l.Options.Profile.Exact {
		signature, differs = fmt.Sprint(j.Grid), true
	}
	if k.earlier[signature] == nil {
		if len(k.earlier) == maxSignatures {
			clear(k.earlier)
		}
		k.earlier[signature] = &series{}
	}
	return k.earlier[signature], differs
}

func (l *launches) kernel(j *job.Job) (*profiled, error) {
	key := kernelKey{j.Kernel, j.Variant()}
	if l.kernels[key] == nil {
		program, err := model.Compile(j.Kernel, key.Variant, &l.Device)
		if err != nil {
			return nil, err
		}
		if len(l.kernels) == maxKernels {
			clear(l.kernels)
		}
		l.kernels[key] = &profiled{Program: program, places: map[*ir.Pos]data.Place{}, earlier: map[string]*series{}}
	}
	return l.kernels[key], nil
}

func (l *launches) locate(k *profiled, j *job.Job, pos *ir.Pos) data.Place {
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
func (l *launches) trace(k *profiled, j *job.Job, locate model.Locator) error {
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
	return errors.Join(filelock.Lock(file), k.Trace(file, j.Launch, o, l.effort(1), locate), file.Close())
}
