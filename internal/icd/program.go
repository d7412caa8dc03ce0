package icd

// #include "icd.h"
import "C"

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"clinic/internal/opencl/cl"
)

// maxSource stops a wild length before Go tries to allocate it, which would end the process.
const maxSource = 1 << 30

func createProgramWithSource(c *call, a *struct {
	context          handle
	count            uint64
	strings, lengths cl.Address
}) error {
	context, err := resolve[*cl.Context](c, a.context)
	if err != nil {
		return err
	}
	if a.count == 0 || a.strings == 0 {
		return cl.InvalidValue.Because("there is no source: count is 0 or strings is NULL")
	}
	var source strings.Builder
	lengths, lengthsErr := optional[uint64](c, "lengths", a.lengths, a.count)
	parts, partsErr := optional[cl.Address](c, "strings", a.strings, a.count)
	if err := cmp.Or(lengthsErr, partsErr); err != nil {
		return err
	}
	for i, part := range parts {
		var length uint64
		switch {
		case part == 0:
			return cl.InvalidValue.Because("strings[%d] is NULL", i)
		case lengths == nil || lengths[i] == 0:
			length = textLength(part) + 1
		case lengths[i] > maxSource:
			return cl.OutOfHostMemory.Because("lengths[%d] is %d, and clinic takes at most %d bytes",
				i, lengths[i], maxSource).
				Hinting("lengths must be an array of size_t")
		default:
			length = lengths[i]
		}
		// Hosts often count the terminator too.
		source.WriteString(strings.TrimRight(string(c.HostBytes(c.at, "strings", part, length)), "\x00"))
	}
	return c.give(context.NewProgram(c.at, source.String()), nil)
}

func createProgramWithBinary(c *call, a *struct {
	context handle
	deviceList
	lengths, binaries, statuses cl.Address
}) error {
	context, err := resolve[*cl.Context](c, a.context)
	if err != nil {
		return err
	}
	if err := a.check(c, true); err != nil {
		return err
	}
	if a.lengths == 0 || a.binaries == 0 {
		return cl.InvalidValue.Because("lengths or binaries is NULL")
	}
	// The list can only repeat the one device, so the first binary serves.
	length := cl.Array[uint64](a.lengths, 1)[0]
	binary := cl.Array[cl.Address](a.binaries, 1)[0]
	switch {
	case length == 0 || binary == 0:
		err = cl.InvalidValue.Because("the binary is NULL or its length is 0")
	case length > maxSource:
		err = cl.InvalidBinary.Because("lengths[0] is %d, and clinic takes at most %d bytes", length, maxSource)
	default:
		err = c.give(context.NewProgramFromBinary(c.at, c.HostBytes(c.at, "binaries", binary, length)))
	}
	status := cl.Success
	if refusal, ok := errors.AsType[*cl.Error](err); ok {
		status = refusal.Code
	}
	store(c, "binary_status", a.statuses, slices.Repeat([]cl.Code{status}, int(a.deviceCount))...)
	return err
}

func createProgramWithIL(c *call, a *struct {
	context handle
	il      cl.Address
	length  uint64
}) error {
	context, err := resolve[*cl.Context](c, a.context)
	if err != nil {
		return err
	}
	if !c.Device.SPIRV {
		return c.Lacks(cl.InvalidOperation, "SPIR-V")
	}
	if a.il == 0 || a.length == 0 || a.length > maxSource {
		return cl.InvalidValue.Because("il is NULL, or its length of %d is not from 1 to %d", a.length, maxSource)
	}
	return c.give(context.NewProgramFromIL(c.at, c.HostBytes(c.at, "il", a.il, a.length)))
}

func setProgramSpecializationConstant(c *call, a *struct {
	program  handle
	id, size uint64
	value    cl.Address
}) error {
	p, err := resolve[*cl.Program](c, a.program)
	if err != nil {
		return err
	}
	return p.Specialise(uint32(a.id), a.size, a.value)
}

func getProgramInfo(c *call, a *struct {
	program handle
	query
}) error {
	p, err := resolve[*cl.Program](c, a.program)
	if err != nil {
		return err
	}
	if a.name != C.CL_PROGRAM_BINARIES {
		return a.answer(c, programInfo(c, p, a.name))
	}
	// For this query the host passes an array of pointers, and the binary goes to where the first one points. The
	// answer is that same pointer, so the array stays as it is.
	var target cl.Address
	if a.value != 0 && a.size >= uint64(wordSize) {
		target = cl.Array[cl.Address](a.value, 1)[0]
	}
	if target != 0 {
		store(c, "the first pointer in param_value", target, p.Binary()...)
	}
	return a.answer(c, uint64(target))
}

func programInfo(c *call, p *cl.Program, name uint64) any {
	switch name {
	case C.CL_PROGRAM_REFERENCE_COUNT:
		return p.References
	case C.CL_PROGRAM_CONTEXT:
		return c.handles.of(p.Context)
	case C.CL_PROGRAM_NUM_DEVICES:
		return uint32(1)
	case C.CL_PROGRAM_DEVICES:
		return c.handles.device()
	case C.CL_PROGRAM_SOURCE:
		return p.Source
	case C.CL_PROGRAM_IL:
		return p.IL
	case C.CL_PROGRAM_BINARY_SIZES:
		return uint64(len(p.Binary()))
	}
	names, built := p.KernelNames()
	answer := map[uint64]any{
		C.CL_PROGRAM_NUM_KERNELS:                uint64(len(names)),
		C.CL_PROGRAM_KERNEL_NAMES:               strings.Join(names, ";"),
		C.CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT: false,
		C.CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: false,
	}[name]
	if answer != nil && !built {
		return cl.InvalidProgramExecutable.Answer("the program has not been built")
	}
	return answer
}
