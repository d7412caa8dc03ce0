package icd

// #include "icd.h"
import "C"

import (
	"maps"
	"slices"
	"strings"

	"clinic/internal/compiler/frontend/spirv"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/opencl/cl"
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
		maps.Copy(c.deviceInfo, arithmetic(&c.Device))
		maps.Copy(c.deviceInfo, imageLimits(&c.Device))
		maps.Copy(c.deviceInfo, optionalFeatures(&c.Device))
		maps.Copy(c.deviceInfo, unifiedMemory(&c.Device))
		maps.Copy(c.deviceInfo, absentFeatures())
	}
	return a.answer(c, c.deviceInfo[a.name])
}

// identity answers the queries about what the device is. Like the functions after it, it maps each query's name to a
// value whose Go type has the size that C expects.
func (d *driver) identity() map[uint64]any {
	latest := d.Device.Language()
	whole := latest // the last version of OpenCL C that the device has in full, along with all before it
	var features []string
	if latest == "3.0" {
		whole = "1.2" // 2.0 needs pipes and queues on the device, which are optional in 3.0
		features = slices.Concat(d.Device.Features, d.Device.ExtensionFeatures())
	}
	var languages []nameVersion
	for _, v := range []string{"1.0", "1.1", "1.2", "2.0", "3.0"} {
		if v <= whole || v == latest {
			languages = append(languages, versioned(numeric(v), "OpenCL C")...)
		}
	}
	return map[uint64]any{
		C.CL_DEVICE_TYPE:            uint64(C.CL_DEVICE_TYPE_GPU),
		C.CL_DEVICE_NAME:            d.Device.Name,
		C.CL_DEVICE_VENDOR:          d.Device.Vendor,
		C.CL_DEVICE_VENDOR_ID:       d.Device.VendorID,
		C.CL_DEVICE_PLATFORM:        d.handles.platform(),
		C.CL_DEVICE_PROFILE:         profile,
		C.CL_DEVICE_VERSION:         versionText(d.Device.OpenCL),
		C.CL_DEVICE_NUMERIC_VERSION: numeric(d.Device.OpenCL),
		C.CL_DRIVER_VERSION:         "1.0",

		C.CL_DEVICE_OPENCL_C_VERSION:                  "OpenCL C " + whole + " clinic",
		C.CL_DEVICE_OPENCL_C_ALL_VERSIONS:             languages,
		C.CL_DEVICE_OPENCL_C_FEATURES:                 versioned(version(3, 0), features...),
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
		C.CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:    when(d.Device.OutOfOrderQueues, cl.OutOfOrder) | cl.Profiling,
		C.CL_DEVICE_PROFILING_TIMER_RESOLUTION:  uint64(1),
	}
}

func limits(d *device.Device) map[uint64]any {
	localMemoryType := uint32(C.CL_GLOBAL)
	if d.LocalMemoryKind == device.Dedicated {
		localMemoryType = C.CL_LOCAL
	}
	return map[uint64]any{
		C.CL_DEVICE_MAX_COMPUTE_UNITS:                  d.ComputeUnits,
		C.CL_DEVICE_MAX_CLOCK_FREQUENCY:                d.ClockMHz,
		C.CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:           uint32(cl.MaxDimensions),
		C.CL_DEVICE_MAX_WORK_ITEM_SIZES:                d.MaxGroupShape,
		C.CL_DEVICE_MAX_WORK_GROUP_SIZE:                d.MaxGroupSize,
		C.CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: uint64(d.WavefrontSize),

		C.CL_DEVICE_GLOBAL_MEM_SIZE:           d.GlobalMemory,
		C.CL_DEVICE_MAX_MEM_ALLOC_SIZE:        d.MaxAllocation,
		C.CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:     when(d.CacheSize > 0, uint32(C.CL_READ_WRITE_CACHE)),
		C.CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:     d.CacheSize,
		C.CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: when(d.CacheSize > 0, d.CacheLine),
		C.CL_DEVICE_LOCAL_MEM_TYPE:            localMemoryType,
		C.CL_DEVICE_LOCAL_MEM_SIZE:            d.LocalMemory,
		C.CL_DEVICE_MEM_BASE_ADDR_ALIGN:       uint32(d.BaseAlignment * 8),
		C.CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:  uint32(C.sizeof_cl_long16),
		C.CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:  d.MaxConstantBuffer,
		C.CL_DEVICE_MAX_CONSTANT_ARGS:         d.MaxConstantArgs,
		C.CL_DEVICE_MAX_PARAMETER_SIZE:        d.MaxParameterSize,
		C.CL_DEVICE_PRINTF_BUFFER_SIZE:        d.PrintfBuffer,
	}
}

// The queries of cl_ext_float_atomics, which older headers lack.
const (
	singleAtomicCapabilities = 0x4231
	doubleAtomicCapabilities = 0x4232
	halfAtomicCapabilities   = 0x4233
	// allFloatAtomics has the bits for loads and stores, sums, and minima and maxima, in global and in local memory.
	allFloatAtomics = 0b111 | 0b111<<16
)

func arithmetic(d *device.Device) map[uint64]any {
	const (
		half   = C.CL_FP_DENORM | C.CL_FP_INF_NAN | C.CL_FP_ROUND_TO_NEAREST
		double = half | C.CL_FP_ROUND_TO_ZERO | C.CL_FP_ROUND_TO_INF | C.CL_FP_FMA
		single = double | C.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
	)
	info := map[uint64]any{
		C.CL_DEVICE_SINGLE_FP_CONFIG: single &^ when(!d.Denormals, uint64(C.CL_FP_DENORM)),
		C.CL_DEVICE_HALF_FP_CONFIG:   when(d.Has(device.Halves), uint64(half)),
		C.CL_DEVICE_DOUBLE_FP_CONFIG: when(d.Has(device.Doubles), uint64(double)),
	}
	// clinic vectorises across work-items, so a kernel gains nothing from vector types.
	setAll(info, uint32(1),
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT,
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG,
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)
	setAll(info, when(d.Has(device.Halves), uint32(1)), C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF,
		C.CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF)
	setAll(info, when(d.Has(device.Doubles), uint32(1)), C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE,
		C.CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE)
	if d.Has(device.FloatAtomics) {
		info[halfAtomicCapabilities] = uint64(0)
		info[singleAtomicCapabilities] = uint64(allFloatAtomics)
		info[doubleAtomicCapabilities] = when(d.Has(device.Doubles), uint64(allFloatAtomics))
	}
	if d.Has(device.DotProducts) {
		info[C.CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR] = uint64(
			C.CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR | C.CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR)
		var noneAccelerated [6]uint32
		setAll(info, noneAccelerated, C.CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR,
			C.CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR)
	}
	return info
}

func imageLimits(d *device.Device) map[uint64]any {
	has, inBuffers := d.Has(device.Images), d.Has(device.ImagesInBuffers)
	return map[uint64]any{
		C.CL_DEVICE_IMAGE_SUPPORT:                has,
		C.CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:        when(has, d.MaxImageBuffer),
		C.CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:         when(has, d.MaxImageLayers),
		C.CL_DEVICE_IMAGE2D_MAX_WIDTH:            when(has, d.MaxImage2D),
		C.CL_DEVICE_IMAGE2D_MAX_HEIGHT:           when(has, d.MaxImage2D),
		C.CL_DEVICE_IMAGE3D_MAX_WIDTH:            when(has, d.MaxImage3D[0]),
		C.CL_DEVICE_IMAGE3D_MAX_HEIGHT:           when(has, d.MaxImage3D[1]),
		C.CL_DEVICE_IMAGE3D_MAX_DEPTH:            when(has, d.MaxImage3D[2]),
		C.CL_DEVICE_MAX_READ_IMAGE_ARGS:          when(has, d.MaxReadImages),
		C.CL_DEVICE_MAX_WRITE_IMAGE_ARGS:         when(has, d.MaxWriteImages),
		C.CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:    when(has, d.MaxReadWriteImages),
		C.CL_DEVICE_MAX_SAMPLERS:                 when(has, d.MaxSamplers),
		C.CL_DEVICE_IMAGE_PITCH_ALIGNMENT:        when(inBuffers, d.ImagePitchAlignment),
		C.CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: when(inBuffers, uint32(1)),
	}
}

// bitsFor returns the bits of those things that the device has.
func bitsFor(d *device.Device, bits map[string]uint64) (all uint64) {
	for name, bit := range bits {
		all |= when(d.Has(name), bit)
	}
	return all
}

// optionalFeatures has those of OpenCL 3.0 that a device may offer, apart from images.
func optionalFeatures(d *device.Device) map[uint64]any {
	atomics := C.CL_DEVICE_ATOMIC_ORDER_RELAXED | C.CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | bitsFor(d, map[string]uint64{
		"__opencl_c_atomic_order_acq_rel":     C.CL_DEVICE_ATOMIC_ORDER_ACQ_REL,
		"__opencl_c_atomic_order_seq_cst":     C.CL_DEVICE_ATOMIC_ORDER_SEQ_CST,
		"__opencl_c_atomic_scope_device":      C.CL_DEVICE_ATOMIC_SCOPE_DEVICE,
		"__opencl_c_atomic_scope_all_devices": C.CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
	})
	fences := atomics | C.CL_DEVICE_ATOMIC_ORDER_ACQ_REL
	if d.MaxReadWriteImages > 0 {
		fences |= C.CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM
	}
	var ilNames []string
	var ils []nameVersion
	if d.SPIRV && spirv.Available() {
		for minor, name := range spirv.Versions {
			ilNames = append(ilNames, "SPIR-V_"+name)
			ils = append(ils, versioned(version(1, uint32(minor)), "SPIR-V")...)
		}
	}
	smallest := uint64(d.WavefrontSize)
	if d.Has(device.RequiredSubGroupSize) {
		smallest = ir.SubGroupSizes[0]
	}
	mostSubGroups := (d.MaxGroupSize + smallest - 1) / smallest
	info := map[uint64]any{
		C.CL_DEVICE_IL_VERSION:                 strings.Join(ilNames, " "),
		C.CL_DEVICE_ILS_WITH_VERSION:           ils,
		C.CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: atomics,
		C.CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:  fences,
		C.CL_DEVICE_MAX_NUM_SUB_GROUPS:         when(d.Has(device.SubGroups), uint32(mostSubGroups)),
		C.CL_DEVICE_SVM_CAPABILITIES: bitsFor(d, map[string]uint64{
			device.CoarseGrainSVM: C.CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
			device.FineGrainSVM:   C.CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
			device.SystemSVM:      C.CL_DEVICE_SVM_FINE_GRAIN_SYSTEM,
			device.SVMAtomics:     C.CL_DEVICE_SVM_ATOMICS,
		}),

		C.CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:          d.NonUniformGroups,
		C.CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: d.Has("__opencl_c_work_group_collective_functions"),
		C.CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:           d.Has("__opencl_c_generic_address_space"),
	}
	if d.Has(device.RequiredSubGroupSize) {
		info[C.CL_DEVICE_SUB_GROUP_SIZES_INTEL] = ir.SubGroupSizes
	}
	setAll(info, d.MaxGlobalVariable, C.CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE,
		C.CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE)
	setAll(info, uint32(0), // which stands for the type's own size
		C.CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, C.CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT,
		C.CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT)
	return info
}

// absentFeatures has the answers that OpenCL 3.0 prescribes for a device without each optional feature.
func absentFeatures() map[uint64]any {
	info := map[uint64]any{C.CL_DEVICE_PARTITION_PROPERTIES: []uint64{0}, C.CL_DEVICE_BUILT_IN_KERNELS: ""}
	setAll(info, []byte{}, C.CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, C.CL_DEVICE_PARTITION_TYPE)
	setAll(info, false, C.CL_DEVICE_PIPE_SUPPORT, C.CL_DEVICE_ERROR_CORRECTION_SUPPORT,
		C.CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS)
	setAll(info, uint32(0),
		C.CL_DEVICE_MAX_PIPE_ARGS, C.CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, C.CL_DEVICE_PIPE_MAX_PACKET_SIZE,
		C.CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, C.CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,
		C.CL_DEVICE_MAX_ON_DEVICE_QUEUES, C.CL_DEVICE_MAX_ON_DEVICE_EVENTS, C.CL_DEVICE_PARTITION_MAX_SUB_DEVICES)
	setAll(info, uint64(0),
		C.CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, C.CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
		C.CL_DEVICE_PARENT_DEVICE, C.CL_DEVICE_PARTITION_AFFINITY_DOMAIN)
	return info
}

// when returns the value if the device has what it describes, and otherwise zero.
func when[T any](has bool, value T) (zero T) {
	if has {
		return value
	}
	return zero
}

func setAll(info map[uint64]any, value any, names ...uint64) {
	for _, name := range names {
		info[name] = value
	}
}
