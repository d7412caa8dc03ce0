// Package wire is what package foreign and its helper process say to each other.
package wire

import (
	"fmt"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/image"
	"clinic/internal/core/device"
	"clinic/internal/core/source"
)

// The descriptors that the helper starts with.
const (
	SocketDescriptor = 3 + iota
	WindowDescriptor
)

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
func (o Op) Answered() bool { return o < Start }

// A Handle names an object in the helper. Zero is none.
type Handle uint64

// A Request asks for one step. Bytes of memory travel in the window, from its start.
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

// An Image is the shape of one.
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
	Facts        *device.Facts
	Log          string
	MaxGroupSize uint64
	Output       []byte // the client fills it in
}

// A Refusal is an error that a living driver returned.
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
