package icd

// #include "icd.h"
import "C"

import "clinic/internal/opencl/cl"

// memoryArguments are those that follow the context, and the properties if there are any, in a call that creates a
// memory object.
type memoryArguments interface {
	create(c *call, context *cl.Context) (*cl.Buffer, error)
}

// createMemory implements clCreateBuffer and clCreateImage.
func createMemory[Rest memoryArguments](c *call, a *struct {
	context handle
	rest    Rest
}) error {
	return c.newMemory(a.context, 0, a.rest.create)
}

// createMemoryWithProperties implements clCreateBufferWithProperties and clCreateImageWithProperties.
func createMemoryWithProperties[Rest memoryArguments](c *call, a *struct {
	context    handle
	properties cl.Address
	rest       Rest
}) error {
	return c.newMemory(a.context, a.properties, a.rest.create)
}

type bufferArguments struct {
	flags cl.MemFlags
	size  uint64
	host  cl.Address
}

func (a bufferArguments) create(c *call, context *cl.Context) (*cl.Buffer, error) {
	return context.NewBuffer(c.at, a.flags, a.size, a.host)
}

// newMemory creates a memory object in a context, with a list of properties.
func (c *call) newMemory(h handle, at cl.Address, create func(*call, *cl.Context) (*cl.Buffer, error)) error {
	context, err := resolve[*cl.Context](c, h)
	if err != nil {
		return err
	}
	list, err := properties(at, cl.InvalidProperty, func(key, _ uint64) error {
		return unknownProperty(cl.InvalidProperty, key)
	})
	if err != nil {
		return err
	}
	b, err := create(c, context)
	if err != nil {
		return err
	}
	b.Properties = list
	return c.give(b, nil)
}

func createSubBuffer(c *call, a *struct {
	buffer handle
	flags  cl.MemFlags
	kind   uint64
	region cl.Address
}) error {
	b, err := resolve[*cl.Buffer](c, a.buffer)
	switch {
	case err != nil:
		return err
	case a.kind != C.CL_BUFFER_CREATE_TYPE_REGION:
		return cl.InvalidValue.Because("buffer_create_type is %#x, not CL_BUFFER_CREATE_TYPE_REGION", a.kind)
	case a.region == 0:
		return cl.InvalidValue.Because("buffer_create_info is NULL")
	}
	region := cl.Array[C.cl_buffer_region](a.region, 1)[0]
	return c.give(b.NewSubBuffer(c.at, a.flags, uint64(region.origin), uint64(region.size)))
}

func bufferInfo(c *call, b *cl.Buffer, name uint64) any {
	switch name {
	case C.CL_MEM_TYPE:
		if b.Image != nil {
			return b.Image.Kind
		}
		return uint32(C.CL_MEM_OBJECT_BUFFER)
	case C.CL_MEM_FLAGS:
		return b.Flags
	case C.CL_MEM_SIZE:
		return b.Size
	case C.CL_MEM_HOST_PTR:
		return uint64(b.HostPointer())
	case C.CL_MEM_MAP_COUNT:
		return b.MapCount()
	case C.CL_MEM_REFERENCE_COUNT:
		return b.References
	case C.CL_MEM_CONTEXT:
		return c.handles.of(b.Context)
	case C.CL_MEM_ASSOCIATED_MEMOBJECT:
		return c.parentOf(b)
	case C.CL_MEM_OFFSET:
		return b.Origin()
	case C.CL_MEM_USES_SVM_POINTER:
		return b.UsesSVM()
	case C.CL_MEM_PROPERTIES:
		return b.Properties
	}
	return nil
}

func (c *call) parentOf(b *cl.Buffer) handle {
	if b.Parent == nil {
		return 0
	}
	return c.handles.of(b.Parent)
}
