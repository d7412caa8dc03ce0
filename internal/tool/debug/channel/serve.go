package channel

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io"
	"net"
	"net/rpc"
	"os"
	"reflect"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"clinic/internal/tool/debug/api"
)

// farewell is how long an ending process waits for the front end's last questions.
const farewell = time.Second

// A Request is a call of a method of api.Service. Its argument, like its result, is a gob.
type Request struct {
	Method   string
	Argument []byte
}

// A server answers each request on a goroutine of its own.
type server struct {
	service api.Service
	conn    *net.UnixConn
	closed  atomic.Bool   // the process runs no more kernels, so the front end may hang up
	hungUp  chan struct{} // closed when it has
}

// Serve offers the service to the front end that listens in dir. Close the service first, and then the result.
//
// If the front end dies, the process is killed: nobody else could resume it, or stop a kernel that spins.
func Serve(dir string, service api.Service) (io.Closer, error) {
	return serve(dir, service, func() { _ = unix.Kill(os.Getpid(), unix.SIGKILL) })
}

func serve(dir string, service api.Service, orphaned func()) (io.Closer, error) {
	s := &server{service: service, hungUp: make(chan struct{})}
	calls := rpc.NewServer()
	if err := calls.RegisterName("Service", s); err != nil {
		return nil, err
	}
	err := withAddress(dir, func(address *net.UnixAddr) (err error) {
		if s.conn, err = net.DialUnix("unix", nil, address); err != nil {
			return err
		}
		if _, err = peer(s.conn); err != nil {
			_ = s.conn.Close()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot reach the debugger: %w", err)
	}
	go calls.ServeConn(watch(s.conn, s.hungUp))
	go func() {
		if <-s.hungUp; !s.closed.Load() {
			orphaned()
		}
	}()
	return s, nil
}

// Call serves one request.
func (s *server) Call(request Request, result *[]byte) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error in the debugger's %s: %v; please report it", request.Method, fault)
		}
	}()
	if _, ok := reflect.TypeFor[api.Service]().MethodByName(request.Method); !ok {
		return fmt.Errorf("the program's libclinic.so has no %s: it is of another release than the command", request.Method)
	}
	method := reflect.ValueOf(s.service).MethodByName(request.Method)
	var arguments []reflect.Value
	if method.Type().NumIn() > 0 {
		argument := reflect.New(method.Type().In(0))
		if err := decode(request.Argument, argument.Interface()); err != nil {
			return err
		}
		arguments = append(arguments, argument.Elem())
	}
	results := method.Call(arguments)
	if err, failed := reflect.TypeAssert[error](results[len(results)-1]); failed || len(results) == 1 {
		return err
	}
	if stop, ok := reflect.TypeAssert[api.Stop](results[0]); ok && stop.Reason == api.Closed {
		s.closed.Store(true)
	}
	*result, err = encode(results[0].Interface())
	return err
}

// Close waits briefly for the front end to hang up.
func (s *server) Close() error {
	s.closed.Store(true)
	select {
	case <-s.hungUp:
	case <-time.After(farewell):
	}
	_ = s.conn.Close() // the RPC server may have been first
	return nil
}

func encode(value any) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(value)
	return data.Bytes(), err
}

func decode(data []byte, value any) error { return gob.NewDecoder(bytes.NewReader(data)).Decode(value) }
