package ir

import "iter"

// A Pos is a place in the source, with the calls that led there. It is immutable.
type Pos struct {
	File         string
	Line, Column int
	Function     string
	Caller       *Pos    // the call of Function, once it is inlined
	Braces       *Braces // the innermost around it, if that is known
	// Unused marks an instruction of an assembly language whose result nothing uses. Its faults are only warnings.
	Unused bool
}

// Braces are a lexical scope. A variable can be seen in those of its declaration.
type Braces struct{ Outer *Braces }

// A DataKind classifies a DataType.
type DataKind uint8

// The kinds of data.
const (
	OpaqueData DataKind = iota // void, images, samplers, events
	BoolData
	SignedData
	UnsignedData
	FloatData // half, float or double, by size
	PointerData
	VectorData
	ArrayData
	StructData
	UnionData
)

// A DataType is a type of the source language. It may be cyclic through pointers.
type DataType struct {
	Kind    DataKind
	Name    string // as the source spells it: "uint", "float4", "Cell"; empty for arrays and pointers
	Size    uint64
	Element *DataType // of a pointer, vector or array; nil for a pointer to void
	Count   uint64    // of a vector or array; 3 for a 3-vector, whose Size is that of 4
	Members []Member  // of a struct or union, by offset, without padding
	// Enumerators name some values of an integer, by their bits.
	Enumerators map[uint64]string
}

// Enclosing visits the types that hold a byte, from t inwards, each with the byte's offset
// in it. It takes the memory for an array of t, and visits nothing if t is nil.
func (t *DataType) Enclosing(offset uint64) iter.Seq2[*DataType, uint64] {
	return func(yield func(*DataType, uint64) bool) {
		for t, offset := t, offset; t != nil && t.Size > 0; {
			offset %= t.Size
			if !yield(t, offset) {
				return
			}
			if member := t.MemberAt(offset); member != nil {
				t, offset = member.Type, offset-member.Offset
			} else if t.Kind == ArrayData || t.Kind == VectorData {
				t = t.Element
			} else {
				return
			}
		}
	}
}

// MemberAt returns the first member that holds a byte, or nil.
func (t *DataType) MemberAt(offset uint64) *Member {
	for i, member := range t.Members {
		if member.Type != nil && offset-member.Offset < member.Type.Size {
			return &t.Members[i]
		}
	}
	return nil
}

// A Member is a part of a struct or union.
type Member struct {
	Name   string
	Offset uint64
	Type   *DataType
}

// A Signature is what the host knows about a kernel.
type Signature struct {
	Name              string
	Pos               *Pos
	Params            []*Param
	RequiredGroupSize [3]uint64 // zeros without reqd_work_group_size
	MaxGroupSize      uint64    // work-items; 0 if the kernel sets no limit of its own
	Attributes        string    // for CL_KERNEL_ATTRIBUTES
	// NonUniform says that the local size of a launch need not divide its global size.
	NonUniform bool
	// SubGroups says that the kernel uses them. As a sub-group has no gaps, a group may then be
	// cut short only in the last dimension in which the local size is above 1.
	SubGroups bool
}

// A ParamKind says what the host passes for a parameter.
type ParamKind uint8

// The kinds of parameter.
const (
	ValueParam  ParamKind = iota // bytes: a scalar, vector or struct
	BufferParam                  // a pointer to global or constant memory
	LocalParam                   // a size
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

	ImageType string // of an image, without typedefs: "image2d_t"
	Access    Mode   // of an image: Reads, Writes or both
}

// A Kernel is an entry point. Its function has no parameters and no results: each parameter
// has an object, and that of a value is a constant one that holds its bytes.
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
	// Constants are the named numbers at program scope, which the code has as operands and not as objects.
	Constants []*Object
	// FromSPIRV says that the program was translated from SPIR-V.
	FromSPIRV bool
}
