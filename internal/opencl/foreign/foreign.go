// Package foreign drives a vendor's OpenCL driver in a helper process, so that its crashes and hangs are only errors.
// Drivers also replace signal handlers, and bring an LLVM and a libstdc++ of their own.
//
// An error is a [*Refusal] if the driver returned one and lives on. It is a [*Failure] if the driver crashed or hung.
// All objects are lost then, and their use gives [ErrLost]; the next call that makes a new one starts a new process.
//
// The package needs neither cgo nor LLVM.
package foreign

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"clinic/internal/core/device"
	"clinic/internal/opencl/foreign/wire"
	"clinic/internal/sys/helper"
	"clinic/internal/sys/install"
)

// A Config says which driver to load, and how.
type Config struct {
	// Name is a library, an .icd file, or a part of an installed platform's name.
	Name string
	// Helper is the path of clinic-vendor. By default it is the installation's.
	Helper string
}

// A Refusal is an error that the driver returned.
type Refusal = wire.Refusal //nolint:errname // the word says that it is an error

// A Cause is why a driver was given up.
type Cause uint8

// The causes.
const (
	Crashed Cause = iota
	Hung          // it passed a limit
	Stopped       // a Patience's Stop asked for it
)

// A Failure says that the driver's process is gone.
type Failure struct { //nolint:errname // the word says that it is an error
	Cause  Cause
	Doing  string // "building the program"
	How    string // for a crash, such as "signal: segmentation fault"; empty if the host took the exit status
	Waited time.Duration
	Log    string // the end of what the driver wrote to standard error
}

func (f *Failure) Error() string {
	switch {
	case f.Cause != Crashed:
		return fmt.Sprintf("the driver was still %s after %v", f.Doing, f.Waited.Round(time.Millisecond))
	case f.How != "":
		return fmt.Sprintf("the driver crashed while %s (%s)", f.Doing, f.How)
	default:
		return "the driver crashed while " + f.Doing
	}
}

// ErrLost is the error for an object that was made before a Failure, or has been released.
var ErrLost = errors.New("the object went with the driver's process")

// A Driver is the first device of a vendor's platform, with one in-order queue. It is safe for concurrent use;
// calls take turns.
type Driver struct {
	Library string // as the dynamic loader takes it
	Facts   device.DriverInfo

	helper  string
	mutex   sync.Mutex
	process *process // nil after a Failure
}

// Open starts the helper and loads the driver.
func Open(config Config) (d *Driver, err error) {
	if config.Helper == "" {
		if config.Helper, err = install.Find(install.Vendor); err != nil {
			return nil, err
		}
	}
	library, err := libraryOf(config.Name)
	if err != nil {
		return nil, err
	}
	if library == "" {
		return openPlatform(config)
	}
	return openLibrary(config, library)
}

func openLibrary(config Config, library string) (*Driver, error) {
	d := &Driver{Library: library, helper: config.Helper}
	facts, err := d.start()
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", library, err)
	}
	d.Facts = *facts
	return d, nil
}

func (d *Driver) start() (*device.DriverInfo, error) {
	p, err := spawn(d.helper)
	if err != nil {
		return nil, err
	}
	reply, err := p.ask(&wire.Request{Op: wire.Open, Text: d.Library}, usualPatience)
	if err != nil {
		p.end()
		return nil, err
	}
	p.socket.Spin = wire.Spin(reply.Facts)
	d.process = p
	return reply.Facts, nil
}

// usualPatience is how long to wait for anything but a kernel.
var usualPatience = Patience{Limit: helper.TimeLimit}

// Close ends the helper, and with it all objects. As after a Failure, the driver can be used again.
func (d *Driver) Close() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.process != nil {
		d.process.end()
		d.process = nil
	}
}

// An exchange is a request together with the objects and the bytes that it refers to.
type exchange struct {
	wire.Request
	about    *Object // becomes Request.Object
	args     []Arg
	makes    *Object   // receives the new object
	send     []byte    // goes into the shared memory before the request
	receive  []byte    // is filled from the shared memory after the reply
	patience *Patience // nil for the usual
}

// do carries out an exchange. If the last process has failed, it starts a new one.
func (d *Driver) do(e exchange) (reply wire.Reply, err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if e.Object, err = e.about.handleIn(d.process); err != nil {
		return reply, err
	}
	e.Args = make([]wire.Arg, len(e.args))
	for i, arg := range e.args {
		e.Args[i] = wire.Arg{Value: arg.Value, Local: arg.Local}
		if e.Args[i].Object, err = arg.Object.handleIn(d.process); err != nil {
			return reply, err
		}
	}
	if d.process == nil {
		if _, err := d.start(); err != nil {
			return reply, err
		}
	}
	p := d.process
	if e.makes != nil {
		p.lastHandle++
		e.New = p.lastHandle
		e.makes.driver = d
		e.makes.process = p
		e.makes.handle = e.New
	}
	shared, err := p.shared.Bytes(uint64(max(len(e.send), len(e.receive))))
	if err != nil {
		return reply, fmt.Errorf("sharing memory with the driver: %w", err)
	}
	copy(shared, e.send)
	reply, err = p.ask(&e.Request, *cmp.Or(e.patience, &usualPatience))
	if err == nil {
		copy(e.receive, shared)
	} else if p.ended.Load() {
		d.process = nil
	}
	return reply, err
}

// An Object is something that the driver has made.
type Object struct {
	driver   *Driver
	process  *process
	handle   wire.Handle
	released atomic.Bool
}

// handleIn returns the object's handle, if it lives in the given process. A nil object has the handle 0.
func (o *Object) handleIn(p *process) (wire.Handle, error) {
	switch {
	case o == nil:
		return 0, nil
	case o.process != p || o.released.Load():
		return 0, ErrLost
	default:
		return o.handle, nil
	}
}

// Lost reports whether the object's use would give ErrLost.
func (o *Object) Lost() bool { return o.released.Load() || o.process.ended.Load() }

// Release gives the object back. It never waits, not even for another call, and does no harm to one that is lost.
func (o *Object) Release() {
	if releasedBefore := o.released.Swap(true); releasedBefore {
		return
	}
	p := o.process
	p.releasing.Lock()
	defer p.releasing.Unlock()
	p.released = append(p.released, o.handle)
}
