// Package device describes the GPU that clinic presents to a program: its OpenCL limits and extensions, and the
// hardware parameters that the profiler's model needs.
//
// A device is data. It is read from a TOML file, which is either one of the presets that are built in or a user's file
// in the same format. A file names a base preset, and needs only the keys in which it differs from that. The tags of
// the struct Device define the keys and their allowed values.
package device

import (
	"slices"
	"strings"
)

// A Device is a set of limits and hardware parameters. Sizes of memory are in bytes.
//
// The tags define the format of a device file. Users keep such files, so a key may be added but never renamed. The tag
// range gives the least and the greatest value, and oneof lists the words that are allowed.
type Device struct {
	// Chosen is the value of --device. It is empty if the user chose no device.
	Chosen string `toml:"-"`

	Name     string `toml:"name"`
	Vendor   string `toml:"vendor"`
	VendorID uint32 `toml:"vendor_id"`
	OpenCL   string `toml:"opencl" oneof:"1.0,1.1,1.2,2.0,2.1,2.2,3.0"` // versions compare as strings

	ComputeUnits  uint32 `toml:"compute_units" range:"1,4096"`
	ClockMHz      uint32 `toml:"clock_mhz" range:"1,100000"`
	WavefrontSize int    `toml:"wavefront_size" range:"8,64,pow2"`

	MaxGroupSize uint64 `toml:"max_group_size" range:"1,65536"` // work-items in a work-group
	// MaxGroupSizeWithLocalMemory, if not 0, is the limit for a kernel that has local memory and no
	// reqd_work_group_size.
	MaxGroupSizeWithLocalMemory uint64    `toml:"max_group_size_with_local_memory" range:"0,65536"`
	MaxGroupShape               [3]uint64 `toml:"max_group_shape" range:"1,65536"`
	NonUniformGroups            bool      `toml:"non_uniform_groups"`

	GlobalMemory    uint64 `toml:"global_memory" range:"1,0x100_0000_0000"`
	MaxAllocation   uint64 `toml:"max_allocation" range:"1,0x100_0000_0000"`
	BaseAlignment   uint64 `toml:"base_alignment" range:"1,65536,pow2"` // of buffers and of sub-buffers' origins
	CacheSize       uint64 `toml:"cache_size" range:"0,0x1_0000_0000"`
	CacheLine       uint32 `toml:"cache_line" range:"16,1024,pow2"`
	LocalMemory     uint64 `toml:"local_memory" range:"1,0x100_0000"`
	LocalMemoryKind string `toml:"local_memory_kind" oneof:"dedicated,cached,emulated"`

	MaxConstantBuffer uint64 `toml:"max_constant_buffer" range:"1,0x100_0000_0000"`
	MaxConstantArgs   uint32 `toml:"max_constant_args" range:"1,65536"`
	MaxGlobalVariable uint64 `toml:"max_global_variable" range:"0,0x100_0000_0000"`
	MaxParameterSize  uint64 `toml:"max_parameter_size" range:"8,0x10_0000"` // of all the arguments of a kernel
	PrintfBuffer      uint64 `toml:"printf_buffer" range:"0,0x4000_0000"`

	// The sizes of images are in pixels. The numbers of images and samplers are limits on the arguments of one kernel.
	MaxImage2D          uint64    `toml:"max_image_2d" range:"1,0x10_0000"`
	MaxImage3D          [3]uint64 `toml:"max_image_3d" range:"1,0x10_0000"`
	MaxImageBuffer      uint64    `toml:"max_image_buffer" range:"1,0x4000_0000"`
	MaxImageLayers      uint64    `toml:"max_image_layers" range:"1,0x10_0000"`
	ImagePitchAlignment uint32    `toml:"image_pitch_alignment" range:"1,65536,pow2"` // of a 2D image in a buffer
	MaxReadImages       uint32    `toml:"max_read_images" range:"0,65536"`
	MaxWriteImages      uint32    `toml:"max_write_images" range:"0,65536"`
	MaxReadWriteImages  uint32    `toml:"max_read_write_images" range:"0,65536"`
	MaxSamplers         uint32    `toml:"max_samplers" range:"0,65536"`

	Denormals        bool     `toml:"denormals"` // in single precision
	OutOfOrderQueues bool     `toml:"out_of_order_queues"`
	SPIRV            bool     `toml:"spirv"`
	SVM              []string `toml:"svm" oneof:"coarse-grain,fine-grain,system,atomics"`
	// VendorOptions are the prefixes of build options that the vendor's compiler accepts, and that change no result.
	VendorOptions []string `toml:"vendor_options"`
	Extensions    []string `toml:"extensions"`
	// Features lists what the device can do by the feature macros of OpenCL C 3.0, even if its version is lower.
	Features []string `toml:"features"`

	Compiler Compiler `toml:"compiler"`
	Hardware Hardware `toml:"hardware"`
}

// A Compiler names the back end of LLVM that generates a device's code. It is zero if there is none.
type Compiler struct {
	Target    string `toml:"target" oneof:",r600,amdgcn,nvptx"`
	Processor string `toml:"processor"`
}

// The back ends.
const (
	R600   = "r600"
	AMDGCN = "amdgcn"
	NVPTX  = "nvptx"
)

// The values of LocalMemoryKind that code tests for. The third, "cached", means a part of the cache.
const (
	Dedicated = "dedicated"
	// Emulated local memory is one global buffer, with a slice for every work-group of the launch.
	Emulated = "emulated"
)

// The levels of shared virtual memory.
const (
	CoarseGrainSVM = "coarse-grain"
	FineGrainSVM   = "fine-grain"
	SystemSVM      = "system"
	SVMAtomics     = "atomics"
)

// The extensions and features that matter outside the compiler.
const (
	Halves          = "cl_khr_fp16"
	Doubles         = "cl_khr_fp64"
	ByteStores      = "cl_khr_byte_addressable_store"
	DepthImages     = "cl_khr_depth_images"
	ImagesInBuffers = "cl_khr_image2d_from_buffer"
	// RequiredSubGroupSize has the queries for the sizes that a kernel may require. Any device honours those.
	RequiredSubGroupSize = "cl_intel_required_subgroup_size"
	UnifiedMemory        = "cl_intel_unified_shared_memory"
	VariableAccess       = "cl_intel_global_variable_access"
	FloatAtomics         = "cl_ext_float_atomics"
	DotProducts          = "cl_khr_integer_dot_product"
	Images               = "__opencl_c_images"
	SubGroups            = "__opencl_c_subgroups"
)

// Has reports whether the device has an extension, a feature or a level of shared virtual memory.
func (d *Device) Has(name string) bool {
	return slices.Contains(d.Extensions, name) || slices.Contains(d.Features, name) || slices.Contains(d.SVM, name)
}

// impliedFeatures are the features that Clang requires to be present exactly when an extension is. Presets list only
// the extension.
var impliedFeatures = []struct{ extension, feature string }{
	{Doubles, "__opencl_c_fp64"},
	{"cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"},
}

// setImpliedFeatures adds each implied feature whose extension the device has, and removes the others.
func (d *Device) setImpliedFeatures() {
	for _, pair := range impliedFeatures {
		d.Features = slices.DeleteFunc(slices.Clone(d.Features), func(name string) bool { return name == pair.feature })
		if d.Has(pair.extension) {
			d.Features = append(d.Features, pair.feature)
		}
	}
}

// ExtensionFeatures returns the feature macros that say how much of its extensions the device has. They are defined in
// every version of OpenCL C.
func (d *Device) ExtensionFeatures() (names []string) {
	if d.Has(DotProducts) {
		names = append(names, "__opencl_c_integer_dot_product_input_4x8bit", "__opencl_c_integer_dot_product_input_4x8bit_packed")
	}
	for _, t := range []string{"fp32", "fp64"} {
		if d.Has(FloatAtomics) && (t == "fp32" || d.Has(Doubles)) {
			for _, ability := range []string{"global_atomic_add", "local_atomic_add", "global_atomic_min_max", "local_atomic_min_max"} {
				names = append(names, "__opencl_c_ext_"+t+"_"+ability)
			}
		}
	}
	return names
}

// With returns a copy of the device that has one more extension or feature.
func (d Device) With(name string) Device {
	if strings.HasPrefix(name, "cl_") {
		d.Extensions = append(slices.Clip(d.Extensions), name)
	} else {
		d.Features = append(slices.Clip(d.Features), name)
	}
	d.setImpliedFeatures()
	return d
}

// Language returns the latest version of OpenCL C that the device compiles.
func (d *Device) Language() string {
	if strings.HasPrefix(d.OpenCL, "2.") {
		return "2.0"
	}
	return d.OpenCL
}

// Version returns the two numbers of a version such as "1.2".
func Version(version string) (major, minor int) { return int(version[0] - '0'), int(version[2] - '0') }
