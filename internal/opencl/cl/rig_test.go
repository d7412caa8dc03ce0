package cl

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
)

// A rig is a platform with a context and a queue. The test holds the lock, as a call would.
type rig struct {
	*testing.T
	*Platform
	context *Context
	queue   *Queue
	output  bytes.Buffer

	reported sync.Mutex
	findings []finding.Finding
	notes    []string
}

// A site stands for a line of the host.
type site string

func (s site) Function() string     { return string(s) }
func (s site) Stack() finding.Stack { return finding.Stack{{Function: string(s)}} }

const here = site("call")

func newRig(t *testing.T, changes ...func(*options.Options)) *rig {
	t.Helper()
	r := &rig{T: t}
	settings := options.Default()
	settings.Engine = options.Interp
	for _, change := range changes {
		change(&settings)
	}
	r.Platform = NewPlatform(Config{
		Run:     job.Plain,
		Options: settings, Device: device.Default(), Reporter: r, Output: &r.output,
		Retired: func(Object) {}, LongLaunch: func(bool) {},
	})
	r.mu.Lock()
	t.Cleanup(func() {
		r.mu.Unlock()
		if !t.Failed() {
			r.expect()
		}
	})
	r.context = r.NewContext(here, nil)
	r.queue = r.newQueue(0)
	return r
}

func (r *rig) Report(f finding.Finding, _ string) {
	r.reported.Lock()
	defer r.reported.Unlock()
	r.findings = append(r.findings, f)
}

func (r *rig) ReportLaunch(findings []finding.Finding, call finding.HostCall, _ func(*finding.Finding), programSource string) {
	for _, f := range findings {
		f.HostStack = stackOf(call)
		r.Report(f, programSource)
	}
}

func (r *rig) Note(message string)           { r.notes = append(r.notes, message) }
func (r *rig) BuildLog(log, _ string) string { return log }
func (r *rig) Failure(err error)             { r.Errorf("clinic failed: %v", err) }

// expect takes the findings so far, which must be one for each text: "kind: part of the message or the detail".
func (r *rig) expect(texts ...string) []finding.Finding {
	r.Helper()
	r.reported.Lock()
	defer r.reported.Unlock()
	got := r.findings
	r.findings = nil
	if !slices.EqualFunc(got, texts, func(f finding.Finding, text string) bool {
		kind, part, _ := strings.Cut(text, ": ")
		return string(f.Kind) == kind && strings.Contains(f.Message+"\n"+f.Detail, part)
	}) {
		r.Fatalf("want %q, got %+v", texts, got)
	}
	return got
}

// must panics, which fails the test with the caller's line.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func (r *rig) refused(err error, code Code, rule string) {
	r.Helper()
	if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Code != code || !strings.Contains(refusal.Rule, rule) {
		r.Errorf("want %v with %q, got %v", code, rule, err)
	}
}

func (r *rig) newQueue(flags QueueFlags) *Queue { return must(r.context.NewQueue(here, flags, nil)) }

// buffer returns one that holds 0, 1, 2, ...
func (r *rig) buffer(size uint64, flags MemFlags) *Buffer {
	address, bytes := r.hostMemory(size)
	for i := range bytes {
		bytes[i] = byte(i)
	}
	return must(r.context.NewBuffer(site("clCreateBuffer"), flags|CopyHostPtr, size, address))
}

// hostMemory returns zeros outside Go's heap.
func (r *rig) hostMemory(size uint64) (Address, []byte) {
	bytes := must(unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS))
	r.Cleanup(func() { _ = unix.Munmap(bytes) })
	return Address(unsafe.Pointer(&bytes[0])), bytes
}

func (r *rig) hostValue(value ...byte) Address {
	address, bytes := r.hostMemory(uint64(len(value)))
	copy(bytes, value)
	return address
}

// on begins a non-blocking command.
func on(q *Queue, after ...*Event) *Request {
	return &Request{At: here, Queue: q, After: after, WantEvent: true}
}

func blocking(q *Queue) *Request { return &Request{At: here, Queue: q, Blocking: true} }

func (r *rig) fill(request *Request, b *Buffer, value byte, offset, size uint64) *Event {
	return must(request.Fill(b, r.hostValue(value), 1, offset, size))
}

func (r *rig) read(b *Buffer) []byte {
	address, bytes := r.hostMemory(b.Size)
	must(blocking(r.queue).Transfer(Read, b, 0, b.Size, address))
	return bytes
}

func (r *rig) finish(queues ...*Queue) {
	for _, q := range queues {
		r.ok(q.Finish(here))
	}
}

// outside runs what the host would do between two calls.
func (r *rig) outside(do func()) {
	due := r.callbacks.take()
	r.mu.Unlock()
	defer r.mu.Lock()
	for _, callback := range due {
		callback()
	}
	do()
}
