package limit

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/saturate"
	"clinic/internal/exec/kernel"
)

// pointerSize is the bytes that an argument counts towards CL_DEVICE_MAX_PARAMETER_SIZE, unless it is passed by
// value.
const pointerSize = 8

// parameters checks the kernel's parameters against the device's limits on their size and number.
func parameters(d *device.Device, k *kernel.Kernel) *Breach {
	var bytes uint64
	var constants, samplers uint32
	var images [ir.Reads | ir.Writes + 1]uint32
	for _, param := range k.Params {
		switch {
		case param.Kind == ir.ValueParam:
			bytes = saturate.Sum(bytes, param.Size)
			continue
		case param.Kind == ir.ImageParam && !d.Has(device.Images):
			return breach(d, Resources, "'%s' is an image, but CL_DEVICE_IMAGE_SUPPORT is %s", param.Name, Of(d, false))
		case param.Kind == ir.ImageParam:
			images[param.Access]++
		case param.Kind == ir.SamplerParam:
			samplers++
		case param.Space == ir.Constant:
			constants++
		}
		bytes += pointerSize
	}
	if bytes > d.MaxParameterSize {
		return breach(d, Resources, "the arguments of kernel '%s' take %d bytes, but CL_DEVICE_MAX_PARAMETER_SIZE is %s",
			k.Name, bytes, Of(d, d.MaxParameterSize)).hinting("pass a large struct in a buffer")
	}
	for _, c := range [...]struct {
		count, most uint32
		what, query string
	}{
		{constants, d.MaxConstantArgs, "__constant", "CL_DEVICE_MAX_CONSTANT_ARGS"},
		{samplers, d.MaxSamplers, "sampler", "CL_DEVICE_MAX_SAMPLERS"},
		{images[ir.Reads], d.MaxReadImages, "read_only image", "CL_DEVICE_MAX_READ_IMAGE_ARGS"},
		{images[ir.Writes], d.MaxWriteImages, "write_only image", "CL_DEVICE_MAX_WRITE_IMAGE_ARGS"},
		{images[ir.Reads|ir.Writes], d.MaxReadWriteImages, "read_write image", "CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS"},
	} {
		if c.count > c.most {
			return breach(d, Resources, "kernel '%s' has %d %s arguments, but %s is %s",
				k.Name, c.count, c.what, c.query, Of(d, c.most))
		}
	}
	return nil
}

// code checks the kernel's code for what a vendor's compiler would refuse although Clang accepts it: variables that
// are too large, and accesses that need an extension which the device lacks.
func code(d *device.Device, k *kernel.Kernel) *Breach {
	for _, v := range k.ProgramVariables() {
		most, query := variableLimit(d, v.Space)
		if v.Size > most && !v.PerLaunch {
			return breach(d, Resources, "the __%s variable '%s' has %d bytes, but %s is %s",
				v.Space, v.Name, v.Size, query, Of(d, most)).at(v.Pos)
		}
	}
	if d.OpenCL > "1.0" {
		return nil
	}
	for access, pos := range k.Accesses {
		if what, extension := extensionFor(access); extension != "" && !d.Has(extension) {
			return breach(d, Resources, "%s needs %s, which the %s lacks", what, extension, d.Name).at(pos)
		}
	}
	return nil
}

// variableLimit returns the largest size of a program's variable in an address space, and the query that gives it.
func variableLimit(d *device.Device, space ir.Space) (most uint64, query string) {
	if space == ir.Constant {
		return d.MaxConstantBuffer, "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"
	}
	return d.MaxGlobalVariable, "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE"
}

// extensionFor returns the extension that an access needs in OpenCL 1.0, if any, and what to call the access in a
// message. From OpenCL 1.1 on, these extensions are part of the core.
func extensionFor(e ir.Extent) (what, extension string) {
	switch {
	case e.Space != ir.Global && e.Space != ir.Local:
	case e.Mode&ir.Atomically != 0:
		return "an atomic operation", "cl_khr_" + e.Space.String() + "_int32_base_atomics"
	case e.Mode&ir.Writes != 0 && e.Size < 4:
		return "a write of fewer than 4 bytes", device.ByteStores
	}
	return "", ""
}
