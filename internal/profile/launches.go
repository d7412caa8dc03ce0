package profile

import (
	"errors"
	"fmt"
	"math/bits"
	"os"
	"runtime/debug"

	"golang.org/x/sys/unix"

	"clinic/internal/finding"
	"clinic/internal/ir"
	"clinic/internal/job"
	"clinic/internal/kernel"
	"clinic/internal/model"
	"clinic/internal/profile/data"
)

// These bound the memory of a process that builds programs, or varies its launches, without end.
const (
	maxKernels    = 256
	maxSignatures = 256
)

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
	launches uint
	// The latest that was modelled, and the number of its model.
	latest *model.Result
	number int
}

func newLaunches(env *job.Environment, write func(data.Entry)) *launches {
	return &launches{Environment: env, write: write, kernels: map[kernelKey]*profiled{}, traced: map[data.Place]bool{}}
}

// model records a launch that has not run yet. It returns nil if the user has interrupted it.
func (l *launches) model(j *job.Job) (result *model.Result, err error) {
	defer func() { // the host must survive a fault of the model's
		if problem := recover(); problem != nil {
			err = fmt.Errorf("internal error: %v\n%s", problem, debug.Stack())
		}
	}()
	k, err := l.kernel(j)
	if err != nil {
		return nil, err
	}
	signature, readsData := k.Signature(j.Launch)
	if k.earlier[signature] == nil {
		if len(k.earlier) == maxSignatures {
			clear(k.earlier)
		}
		k.earlier[signature] = &series{}
	}
	s := k.earlier[signature]
	// Where data decides what a launch does, the first, second, fourth and so on of a series are modelled.
	s.launches++
	if s.latest != nil && (!readsData || !l.Options.Profile.Exact && bits.OnesCount(s.launches) > 1) {
		l.write(data.Entry{Repeat: s.number})
		return &model.Result{Model: s.latest.Model}, nil
	}
	locate := func(pos *ir.Pos) data.Place { return l.locate(k, j, pos) }
	if err := l.trace(k, j, locate); err != nil {
		return nil, err
	}
	k.runs++
	if result, err = k.Run(j.Launch, l.effort(k.runs), locate); result != nil {
		l.models++
		result.ReadsData, s.latest, s.number = readsData, result, l.models
		l.write(data.Entry{Model: &result.Model})
	}
	return result, err
}

// effort gives the n-th run of the model on a kernel less than those before, as the errors of many samples cancel.
func (l *launches) effort(n int) model.Effort {
	effort := model.Sampled
	effort.Least, effort.Most = effort.Least/float64(n), effort.Most/float64(n)
	if !l.Options.Profile.Exact {
		return effort
	}
	exact := model.Exact
	if l.Options.Timeout > 0 { // the user expects kernels that never end
		exact.Group = effort.Group
	}
	return exact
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
	return errors.Join(unix.Flock(int(file.Fd()), unix.LOCK_EX), k.Trace(file, j.Launch, o, l.effort(1), locate), file.Close())
}
