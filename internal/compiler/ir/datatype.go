package ir

import (
	"iter"
	"slices"
)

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

var numberTypes = map[string]DataType{
	"char": {Kind: SignedData, Size: 1}, "uchar": {Kind: UnsignedData, Size: 1},
	"short": {Kind: SignedData, Size: 2}, "ushort": {Kind: UnsignedData, Size: 2},
	"int": {Kind: SignedData, Size: 4}, "uint": {Kind: UnsignedData, Size: 4},
	"long": {Kind: SignedData, Size: 8}, "ulong": {Kind: UnsignedData, Size: 8},
	"half": {Kind: FloatData, Size: 2}, "float": {Kind: FloatData, Size: 4}, "double": {Kind: FloatData, Size: 8},
}

// NumberType returns the scalar type that OpenCL C has under a name such as "uint", or nil.
func NumberType(name string) *DataType {
	t, known := numberTypes[name]
	if !known {
		return nil
	}
	t.Name = name
	return &t
}

// Enclosing visits the types that contain the byte at an offset, from t inwards, each with the byte's offset within
// it. The memory is taken to be an array of t. If t is nil it visits nothing.
func (t *DataType) Enclosing(offset uint64) iter.Seq2[*DataType, uint64] {
	return func(yield func(*DataType, uint64) bool) {
		for t, offset := t, offset; t != nil && t.Size > 0; {
			offset %= t.Size
			if !yield(t, offset) {
				return
			}
			if member := t.MemberAt(offset); member != nil {
				t = member.Type
				offset -= member.Offset
			} else if t.Kind == ArrayData || t.Kind == VectorData {
				t = t.Element
			} else {
				return
			}
		}
	}
}

// HasUnion reports whether a type, which may be nil, is a union or has one among its parts.
func (t *DataType) HasUnion() bool {
	switch {
	case t == nil:
		return false
	case t.Kind == ArrayData:
		return t.Element.HasUnion()
	}
	return t.Kind == UnionData || slices.ContainsFunc(t.Members, func(m Member) bool { return m.Type.HasUnion() })
}

// IsPadding reports whether the byte at an offset in an array of t belongs to no member of a struct or union, or to
// no lane of a vector.
func (t *DataType) IsPadding(offset uint64) bool {
	for part, within := range t.Enclosing(offset) {
		switch {
		case part.Kind == UnionData: // nothing says which member it holds
			return part.MemberAt(within) == nil
		case part.Kind == StructData && part.MemberAt(within) == nil:
			return true
		case part.Kind == VectorData && within >= part.Count*part.Element.Size:
			return true
		}
	}
	return false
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
