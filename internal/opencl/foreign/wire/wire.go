// Package wire has the messages between package foreign and its helper process, clinic-vendor.
//
// Requests and replies travel through a socket, encoded by gob. The contents of buffers and images travel through
// shared memory, always from its start.
package wire

import (
	"fmt"
	"runtime"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/image"
	"clinic/internal/core/device"
	"clinic/internal/core/source"
)

// The positions of the files that the helper inherits.
const (
	SocketFile = iota
	SharedMemoryFile
)

// Spin returns how long both sides poll the socket before they sleep.
// Polling would take a processor from a driver that computes on the processors, so it is only for a GPU.
func Spin(facts *device.DriverInfo) time.Duration {
	if facts.GPU && runtime.NumCPU() > 2 {
		return 5 * time.Millisecond
	}
	return 0
}

// An Op is a kind of request.
type Op uint8

// The requests. Those that make an object store it under Request.New.
const (
	Open Op = iota
	Build
	NewKernel
	NewBuffer
	NewSubBuffer
	NewImage
	NewSampler
	Write
	Read
	ReadImage
	Run
	Finish
	// Start and Release get no reply. The next reply carries the first error among them.
	Start
	Release
)

// Answered reports whether a request gets a reply.
func (o Op) Answered() bool { return o != Start && o != Release }

// A Handle names an object in the helper. Zero is none.
type Handle uint64

// A Request asks for one step. Its Op says which of the other fields it uses.
type Request struct {
	Op           Op
	Object, New  Handle
	Offset, Size uint64
	Flags        uint64 // cl_mem_flags, or an image.Sampler
	Text         string // a library, or a kernel's name
	Recipe       *source.Recipe
	Image        *Image
	Grid         *engine.Grid
	Args         []Arg
}

// An Image gives the kind and the layout of an image, without its pixels.
type Image struct {
	Kind   image.Kind
	Layout image.Description
}

// An Arg is a value, local memory or an object. With none of them it is the null buffer.
type Arg struct {
	Value  []byte
	Local  uint64
	Object Handle
}

// A Reply answers a request.
type Reply struct {
	Refusal      *Refusal
	Facts        *device.DriverInfo
	Log          string
	MaxGroupSize uint64
	Output       []byte // what a kernel printed, which the client reads from the helper's standard output
}

// A Refusal is an error that the driver returned without crashing.
type Refusal struct { //nolint:errname // the word says that it is an error
	Message string
	Status  int32  // OpenCL's, or 0
	Log     string // of a build that failed
}

func (r *Refusal) Error() string {
	if r.Log != "" {
		return fmt.Sprintf("%s:\n%s", r.Message, r.Log)
	}
	return r.Message
}
