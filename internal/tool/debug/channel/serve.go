package channel

import (
	"fmt"
	"io"
	"net"
	"net/rpc"
	"os"
	"sync/atomic"
	"time"

	"clinic/internal/sys/process"
	"clinic/internal/sys/usersocket"
	"clinic/internal/tool/debug/api"
)

// closeTimeout is how long a process that is ending goes on answering the front end's last calls.
const closeTimeout = time.Second

// A server answers each request on a goroutine of its own.
type server struct {
	service api.Service
	conn    net.Conn
	closed  atomic.Bool   // the process runs no more kernels, so the front end may disconnect
	gone    chan struct{} // closed when the front end has disconnected
}

// Serve offers the service to the front end that listens in dir. Close the service first, and then the result.
//
// If the front end dies, the process is killed: nobody else could resume it, or stop a kernel that spins.
func Serve(dir string, service api.Service) (io.Closer, error) {
	return serve(dir, service, func() { process.Signal(os.Getpid(), os.Kill) })
}

// serve calls orphaned if the front end disconnects while the process may still run kernels.
func serve(dir string, service api.Service, orphaned func()) (io.Closer, error) {
	s := &server{service: service, gone: make(chan struct{})}
	calls := rpc.NewServer()
	if err := calls.RegisterName("Service", s); err != nil {
		return nil, err
	}
	var err error
	if s.conn, err = usersocket.Dial(dir, socketName); err != nil {
		return nil, fmt.Errorf("cannot reach the debugger: %w", err)
	}
	go calls.ServeConn(closeOnEnd(s.conn, s.gone))
	go func() {
		<-s.gone
		if !s.closed.Load() {
			orphaned()
		}
	}()
	return s, nil
}

// Call serves one request. A panic in the service becomes the request's error.
func (s *server) Call(request Request, reply *[]byte) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error in the debugger's %s: %v; please report it", request.Method, fault)
		}
	}()
	handle, ok := handlers[request.Method]
	if !ok {
		const unknown = "the program's libclinic.so has no %s: it is of another release than the command"
		return fmt.Errorf(unknown, request.Method)
	}
	result, err := handle(s.service, request.Argument)
	if err != nil {
		return err
	}
	if stop, ok := result.(api.Stop); ok && stop.Reason == api.Closed {
		s.closed.Store(true)
	}
	*reply, err = encode(result)
	return err
}

// Close waits briefly for the front end to disconnect.
func (s *server) Close() error {
	s.closed.Store(true)
	select {
	case <-s.gone:
	case <-time.After(closeTimeout):
	}
	_ = s.conn.Close() // the RPC server may have closed it already
	return nil
}
