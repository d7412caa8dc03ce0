package cl

import (
	"fmt"
	"slices"
	"strings"

	"clinic/internal/finding"
	"clinic/internal/ir"
	"clinic/internal/kernel"
)

// A Kernel is a kernel with the arguments that the host has set so far.
type Kernel struct {
	Header
	Program *Program
	Code    *kernel.Kernel

	executable *executable
	checked    bool // --kernels selects it
	args       []argument
	argsShared bool // with a launch or a clone, so they must be copied before a change
}

type argument struct {
	value     []byte
	buffer    *Buffer
	localSize uint64

	at       finding.HostCall
	set      bool
	refused  bool // an attempt to set it has been reported
	released bool // in a launch: the buffer was, before the launch was enqueued
}

var kernelKind = &Kind{"kernel", "cl_kernel", "kernel", "clReleaseKernel", InvalidKernel}

// Kind implements Object.
func (*Kernel) Kind() *Kind { return kernelKind }

func (k *Kernel) retire() {
	k.Program.kernels--
	letGo(k.Program)
}

func (k *Kernel) destroy() {
	k.platform.dropExecutable(k.executable)
	k.Code, k.executable, k.args = nil, nil, nil
	endUse(k.Program)
}

// RequireExecutable refuses a program that has not been built.
func (p *Program) RequireExecutable() error {
	switch {
	case p.executable != nil:
		return nil
	case p.Status == BuildError:
		return InvalidProgramExecutable.Because("the program failed to build").Hinting("check the result of clBuildProgram")
	}
	return InvalidProgramExecutable.Because("the program has not been built").Hinting("call clBuildProgram first, also for a binary")
}

// NewKernel creates an object for one of the program's kernels.
func (p *Program) NewKernel(at finding.HostCall, name string) (*Kernel, error) {
	if err := p.RequireExecutable(); err != nil {
		return nil, err
	}
	for _, code := range p.executable.Kernels {
		if code.Name == name {
			return p.newKernel(at, code, make([]argument, len(code.Params))), nil
		}
	}
	if strings.HasPrefix(name, "_") {
		// C reserves such names. Bindings that show kernels as attributes probe for their own in this way.
		return nil, InvalidKernelName.Answer("there is no such kernel")
	}
	refusal := InvalidKernelName.Because("the program has no kernel named %q", name)
	if names, _ := p.KernelNames(); len(names) > 0 {
		return nil, refusal.Hinting("its kernels are %s", strings.Join(names, ", "))
	}
	return nil, refusal.Hinting("it has no __kernel function at all")
}

func (p *Program) newKernel(at finding.HostCall, code *kernel.Kernel, args []argument) *Kernel {
	k := &Kernel{Program: p, Code: code, executable: p.executable, args: args, checked: p.platform.Options.ChecksKernel(code.Name)}
	p.executable.users++
	p.kernels++
	adopt(p)
	p.platform.publish(k, at)
	return k
}

// Clone creates a copy of the kernel and its arguments.
func (k *Kernel) Clone(at finding.HostCall) *Kernel {
	return k.Program.newKernel(at, k.Code, slices.Clone(k.args))
}

// Handles finds the object that a handle stands for, or nil.
type Handles interface {
	Lookup(handle uintptr) Object
}

// SetArg sets an argument from the host's memory.
func (k *Kernel) SetArg(at finding.HostCall, index uint32, size uint64, value Address, handles Handles) error {
	if uint64(index) >= uint64(len(k.args)) {
		return InvalidArgIndex.Because("there is no argument %d, as kernel '%s' has %s", index, k.Code.Name, count(len(k.args), "parameter")).
			Hinting("indices start at 0").in(k)
	}
	if k.argsShared {
		k.args, k.argsShared = slices.Clone(k.args), false
	}
	k.args[index].refused = true
	arg := argument{at: at, set: true}
	var refusal *Error
	switch param := k.Code.Params[index]; param.Kind {
	case ir.ValueParam:
		arg.value, refusal = valueArg(param, size, value, handles)
	case ir.BufferParam:
		arg.buffer, refusal = k.bufferArg(param, size, value, handles)
	case ir.LocalParam:
		arg.localSize, refusal = size, localArg(param, size, value)
	}
	if refusal != nil {
		return refusal.in(k)
	}
	k.args[index] = arg
	return nil
}

var spaceQualifiers = map[ir.Space]string{ir.Global: "__global ", ir.Constant: "__constant ", ir.Local: "__local "}

// describe names a parameter as its kernel declares it.
func describe(param *ir.Param) string {
	return fmt.Sprintf("argument %d, '%s' (%s%s),", param.Index, param.Name, spaceQualifiers[param.Space], param.TypeName)
}

const handleSize = 8

func valueArg(param *ir.Param, size uint64, value Address, handles Handles) ([]byte, *Error) {
	if value == 0 {
		return nil, InvalidArgValue.Because("%s needs a value, but arg_value is NULL", describe(param))
	}
	if size == param.Size {
		return slices.Clone(value.Bytes(size)), nil
	}
	refusal := InvalidArgSize.Because("%s takes %s, but arg_size is %d", describe(param), count(param.Size, "byte"), size)
	if size == handleSize && handles.Lookup(Array[uintptr](value, 1)[0]) != nil {
		return nil, refusal.Hinting("the value is an OpenCL object; the arguments may be in the wrong order")
	}
	return nil, refusal.Hinting("pass a host variable with the size and layout of %s", param.TypeName)
}

const hostMemoryHint = "a kernel cannot see host memory: create a buffer from it with clCreateBuffer and pass the address of that cl_mem, " +
	"or use shared virtual memory and clSetKernelArgSVMPointer on a device that has it"

func (k *Kernel) bufferArg(param *ir.Param, size uint64, value Address, handles Handles) (*Buffer, *Error) {
	if handles.Lookup(uintptr(value)) != nil {
		return nil, InvalidMemObject.Because("%s takes the address of a cl_mem, but arg_value is the handle itself", describe(param)).
			Hinting("pass &buffer")
	}
	if size != handleSize {
		refusal := InvalidArgSize.Because("%s takes a cl_mem of %d bytes, but arg_size is %d", describe(param), handleSize, size)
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
	if value == 0 || Array[uintptr](value, 1)[0] == 0 {
		return nil, nil
	}
	handle := Array[uintptr](value, 1)[0]
	o := handles.Lookup(handle)
	if b, ok := o.(*Buffer); ok && !b.retired() {
		if b.Context != k.Program.Context {
			return nil, InvalidMemObject.Because("%s is a buffer of another context", describe(param)).seeing(creation(b))
		}
		return b, nil
	}
	_, refusal := Resolve[*Buffer](describe(param), handle, o)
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

// LocalMemory returns the bytes of local memory that a work-group needs with the present arguments.
func (k *Kernel) LocalMemory() uint64 {
	total := k.Code.LocalSize
	for i := range k.args {
		total = add(total, k.args[i].localSize)
	}
	return total
}

// checkArgs refuses to launch with arguments that are missing or too large.
func (k *Kernel) checkArgs() *Error {
	for i := range k.args {
		switch arg := &k.args[i]; {
		case !arg.set && arg.refused:
			return InvalidKernelArgs.Answer("an argument was refused")
		case !arg.set:
			return InvalidKernelArgs.Because("%s of kernel '%s' has not been set", describe(k.Code.Params[i]), k.Code.Name)
		}
	}
	need, limit := k.LocalMemory(), k.platform.Device.LocalMemory
	if need <= limit {
		return nil
	}
	refusal := OutOfResources.Because("kernel '%s' needs %d bytes of local memory, but CL_DEVICE_LOCAL_MEM_SIZE is %d", k.Code.Name, need, limit)
	for i, arg := range k.args {
		if arg.localSize > 0 {
			refusal = refusal.seeing(related("sized", fmt.Sprintf("'%s' was given %s", k.Code.Params[i].Name, count(arg.localSize, "byte")), arg.at))
		}
	}
	return refusal.Hinting("local memory is for one work-group, not for the whole launch")
}
