package expr

import (
	"cmp"
	"fmt"
	"strings"

	"clinic/internal/compiler/ir"
)

var builtinTypes = makeBuiltinTypes()

var (
	intType, uintType     = builtinTypes["int"], builtinTypes["uint"]
	longType, ulongType   = builtinTypes["long"], builtinTypes["ulong"]
	floatType, doubleType = builtinTypes["float"], builtinTypes["double"]
	sizeType              = builtinTypes["size_t"]
)

const pointerSize = 8

var (
	integerNames = map[uint64]string{1: "char", 2: "short", 4: "int", 8: "long"}
	realNames    = map[uint64]string{2: "half", 4: "float", 8: "double"}
)

func makeBuiltinTypes() map[string]*ir.DataType {
	types := map[string]*ir.DataType{"void": {Name: "void"}, "bool": {Kind: ir.BoolData, Name: "bool", Size: 1}}
	add := func(kind ir.DataKind, name string, size uint64) {
		types[name] = &ir.DataType{Kind: kind, Name: name, Size: size}
		for count, room := range map[uint64]uint64{2: 2, 3: 4, 4: 4, 8: 8, 16: 16} {
			vector := fmt.Sprint(name, count)
			types[vector] = &ir.DataType{
				Kind: ir.VectorData, Name: vector, Size: room * size, Element: types[name], Count: count,
			}
		}
	}
	for size, name := range integerNames {
		add(ir.SignedData, name, size)
		add(ir.UnsignedData, "u"+name, size)
		types["signed "+name] = types[name]
		types["unsigned "+name] = types["u"+name]
	}
	for size, name := range realNames {
		add(ir.FloatData, name, size)
	}
	types["signed"] = types["int"]
	types["unsigned"] = types["uint"]
	for name, kind := range map[string]ir.DataKind{
		"size_t": ir.UnsignedData, "uintptr_t": ir.UnsignedData, "ptrdiff_t": ir.SignedData, "intptr_t": ir.SignedData,
	} {
		types[name] = &ir.DataType{Kind: kind, Name: name, Size: pointerSize}
	}
	return types
}

// scalarType returns the built-in type of a kind and size.
func scalarType(kind ir.DataKind, size uint64) *ir.DataType {
	switch kind {
	case ir.FloatData:
		return builtinTypes[realNames[size]]
	case ir.SignedData:
		return builtinTypes[integerNames[size]]
	}
	return builtinTypes["u"+integerNames[size]]
}

// vectorOf returns the type with so many lanes, or nil if there is none.
func vectorOf(lane *ir.DataType, count int) *ir.DataType {
	if count == 1 {
		return lane
	}
	return builtinTypes[fmt.Sprint(scalarType(lane.Kind, lane.Size).Name, count)]
}

// underlying returns the built-in type that a number or a vector has, whatever a typedef calls it.
func underlying(t *ir.DataType) *ir.DataType {
	return vectorOf(scalarType(laneType(t).Kind, laneType(t).Size), laneCount(t))
}

func pointerTo(t *ir.DataType) *ir.DataType {
	return &ir.DataType{Kind: ir.PointerData, Size: pointerSize, Element: t}
}

// ArrayOf returns the type of an array.
func ArrayOf(t *ir.DataType, count uint64) *ir.DataType {
	return &ir.DataType{Kind: ir.ArrayData, Size: t.Size * count, Element: t, Count: count}
}

// Bytes returns the type of memory about which nothing is known.
func Bytes(count uint64) *ir.DataType { return ArrayOf(builtinTypes["uchar"], count) }

// ElementsOf returns the type of an array that fills some bytes. They are plain bytes if t is nil or has no size.
func ElementsOf(t *ir.DataType, size uint64) *ir.DataType {
	if t == nil || t.Size == 0 {
		return Bytes(size)
	}
	return ArrayOf(t, size/t.Size)
}

func isVector(t *ir.DataType) bool { return t != nil && t.Kind == ir.VectorData }

func isRecord(t *ir.DataType) bool { return t.Kind == ir.StructData || t.Kind == ir.UnionData }

func isInteger(t *ir.DataType) bool { return ir.BoolData <= t.Kind && t.Kind <= ir.UnsignedData }

func isNumber(t *ir.DataType) bool { return isInteger(t) || t.Kind == ir.FloatData }

// hasLanes reports whether a value of the type is a scalar or a vector, and so can be held outside memory.
func hasLanes(t *ir.DataType) bool {
	return t.Kind != ir.ArrayData && !isRecord(t) && ir.IntType(uint(8*laneType(t).Size)) != ir.Void
}

func laneType(t *ir.DataType) *ir.DataType {
	if isVector(t) {
		return t.Element
	}
	return t
}

func laneCount(t *ir.DataType) int {
	if isVector(t) {
		return int(t.Count)
	}
	return 1
}

// MachineType returns the type of the IR that holds a number of type t, or ir.Void if t is not a number.
func MachineType(t *ir.DataType) ir.Type {
	if !isNumber(t) {
		return ir.Void
	}
	return machineType(t)
}

func machineType(t *ir.DataType) ir.Type {
	switch {
	case t.Kind == ir.FloatData && t.Size == 4:
		return ir.F32
	case t.Kind == ir.FloatData && t.Size == 8:
		return ir.F64
	}
	return ir.IntType(uint(8 * t.Size))
}

// promoted applies C's integer promotions to a scalar type. A half becomes a float, as the IR has no arithmetic on
// halves.
func promoted(t *ir.DataType) *ir.DataType {
	switch {
	case t.Size >= 4 && t.Enumerators != nil:
		return scalarType(t.Kind, t.Size)
	case t.Size >= 4:
		return t
	case t.Kind == ir.FloatData:
		return floatType
	}
	return intType
}

// commonType applies the usual arithmetic conversions. A scalar takes on the type of a vector.
func commonType(a, b *ir.DataType) *ir.DataType {
	if !isNumber(laneType(a)) || !isNumber(laneType(b)) {
		fail("there is no arithmetic between %s and %s", spell(a), spell(b))
	}
	if isVector(b) {
		a, b = b, a
	}
	if isVector(a) {
		differentVectors := isVector(b) && vectorOf(a.Element, laneCount(a)) != vectorOf(b.Element, laneCount(b))
		if differentVectors || isInteger(a.Element) && b.Kind == ir.FloatData {
			fail("%s and %s do not mix; convert one of them", spell(a), spell(b))
		}
		return a
	}
	// A floating-point type outranks all integers. Otherwise the larger type wins, and then the unsigned one.
	rank := func(t *ir.DataType) uint64 {
		return map[ir.DataKind]uint64{ir.UnsignedData: 1, ir.FloatData: 16}[t.Kind] + t.Size
	}
	a, b = promoted(a), promoted(b)
	if rank(b) > rank(a) {
		return b
	}
	return a
}

// spell writes a type as the source would.
func spell(t *ir.DataType) string {
	switch {
	case t == nil:
		return "void"
	case t.Name != "":
		return t.Name
	case t.Kind == ir.PointerData:
		return strings.Replace(spell(t.Element)+" *", "* *", "**", 1)
	case t.Kind == ir.ArrayData:
		dimensions := ""
		for ; t.Kind == ir.ArrayData && t.Name == ""; t = t.Element {
			dimensions += fmt.Sprintf("[%d]", t.Count)
		}
		return spell(t) + dimensions
	case t.Kind == ir.VectorData:
		return fmt.Sprint(spell(t.Element), t.Count)
	}
	names := map[ir.DataKind]string{ir.StructData: "struct", ir.UnionData: "union", ir.OpaqueData: "image"}
	return cmp.Or(names[t.Kind], "int")
}
