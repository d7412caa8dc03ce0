package ir

import "cmp"
import "strings"

// A Signature is what the host knows about a kernel.
type Signature struct {
	// Name is what users call the kernel. It is unique in its module.
	Name string
	// Mangled is the name that the host uses, if that is another. Only kernels from SYCL have one.
	Mangled           string
	Pos               *Pos
	Params            []*Param
	RequiredGroupSize [3]uint64 // zeros without reqd_work_group_size
	MaxGroupSize      uint64    // work-items; 0 if the kernel sets no limit of its own
	Attributes        string    // for CL_KERNEL_ATTRIBUTES
	// RequiredSubGroupSize is the size of the kernel's wavefronts, or 0 if it takes that of the device.
	RequiredSubGroupSize int
	// NonUniform says that the local size of a launch need not divide its global size.
	NonUniform bool
	// SubGroups says that the kernel uses sub-groups. A sub-group has no gaps, so a work-group may then be smaller
	// than the local size only in the last dimension in which that size is above 1.
	SubGroups bool
	// Constructs says that the kernel is not for the host, but runs the constructors of the variables at program scope.
	Constructs bool
}

// Symbol returns the name by which the host and other drivers know the kernel.
func (s *Signature) Symbol() string { return cmp.Or(s.Mangled, s.Name) }

// IsFromSYCL reports whether a compiler of SYCL has made the kernel.
func (s *Signature) IsFromSYCL() bool { return s.Mangled != "" }

// A ParamKind says what the host passes for a parameter.
type ParamKind uint8

// The kinds of parameter.
const (
	ValueParam  ParamKind = iota // bytes: a scalar, vector or struct
	BufferParam                  // a pointer to global or constant memory
	LocalParam                   // a pointer to local memory, for which the host passes a size
	// ImageParam has two objects: a global one for its pixels, and a constant one for its description.
	ImageParam
	SamplerParam // bytes, which the runtime makes of a cl_sampler
)

// A Param is a parameter of a kernel.
type Param struct {
	Index      int
	Name       string
	Kind       ParamKind
	Space      Space  // of the pointer; Private for a value
	Size       uint64 // of a value
	TypeName   string // for CL_KERNEL_ARG_TYPE_NAME: "float4*"
	Qualifiers string // some of "const restrict volatile"
	// Type is that of a value, or of what a pointer points to. It is nil for void, and if the code does not say.
	Type *DataType

	ImageType string // of an image, without typedefs: "image2d_t"
	Access    Mode   // of an image: Reads, Writes or both
}

// IsRestrict reports whether the parameter is a restrict pointer.
func (p *Param) IsRestrict() bool { return strings.Contains(p.Qualifiers, "restrict") }

// A Kernel is an entry point of a program. Its function has no parameters and no results. Each of the kernel's
// parameters has an [Object] instead. For a value, that is a constant object that holds the value's bytes.
type Kernel struct {
	Signature
	Entry *Function
}

// A Module is a program in pointer form.
type Module struct {
	Kernels   []*Kernel
	Functions []*Function // all that are defined or called, the kernels' entries too
	// GlobalSize is the bytes of the program's variables in global memory, used or not.
	GlobalSize uint64
	// Exported has those of them that the host may read and write, by their symbols.
	Exported map[string]*Object
	// Constants are the named constants at program scope. The code has their values as operands, and never refers
	// to these objects.
	Constants []*Object
	// FromSPIRV says that the program was translated from SPIR-V.
	FromSPIRV bool
}

// SubGroupSizes are those that a kernel may require.
var SubGroupSizes = []uint64{8, 16, 32, 64}
