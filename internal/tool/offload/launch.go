package offload

import (
	"encoding/binary"
	"errors"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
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
		t.Reporter.Note("with several queues, or one out of order, each launch brings back from the device " +
			"which bytes it touched; that is slow for large buffers, and --checks bounds,api spares it")
	}
	t.patience = foreign.Patience{Stop: j.Stop}
	result, err := t.runOnDevice(j)
	if f, explained := t.explain(err, j.Kernel); explained {
		return kernel.Result{Findings: []finding.Finding{f}, Stopped: true}, nil
	}
	return result, err
}

func (t *tool) runOnDevice(j *job.Job) (_ kernel.Result, err error) {
	defer fault.Recover(&err)
	build, err := j.Kernel.Build(j.Kernel.RecipeFor(j.Launch).ForVendor())
	if err != nil {
		return kernel.Result{}, err
	}
	bound := build.Bind(j.Launch)
	defer bound.Close()
	l := &deviceLaunch{tool: t, job: j, checked: build.Function, bound: bound, views: bound.Views()}
	if err := l.run(); err != nil {
		return kernel.Result{}, err
	}
	return bound.Result(bound.Grid.GroupCount()), nil
}

// A deviceLaunch is a job on its way to the device and back.
type deviceLaunch struct {
	*tool
	*deviceKernel // nil until it is chosen

	job *job.Job
	// checked is the kernel with its checks, in which built-in functions are still calls. Like launches share it.
	checked *ir.Function
	bound   *kernel.Bound  // its buffers have no memory, as their bytes are on the device
	views   []*memory.View // by object

	// scratch has, by object, the buffers that live for this launch alone.
	scratch map[int]*foreign.Buffer
}

func (l *deviceLaunch) run() (err error) {
	defer func() {
		for _, buffer := range l.scratch {
			buffer.Release()
		}
	}()
	if l.deviceKernel, err = l.findKernel(); err != nil {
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
	for _, part := range clsource.Split(&l.bound.Grid) {
		for i, param := range l.Params {
			if param.Kind == clsource.GroupParam {
				args[i] = number(part.FirstGroup[param.At])
			}
		}
		if err := l.kernel.Start(part.Grid, args, l.patience); err != nil {
			return err
		}
	}
	l.noteWrites()
	if l.mayStayQueued() {
		return nil
	}
	return l.finish()
}

// mayStayQueued reports whether the launch can count as done while the device is still running it.
// Waiting would leave the device idle for a round trip, which is longer than many kernels take.
func (l *deviceLaunch) mayStayQueued() bool {
	const maxQueued = 4096
	bringsBack := l.log != nil || len(l.scratch) > 0 || slices.ContainsFunc(l.views, isShared)
	return l.job.Followed && l.hasRun && !bringsBack && l.Options.Timeout == 0 && len(l.queued) < maxQueued
}

func number(n uint64) foreign.Arg {
	return foreign.Arg{Value: binary.LittleEndian.AppendUint64(nil, n)}
}

// argument returns the value of a parameter. Those that differ between the parts of a launch are left empty.
func (l *deviceLaunch) argument(param clsource.Param) (foreign.Arg, error) {
	binding := &l.bound.Objects[param.Object]
	view := l.views[param.Object]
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
		return number(l.bound.Grid.Offset[param.At]), nil
	case clsource.SizeParam:
		return number(l.bound.Grid.Global[param.At]), nil
	case clsource.LogParam:
		return foreign.Arg{Object: &l.log.Object}, nil
	default:
		return foreign.Arg{}, nil
	}
}

// bufferArgument passes null for an object without bytes, which the kernel never touches.
func (l *deviceLaunch) bufferArgument(object int) (arg foreign.Arg, err error) {
	var buffer *foreign.Buffer
	view := l.views[object]
	bytes := l.bound.Objects[object].Bytes()
	switch {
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

// noteWrites records that only the device has the newest bytes of the buffers that the kernel may write.
func (l *deviceLaunch) noteWrites() {
	for _, param := range l.Params {
		view := l.views[param.Object]
		hasBytes := param.Kind == clsource.BufferParam && view != nil && view.Allocation != nil
		if hasBytes && l.Written[l.checked.Objects[param.Object]] {
			l.replicaOf(view.Allocation).onDevice.add(view.Range())
		}
	}
}

// finish waits for the device, and brings back what the host must see at once.
func (l *deviceLaunch) finish() error {
	var header [clsource.HeaderSize]byte
	if err := l.wait(l.log, header[:]); err != nil {
		return err
	}
	l.hasRun = true
	for object, buffer := range l.scratch {
		if err := buffer.Read(0, l.bound.Objects[object].Bytes()); err != nil {
			return err
		}
	}
	for _, view := range l.views {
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

// readLog passes on what the kernel has found and printed, and clears the log for the next launch.
func (l *deviceLaunch) readLog(header []byte) error {
	size, full := l.Used(header)
	if size == 0 {
		return nil
	}
	if full {
		l.Reporter.Note("kernel '" + l.job.Kernel.Name +
			"' printed more in one launch than the device keeps, and the rest is lost")
	}
	log := make([]byte, size)
	if err := errors.Join(l.log.Read(0, log), l.log.Write(0, make([]byte, l.ZeroSize()))); err != nil {
		return err
	}
	summaries, err := l.Decode(log, &l.bound.Grid)
	if err != nil {
		return err
	}
	for _, s := range summaries {
		switch {
		case !clsource.StrayTopic.Matches(s.Notify):
			l.bound.AddSummary(s)
		case l.leavesArguments(s):
			const reason = "it follows a pointer into memory that is not among its arguments"
			return &clsource.UnsupportedError{Pos: s.Notify.Pos, Reason: reason}
		}
	}
	return nil
}

// leavesArguments takes the addresses that lie in none of the kernel's buffers. It reports whether any lies in another
// buffer of the host's. That is no bug, but the device does not have that buffer.
func (l *deviceLaunch) leavesArguments(stray check.Summary) bool {
	first := clsource.StrayTopic.Args(stray.Args).Address
	return l.job.Find != nil && slices.ContainsFunc([]uint64{first, uint64(stray.Lowest), uint64(stray.Highest)},
		func(address uint64) bool { return l.job.Find(address) != nil })
}
