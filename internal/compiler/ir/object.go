package ir

import "cmp"

// A Space is an address space.
type Space uint8

// The address spaces. No object is Generic.
const (
	Private Space = iota
	Global
	Constant
	Local
	Generic
)

var spaceNames = []string{"private", "global", "constant", "local", "generic"}

func (s Space) String() string { return spaceNames[s] }

// SpaceShift is the position of the address bits that show whether an object is local or private.
const SpaceShift = 60

// MadeUpAddress returns the address for the n-th object in a space, if that is no buffer. Only buffers have their
// real addresses. These addresses lie beyond any real memory, 4 GiB apart.
func (s Space) MadeUpAddress(n int) uint64 {
	switch offset := uint64(n) << 32; s {
	case Private:
		return 2<<SpaceShift + offset
	case Local:
		return 1<<SpaceShift + offset
	default:
		return 1<<(SpaceShift-1) + offset
	}
}

// An Object is a piece of memory. Each work-item has its own copy of a private object, and each work-group its own
// copy of a local one. Both start as zeros.
type Object struct {
	Name  string // as in the source; empty for a temporary
	Space Space
	Size  uint64 // 0 if only the launch knows
	Align uint64
	Type  *DataType // of the variable, or of what a pointer parameter points to; may be nil
	Pos   *Pos      // the declaration; may be nil

	// Param is the kernel parameter that supplies the memory, or nil.
	Param *Param

	// Data and Links are the initial contents of a variable at program scope.
	Data  []byte
	Links []Link

	// Internal is set on memory that a built-in function uses for itself. The function keeps it free of races.
	Internal bool

	// PerLaunch is set on a global object that is no parameter, and whose contents last for only one launch. Each
	// launch starts with it unwritten.
	PerLaunch bool
	// Title is what messages call memory that OpenCL C has no word for, such as "LDS". It is otherwise empty.
	Title string
	// DisplaySpace is what reports call the object's address space, if that is not the name of Space.
	DisplaySpace string

	// Shadow is set on an object that a pass added to describe another.
	Shadow *Shadow
}

// A Link is a pointer among an object's initial contents.
type Link struct {
	At     uint64 // where the pointer is stored
	Target *Object
	Offset uint64 // within the target
}

// SpaceName returns what reports call the object's address space.
func (o *Object) SpaceName() string { return cmp.Or(o.DisplaySpace, o.Space.String()) }

// Immutable reports whether nothing can change the object during a launch. A constant
// buffer can change, as the host may pass it for a global parameter too.
func (o *Object) Immutable() bool {
	return o.Space == Constant && o.Shadow == nil && !o.IsBuffer()
}

// A Field is a fact about an object that a launch supplies, and that [Info] reads.
type Field uint8

// The fields. Those before FieldOrigins have the type I64. The others have the type Obj, and name one of the
// object's shadows, or object 0 if it has no such shadow.
const (
	// FieldAddress is the value of a pointer to the object's start. For local and private
	// objects it is a made-up number, the same in every work-item and engine.
	FieldAddress Field = iota
	// FieldSize is the object's size in bytes.
	FieldSize
	// FieldDenied has the Mode bits of the accesses that the buffer's flags or mappings forbid, at least for some
	// bytes.
	FieldDenied
	// FieldEntry is the offset in a buffer that the kernel's parameter points to.
	FieldEntry
	// FieldMisalignment is the number of bytes by which the start of shared virtual memory is past an aligned address.
	// It is 0 for other memory, which a real device would align, wherever it lies in this process.
	FieldMisalignment
	// FieldUnwritten is 1 for a buffer that may have bytes which nothing has written, and otherwise 0.
	FieldUnwritten
	// FieldFamily is the same for all of a launch's buffers that overlap: the index of the first of them. It is 0
	// for any other object.
	FieldFamily
	// FieldStart is, for a buffer with a family, its offset in the memory that the family shares.
	FieldStart

	// FieldOrigins names the shadow that records, for each pointer stored in the object, which object that pointer
	// was derived from.
	FieldOrigins

	// FieldCount leaves room for the fields that [NewShadowField] declares.
	FieldCount = FieldOrigins + maxShadowKinds
)

var fieldNames = []string{"address", "size", "denied", "entry", "misalignment", "unwritten", "family", "start", "origins"}

func (f Field) String() string { return fieldNames[f] }

// Type returns the type of the field's value.
func (f Field) Type() Type {
	if f >= FieldOrigins {
		return Obj
	}
	return I64
}

// MayAlias reports whether two objects may share bytes in some launch, as buffers and their shadows may.
func (o *Object) MayAlias(other *Object) bool {
	if o.Shadow != nil && other.Shadow != nil {
		return o.Shadow.Field == other.Shadow.Field && o.Shadow.Of.MayAlias(other.Shadow.Of)
	}
	return o == other || o.IsBuffer() && other.IsBuffer()
}

// IsBuffer reports whether the object is a buffer, or the pixels of an image, that the host passes.
func (o *Object) IsBuffer() bool {
	return o.Param != nil && (o.Param.Kind == BufferParam || o.Param.Kind == ImageParam && o.Space == Global)
}
