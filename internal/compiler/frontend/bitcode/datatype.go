package bitcode

import (
	"debug/dwarf"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// The indices of operands in LLVM's nodes of debug information, from llvm/IR/DebugInfoMetadata.h.
const (
	variableName   = 1
	variableType   = 3
	typeName       = 2
	typeBase       = 3
	typeElements   = 4
	subprogramName = 2
	subprogramType = 4
	signatureTypes = 3
	enumeratorName = 0
	unitEnums      = 4
	unitCastTypes  = 5
)

// dataTypes recovers the types of the source, with which findings and the debugger name and print things. It reads them
// from debug information where there is some (describe), and otherwise guesses them from LLVM's types (infer).
type dataTypes struct {
	sizes     llvm.Layout
	described map[llvm.Node]*ir.DataType
	records   []*ir.DataType // every struct and union seen so far, once for each of its names
	inferred  map[llvm.Type]*ir.DataType
	pointers  []pendingPointer
	// enumerators has a constant for each enumerator of the types seen so far.
	enumerators []*ir.Object
}

// A pendingPointer is a pointer type that has no Element yet.
type pendingPointer struct {
	*ir.DataType
	target llvm.Node
}

func newDataTypes(layout llvm.Layout) dataTypes {
	return dataTypes{sizes: layout, described: map[llvm.Node]*ir.DataType{}, inferred: map[llvm.Type]*ir.DataType{}}
}

// readCastTypes describes the types that no variable may lead to: enumerations, and structs that only casts mention.
func (m *importer) readCastTypes() {
	for _, unit := range m.module.NamedNodes("llvm.dbg.cu") {
		for _, node := range slices.Concat(unit.Operand(unitCastTypes).Operands(), unit.Operand(unitEnums).Operands()) {
			m.describe(node)
		}
	}
}

// describe returns the type that a node of debug information describes, or nil for void.
func (d *dataTypes) describe(node llvm.Node) *ir.DataType {
	t := d.layOut(node)
	for len(d.pointers) > 0 {
		pointer := d.pointers[0]
		d.pointers = d.pointers[1:]
		pointer.Element = d.layOut(pointer.target)
	}
	return t
}

// layOut is describe, except that it leaves the targets of pointers in d.pointers for later. A struct may point to
// itself, and this way no type is used before it is complete.
func (d *dataTypes) layOut(node llvm.Node) *ir.DataType {
	t, known := d.described[node]
	if known || node.IsNil() {
		return t
	}
	switch dwarf.Tag(node.Tag()) {
	case dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType:
		return d.layOut(node.Operand(typeBase))
	}
	t = &ir.DataType{Name: node.Operand(typeName).Text(), Size: node.Size()}
	d.described[node] = t
	switch dwarf.Tag(node.Tag()) {
	case dwarf.TagBaseType:
		t.Kind = baseKind(t.Name)
	case dwarf.TagEnumerationType:
		d.describeEnumeration(t, node)
	case dwarf.TagPointerType, dwarf.TagReferenceType, dwarf.TagRvalueReferenceType:
		// Clang describes OpenCL's opaque types, such as event_t, as pointers.
		if target := node.Operand(typeBase); !strings.HasPrefix(target.Operand(typeName).Text(), "opencl_") {
			t.Kind = ir.PointerData
			d.pointers = append(d.pointers, pendingPointer{t, target})
		}
	case dwarf.TagArrayType:
		d.describeArray(t, node)
	case dwarf.TagStructType, dwarf.TagClassType:
		d.describeRecord(t, ir.StructData, node)
	case dwarf.TagUnionType:
		d.describeRecord(t, ir.UnionData, node)
	case dwarf.TagTypedef:
		d.describeAlias(t, node)
	}
	return t
}

// baseKind classifies a basic type by its name, as LLVM's C API does not give its encoding.
func baseKind(name string) ir.DataKind {
	switch {
	case name == "bool" || name == "_Bool":
		return ir.BoolData
	case name == "half" || name == "float" || name == "double":
		return ir.FloatData
	case strings.HasPrefix(name, "unsigned"):
		return ir.UnsignedData
	default:
		return ir.SignedData
	}
}

func (d *dataTypes) describeEnumeration(t *ir.DataType, node llvm.Node) {
	t.Kind = ir.SignedData
	t.Enumerators = map[uint64]string{}
	base := d.layOut(node.Operand(typeBase))
	if base == nil {
		return
	}
	t.Kind = base.Kind
	for _, enumerator := range node.Operand(typeElements).Operands() {
		name := enumerator.Operand(enumeratorName).Text()
		bits := enumerator.Enumerator()
		if key := bits & ir.IntType(uint(8*t.Size)).Mask(); t.Enumerators[key] == "" {
			t.Enumerators[key] = name
		}
		// An enumerator has the type int if its value fits, and otherwise that of the enumeration.
		typ := base
		if bits == uint64(int32(bits)) && (base.Kind == ir.SignedData || int64(bits) >= 0) {
			typ = &ir.DataType{Kind: ir.SignedData, Name: "int", Size: 4}
		}
		data := binary.LittleEndian.AppendUint64(nil, bits)
		constant := &ir.Object{Name: name, Space: ir.Constant, Size: typ.Size, Type: typ, Data: data}
		d.enumerators = append(d.enumerators, constant)
	}
}

// describeAlias makes t, a typedef, a copy of the type that it stands for, under its own name.
func (d *dataTypes) describeAlias(t *ir.DataType, node llvm.Node) {
	base := d.layOut(node.Operand(typeBase))
	if base == nil {
		return
	}
	name := t.Name
	*t = *base
	t.Name = name
	switch t.Kind {
	case ir.StructData, ir.UnionData:
		d.records = append(d.records, t)
	case ir.PointerData:
		if i := slices.IndexFunc(d.pointers, func(p pendingPointer) bool { return p.DataType == base }); i >= 0 {
			d.pointers = append(d.pointers, pendingPointer{t, d.pointers[i].target})
		}
	}
}

func (d *dataTypes) describeArray(t *ir.DataType, node llvm.Node) {
	element := d.layOut(node.Operand(typeBase))
	for i, dimension := range slices.Backward(node.Operand(typeElements).Operands()) {
		array := &ir.DataType{Kind: ir.ArrayData, Element: element}
		if count := dimension.Operand(0).AsValue(); !count.IsNil() && count.Kind() == llvm.IntegerValue {
			array.Count = uint64(max(int64(count.Bits()), 0)) // a flexible array has -1
		}
		array.Size = array.Count * element.Size
		if i == 0 {
			t.Kind = ir.ArrayData
			t.Element = element
			t.Count = array.Count
		}
		element = array
	}
	if node.IsVector() {
		t.Kind = ir.VectorData
	}
}

func (d *dataTypes) describeRecord(t *ir.DataType, kind ir.DataKind, node llvm.Node) {
	members := slices.DeleteFunc(node.Operand(typeElements).Operands(), func(member llvm.Node) bool {
		return dwarf.Tag(member.Tag()) != dwarf.TagMember || member.IsStatic()
	})
	t.Kind = kind
	t.Members = make([]ir.Member, len(members))
	for i, member := range members {
		t.Members[i] = ir.Member{
			Name: member.Operand(typeName).Text(), Offset: member.Offset(), Type: d.layOut(member.Operand(typeBase)),
		}
	}
	d.records = append(d.records, t)
}

var scalarData = map[llvm.TypeKind]ir.DataType{
	llvm.HalfKind:    {Kind: ir.FloatData, Name: "half"},
	llvm.FloatKind:   {Kind: ir.FloatData, Name: "float"},
	llvm.DoubleKind:  {Kind: ir.FloatData, Name: "double"},
	llvm.IntegerKind: {Kind: ir.SignedData},
	llvm.PointerKind: {Kind: ir.PointerData},
}

var integerNames = map[uint64]string{1: "char", 2: "short", 4: "int", 8: "long"}

// infer guesses the type of the source that an LLVM type stands for.
func (d *dataTypes) infer(source llvm.Type) *ir.DataType {
	if t := d.inferred[source]; t != nil {
		return t
	}
	t := new(scalarData[source.Kind()])
	t.Size = d.sizes.Size(source)
	switch source.Kind() {
	case llvm.IntegerKind:
		t.Name = integerNames[t.Size]
	case llvm.ArrayKind:
		t.Kind = ir.ArrayData
		t.Element = d.infer(source.Part(0))
		t.Count = uint64(source.PartCount())
	case llvm.VectorKind:
		t.Kind = ir.VectorData
		t.Element = d.infer(source.Part(0))
		t.Count = uint64(source.PartCount())
		t.Name = fmt.Sprint(t.Element.Name, t.Count)
	case llvm.StructKind:
		t = d.inferRecord(source)
	}
	d.inferred[source] = t
	return t
}

// inferRecord looks for a struct or union of the debug information with the same name and layout, since LLVM's type
// neither names the members nor tells them from padding. If there is none, it makes one up from LLVM's members, and
// takes those of bytes at the end for padding.
func (d *dataTypes) inferRecord(source llvm.Type) *ir.DataType {
	guess := &ir.DataType{Kind: ir.StructData, Size: d.sizes.Size(source)}
	keyword, name, _ := strings.Cut(source.StructName(), ".") // as in "struct.Cell.2"
	if keyword == "union" {
		guess.Kind = ir.UnionData
	}
	name, _, _ = strings.Cut(name, ".")
	if name != "anon" {
		guess.Name = name
	}
	for i := range source.PartCount() {
		member := ir.Member{Offset: d.sizes.Offset(source, i), Type: d.infer(source.Part(i))}
		guess.Members = append(guess.Members, member)
	}
	for _, record := range d.records {
		if matches(record, guess) {
			return record
		}
	}
	for n := len(guess.Members); n > 1 && isBytes(guess.Members[n-1].Type); n-- {
		guess.Members = guess.Members[:n-1]
	}
	return guess
}

func isBytes(t *ir.DataType) bool {
	return t.Size == 1 || t.Kind == ir.ArrayData && t.Element.Size == 1
}

// matches reports whether a described record agrees with a guess from LLVM's type. In a struct, each of its members
// must have the offset and the size of one of the guess's.
func matches(record, guess *ir.DataType) bool {
	if record.Name != guess.Name || record.Kind != guess.Kind || record.Size != guess.Size {
		return false
	}
	return record.Kind == ir.UnionData || !slices.ContainsFunc(record.Members, func(member ir.Member) bool {
		return !slices.ContainsFunc(guess.Members, func(part ir.Member) bool {
			return part.Offset == member.Offset && part.Type.Size == member.Type.Size
		})
	})
}
