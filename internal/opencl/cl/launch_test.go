package cl

import (
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
)

const kernels = `
__kernel void put(__global uchar *out, uchar value) { out[get_global_id(0)] = value; }
__kernel void put_alternate(__global uchar *out, uchar first) { out[2 * get_global_id(0) + first] = 1; }
__kernel void sizes(__global uchar *out) { if (get_global_id(0) == 0) out[0] = get_local_size(0); }
__kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fours(__global uchar *out) { out[get_global_id(0)] = get_local_size(0); }
__kernel void stage(__local int *scratch) { scratch[0] = 1; }
__kernel void spin(volatile __global uchar *flag) { long n = 1; while (*flag == 0 && n++) {} }
__kernel void scatter(__global uchar *out, __global uchar *index) { out[index[get_global_id(0)]] = 1; }
__kernel void raise(__global uchar *out) { if (out[get_global_id(0)] < 2) out[get_global_id(0)] = 2; }
__kernel void greet(void) { printf("hello %d\n", 7); }
`

// Lookup knows the objects that setBuffer has passed.
func (r *rig) Lookup(handle uintptr) Object {
	for o := range r.live {
		if handle != 0 && o.Head().Handle == handle {
			return o
		}
	}
	return nil
}

func (r *rig) setBuffer(k *Kernel, index uint32, o Object) error {
	at, _ := r.hostMemory(handleSize)
	o.Head().Handle = uintptr(o.Head().serial)
	Array[uintptr](at, 1)[0] = o.Head().Handle
	return k.SetArg(here, index, handleSize, at, r)
}

func (r *rig) program() *Program {
	p := r.context.NewProgram(here, kernels)
	if err := p.Build("", nil); err != nil {
		r.Fatalf("%v\n%s", err, p.Log)
	}
	return p
}

// kernel returns a kernel with a buffer and then bytes as its arguments.
func (r *rig) kernel(p *Program, name string, b *Buffer, values ...byte) *Kernel {
	k := must(p.NewKernel(here, name))
	r.ok(r.setBuffer(k, 0, b))
	for i, value := range values {
		r.ok(k.SetArg(here, uint32(i+1), 1, r.hostValue(value), r))
	}
	return k
}

func items(offset, size uint64) NDRange {
	return NDRange{Dimensions: 1, Offset: []uint64{offset}, Global: []uint64{size}}
}

func TestLaunchKeepsTheArgumentsOfItsEnqueueing(t *testing.T) {
	r := newRig(t)
	b, gate := r.buffer(4, 0), r.context.NewUserEvent(here)
	k := r.kernel(r.program(), "put", b, 10)
	clone := k.Clone(here)
	must(on(r.queue, gate).Launch(k, items(0, 1)))
	r.ok(k.SetArg(here, 1, 1, r.hostValue(20), r))
	must(on(r.queue).Launch(k, items(1, 1)))
	must(on(r.queue).Launch(clone, items(2, 1)))
	must(on(r.queue).Launch(k, items(3, 0)))
	r.ok(Release(here, k))
	r.ok(gate.SetStatus(Complete))
	r.holds(b, 10, 20, 10, 3)
}

func TestOnlyAnEnqueuedLaunchKeepsItsBuffer(t *testing.T) {
	r := newRig(t)
	b, gate := r.buffer(4, 0), r.context.NewUserEvent(here)
	k := r.kernel(r.program(), "put", b, 10)
	must(on(r.queue, gate).Launch(k, items(0, 4)))
	r.ok(Release(here, b))
	must(on(r.queue).Launch(k, items(0, 4)))
	r.ok(gate.SetStatus(Complete))
	r.finish(r.queue)
	r.expect("use-after-free: 'out'")
}

func TestLaunchSeesTheMappingsOfWhenItRuns(t *testing.T) {
	r := newRig(t)
	b := r.buffer(4, 0)
	k := r.kernel(r.program(), "put", b, 10)
	must(on(r.queue).Launch(k, items(0, 4)))
	pointer, _, err := on(r.queue).Map(b, MapRead, 0, 4)
	r.ok(err)
	must(on(r.queue).Launch(k, items(0, 4)))
	must(on(r.queue).Unmap(b, pointer))
	must(on(r.queue).Launch(k, items(0, 4)))
	r.finish(r.queue)
	r.expect("access-violation: 'out'")
}

func TestLaunchesRaceOnlyOnBytesThatTheyTouch(t *testing.T) {
	r := newRig(t)
	q, b, p := r.newQueue(OutOfOrder), r.buffer(8, 0), r.program()
	must(on(q).Launch(r.kernel(p, "put_alternate", b, 0), items(0, 4)))
	must(on(q).Launch(r.kernel(p, "put_alternate", b, 1), items(0, 4)))
	r.waitForWorker()
	r.expect()
	must(on(q).Launch(r.kernel(p, "put", b, 1), items(5, 1)))
	r.finish(q)
	r.expect("command-race: kernel 'put' writes argument 'out', which kernel 'put_alternate' writes")
}

func TestChosenLocalSize(t *testing.T) {
	r := newRig(t)
	k := must(r.program().NewKernel(here, "put"))
	for global, want := range map[[3]uint64][3]uint64{
		{1 << 20, 1, 1}: {256, 1, 1},
		{800, 600, 1}:   {160, 1, 1},
		{1000, 1, 1}:    {250, 1, 1},
		{1009, 1, 1}:    {1, 1, 1},
		{32, 30, 4}:     {32, 6, 1},
		{4, 4, 64}:      {4, 4, 16},
	} {
		if got := k.chooseGroup(global); got != want {
			t.Errorf("for %v chose %v, want %v", global, got, want)
		}
	}
	for global, want := range map[[3]uint64][3]uint64{
		{1009, 1, 1}: {256, 1, 1},
		{65, 600, 1}: {256, 1, 1},
		{1, 1, 1}:    {1, 1, 1},
		{30, 30, 4}:  {32, 8, 1},
		{3, 3, 1000}: {4, 4, 16},
	} {
		if got, _ := k.grid(NDRange{Dimensions: 3, Global: global[:]}); got.Local != want {
			t.Errorf("for %v and a kernel that ignores its groups, chose %v, want %v", global, got.Local, want)
		}
	}
	b, p := r.buffer(8, 0), r.program()
	must(on(r.queue).Launch(r.kernel(p, "fours", b), items(0, 8)))
	must(on(r.queue).Launch(r.kernel(p, "sizes", b), items(0, 96)))
	r.holds(b, 96, 4, 4, 4, 4, 4, 4, 4)
}

func TestKernelRefusals(t *testing.T) {
	r := newRig(t)
	b, p, value := r.buffer(8, 0), r.program(), r.hostValue(make([]byte, 512)...)
	r.refused(errorOf(p.NewKernel(here, "putt")), InvalidKernelName, `"putt"`)
	r.reportError(errorOf(p.NewKernel(here, "_source")), here)
	r.expect()
	r.refused(errorOf(r.context.NewProgram(here, kernels).NewKernel(here, "put")), InvalidProgramExecutable, "not been built")

	put, stage := must(p.NewKernel(here, "put")), must(p.NewKernel(here, "stage"))
	launch := func(k *Kernel, global []uint64, local ...uint64) error {
		return errorOf(on(r.queue).Launch(k, NDRange{Dimensions: uint32(len(global)), Global: global, Local: local}))
	}
	r.refused(p.Build("", nil), InvalidOperation, "2 kernel objects")
	r.refused(launch(put, []uint64{4}), InvalidKernelArgs, "'out' (__global uchar*)")
	r.refused(put.SetArg(here, 2, 1, value, r), InvalidArgIndex, "2 parameters")
	r.refused(put.SetArg(here, 1, 4, value, r), InvalidArgSize, "'value' (uchar), takes 1 byte")
	r.refused(put.SetArg(here, 1, 1, 0, r), InvalidArgValue, "NULL")
	r.refused(put.SetArg(here, 0, 512, value, r), InvalidArgSize, "takes a cl_mem")
	r.refused(r.setBuffer(put, 0, r.queue), InvalidMemObject, "is a cl_command_queue, not a cl_mem")
	r.refused(stage.SetArg(here, 0, 4, value, r), InvalidArgValue, "only a size")
	r.refused(stage.SetArg(here, 0, 0, 0, r), InvalidArgSize, "arg_size is 0")
	r.reportError(launch(put, []uint64{4}), here)
	r.expect() // the refusal of the argument has said it all

	r.ok(stage.SetArg(here, 0, 1<<17, 0, r))
	r.refused(launch(stage, []uint64{4}), OutOfResources, "131072 bytes of local memory")
	put = r.kernel(p, "put", b, 1)
	r.refused(launch(put, nil), InvalidWorkDimension, "work_dim is 0")
	r.refused(launch(put, []uint64{100}, 64), InvalidWorkGroupSize, "(64) does not divide the global size (100)")
	r.refused(launch(put, []uint64{64, 64}, 64, 64), InvalidWorkGroupSize, "1024")
	r.refused(launch(put, []uint64{64}, 0), InvalidWorkGroupSize, "may be 0")
	r.refused(launch(put, []uint64{1 << 40, 1 << 40}), InvalidGlobalWorkSize, "")
	r.refused(launch(r.kernel(p, "fours", b), []uint64{8}, 8), InvalidWorkGroupSize, "reqd_work_group_size(4, 1, 1)")
	r.refused(errorOf(on(r.queue).Launch(put, items(1<<64-1, 2))), InvalidGlobalOffset, "overflows")
}

func TestProgramFromBinaryRuns(t *testing.T) {
	r := newRig(t)
	withBitcode := r.program().Binary()
	withStaleBitcode := (&binary{kind: Executable, source: kernels, bitcode: []byte("from another LLVM")}).encode()
	for _, data := range [][]byte{withBitcode, withStaleBitcode} {
		p := must(r.context.NewProgramFromBinary(here, data))
		r.ok(p.Build("", nil))
		must(blocking(r.queue).Task(must(p.NewKernel(here, "greet"))))
	}
	if got := r.output.String(); got != "hello 7\nhello 7\n" {
		t.Errorf("printed %q", got)
	}
}

func TestFailedBuildIsNoMisuse(t *testing.T) {
	r := newRig(t)
	p := r.context.NewProgram(here, "__kernel void k() { missing = 1; }")
	if code := r.reportError(p.Build("", nil), here); code != BuildProgramFailure || p.Status != BuildError || p.Log == "" || p.BinaryType() != NoBinary {
		t.Errorf("got %v, the status %d and the log %q", code, p.Status, p.Log)
	}
}

func TestTimeoutFailsOnlyThatLaunch(t *testing.T) {
	r := newRig(t, func(o *options.Options) { o.Timeout = 50 * time.Millisecond })
	b := r.buffer(1, 0)
	k := r.kernel(r.program(), "spin", b)
	e := must(on(r.queue).Task(k))
	r.finish(r.queue)
	r.expect("hang: ")
	if e.Poll() != Status(OutOfResources) {
		t.Errorf("the status is %d", e.status)
	}
	r.Options.Timeout = 0
	r.fill(on(r.queue), b, 1, 0, 1)
	must(blocking(r.queue).Task(k))
}

func TestKernelsThatAreNotSelectedRunUnchecked(t *testing.T) {
	r := newRig(t, func(o *options.Options) { o.Kernels = regexp.MustCompile("^put$") })
	b, p := r.buffer(4, ReadOnly), r.program()
	must(blocking(r.queue).Launch(r.kernel(p, "fours", b), items(0, 4)))
	r.expect()
	must(blocking(r.queue).Launch(r.kernel(p, "put", b, 1), items(0, 4)))
	r.expect("access-violation: 'out'")
}

func TestSelectingNoKernelIsSaid(t *testing.T) {
	r := newRig(t, func(o *options.Options) { o.Kernels, o.Checks = regexp.MustCompile("^misspelt$"), options.Bounds })
	must(blocking(r.queue).Launch(r.kernel(r.program(), "fours", r.buffer(4, 0)), items(0, 4)))
	r.outside(func() { r.ReportLeftovers(true) })
	r.expect("api-misuse: '^misspelt$' matches no kernel")
}

func TestSlowLaunchShowsProgress(t *testing.T) {
	r := newRig(t)
	var mutex sync.Mutex
	var lines []string
	r.Progress = func(line string) {
		mutex.Lock()
		defer mutex.Unlock()
		if lines = append(lines, line); line != "" {
			r.runningLaunch().execution.Stop.Request()
		}
	}
	must(on(r.queue).Task(r.kernel(r.program(), "spin", r.buffer(1, 0))))
	r.finish(r.queue)
	r.expect("hang: ")
	if !strings.HasPrefix(lines[0], "kernel 'spin' has run for") || !strings.Contains(lines[0], " 0%") || lines[len(lines)-1] != "" {
		t.Errorf("got %q", lines)
	}
}

// One allocation is the launch, and two are for checking its grid. Running it needs none.
func TestLaunchesReuseTheirExecution(t *testing.T) {
	r := newRig(t)
	r.Config.Run = func(*job.Job) (kernel.Result, error) { return kernel.Result{}, nil }
	k := r.kernel(r.program(), "put", r.buffer(1, 0), 7)
	request, space := blocking(r.queue), items(0, 1)
	if n := testing.AllocsPerRun(100, func() { must(request.Launch(k, space)) }); n > 3 {
		t.Errorf("a launch allocates %v times", n)
	}
}

func TestInterruptEndsOnlyTheRunningLaunch(t *testing.T) {
	r := newRig(t)
	b, p := r.buffer(1, 0), r.program()
	calls, long := 0, make(chan bool, 2)
	r.LongLaunch = func(running bool) { long <- running }
	must(on(r.queue).Task(r.kernel(p, "spin", b)))
	r.queue.Flush()
	r.outside(func() {
		<-long
		r.Interrupt(func() { calls++ })
	})
	r.finish(r.queue)
	r.expect("hang: ")
	r.LongLaunch = func(bool) {}
	must(on(r.queue).Task(r.kernel(p, "put", b, 7)))
	r.holds(b, 7)
	if calls != 1 {
		t.Errorf("the interrupt was passed on %d times", calls)
	}
}
