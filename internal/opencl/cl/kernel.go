package cl

import (
	"slices"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/saturate"
	"clinic/internal/exec/kernel"
)

// A Kernel is a kernel with the arguments that the host has set so far.
type Kernel struct {
	Header
	Program *Program
	Code    *kernel.Kernel

	executable *executable
	checked    bool // --kernels selects it for checking
	reach      reach
	listed     listedBlocks
	args       []argument
	argsShared bool   // a launch refers to args, so they must be copied before a change
	launches   uint32 // how many have been enqueued
	sharing    sharing
}

// An argument is what the host has set for one parameter. The kind of the parameter says which fields count.
type argument struct {
	value     []byte
	buffer    *Buffer
	offset    uint64  // of a pointer into an SVM block
	host      Address // a pointer to the host's own memory
	localSize uint64

	at       finding.HostCall
	thread   Thread // has set it
	launches uint32 // Kernel.launches at that time
	set      bool
	refused  bool // an attempt to set it has been reported
	released bool // the host had released the buffer before it enqueued the launch that has this argument
	// freed, if released is set although the buffer is alive, is where the host has freed its memory.
	freed finding.HostCall
}

var kernelKind = &Kind{"kernel", "cl_kernel", "kernel", "clReleaseKernel", InvalidKernel}

// Kind implements Object.
func (*Kernel) Kind() *Kind { return kernelKind }

func (k *Kernel) retire() {
	k.Program.kernels--
	dropHold(k.Program)
}

func (k *Kernel) destroy() {
	k.platform.dropExecutable(k.executable)
	k.Code = nil
	k.executable = nil
	k.args = nil
	k.listed = listedBlocks{}
	endUse(k.Program)
}

// RequireExecutable refuses a program that has not been built.
func (p *Program) RequireExecutable() error {
	switch {
	case p.executable != nil:
		return nil
	case p.BinaryType() == CompiledObject || p.BinaryType() == Library:
		return InvalidProgramExecutable.Because("the program is a compiled object or a library").
			Hinting("make an executable of it with clLinkProgram")
	case p.Status == BuildError:
		return InvalidProgramExecutable.Because("the program failed to build").
			Hinting("check the result of clBuildProgram")
	}
	return InvalidProgramExecutable.Because("the program has not been built").
		Hinting("call clBuildProgram first, also for a binary")
}

// NewKernel creates an object for one of the program's kernels.
func (p *Program) NewKernel(at finding.HostCall, name string) (*Kernel, error) {
	if err := p.RequireExecutable(); err != nil {
		return nil, err
	}
	for _, code := range p.executable.Kernels {
		if code.Symbol() == name {
			return p.newKernel(at, code, make([]argument, len(code.Params))), nil
		}
	}
	if strings.HasPrefix(name, "_") {
		// C reserves such names, so this is no misspelt kernel. Bindings that offer kernels as attributes of a program
		// ask in this way when their language looks for an attribute of its own.
		return nil, InvalidKernelName.Answer("there is no such kernel")
	}
	refusal := InvalidKernelName.Because("the program has no kernel named %q", name)
	if names, _ := p.KernelNames(); len(names) > 0 {
		return nil, refusal.Hinting("its kernels are %s", strings.Join(names, ", "))
	}
	return nil, refusal.Hinting("it has no __kernel function at all")
}

func (p *Program) newKernel(at finding.HostCall, code *kernel.Kernel, args []argument) *Kernel {
	k := &Kernel{
		Program: p, Code: code, executable: p.executable, args: args,
		checked: p.platform.Options.ChecksKernel(code.Name),
	}
	if !p.platform.Device.Has(device.SystemSVM) {
		k.reach = reachNothing
	}
	p.executable.users++
	p.kernels++
	keepParent(p)
	p.platform.publish(k, at)
	return k
}

// Clone creates a copy of the kernel and its arguments.
func (k *Kernel) Clone(at finding.HostCall) *Kernel {
	clone := k.Program.newKernel(at, k.Code, slices.Clone(k.args))
	clone.reach = k.reach
	clone.listed = k.listed
	clone.launches = k.launches + 1 // to set an inherited argument again loses nothing
	return clone
}

// Handles finds the object that a handle stands for, or nil.
type Handles interface {
	Lookup(handle uintptr) Object
}

// SetArg sets an argument from the host's memory.
func (k *Kernel) SetArg(at finding.HostCall, index uint32, size uint64, value Address, handles Handles) error {
	return k.setArg(at, index, func(param *ir.Param) (arg argument, refusal *Error) {
		switch param.Kind {
		case ir.ValueParam:
			arg.value, refusal = k.valueArg(param, size, value, handles)
		case ir.BufferParam:
			arg.buffer, refusal = k.bufferArg(param, size, value, handles)
			if arg.buffer != nil {
				arg.offset = arg.buffer.offset - arg.buffer.bounds().offset
			}
		case ir.ImageParam:
			return k.imageArg(param, size, value, handles)
		case ir.SamplerParam:
			arg.value, refusal = k.samplerArg(param, size, value, handles)
		case ir.LocalParam:
			arg.localSize = size
			refusal = localArg(param, size, value)
		}
		return arg, refusal
	})
}

func (k *Kernel) setArg(at finding.HostCall, index uint32, convert func(*ir.Param) (argument, *Error)) error {
	if uint64(index) >= uint64(len(k.args)) {
		return InvalidArgIndex.Because("there is no argument %d, as kernel '%s' has %s",
			index, k.Code.Name, finding.Plural(len(k.args), "parameter")).
			Hinting("indices start at 0").inKernel(k)
	}
	if k.argsShared {
		k.args = slices.Clone(k.args)
		k.argsShared = false
	}
	k.args[index].refused = true // until the argument is replaced below, as convert may also fault
	arg, refusal := convert(k.Code.Params[index])
	if refusal != nil {
		return refusal.inKernel(k)
	}
	arg.at = at
	arg.set = true
	k.noteSetter(int(index), &arg)
	k.args[index] = arg
	return nil
}

// LocalMemory returns the bytes of local memory that a work-group needs with the present arguments.
func (k *Kernel) LocalMemory() uint64 {
	total := k.Code.LocalSize()
	for i := range k.args {
		total = saturate.Sum(total, k.args[i].localSize)
	}
	return total
}

// checkArgs refuses to launch with arguments that are missing or unusable.
func (k *Kernel) checkArgs() *Error {
	for i := range k.args {
		switch arg := &k.args[i]; {
		case k.Code.Params[i].Kind == ir.ValueParam && k.Code.Params[i].Size == 0: // nothing to set
		case !arg.set && arg.refused:
			return InvalidKernelArgs.Answer("an argument was refused")
		case !arg.set:
			return InvalidKernelArgs.Because("%s of kernel '%s' has not been set",
				describe(k.Code.Params[i]), k.Code.Name)
		case arg.host != 0 && k.reach == reachNothing:
			return InvalidOperation.Because("%s points to the host's own memory, "+
				"but CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM is false", describe(k.Code.Params[i]))
		}
	}
	return nil
}
