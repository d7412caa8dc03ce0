package bitcode

import (
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// scalars are the components of one LLVM value.
type scalars = []*ir.Value

// A component is one scalar of a type, and its place in memory.
type component struct {
	typ    ir.Type
	offset uint64
}

// shape splits a type into scalars. For struct { char c; float2 f; } those are an I8 at 0, and F32s at 8 and 12.
func (m *importer) shape(t llvm.Type) []component {
	components, known := m.shapes[t]
	if known {
		return components
	}
	switch t.Kind() {
	case llvm.VoidKind:
	case llvm.StructKind, llvm.ArrayKind, llvm.VectorKind:
		for i := range t.PartCount() {
			start := m.layout.Offset(t, i)
			for _, inner := range m.shape(t.Part(i)) {
				components = append(components, component{inner.typ, start + inner.offset})
			}
		}
	default:
		components = []component{{typ: m.scalarType(t)}}
	}
	m.shapes[t] = components
	return components
}

func (m *importer) scalarTypes(t llvm.Type) []ir.Type {
	var types []ir.Type
	for _, c := range m.shape(t) {
		types = append(types, c.typ)
	}
	return types
}

func (m *importer) scalarType(t llvm.Type) ir.Type {
	switch t.Kind() {
	case llvm.HalfKind:
		return ir.I16
	case llvm.FloatKind:
		return ir.F32
	case llvm.DoubleKind:
		return ir.F64
	case llvm.PointerKind:
		return ir.Ptr
	case llvm.IntegerKind:
		if typ := ir.IntType(t.Width()); typ != ir.Void {
			return typ
		}
		m.refuse("integers of %d bits are not supported", t.Width())
	case llvm.OpaqueKind:
		switch name := t.String(); {
		case strings.Contains(name, "spirv.Event") || isSampler(t):
			return ir.I64
		case strings.Contains(name, "spirv.Image"):
			return ir.Ptr
		case strings.Contains(name, "spirv.Pipe"):
			m.refuse("this device has no pipes")
		case strings.Contains(name, "spirv.Queue") || strings.Contains(name, "spirv.DeviceEvent"):
			m.refuse("this device has no device-side enqueue")
		}
	}
	m.refuse("the type %v is not supported", t)
	return ir.Void
}

func isSampler(t llvm.Type) bool {
	return t.Kind() == llvm.OpaqueKind && strings.Contains(t.String(), "spirv.Sampler")
}

// laneType returns the type of a scalar, or of each lane of a vector.
func (m *importer) laneType(t llvm.Type) ir.Type { return m.shape(t)[0].typ }

// space returns the address space of a pointer.
func (m *importer) space(pointer llvm.Value) ir.Space {
	space, ok := m.spaces[pointer.Type().AddressSpace()]
	if !ok {
		m.refuse("address space %d is not supported", pointer.Type().AddressSpace())
	}
	return space
}
