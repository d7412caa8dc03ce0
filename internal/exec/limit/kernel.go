package limit

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/saturate"
	"clinic/internal/exec/kernel"
)

// pointerSize is what each argument but a value takes of CL_DEVICE_MAX_PARAMETER_SIZE.
const pointerSize = 8

// parameters checks what the kernel's signature alone asks for.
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
			return breach(d, Resources, "kernel '%s' has %d %s arguments, but %s is %s", k.Name, c.count, c.what, c.query, Of(d, c.most))
		}
	}
	return nil
}

// code checks what a vendor's compiler would refuse, and Clang does not.
func code(d *device.Device, k *kernel.Kernel) *Breach {
	for _, v := range k.ProgramVariables() {
		most, query := d.MaxGlobalVariable, "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE"
		if v.Space == ir.Constant {
			most, query = d.MaxConstantBuffer, "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"
		}
		if v.Size > most && !v.PerLaunch {
			return breach(d, Resources, "the __%s variable '%s' has %d bytes, but %s is %s", v.Space, v.Name, v.Size, query, Of(d, most)).at(v.Pos)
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

// extensionFor names what an access needs in OpenCL 1.0, and has for granted from 1.1 on.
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
