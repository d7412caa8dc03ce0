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
	MaxParameterSize  uint64 // of all the arguments of a kernel
	PrintfBuffer      uint64

	Extensions []string // of OpenCL C
	Features   []string // optional features of OpenCL C 3.0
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

		MaxConstantBuffer: 4 << 30,
		MaxConstantArgs:   512,
		MaxParameterSize:  4096,
		PrintfBuffer:      1 << 20,

		Extensions: []string{
			"cl_khr_byte_addressable_store",
			"cl_khr_fp64",
			"cl_khr_global_int32_base_atomics",
			"cl_khr_global_int32_extended_atomics",
			"cl_khr_local_int32_base_atomics",
			"cl_khr_local_int32_extended_atomics",
			"cl_khr_int64_base_atomics",
			"cl_khr_int64_extended_atomics",
		},
		Features: []string{"__opencl_c_int64", "__opencl_c_fp64"},
	}
}
