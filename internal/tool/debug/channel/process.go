package channel

import (
	"errors"
	"fmt"
	"net/rpc"

	"clinic/internal/sys/usersocket"
	"clinic/internal/tool/debug/api"
)

// ErrGone is the error of any call to a process that has ended.
var ErrGone = errors.New("the process has ended")

// A Listener is the front end's side of the channel.
type Listener struct{ socket *usersocket.Listener }

// Listen opens the channel in a directory that is private to the user. Removing the directory removes the socket.
func Listen(dir string) (*Listener, error) {
	socket, err := usersocket.Listen(dir, socketName)
	if err != nil {
		return nil, fmt.Errorf("cannot open the debugger's channel: %w", err)
	}
	return &Listener{socket}, nil
}

// Accept waits for the next process to connect.
func (l *Listener) Accept() (*Process, error) {
	conn, pid, err := l.socket.Accept()
	if err != nil {
		return nil, err
	}
	gone := make(chan struct{})
	return &Process{PID: pid, Gone: gone, client: rpc.NewClient(closeOnEnd(conn, gone))}, nil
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

// Close disconnects. That kills the process, unless it has said that it runs no more kernels.
func (p *Process) Close() error { return p.client.Close() }

// call has a process run the method, and waits for its result.
func (m method[Argument, Result]) call(p *Process, argument Argument) (result Result, err error) {
	request := Request{Method: m.name}
	if request.Argument, err = encode(argument); err != nil {
		return result, err
	}
	var reply []byte
	err = p.client.Call("Service.Call", request, &reply)
	if _, fromService := errors.AsType[rpc.ServerError](err); fromService {
		return result, err
	}
	if err != nil {
		return result, ErrGone
	}
	return decode[Result](reply)
}

// Configure implements api.Service.
func (p *Process) Configure(config api.Config) ([]api.Status, error) {
	return configure.call(p, config)
}

// Breakpoints implements api.Service.
func (p *Process) Breakpoints() ([]api.Status, error) {
	return breakpoints.call(p, none{})
}

// Resume implements api.Service.
func (p *Process) Resume(motion api.Motion) (api.Stop, error) {
	return resume.call(p, motion)
}

// Interrupt implements api.Service.
func (p *Process) Interrupt() error {
	_, err := interrupt.call(p, none{})
	return err
}

// Abandon implements api.Service.
func (p *Process) Abandon() error {
	_, err := abandon.call(p, none{})
	return err
}

// Focus implements api.Service.
func (p *Process) Focus(item api.ID) (api.Stop, error) { return focus.call(p, item) }

// WorkItems implements api.Service.
func (p *Process) WorkItems() ([]api.WorkItem, error) {
	return workItems.call(p, none{})
}

// Stack implements api.Service.
func (p *Process) Stack(item api.ID) ([]api.Frame, error) { return stack.call(p, item) }

// Scopes implements api.Service.
func (p *Process) Scopes(frame api.FrameID) ([]api.Scope, error) {
	return scopes.call(p, frame)
}

// Children implements api.Service.
func (p *Process) Children(request api.ChildrenRequest) ([]api.Variable, error) {
	return children.call(p, request)
}

// Evaluate implements api.Service.
func (p *Process) Evaluate(expression api.Expression) (api.Variable, error) {
	return evaluate.call(p, expression)
}

// EvaluateGroup implements api.Service.
func (p *Process) EvaluateGroup(expression api.Expression) ([]api.ItemValue, error) {
	return evaluateGroup.call(p, expression)
}

// TypeOf implements api.Service.
func (p *Process) TypeOf(expression api.Expression) (api.Type, error) {
	return typeOf.call(p, expression)
}

// Printf implements api.Service.
func (p *Process) Printf(request api.PrintfRequest) (string, error) { return printf.call(p, request) }

// ReadValue implements api.Service.
func (p *Process) ReadValue(expression api.Expression) (api.Memory, error) {
	return readValue.call(p, expression)
}

// Set implements api.Service.
func (p *Process) Set(assignment api.Assignment) (api.Variable, error) {
	return set.call(p, assignment)
}

// Locate implements api.Service.
func (p *Process) Locate(expression api.Expression) (api.Region, error) {
	return locate.call(p, expression)
}

// ReadMemory implements api.Service.
func (p *Process) ReadMemory(request api.MemoryRequest) (api.Memory, error) {
	return readMemory.call(p, request)
}

// Source implements api.Service.
func (p *Process) Source(file string) ([]string, error) { return source.call(p, file) }
