package foreign

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"clinic/internal/core/options"
	"clinic/internal/opencl/foreign/wire"
	"clinic/internal/sys/helper"
	"clinic/internal/sys/ipc"
)

// A process is one run of the helper, from its start until it crashes, hangs or is closed.
type process struct {
	helper *helper.Process
	// Standard output and error are files in memory, so that no thread has to keep pipes empty.
	output, log *os.File
	sharedFile  *os.File
	shared      *ipc.SharedMemory
	socket      *ipc.Socket
	requests    *gob.Encoder
	replies     *gob.Decoder

	lastHandle wire.Handle
	running    bool // launches were started since the last reply
	ended      atomic.Bool

	releasing sync.Mutex
	released  []wire.Handle // the helper is told of them before the next request

	patience Patience // for the request in progress
	asked    time.Time
}

func spawn(program string) (*process, error) {
	p := &process{}
	if err := p.start(program); err != nil {
		p.end()
		return nil, fmt.Errorf("starting the process for the driver: %w", err)
	}
	return p, nil
}

func (p *process) start(program string) (err error) {
	for _, file := range []**os.File{&p.output, &p.log, &p.sharedFile} {
		if *file, err = helper.MemoryFile(""); err != nil {
			return err
		}
	}
	p.shared = ipc.NewSharedMemory(p.sharedFile)
	var theirSocket *os.File
	if p.socket, theirSocket, err = ipc.NewSocket(p.check); err != nil {
		return err
	}
	defer theirSocket.Close()
	p.requests = gob.NewEncoder(p.socket)
	p.replies = gob.NewDecoder(p.socket)
	p.helper, err = helper.Program{
		Path: program, Environment: environment(), Stdout: p.output, Stderr: p.log,
		Files: []*os.File{wire.SocketFile: theirSocket, wire.SharedMemoryFile: p.sharedFile},
	}.Start()
	return err
}

// hiddenVariables are the beginnings of the entries that point a host at clinic, or preload something into it.
var hiddenVariables = []string{
	"OCL_ICD_", "OPENCL_VENDOR_PATH=", "OPENCL_LAYERS=", "LD_PRELOAD=",
	options.Variable + "=", options.RunVariable + "=",
}

// environment returns the helper's variables, which include the user's settings for the driver.
func environment() []string {
	kept := slices.DeleteFunc(WithoutLoader(os.Environ()), func(entry string) bool {
		return slices.ContainsFunc(hiddenVariables, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	// Go preempts with a signal, whose handler a driver may replace, and which interrupts its system calls.
	return append(kept, "GODEBUG=asyncpreemptoff=1")
}

// check ends the wait for a reply once the request's patience has run out.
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
	p.patience = patience
	p.asked = time.Now()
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
	p.running = request.Op == wire.Start
	if request.Op == wire.Run {
		reply.Output = drain(p.output)
	}
	if reply.Refusal != nil {
		return reply, reply.Refusal
	}
	return reply, nil
}

// fail ends the process after a request has gone wrong, and describes what happened.
func (p *process) fail(op wire.Op, err error) *Failure {
	failure, givenUp := errors.AsType[*Failure](err)
	if !givenUp {
		failure = &Failure{Cause: Crashed}
	}
	if p.running {
		op = wire.Run
	}
	failure.Doing = activity(op)
	failure.Waited = time.Since(p.asked)
	const logSize = 1000
	log := drain(p.log)
	failure.Log = strings.TrimSpace(string(log[max(len(log)-logSize, 0):]))
	p.end()
	// A process that was dying already keeps its own status, although end has killed it too.
	if state := p.helper.Wait(); !givenUp && state != nil {
		failure.How = state.String()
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
	n, _ := file.ReadAt(text, 0) // a file in memory has no errors of reading
	_, _ = file.Seek(0, io.SeekStart)
	return text[:n]
}

// end kills the helper, as drivers are known to hang or crash in their exit handlers.
func (p *process) end() {
	if p.ended.Swap(true) {
		return
	}
	if p.helper != nil {
		p.helper.Kill()
		p.helper.Wait()
	}
	if p.socket != nil {
		p.socket.Close()
	}
	if p.shared != nil {
		p.shared.Unmap()
	}
	for _, file := range []*os.File{p.output, p.log, p.sharedFile} {
		file.Close() // this does nothing for a file that was not made
	}
}
