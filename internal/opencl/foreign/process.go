package foreign

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"clinic/internal/core/options"
	"clinic/internal/opencl/foreign/wire"
	"clinic/internal/sys/helper"
)

// A process is one life of the helper.
type process struct {
	command *exec.Cmd
	files   []*os.File // all that are to be closed
	// Standard output and error are files, so that no thread has to keep pipes empty.
	output, log *os.File
	socket      wire.Socket
	window      wire.Window
	requests    *gob.Encoder
	replies     *gob.Decoder

	handles wire.Handle // the last one given out
	running bool        // launches were started since the last reply
	ended   atomic.Bool

	releasing sync.Mutex
	released  []wire.Handle // the helper hears of them with the next request

	patience Patience // for the request in progress
	asked    time.Time
}

func spawn(program string) (p *process, err error) {
	p = &process{command: exec.Command(program)}
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(ends[1]), "socket")
	defer theirs.Close()
	p.files = append(p.files, os.NewFile(uintptr(ends[0]), "socket"))
	var window *os.File
	for _, file := range []**os.File{&p.output, &p.log, &window} {
		if *file, err = helper.MemoryFile(""); err != nil {
			p.end()
			return nil, err
		}
		p.files = append(p.files, *file)
	}
	p.socket, p.window = wire.Socket{Descriptor: ends[0], Check: p.check}, wire.Window{Descriptor: int(window.Fd())}
	p.requests, p.replies = gob.NewEncoder(&p.socket), gob.NewDecoder(&p.socket)
	p.command.Env, p.command.Stdout, p.command.Stderr = environment(), p.output, p.log
	p.command.ExtraFiles = []*os.File{theirs, window}
	// In the host's group, Ctrl-C would look like a crash of the driver.
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := errors.Join(unix.SetNonblock(ends[0], true), unix.SetNonblock(ends[1], true), p.command.Start()); err != nil {
		p.end()
		return nil, fmt.Errorf("starting the process for the driver: %w", err)
	}
	return p, nil
}

// environment keeps the user's settings for the driver, but not what points the host at clinic or is preloaded into it.
func environment() []string {
	kept := slices.DeleteFunc(WithoutLoader(os.Environ()), func(entry string) bool {
		return slices.ContainsFunc([]string{"OCL_ICD_", "OPENCL_VENDOR_PATH=", "OPENCL_LAYERS=", options.Variable + "=", options.RunVariable + "=", "LD_PRELOAD="},
			func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	// Go preempts with a signal, whose handler a driver may replace, and which interrupts its system calls.
	return append(kept, "GODEBUG=asyncpreemptoff=1")
}

func (p *process) check() error {
	switch {
	case p.patience.Stop.Requested():
		return &Failure{Cause: Stopped}
	case p.patience.Limit > 0 && time.Since(p.asked) > p.patience.Limit:
		return &Failure{Cause: Hung}
	default:
		return nil
	}
}

// ask sends a request, and waits for the reply if it has one. After a Failure the process has ended.
func (p *process) ask(request *wire.Request, patience Patience) (reply wire.Reply, err error) {
	p.patience, p.asked = patience, time.Now()
	p.releasing.Lock()
	released := p.released
	p.released = nil
	p.releasing.Unlock()
	for ; len(released) > 0 && err == nil; released = released[1:] {
		err = p.requests.Encode(&wire.Request{Op: wire.Release, Object: released[0]})
	}
	if err == nil {
		err = p.requests.Encode(request)
	}
	if err == nil && request.Op.Answered() {
		err = p.replies.Decode(&reply)
	}
	if err != nil {
		return reply, p.fail(request.Op, err)
	}
	if p.running = request.Op == wire.Start; request.Op == wire.Run {
		reply.Output = drain(p.output)
	}
	if reply.Refusal != nil {
		return reply, reply.Refusal
	}
	return reply, nil
}

func (p *process) fail(op wire.Op, err error) *Failure {
	failure, givenUp := errors.AsType[*Failure](err)
	if !givenUp {
		failure = &Failure{Cause: Crashed}
	}
	if p.running {
		op = wire.Run
	}
	failure.Doing, failure.Waited = activity(op), time.Since(p.asked)
	const logSize = 1000
	log := drain(p.log)
	failure.Log = strings.TrimSpace(string(log[max(len(log)-logSize, 0):]))
	// A process that is dying already keeps its own status.
	if p.end(); !givenUp && p.command.ProcessState != nil {
		failure.How = p.command.ProcessState.String()
	}
	return failure
}

func activity(op wire.Op) string {
	switch op {
	case wire.Open:
		return "starting"
	case wire.Build, wire.NewKernel:
		return "building the program"
	case wire.Start, wire.Run, wire.Finish:
		return "running the kernel"
	case wire.Write, wire.Read, wire.ReadImage:
		return "copying memory"
	default:
		return "making a memory object"
	}
}

// drain takes what the helper has written to a file, whose position the two share.
func drain(file *os.File) []byte {
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil || size == 0 {
		return nil
	}
	text := make([]byte, size)
	n, _ := file.ReadAt(text, 0) // it is memory
	_, _ = file.Seek(0, io.SeekStart)
	return text[:n]
}

// end kills the helper, as drivers are known to hang or crash in their exit handlers.
func (p *process) end() {
	if p.ended.Swap(true) {
		return
	}
	if p.command.Process != nil {
		_ = p.command.Process.Kill() // it may be dead
		_ = p.command.Wait()         // fails in a host that ignores SIGCHLD
	}
	p.window.Unmap()
	for _, file := range p.files {
		file.Close()
	}
}
