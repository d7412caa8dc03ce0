// Package device describes the GPU that clinic presents, as data.
package device

// A Device is a set of limits and hardware parameters. Sizes of memory are in bytes.
type Device struct {
	Name   string
	Vendor string

	ComputeUnits  uint32
	ClockMHz      uint32
	WavefrontSize int

	MaxGroupSize  uint64    // work-items in a work-group
	MaxGroupShape [3]uint64 // and in each of its dimensions

	GlobalMemory  uint64
	MaxAllocation uint64
	LocalMemory   uint64
	CacheSize     uint64
	CacheLine     uint32
	BaseAlignment uint64 // of buffers, and so of the origins of sub-buffers

	MaxConstantBuffer uint64
	MaxConstantArgs   uint32
	MaxImageArgs      uint32 // of each access, and samplers
	MaxGlobalVariable uint64
	MaxParameterSize  uint64 // of all the arguments of a kernel
	PrintfBuffer      uint64

	// The largest images, in pixels along each side.
	MaxImage2D, MaxImage3D, MaxImageBuffer uint64
	MaxImageLayers                         uint64

	Extensions []string // of OpenCL C
	Features   []string // optional features of OpenCL C 3.0
}

// SubGroups returns the number of sub-groups in a work-group. Each but the last is a whole wavefront.
func (d *Device) SubGroups(groupSize uint64) uint64 {
	return (groupSize + uint64(d.WavefrontSize) - 1) / uint64(d.WavefrontSize)
}

// Default returns the device that a program finds unless the user chooses another.
// Its work-groups are those of a current GPU, and its memory is generous.
func Default() Device {
	return Device{
		Name:   "clinic checking GPU",
		Vendor: "clinic",

		ComputeUnits:  8,
		ClockMHz:      1000,
		WavefrontSize: 32,

		MaxGroupSize:  1024,
		MaxGroupShape: [3]uint64{1024, 1024, 1024},

		GlobalMemory:  16 << 30,
		MaxAllocation: 4 << 30,
		LocalMemory:   64 << 10,
		CacheSize:     1 << 20,
		CacheLine:     64,
		BaseAlignment: 128,

		MaxConstantBuffer: 64 << 20,
		MaxConstantArgs:   512,
		MaxImageArgs:      128,
		MaxGlobalVariable: 64 << 20,
		MaxParameterSize:  4096,
		PrintfBuffer:      1 << 20,

		MaxImage2D:     16384,
		MaxImage3D:     2048,
		MaxImageBuffer: 1 << 27,
		MaxImageLayers: 2048,

		Extensions: []string{
			"cl_khr_byte_addressable_store",
			"cl_khr_fp16",
			"cl_khr_fp64",
			"cl_khr_global_int32_base_atomics",
			"cl_khr_global_int32_extended_atomics",
			"cl_khr_local_int32_base_atomics",
			"cl_khr_local_int32_extended_atomics",
			"cl_khr_int64_base_atomics",
			"cl_khr_int64_extended_atomics",
			"cl_khr_3d_image_writes",
			"cl_khr_depth_images",
			"cl_khr_image2d_from_buffer",
			"cl_khr_subgroup_extended_types",
			"cl_khr_subgroup_non_uniform_vote",
			"cl_khr_subgroup_ballot",
			"cl_khr_subgroup_shuffle",
			"cl_khr_subgroup_shuffle_relative",
		},
		Features: []string{
			"__opencl_c_int64",
			"__opencl_c_fp64",
			"__opencl_c_generic_address_space",
			"__opencl_c_program_scope_global_variables",
			"__opencl_c_atomic_order_acq_rel",
			"__opencl_c_atomic_order_seq_cst",
			"__opencl_c_atomic_scope_device",
			"__opencl_c_atomic_scope_all_devices",
			"__opencl_c_work_group_collective_functions",
			"__opencl_c_subgroups",
			"__opencl_c_images",
			"__opencl_c_read_write_images",
			"__opencl_c_3d_image_writes",
		},
	}
}
