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
}

// maxShadowKinds is how many kinds of shadow every binding of an object has room for.
const maxShadowKinds = 15

// showsOrder has the ShowsOrder of each field that leads to a shadow.
var showsOrder [FieldCount]bool

// NewShadowField declares a kind of shadow, and returns the field that leads from an object to its shadow of that
// kind. It is for the declarations of package variables, and panics if the name is taken or no field is left.
func NewShadowField(kind ShadowKind) Field {
	field := Field(len(fieldNames))
	if field == FieldCount || slices.Contains(fieldNames, kind.Name) {
		panic(fmt.Sprintf("the kind of shadow %q is declared twice, or exceeds maxShadowKinds", kind.Name))
	}
	fieldNames = append(fieldNames, kind.Name)
	showsOrder[field] = kind.ShowsOrder
	return field
}

// ShowsOrder reports whether the field leads to a shadow of a kind with [ShadowKind.ShowsOrder].
func (f Field) ShowsOrder() bool { return showsOrder[f] }
