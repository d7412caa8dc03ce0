package cl

import (
	"fmt"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

var spaceQualifiers = map[ir.Space]string{ir.Global: "__global ", ir.Constant: "__constant ", ir.Local: "__local "}

// describe names a parameter as its kernel declares it.
func describe(param *ir.Param) string {
	space := spaceQualifiers[param.Space]
	if param.Kind == ir.ImageParam {
		space = ""
	}
	return fmt.Sprintf("argument %d, '%s' (%s%s),", param.Index, param.Name, space, param.TypeName)
}

// handleSize is sizeof(cl_mem), and that of every other handle.
const handleSize = 8

// valueArg copies the bytes of an argument that is passed by value.
func (k *Kernel) valueArg(param *ir.Param, size uint64, value Address, handles Handles) ([]byte, *Error) {
	if param.Size == 0 { // a slot that a kernel in AMD IL never uses
		return nil, nil
	}
	if value == 0 {
		return nil, InvalidArgValue.Because("%s needs a value, but arg_value is NULL", describe(param))
	}
	if size == param.Size {
		return k.platform.copyValue("arg_value", value, size), nil
	}
	refusal := InvalidArgSize.Because("%s takes %s, but arg_size is %d",
		describe(param), finding.Plural(param.Size, "byte"), size)
	if size == handleSize && handles.Lookup(Array[uintptr](value, 1)[0]) != nil {
		return nil, refusal.Hinting("the value is an OpenCL object; the arguments may be in the wrong order")
	}
	return nil, refusal.Hinting("pass a host variable with the size and layout of %s", param.TypeName)
}

const hostMemoryHint = "host memory is no cl_mem: create a buffer from it with clCreateBuffer " +
	"and pass the address of that, or pass the pointer itself with clSetKernelArgSVMPointer, " +
	"which for memory from malloc needs a device with system SVM, such as clinic's default"

// bufferArg returns the buffer for a pointer parameter, or nil if the host passes NULL.
func (k *Kernel) bufferArg(param *ir.Param, size uint64, value Address, handles Handles) (*Buffer, *Error) {
	if handles.Lookup(uintptr(value)) != nil {
		return nil, InvalidMemObject.Because("%s takes the address of a cl_mem, but arg_value is the handle itself",
			describe(param)).
			Hinting("pass &buffer")
	}
	if size != handleSize {
		refusal := InvalidArgSize.Because("%s takes a cl_mem of %d bytes, but arg_size is %d",
			describe(param), handleSize, size)
		switch {
		case value == 0:
			return nil, refusal.Hinting("a size with a NULL value suits only a __local parameter")
		case size > handleSize && handles.Lookup(Array[uintptr](value, 1)[0]) != nil:
			return nil, refusal.Hinting("pass sizeof(cl_mem), not the size of the buffer")
		case size > handleSize:
			return nil, refusal.Hinting(hostMemoryHint)
		}
		return nil, refusal
	}
	if value == 0 {
		return nil, nil
	}
	if p := k.platform; p.ValidSize(p.Caller.At, "arg_value", value, handleSize, false) < handleSize {
		return nil, InvalidArgValue.Answer("arg_value leads to too little memory")
	}
	handle := Array[uintptr](value, 1)[0]
	if handle == 0 {
		return nil, nil
	}
	o := handles.Lookup(handle)
	if b, ok := o.(*Buffer); ok && !b.retired() {
		if b.Image != nil {
			return nil, InvalidMemObject.Because("%s is given an image, not a buffer", describe(param)).
				withRelated(creation(b))
		}
		if b.Context != k.Program.Context {
			return nil, ofAnotherContext("the buffer for "+describe(param), b)
		}
		return b, nil
	}
	_, refusal := Resolve[*Buffer](describe(param), handle, o)
	if k.platform.shared.blockHolding(Address(handle)) != nil {
		return nil, refusal.Hinting("it is a pointer from clSVMAlloc: pass it with clSetKernelArgSVMPointer")
	}
	if o == nil {
		return nil, refusal.Hinting(hostMemoryHint)
	}
	return nil, refusal
}

func localArg(param *ir.Param, size uint64, value Address) *Error {
	switch {
	case value != 0:
		return InvalidArgValue.Because("%s takes only a size, but arg_value is not NULL", describe(param)).
			Hinting("the host cannot fill local memory; pass the number of bytes and NULL")
	case size == 0:
		return InvalidArgSize.Because("%s needs a size in bytes, but arg_size is 0", describe(param))
	}
	return nil
}

// objectArg returns the object whose handle the host has passed by address.
func objectArg[T Object](param *ir.Param, size uint64, value Address, handles Handles) (none T, _ *Error) {
	switch kind := none.Kind(); {
	case handles.Lookup(uintptr(value)) != nil:
		return none, kind.Invalid.Because("%s takes the address of a %s, but arg_value is the handle itself",
			describe(param), kind.Type)
	case size != handleSize:
		return none, InvalidArgSize.Because("%s takes a %s of %d bytes, but arg_size is %d",
			describe(param), kind.Type, handleSize, size)
	case value == 0:
		return none, kind.Invalid.Because("%s needs a %s, but arg_value is NULL", describe(param), kind.Type)
	}
	handle := Array[uintptr](value, 1)[0]
	return Resolve[T](describe(param), handle, handles.Lookup(handle))
}

func (k *Kernel) samplerArg(param *ir.Param, size uint64, value Address, handles Handles) ([]byte, *Error) {
	s, refusal := objectArg[*Sampler](param, size, value, handles)
	if refusal != nil {
		return nil, refusal
	}
	if s.Context != k.Program.Context {
		return nil, ofAnotherContext("the sampler for "+describe(param), s)
	}
	return s.encoded, nil
}

// checkImageAccess warns of a launch that has one image for two parameters with different access qualifiers.
func (k *Kernel) checkImageAccess(at finding.HostCall) {
	for i, param := range k.Code.Params {
		if param.Kind != ir.ImageParam {
			continue
		}
		for j, earlier := range k.Code.Params[:i] {
			if k.args[j].buffer != k.args[i].buffer || earlier.Access == param.Access {
				continue
			}
			f := warning(fmt.Sprintf("kernel '%s' gets one image as both %s '%s' and %s '%s', which is undefined",
				k.Code.Name, accessQualifiers[earlier.Access], earlier.Name, accessQualifiers[param.Access], param.Name),
				"write to a second image, or pass the image once, as read_write", creation(k.args[i].buffer))
			f.Kernel = k.Code.Name
			k.platform.report(f, at)
		}
	}
}

var accessQualifiers = map[ir.Mode]string{
	ir.Reads: "read_only", ir.Writes: "write_only", ir.Reads | ir.Writes: "read_write",
}

func (k *Kernel) imageArg(param *ir.Param, size uint64, value Address, handles Handles) (argument, *Error) {
	b, refusal := objectArg[*Buffer](param, size, value, handles)
	if refusal != nil {
		return argument{}, refusal
	}
	kind, depth := image.ParseKind(param.ImageType)
	switch {
	case b.Image == nil:
		refusal = InvalidMemObject.Because("%s is given a buffer, not an image", describe(param))
	case b.Context != k.Program.Context:
		return argument{}, ofAnotherContext("the image for "+describe(param), b)
	case b.Image.Kind != kind || depth != (b.Image.Order == image.Depth):
		refusal = InvalidMemObject.Because("%s is given another type of image", describe(param))
	case param.Access == ir.Reads && b.Flags&WriteOnly != 0:
		refusal = InvalidArgValue.Because("%s is read_only, but the image is CL_MEM_WRITE_ONLY", describe(param))
	case param.Access == ir.Writes && b.Flags&ReadOnly != 0:
		refusal = InvalidArgValue.Because("%s is write_only, but the image is CL_MEM_READ_ONLY", describe(param))
	default:
		return argument{buffer: b, value: b.Image.encoded}, nil
	}
	return argument{}, refusal.withRelated(creation(b))
}
