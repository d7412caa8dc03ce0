package channel

import (
	"errors"
	"fmt"
	"net"
	"net/rpc"

	"clinic/internal/tool/debug/api"
)

// ErrGone is the error of any call to a process that has ended.
var ErrGone = errors.New("the process has ended")

// A Listener is the front end's side of the channel.
type Listener struct{ socket *net.UnixListener }

// Listen opens the channel in a directory that is private to the user. The socket goes with the directory.
func Listen(dir string) (*Listener, error) {
	l := &Listener{}
	err := withAddress(dir, func(address *net.UnixAddr) (err error) {
		l.socket, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open the debugger's channel: %w", err)
	}
	l.socket.SetUnlinkOnClose(false) // its address no longer leads to it
	return l, nil
}

// Accept waits for the next of the user's processes.
func (l *Listener) Accept() (*Process, error) {
	for {
		conn, err := l.socket.AcceptUnix()
		if err != nil {
			return nil, err
		}
		if pid, err := peer(conn); err == nil {
			gone := make(chan struct{})
			return &Process{PID: pid, Gone: gone, client: rpc.NewClient(watch(conn, gone))}, nil
		}
		_ = conn.Close()
	}
}

// Close makes Accept fail.
func (l *Listener) Close() error { return l.socket.Close() }

// A Process is the api.Service of another process. Any number of goroutines may call it.
type Process struct {
	PID int
	// Gone is closed when the connection has ended.
	Gone   <-chan struct{}
	client *rpc.Client
}

var _ api.Service = (*Process)(nil)

// Close hangs up. That kills the process, unless it has said that it runs no more kernels.
func (p *Process) Close() error { return p.client.Close() }

func call[Result any](p *Process, method string, argument any) (result Result, err error) {
	request := Request{Method: method}
	if argument != nil {
		if request.Argument, err = encode(argument); err != nil {
			return result, err
		}
	}
	var reply []byte
	err = p.client.Call("Service.Call", request, &reply)
	if _, refused := errors.AsType[rpc.ServerError](err); err != nil && !refused {
		return result, ErrGone
	}
	if len(reply) > 0 {
		err = decode(reply, &result)
	}
	return result, err
}

// Configure implements api.Service.
func (p *Process) Configure(config api.Config) ([]api.Status, error) {
	return call[[]api.Status](p, "Configure", config)
}

// Breakpoints implements api.Service.
func (p *Process) Breakpoints() ([]api.Status, error) {
	return call[[]api.Status](p, "Breakpoints", nil)
}

// Resume implements api.Service.
func (p *Process) Resume(motion api.Motion) (api.Stop, error) {
	return call[api.Stop](p, "Resume", motion)
}

// Interrupt implements api.Service.
func (p *Process) Interrupt() error {
	_, err := call[struct{}](p, "Interrupt", nil)
	return err
}

// Abandon implements api.Service.
func (p *Process) Abandon() error {
	_, err := call[struct{}](p, "Abandon", nil)
	return err
}

// Focus implements api.Service.
func (p *Process) Focus(item api.ID) (api.Stop, error) { return call[api.Stop](p, "Focus", item) }

// WorkItems implements api.Service.
func (p *Process) WorkItems() ([]api.WorkItem, error) {
	return call[[]api.WorkItem](p, "WorkItems", nil)
}

// Stack implements api.Service.
func (p *Process) Stack(item api.ID) ([]api.Frame, error) { return call[[]api.Frame](p, "Stack", item) }

// Scopes implements api.Service.
func (p *Process) Scopes(frame api.FrameID) ([]api.Scope, error) {
	return call[[]api.Scope](p, "Scopes", frame)
}

// Children implements api.Service.
func (p *Process) Children(request api.ChildrenRequest) ([]api.Variable, error) {
	return call[[]api.Variable](p, "Children", request)
}

// Evaluate implements api.Service.
func (p *Process) Evaluate(expression api.Expression) (api.Variable, error) {
	return call[api.Variable](p, "Evaluate", expression)
}

// EvaluateGroup implements api.Service.
func (p *Process) EvaluateGroup(expression api.Expression) ([]api.ItemValue, error) {
	return call[[]api.ItemValue](p, "EvaluateGroup", expression)
}

// Set implements api.Service.
func (p *Process) Set(assignment api.Assignment) (api.Variable, error) {
	return call[api.Variable](p, "Set", assignment)
}

// Locate implements api.Service.
func (p *Process) Locate(expression api.Expression) (api.Region, error) {
	return call[api.Region](p, "Locate", expression)
}

// ReadMemory implements api.Service.
func (p *Process) ReadMemory(request api.MemoryRequest) (api.Memory, error) {
	return call[api.Memory](p, "ReadMemory", request)
}

// Source implements api.Service.
func (p *Process) Source(file string) ([]string, error) { return call[[]string](p, "Source", file) }
