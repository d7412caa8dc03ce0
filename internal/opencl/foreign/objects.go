package foreign

import (
	"slices"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/image"
	"clinic/internal/core/source"
	"clinic/internal/opencl/foreign/wire"
)

// A Program is source that the driver has built.
type Program struct{ Object }

// Build builds source. If the driver rejects it, the Refusal has the log.
func (d *Driver) Build(text, options string) (*Program, error) {
	return d.Follow(source.Whole(source.Unit{Source: text, Options: options}))
}

// Follow builds a program from a recipe. A recipe with SPIR-V needs a driver whose Facts have SPIRV set.
func (d *Driver) Follow(recipe *source.Recipe) (*Program, error) {
	p := &Program{}
	_, err := d.do(exchange{Request: wire.Request{Op: wire.Build, Recipe: recipe}, makes: &p.Object})
	return made(p, err)
}

func made[T any](object *T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return object, nil
}

// A Kernel is an entry point. It outlives the release of its program.
type Kernel struct {
	Object
	MaxGroupSize uint64
}

// Kernel returns the kernel of a name.
func (p *Program) Kernel(name string) (*Kernel, error) {
	k := &Kernel{}
	request := wire.Request{Op: wire.NewKernel, Text: name}
	reply, err := p.driver.do(exchange{Request: request, about: &p.Object, makes: &k.Object})
	k.MaxGroupSize = reply.MaxGroupSize
	return made(k, err)
}

// Access is what kernels may do with memory, with the values of cl_mem_flags.
type Access uint64

// The kinds of access.
const (
	ReadWrite Access = 1 << iota
	WriteOnly
	ReadOnly
)

// A Buffer is a buffer or a sub-buffer.
type Buffer struct{ Object }

// NewBuffer makes a buffer whose contents are undefined.
func (d *Driver) NewBuffer(size uint64, access Access) (*Buffer, error) {
	b := &Buffer{}
	_, err := d.do(exchange{Request: wire.Request{Op: wire.NewBuffer, Size: size, Flags: uint64(access)}, makes: &b.Object})
	return made(b, err)
}

// Sub makes a sub-buffer. Its offset must be a multiple of Facts.Alignment.
func (b *Buffer) Sub(offset, size uint64, access Access) (*Buffer, error) {
	sub := &Buffer{}
	request := wire.Request{Op: wire.NewSubBuffer, Offset: offset, Size: size, Flags: uint64(access)}
	_, err := b.driver.do(exchange{Request: request, about: &b.Object, makes: &sub.Object})
	return made(sub, err)
}

// Write copies data into the buffer.
func (b *Buffer) Write(offset uint64, data []byte) error {
	return b.transfer(wire.Write, offset, data, nil)
}

// Read fills data from the buffer.
func (b *Buffer) Read(offset uint64, data []byte) error {
	return b.transfer(wire.Read, offset, data, nil)
}

// Await waits for the launches that were started, and then fills data from the start of the buffer.
// It does the work of Finish and Read in one round trip.
func (b *Buffer) Await(data []byte, patience Patience) error {
	return b.transfer(wire.Read, 0, data, &patience)
}

func (b *Buffer) transfer(op wire.Op, offset uint64, data []byte, patience *Patience) error {
	const mostAtOnce = 8 << 20 // this bounds the size of the shared memory
	for part := range slices.Chunk(data, mostAtOnce) {
		request := wire.Request{Op: op, Offset: offset, Size: uint64(len(part))}
		e := exchange{Request: request, about: &b.Object, patience: patience}
		if op == wire.Write {
			e.send = part
		} else {
			e.receive = part
		}
		if _, err := b.driver.do(e); err != nil {
			return err
		}
		offset += e.Size
	}
	return nil
}

// An Image is an image of any kind in the driver.
type Image struct {
	Object
	shape wire.Image
}

// NewImage makes an image that starts as a copy of pixels. For an image.Image1DBuffer, use Buffer.AsImage.
func (d *Driver) NewImage(kind image.Kind, layout image.Description, pixels []byte, access Access) (*Image, error) {
	return d.newImage(wire.Image{Kind: kind, Layout: layout}, pixels, nil, access)
}

// AsImage makes an image.Image1DBuffer that shares the buffer's memory.
func (b *Buffer) AsImage(layout image.Description, access Access) (*Image, error) {
	return b.driver.newImage(wire.Image{Kind: image.Image1DBuffer, Layout: layout}, nil, &b.Object, access)
}

func (d *Driver) newImage(shape wire.Image, pixels []byte, buffer *Object, access Access) (*Image, error) {
	m := &Image{shape: shape}
	request := wire.Request{Op: wire.NewImage, Image: &m.shape, Size: uint64(len(pixels)), Flags: uint64(access)}
	_, err := d.do(exchange{Request: request, about: buffer, makes: &m.Object, send: pixels})
	return made(m, err)
}

// Read copies the whole image into pixels, in the layout that it was made with. The bytes between rows stay as they are.
func (m *Image) Read(pixels []byte) error {
	request := wire.Request{Op: wire.ReadImage, Image: &m.shape, Size: uint64(len(pixels))}
	_, err := m.driver.do(exchange{Request: request, about: &m.Object, send: pixels, receive: pixels})
	return err
}

// NewSampler makes a sampler.
func (d *Driver) NewSampler(bits image.Sampler) (*Object, error) {
	s := &Object{}
	_, err := d.do(exchange{Request: wire.Request{Op: wire.NewSampler, Flags: uint64(bits)}, makes: s})
	return made(s, err)
}

// An Arg is a value, local memory or an object. With none of them it is the null buffer.
type Arg struct {
	Value  []byte
	Local  uint64  // bytes
	Object *Object // a sampler, or that of a Buffer or an Image
}

// Patience says how long to wait for kernels. The zero value waits for ever.
type Patience struct {
	Limit time.Duration
	Stop  *engine.Stop
}

// Run runs a launch to its end. A local size of zero leaves the choice to the driver.
// It returns what the driver has written to standard output since the last Run.
func (k *Kernel) Run(grid engine.Grid, args []Arg, patience Patience) (output []byte, _ error) {
	request := wire.Request{Op: wire.Run, Grid: &grid}
	reply, err := k.driver.do(exchange{Request: request, about: &k.Object, args: args, patience: &patience})
	return reply.Output, err
}

// Start queues a launch, and waits only if the queue is full. A refusal comes as the error of the next call that waits,
// and launches until then are dropped.
func (k *Kernel) Start(grid engine.Grid, args []Arg, patience Patience) error {
	request := wire.Request{Op: wire.Start, Grid: &grid}
	_, err := k.driver.do(exchange{Request: request, about: &k.Object, args: args, patience: &patience})
	return err
}

// Finish waits for the launches that were started.
func (d *Driver) Finish(patience Patience) error {
	_, err := d.do(exchange{Request: wire.Request{Op: wire.Finish}, patience: &patience})
	return err
}
