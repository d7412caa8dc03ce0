package icd

// #include "icd.h"
import "C"

import (
	"cmp"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/opencl/cl"
)

func createKernel(c *call, a *struct {
	program handle
	name    cl.Address
}) error {
	p, err := resolve[*cl.Program](c, a.program)
	if err != nil {
		return err
	}
	if a.name == 0 {
		return cl.InvalidValue.Because("kernel_name is NULL")
	}
	return c.give(p.NewKernel(c.at, c.text("kernel_name", a.name)))
}

func createKernelsInProgram(c *call, a *struct {
	program handle
	search
}) error {
	p, err := resolve[*cl.Program](c, a.program)
	if err != nil {
		return err
	}
	if err := p.RequireExecutable(); err != nil {
		return err
	}
	names, _ := p.KernelNames()
	if a.found != 0 && a.room < uint64(len(names)) {
		return cl.InvalidValue.Because("num_kernels is %d, but the program has %d", a.room, len(names))
	}
	var kernels []handle
	if a.found != 0 {
		kernels = validPart[handle](c, "kernels", a.found, uint64(len(names)), true)
	}
	for i := range kernels {
		k, err := p.NewKernel(c.at, names[i])
		if err != nil {
			return err
		}
		kernels[i] = c.handles.of(k)
	}
	store(c, "num_kernels_ret", a.count, uint32(len(names)))
	return nil
}

func cloneKernel(c *call, h *handle) error {
	k, err := resolve[*cl.Kernel](c, *h)
	if err != nil {
		return err
	}
	return c.give(k.Clone(c.at), nil)
}

func setKernelArg(c *call, a *struct {
	kernel      handle
	index, size uint64
	value       cl.Address
}) error {
	k, err := resolve[*cl.Kernel](c, a.kernel)
	if err != nil {
		return err
	}
	return k.SetArg(c.at, uint32(a.index), a.size, a.value, c.handles)
}

func enqueueNDRangeKernel(c *call, a *struct {
	queue, kernel         handle
	dimensions            uint64
	offset, global, local cl.Address
	waitList
}) error {
	r, k, err := requestOn[*cl.Kernel](c, a.queue, a.kernel, 0, a.waitList)
	if err != nil {
		return err
	}
	count := min(a.dimensions, cl.MaxDimensions) // the launch refuses more
	offset, offsetErr := optional[uint64](c, "global_work_offset", a.offset, count)
	global, globalErr := optional[uint64](c, "global_work_size", a.global, count)
	local, localErr := optional[uint64](c, "local_work_size", a.local, count)
	if err := cmp.Or(offsetErr, globalErr, localErr); err != nil {
		return err
	}
	space := cl.NDRange{Dimensions: uint32(a.dimensions), Offset: offset, Global: global, Local: local}
	return c.enqueued(r.Launch(k, space))
}

func enqueueTask(c *call, a *struct {
	queue, kernel handle
	waitList
}) error {
	r, k, err := requestOn[*cl.Kernel](c, a.queue, a.kernel, 0, a.waitList)
	if err != nil {
		return err
	}
	return c.enqueued(r.Task(k))
}

func kernelInfo(c *call, k *cl.Kernel, name uint64) any {
	switch name {
	case C.CL_KERNEL_FUNCTION_NAME:
		return k.Code.Symbol()
	case C.CL_KERNEL_NUM_ARGS:
		return uint32(len(k.Code.Params))
	case C.CL_KERNEL_REFERENCE_COUNT:
		return k.References
	case C.CL_KERNEL_CONTEXT:
		return c.handles.of(k.Program.Context)
	case C.CL_KERNEL_PROGRAM:
		return c.handles.of(k.Program)
	case C.CL_KERNEL_ATTRIBUTES:
		return k.Code.Attributes
	}
	return nil
}

// A kernelOnDevice is the first two arguments of a query about a kernel on a device. The device may be NULL, as there
// is only one.
type kernelOnDevice struct{ kernel, device handle }

func (a *kernelOnDevice) resolve(c *call) (*cl.Kernel, error) {
	k, err := resolve[*cl.Kernel](c, a.kernel)
	if err == nil && a.device != 0 {
		err = checkDevice(c, &a.device)
	}
	return k, err
}

func getKernelWorkGroupInfo(c *call, a *struct {
	kernelOnDevice
	query
}) error {
	k, err := a.resolve(c)
	if err != nil {
		return err
	}
	// These two are apart, as they take inlining the kernel, and some hosts ask the rest about hundreds of kernels.
	switch a.name {
	case C.CL_KERNEL_LOCAL_MEM_SIZE:
		return a.answer(c, k.LocalMemory())
	case C.CL_KERNEL_PRIVATE_MEM_SIZE:
		return a.answer(c, k.Code.PrivateSize())
	}
	return a.answer(c, map[uint64]any{
		C.CL_KERNEL_WORK_GROUP_SIZE:                    k.MaxGroupSize(),
		C.CL_KERNEL_COMPILE_WORK_GROUP_SIZE:            k.Code.RequiredGroupSize,
		C.CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: uint64(k.Code.WavefrontSize()),
		C.CL_KERNEL_SPILL_MEM_SIZE_INTEL:               uint64(0),
	}[a.name])
}

func getKernelSubGroupInfo(c *call, a *struct {
	kernelOnDevice
	name, inputSize uint64
	input           cl.Address
	size            uint64
	value, sizeBack cl.Address
}) error {
	k, err := a.resolve(c)
	if err != nil {
		return err
	}
	if !c.Device.Has(device.SubGroups) {
		return cl.InvalidOperation.Answer("the device has no sub-groups")
	}
	q := query{a.name, a.size, a.value, a.sizeBack}
	var input []uint64
	if words := a.inputSize / 8; a.inputSize%8 == 0 && words <= cl.MaxDimensions {
		if input, err = optional[uint64](c, "input_value", a.input, words); err != nil {
			return err
		}
	}
	items := uint64(1)
	for _, size := range input {
		items *= size
	}
	switch {
	case a.name == C.CL_KERNEL_MAX_NUM_SUB_GROUPS:
		return q.answer(c, k.Code.SubGroupCount(k.MaxGroupSize()))
	case a.name == C.CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
		return q.answer(c, uint64(0))
	case a.name == C.CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
		return q.answer(c, uint64(k.Code.RequiredSubGroupSize))
	case len(input) == 0:
		return cl.InvalidValue.Answer("input_value is NULL, or has the wrong size")
	case a.name == C.CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
		return q.answer(c, min(items, uint64(k.Code.WavefrontSize())))
	case a.name == C.CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
		return q.answer(c, k.Code.SubGroupCount(items))
	case a.name == C.CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT && len(input) == 1:
		// The room for the answer says how many dimensions it has.
		local := k.GroupWithSubGroups(input[0])
		return q.answer(c, local[:min(max(a.size/8, 1), cl.MaxDimensions)])
	}
	return errUnknownQuery
}

var addressQualifiers = map[ir.Space]uint32{
	ir.Private:  C.CL_KERNEL_ARG_ADDRESS_PRIVATE,
	ir.Global:   C.CL_KERNEL_ARG_ADDRESS_GLOBAL,
	ir.Constant: C.CL_KERNEL_ARG_ADDRESS_CONSTANT,
	ir.Local:    C.CL_KERNEL_ARG_ADDRESS_LOCAL,
}

var accessQualifiers = map[ir.Mode]uint32{
	0:                    C.CL_KERNEL_ARG_ACCESS_NONE,
	ir.Reads:             C.CL_KERNEL_ARG_ACCESS_READ_ONLY,
	ir.Writes:            C.CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
	ir.Reads | ir.Writes: C.CL_KERNEL_ARG_ACCESS_READ_WRITE,
}

var typeQualifiers = map[string]uint64{
	"const":    C.CL_KERNEL_ARG_TYPE_CONST,
	"restrict": C.CL_KERNEL_ARG_TYPE_RESTRICT,
	"volatile": C.CL_KERNEL_ARG_TYPE_VOLATILE,
}

func getKernelArgInfo(c *call, a *struct {
	kernel handle
	index  uint64
	query
}) error {
	k, err := resolve[*cl.Kernel](c, a.kernel)
	if err != nil {
		return err
	}
	if a.index >= uint64(len(k.Code.Params)) {
		return cl.InvalidArgIndex.Answer("the kernel has no such argument")
	}
	if !k.Program.HasArgInfo() {
		return cl.KernelArgInfoNotAvailable.Answer("the program was built without -cl-kernel-arg-info")
	}
	param := k.Code.Params[a.index]
	var qualifiers uint64
	for qualifier := range strings.FieldsSeq(param.Qualifiers) {
		qualifiers |= typeQualifiers[qualifier]
	}
	return a.answer(c, map[uint64]any{
		C.CL_KERNEL_ARG_NAME:              param.Name,
		C.CL_KERNEL_ARG_TYPE_NAME:         param.TypeName,
		C.CL_KERNEL_ARG_TYPE_QUALIFIER:    qualifiers,
		C.CL_KERNEL_ARG_ADDRESS_QUALIFIER: addressQualifiers[param.Space],
		C.CL_KERNEL_ARG_ACCESS_QUALIFIER:  accessQualifiers[param.Access],
	}[a.name])
}
