package icd

// #include "icd.h"
import "C"

import (
	"maps"
	"strings"

	"clinic/internal/cl"
	"clinic/internal/device"
	"clinic/internal/frontend/spirv"
)

func getDeviceInfo(c *call, a *struct {
	device handle
	query
}) error {
	if err := checkDevice(c, &a.device); err != nil {
		return err
	}
	if c.deviceInfo == nil {
		c.deviceInfo = c.identity()
		maps.Copy(c.deviceInfo, limits(&c.Device))
		maps.Copy(c.deviceInfo, arithmetic())
		maps.Copy(c.deviceInfo, imageLimits(&c.Device))
		maps.Copy(c.deviceInfo, optionalFeatures(&c.Device))
		maps.Copy(c.deviceInfo, absentFeatures())
	}
	return a.answer(c.deviceInfo[a.name])
}

func (d *driver) identity() map[uint64]any {
	// OpenCL C 2.0 needs pipes and queues on the device, so 1.2 is the last that 3.0 fully includes.
	var languages []nameVersion
	for _, v := range []uint32{version(1, 0), version(1, 1), version(1, 2), version(3, 0)} {
		languages = append(languages, versioned(v, "OpenCL C")...)
	}
	return map[uint64]any{
		C.CL_DEVICE_TYPE:            uint64(C.CL_DEVICE_TYPE_GPU),
		C.CL_DEVICE_NAME:            d.Device.Name,
		C.CL_DEVICE_VENDOR:          d.Device.Vendor,
		C.CL_DEVICE_VENDOR_ID:       uint32(0),
		C.CL_DEVICE_PLATFORM:        d.handles.platform(),
		C.CL_DEVICE_PROFILE:         profile,
		C.CL_DEVICE_VERSION:         openCLVersion,
		C.CL_DEVICE_NUMERIC_VERSION: version(3, 0),
		C.CL_DRIVER_VERSION:         "1.0",

		C.CL_DEVICE_OPENCL_C_VERSION:                  "OpenCL C 1.2 clinic",
		C.CL_DEVICE_OPENCL_C_ALL_VERSIONS:             languages,
		C.CL_DEVICE_OPENCL_C_FEATURES:                 versioned(version(3, 0), d.Device.Features...),
		C.CL_DEVICE_EXTENSIONS:                        strings.Join(d.extensions(), " "),
		C.CL_DEVICE_EXTENSIONS_WITH_VERSION:           versioned(version(1, 0), d.extensions()...),
		C.CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: "v0000-01-01-00",

		C.CL_DEVICE_AVAILABLE:                   true,
		C.CL_DEVICE_COMPILER_AVAILABLE:          true,
		C.CL_DEVICE_LINKER_AVAILABLE:            true,
		C.CL_DEVICE_ENDIAN_LITTLE:               true,
		C.CL_DEVICE_ADDRESS_BITS:                uint32(64),
		C.CL_DEVICE_HOST_UNIFIED_MEMORY:         true,
		C.CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: true,
		C.CL_DEVICE_REFERENCE_COUNT:             uint32(1),
		C.CL_DEVICE_EXECUTION_CAPABILITIES:      uint64(C.CL_EXEC_KERNEL),
		C.CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:    cl.OutOfOrder | cl.Profiling,
		C.CL_DEVICE_PROFILING_TIMER_RESOLUTION:  uint64(1),
	}
}

func limits(d *device.Device) map[uint64]any {
	return map[uint64]any{
		C.CL_DEVICE_MAX_COMPUTE_UNITS:                  d.ComputeUnits,
		C.CL_DEVICE_MAX_CLOCK_FREQUENCY:                d.ClockMHz,
		C.CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:           uint32(cl.MaxDimensions),
		C.CL_DEVICE_MAX_WORK_ITEM_SIZES:                d.MaxGroupShape,
		C.CL_DEVICE_MAX_WORK_GROUP_SIZE:                d.MaxGroupSize,
		C.CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: uint64(d.WavefrontSize),

		C.CL_DEVICE_GLOBAL_MEM_SIZE:           d.GlobalMemory,
		C.CL_DEVICE_MAX_MEM_ALLOC_SIZE:        d.MaxAllocation,
		C.CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:     uint32(C.CL_READ_WRITE_CACHE),
		C.CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:     d.CacheSize,
		C.CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: d.CacheLine,
		C.CL_DEVICE_LOCAL_MEM_TYPE:            uint32(C.CL_LOCAL),
		C.CL_DEVICE_LOCAL_MEM_SIZE:            d.LocalMemory,
		C.CL_DEVICE_MEM_BASE_ADDR_ALIGN:       uint32(d.BaseAlignment * 8),
		C.CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:  uint32(C.sizeof_cl_long16),
		C.CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:  d.MaxConstantBuffer,
		C.CL_DEVICE_MAX_CONSTANT_ARGS:         d.MaxConstantArgs,
		C.CL_DEVICE_MAX_PARAMETER_SIZE:        d.MaxParameterSize,
		C.CL_DEVICE_PRINTF_BUFFER_SIZE:        d.PrintfBuffer,
	}
}

func arithmetic() map[uint64]any {
	const ieee = C.CL_FP_DENORM | C.CL_FP_INF_NAN | C.CL_FP_ROUND_TO_NEAREST | C.CL_FP_ROUND_TO_ZERO | C.CL_FP_ROUND_TO_INF | C.CL_FP_FMA
	info := map[uint64]any{
		C.CL_DEVICE_SINGLE_FP_CONFIG: uint64(ieee | C.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
		C.CL_DEVICE_HALF_FP_CONFIG:   uint64(C.CL_FP_DENORM | C.CL_FP_INF_NAN | C.CL_FP_ROUND_TO_NEAREST),
		C.CL_DEVICE_DOUBLE_FP_CONFIG: uint64(ieee),
	}
	// Vectors are across work-items, so scalar code is as good as any.
	setAll(info, uint32(1),
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT,
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG,
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE)
	return info
}

func imageLimits(d *device.Device) map[uint64]any {
	info := map[uint64]any{
		C.CL_DEVICE_IMAGE_SUPPORT:         true,
		C.CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: d.MaxImageBuffer,
		C.CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:  d.MaxImageLayers,
	}
	setAll(info, d.MaxImage2D, C.CL_DEVICE_IMAGE2D_MAX_WIDTH, C.CL_DEVICE_IMAGE2D_MAX_HEIGHT)
	setAll(info, d.MaxImage3D, C.CL_DEVICE_IMAGE3D_MAX_WIDTH, C.CL_DEVICE_IMAGE3D_MAX_HEIGHT, C.CL_DEVICE_IMAGE3D_MAX_DEPTH)
	setAll(info, d.MaxImageArgs,
		C.CL_DEVICE_MAX_READ_IMAGE_ARGS, C.CL_DEVICE_MAX_WRITE_IMAGE_ARGS, C.CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, C.CL_DEVICE_MAX_SAMPLERS)
	setAll(info, uint32(1), C.CL_DEVICE_IMAGE_PITCH_ALIGNMENT, C.CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT)
	return info
}

// optionalFeatures has those of OpenCL 3.0 that the device offers, apart from images.
func optionalFeatures(d *device.Device) map[uint64]any {
	const atomics = C.CL_DEVICE_ATOMIC_ORDER_RELAXED | C.CL_DEVICE_ATOMIC_ORDER_ACQ_REL | C.CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
		C.CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | C.CL_DEVICE_ATOMIC_SCOPE_DEVICE | C.CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES
	var ilNames []string
	var ils []nameVersion
	if spirv.Available() {
		for minor, name := range spirv.Versions {
			ilNames, ils = append(ilNames, "SPIR-V_"+name), append(ils, versioned(version(1, uint32(minor)), "SPIR-V")...)
		}
	}
	info := map[uint64]any{
		C.CL_DEVICE_IL_VERSION:                 strings.Join(ilNames, " "),
		C.CL_DEVICE_ILS_WITH_VERSION:           ils,
		C.CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: uint64(atomics),
		C.CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:  uint64(atomics | C.CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
		C.CL_DEVICE_MAX_NUM_SUB_GROUPS:         uint32(d.SubGroups(d.MaxGroupSize)),
		C.CL_DEVICE_SVM_CAPABILITIES: uint64(C.CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | C.CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
			C.CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | C.CL_DEVICE_SVM_ATOMICS),
	}
	setAll(info, true, C.CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT,
		C.CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, C.CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)
	setAll(info, d.MaxGlobalVariable, C.CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, C.CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE)
	setAll(info, uint32(0), // which stands for the type's own size
		C.CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, C.CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, C.CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT)
	return info
}

// absentFeatures has the answers that OpenCL 3.0 prescribes for a device without each optional feature.
func absentFeatures() map[uint64]any {
	info := map[uint64]any{C.CL_DEVICE_PARTITION_PROPERTIES: []uint64{0}, C.CL_DEVICE_BUILT_IN_KERNELS: ""}
	setAll(info, []byte{}, C.CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, C.CL_DEVICE_PARTITION_TYPE)
	setAll(info, false, C.CL_DEVICE_PIPE_SUPPORT, C.CL_DEVICE_ERROR_CORRECTION_SUPPORT, C.CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS)
	setAll(info, uint32(0),
		C.CL_DEVICE_MAX_PIPE_ARGS, C.CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, C.CL_DEVICE_PIPE_MAX_PACKET_SIZE,
		C.CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, C.CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,
		C.CL_DEVICE_MAX_ON_DEVICE_QUEUES, C.CL_DEVICE_MAX_ON_DEVICE_EVENTS, C.CL_DEVICE_PARTITION_MAX_SUB_DEVICES)
	setAll(info, uint64(0),
		C.CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, C.CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
		C.CL_DEVICE_PARENT_DEVICE, C.CL_DEVICE_PARTITION_AFFINITY_DOMAIN)
	return info
}

func setAll(info map[uint64]any, value any, names ...uint64) {
	for _, name := range names {
		info[name] = value
	}
}
