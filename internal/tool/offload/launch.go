package offload

import (
	"encoding/binary"
	"errors"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/exec/clsource"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/foreign"
)

// Run implements job.Tool.
func (t *tool) Run(j *job.Job, _ job.Runner) (kernel.Result, error) {
	t.announced.Do(t.announce)
	if j.WantFootprints {
		t.Reporter.Note("with several queues, or one out of order, each launch brings back from the device which bytes it touched; " +
			"that is slow for large buffers, and --checks bounds,api spares it")
	}
	t.patience = foreign.Patience{Stop: j.Stop}
	result, err := j.Kernel.RunForeign(j.Launch, func(visit *kernel.Visit) error {
		return (&launch{tool: t, job: j, Visit: visit}).run()
	})
	if f, explained := t.explain(err, j.Kernel); explained {
		return kernel.Result{Findings: []finding.Finding{f}, Stopped: true}, nil
	}
	return result, err
}

// A launch is a job on its way to the device and back.
type launch struct {
	*tool
	*kernel.Visit
	job *job.Job
	*variant

	// scratch has, by object, the buffers that live for this launch alone.
	scratch map[int]*foreign.Buffer
}

func (l *launch) run() (err error) {
	defer func() {
		for _, buffer := range l.scratch {
			buffer.Release()
		}
	}()
	if l.variant, err = l.findVariant(); err != nil {
		return err
	}
	if err := l.checkLimits(); err != nil {
		return err
	}
	args := make([]foreign.Arg, len(l.Params))
	for i, param := range l.Params {
		if args[i], err = l.argument(param); err != nil {
			return err
		}
	}
	l.queued = append(l.queued, l.job.Kernel.Name)
	for _, part := range clsource.Split(&l.Grid) {
		for i, param := range l.Params {
			if param.Kind == clsource.GroupParam {
				args[i] = number(part.FirstGroup[param.At])
			}
		}
		if err := l.kernel.Start(part.Grid, args, l.patience); err != nil {
			return err
		}
	}
	shared := l.noteWrites()
	// Waiting would leave the device idle for a round trip, which is longer than many kernels take.
	const maxQueued = 4096
	if l.job.Followed && l.log == nil && l.ran && !shared && len(l.scratch) == 0 && l.Options.Timeout == 0 && len(l.queued) < maxQueued {
		return nil
	}
	return l.finish()
}

func number(n uint64) foreign.Arg {
	return foreign.Arg{Value: binary.LittleEndian.AppendUint64(nil, n)}
}

// argument returns what is the same for all parts of the launch.
func (l *launch) argument(param clsource.Param) (foreign.Arg, error) {
	binding, view := &l.Objects[param.Object], l.Views[param.Object]
	switch param.Kind {
	case clsource.BufferParam:
		return l.bufferArgument(param.Object)
	case clsource.StartParam:
		if view == nil || view.Allocation == nil {
			return number(0), nil
		}
		return number(view.Offset), nil
	case clsource.LocalParam:
		return foreign.Arg{Local: clsource.Padded(binding.Fields[ir.FieldSize])}, nil
	case clsource.BytesParam:
		value := make([]byte, param.Size)
		copy(value, binding.Bytes()[param.At:])
		return foreign.Arg{Value: value}, nil
	case clsource.FieldParam:
		return number(binding.Fields[param.At]), nil
	case clsource.OffsetParam:
		return number(l.Grid.Offset[param.At]), nil
	case clsource.SizeParam:
		return number(l.Grid.Global[param.At]), nil
	case clsource.LogParam:
		return foreign.Arg{Object: &l.log.Object}, nil
	default:
		return foreign.Arg{}, nil
	}
}

// bufferArgument passes null for an object without bytes, which the kernel never touches.
func (l *launch) bufferArgument(object int) (arg foreign.Arg, err error) {
	var buffer *foreign.Buffer
	switch view, bytes := l.Views[object], l.Objects[object].Bytes(); {
	case view != nil && view.Allocation != nil:
		buffer, err = l.replicaOf(view.Allocation).update(view.Range())
	case len(bytes) > 0:
		if buffer, err = l.newBuffer(uint64(len(bytes)), bytes); err == nil {
			if l.scratch == nil {
				l.scratch = map[int]*foreign.Buffer{}
			}
			l.scratch[object] = buffer
		}
	}
	if buffer != nil {
		arg.Object = &buffer.Object
	}
	return arg, err
}

// isShared reports whether the host may use some memory without a command.
func isShared(view *memory.View) bool {
	return view != nil && view.Allocation != nil && (view.Shared || len(view.Mappings) > 0)
}

// noteWrites reports whether the launch has memory that cannot stay on the device.
func (l *launch) noteWrites() (shared bool) {
	for _, param := range l.Params {
		view := l.Views[param.Object]
		if param.Kind == clsource.BufferParam && view != nil && view.Allocation != nil && l.Written[l.Checked.Objects[param.Object]] {
			l.replicaOf(view.Allocation).onDevice.add(view.Range())
		}
	}
	return slices.ContainsFunc(l.Views, isShared)
}

// finish waits for the device, and brings back what the host must see at once.
func (l *launch) finish() error {
	var header [clsource.HeaderSize]byte
	if err := l.wait(l.log, header[:]); err != nil {
		return err
	}
	l.ran = true
	for object, buffer := range l.scratch {
		if err := buffer.Read(0, l.Objects[object].Bytes()); err != nil {
			return err
		}
	}
	for _, view := range l.Views {
		switch {
		case !isShared(view):
		case view.Shared:
			view.Allocation.Recall()
		default:
			view.Allocation.Part(view.Range(), memory.Changing)
		}
	}
	return l.readLog(header[:])
}

func (l *launch) readLog(header []byte) error {
	size, full := l.Used(header)
	if size == 0 {
		return nil
	}
	if full {
		l.Reporter.Note("kernel '" + l.job.Kernel.Name + "' printed more in one launch than the device keeps, and the rest is lost")
	}
	log := make([]byte, size)
	if err := errors.Join(l.log.Read(0, log), l.log.Write(0, make([]byte, l.ZeroSize()))); err != nil {
		return err
	}
	said, err := l.Decode(log, &l.Grid)
	if err != nil {
		return err
	}
	for _, s := range said {
		switch {
		case !clsource.StrayTopic.Matches(s.Notify):
			l.Record(s)
		case l.leavesArguments(s):
			return &clsource.UnsupportedError{Pos: s.Notify.Pos, Reason: "it follows a pointer into memory that is not among its arguments"}
		}
	}
	return nil
}

// leavesArguments reports whether addresses that the device could not find are sound all the same.
func (l *launch) leavesArguments(stray check.Summary) bool {
	first := clsource.StrayTopic.Args(stray.Args).Address
	return l.job.Find != nil && slices.ContainsFunc([]uint64{first, uint64(stray.Lowest), uint64(stray.Highest)},
		func(address uint64) bool { return l.job.Find(address) != nil })
}
