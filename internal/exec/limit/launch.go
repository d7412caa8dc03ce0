package limit

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/saturate"
	"clinic/internal/exec/kernel"
)

// An Arg is the memory that an argument brings.
type Arg struct {
	Size       uint64             // of a buffer, an image or local memory; 0 if that is unknown
	Allocation *memory.Allocation // which buffers may share; nil for local memory
}

// Launch checks a launch that is ready to run. It returns the first error, or else a warning, or nil.
func Launch(d *device.Device, k *kernel.Kernel, l *kernel.Launch) *Breach {
	b := Group(d, k, &l.Grid)
	if b == nil {
		b = Arguments(d, k, &l.Grid, func(i int) Arg {
			if view := l.Args[i].Buffer; view != nil && !view.Shared {
				return Arg{view.Size, view.Allocation}
			}
			return Arg{Size: l.Args[i].LocalSize}
		})
	}
	if b != nil {
		b.Kernel = k.Name
	}
	return b
}

// MaxGroupSize returns CL_KERNEL_WORK_GROUP_SIZE.
func MaxGroupSize(d *device.Device, k *kernel.Kernel) uint64 {
	most := min(d.MaxGroupSize, cmp.Or(k.MaxGroupSize, d.MaxGroupSize))
	statesItsSize := k.RequiredGroupSize[0] != 0 || k.MaxGroupSize != 0
	if d.MaxGroupSizeWithLocalMemory != 0 && !statesItsSize && usesLocalMemory(k) {
		return min(d.MaxGroupSizeWithLocalMemory, most)
	}
	return most
}

func usesLocalMemory(k *kernel.Kernel) bool {
	return k.LocalSize() > 0 || slices.ContainsFunc(k.Params, func(p *ir.Param) bool { return p.Kind == ir.LocalParam })
}

// Group checks a grid whose local sizes are not 0.
func Group(d *device.Device, k *kernel.Kernel, g *engine.Grid) *Breach {
	local := func() string { return finding.Tuple(g.Local[:g.Dimensions]) }
	if size, most := saturate.Product(g.Local[:]...), MaxGroupSize(d, k); size > most {
		b := breach(d, GroupSize, "the local size %s has more work-items than CL_KERNEL_WORK_GROUP_SIZE, which is %s",
			local(), Of(d, most))
		if size <= d.MaxGroupSize && k.MaxGroupSize == 0 {
			return b.hinting("give the kernel a reqd_work_group_size: with local memory, "+
				"it is otherwise compiled for %d work-items", most)
		}
		return b.hinting("the work-group size must be at most %d", most)
	}
	for i, size := range g.Local {
		switch {
		case size > d.MaxGroupShape[i]:
			return breach(d, GroupShape, "the local size %s exceeds CL_DEVICE_MAX_WORK_ITEM_SIZES, %s, in dimension %d",
				local(), Of(d, finding.Tuple(d.MaxGroupShape[:])), i)
		case !d.NonUniformGroups && k.NonUniform && g.Global[i]%size != 0:
			return breach(d, GroupSize, "the local size %s does not divide the global size %s, "+
				"and CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT is %s",
				local(), finding.Tuple(g.Global[:g.Dimensions]), Of(d, false))
		case d.OpenCL == "1.0" && g.Offset[i] != 0:
			return breach(d, GlobalOffset, "a global offset needs OpenCL 1.1, but the version is %s", Of(d, d.OpenCL))
		}
	}
	return nil
}

// Arguments checks a kernel and the memory that it is given. It returns the first error, or else a warning, or nil.
func Arguments(d *device.Device, k *kernel.Kernel, g *engine.Grid, arg func(i int) Arg) *Breach {
	if b := parameters(d, k); b != nil {
		return b
	}
	local, global := k.LocalSize(), uint64(0)
	for i, param := range k.Params {
		switch size := arg(i).Size; {
		case param.Kind == ir.LocalParam:
			local = saturate.Sum(local, size)
		case param.Kind == ir.BufferParam && param.Space == ir.Constant && size > d.MaxConstantBuffer:
			return breach(d, Resources, "the __constant argument '%s' has %d bytes, "+
				"but CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE is %s",
				param.Name, size, Of(d, d.MaxConstantBuffer)).hinting("declare it as __global const")
		default:
			global = saturate.Sum(global, size)
		}
	}
	if local > d.LocalMemory {
		return breach(d, LocalMemory, "kernel '%s' needs %d bytes of local memory, but CL_DEVICE_LOCAL_MEM_SIZE is %s",
			k.Name, local, Of(d, d.LocalMemory)).
			hinting("local memory is for one work-group, not for the whole launch")
	}
	if global > d.GlobalMemory {
		if need := distinctBytes(k, arg); need > d.GlobalMemory {
			return breach(d, GlobalMemory, "the arguments of kernel '%s' have %d bytes together, "+
				"but CL_DEVICE_GLOBAL_MEM_SIZE is %s",
				k.Name, need, Of(d, d.GlobalMemory))
		}
	}
	if d.Chosen == "" {
		return nil
	}
	if b := code(d, k); b != nil {
		return b
	}
	return emulation(d, k, g, local)
}

// distinctBytes counts each allocation once, by the largest part of it that is passed.
func distinctBytes(k *kernel.Kernel, arg func(i int) Arg) (total uint64) {
	largest := map[*memory.Allocation]uint64{}
	for i := range k.Params {
		if a := arg(i); a.Allocation != nil && a.Size > largest[a.Allocation] {
			total += a.Size - largest[a.Allocation]
			largest[a.Allocation] = a.Size
		}
	}
	return total
}

// emulation is for a device that emulates local memory in one allocation of global memory for all groups. It warns if
// that allocation would be too large, as the real driver then gives wrong results and no error.
func emulation(d *device.Device, k *kernel.Kernel, g *engine.Grid, local uint64) *Breach {
	if d.LocalMemoryKind != device.Emulated || g.Dimensions == 0 {
		return nil
	}
	groups := g.GroupCount()
	need := saturate.Product(groups, local)
	if need <= d.MaxAllocation {
		return nil
	}
	b := breach(d, LocalMemory, "local memory is emulated in global memory on the %s: "+
		"kernel '%s' needs %d bytes in each of %d work-groups, %d in all, but CL_DEVICE_MAX_MEM_ALLOC_SIZE is %d",
		d.Name, k.Name, local, groups, need, d.MaxAllocation)
	b.Severity = finding.Warning
	return b.hinting("the driver may give wrong results and no error: use at most %d bytes a group, "+
		"or launch fewer groups at once", d.MaxAllocation/groups)
}
