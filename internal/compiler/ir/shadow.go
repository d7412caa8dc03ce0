package ir

import (
	"fmt"
	"slices"
)

// A Shadow describes an object that a pass added to keep facts about another. It has Width bytes
// for each Granule bytes of the object that it describes.
type Shadow struct {
	Of             *Object
	Field          Field // of the described object, which leads to the shadow
	Granule, Width uint64
}

// SizeFor returns the size of the shadow when the object that it describes has the given size.
func (s *Shadow) SizeFor(size uint64) uint64 { return (size + s.Granule - 1) / s.Granule * s.Width }

// A ShadowKind is one use of shadows. An object has at most one shadow of each kind.
type ShadowKind struct {
	// Name stands for the kind in the IR's text.
	Name string
	// ShowsOrder says that the contents of such a shadow may depend on the order in which the work-items of a group
	// run. An engine must then run them in the order of their linear local ids.
	ShowsOrder bool
	// Storage says where a shadow of a global object gets its memory.
	Storage ShadowStorage
	// Packable says that every access to such a shadow of a global object gets its offset from check.Options.Pack.
	// Its storage must be one that aliases share.
	Packable bool
}

// A ShadowStorage says how long the contents of a global object's shadow last, and who else sees them.
// The shadow of a local or private object always lives as long as that object.
type ShadowStorage uint8

const (
	// FreshForLaunch is memory of zeros that one launch has for one object.
	FreshForLaunch ShadowStorage = iota
	// KeptWithBuffer is the buffer's own record of which bytes are written, which outlives the launch and which
	// transfers update too. A buffer has only one such record, and none once all of it is written.
	KeptWithBuffer
	// SharedByAliases is memory for one launch that overlapping buffers share, so that an access through one of them
	// meets the records of another. It may hold records of earlier launches; see package exec/objects.
	SharedByAliases
	// FreshForAliases is shared in the same way, but starts as zeros.
	FreshForAliases
)

// IsSharedByAliases reports whether overlapping buffers share such a shadow.
func (s ShadowStorage) IsSharedByAliases() bool { return s == SharedByAliases || s == FreshForAliases }

// maxShadowKinds is how many kinds of shadow every binding of an object has room for.
const maxShadowKinds = 23

// shadowKinds has the kind of each field that leads to a shadow.
var shadowKinds [FieldCount]ShadowKind

// NewShadowField declares a kind of shadow, and returns the field that leads from an object to its shadow of that
// kind. It is for the declarations of package variables, and panics if the name is taken or no field is left.
func NewShadowField(kind ShadowKind) Field {
	field := Field(len(fieldNames))
	if field == FieldCount || slices.Contains(fieldNames, kind.Name) {
		panic(fmt.Sprintf("the kind of shadow %q is declared twice, or exceeds maxShadowKinds", kind.Name))
	}
	fieldNames = append(fieldNames, kind.Name)
	shadowKinds[field] = kind
	return field
}

// ShowsOrder reports whether the field leads to a shadow of a kind with [ShadowKind.ShowsOrder].
func (f Field) ShowsOrder() bool { return shadowKinds[f].ShowsOrder }

// Packable reports whether the field leads to a shadow of a kind with [ShadowKind.Packable].
func (f Field) Packable() bool { return shadowKinds[f].Packable }

// Storage returns the [ShadowKind.Storage] of the shadow that the field leads to.
func (f Field) Storage() ShadowStorage { return shadowKinds[f].Storage }
