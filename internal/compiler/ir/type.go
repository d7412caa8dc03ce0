package ir

import "encoding/binary"

// A Type is the type of a value.
type Type uint8

// The types.
const (
	Void Type = iota
	I1
	I8
	I16
	I32
	I64
	F32
	F64
	Ptr   // a pointer, in pointer form only
	Obj   // the index of an object in Function.Objects, in object form only
	Tuple // the results of a Call
)

var types = [...]struct {
	name string
	bits uint
}{
	Void: {"void", 0}, I1: {"i1", 1}, I8: {"i8", 8}, I16: {"i16", 16}, I32: {"i32", 32}, I64: {"i64", 64},
	F32: {"f32", 32}, F64: {"f64", 64}, Ptr: {"ptr", 64}, Obj: {"obj", 32}, Tuple: {"tuple", 0},
}

func (t Type) String() string { return types[t].name }

// Bits returns the width of the type.
func (t Type) Bits() uint { return types[t].bits }

// Size returns the bytes that the type takes in memory. An I1 is never in memory.
func (t Type) Size() uint64 { return uint64(t.Bits() / 8) }

// AsInt returns the integer type that is as wide as t.
func (t Type) AsInt() Type { return IntType(t.Bits()) }

// IsInt reports whether t is one of I1 to I64.
func (t Type) IsInt() bool { return I1 <= t && t <= I64 }

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// Mask returns a word whose low t.Bits() bits are set. A value is held
// in a uint64 with all other bits clear.
func (t Type) Mask() uint64 { return 1<<t.Bits() - 1 }

// Signed returns the bits of a value of type t as a signed number.
func (t Type) Signed(bits uint64) int64 {
	unused := 64 - t.Bits()
	return int64(bits<<unused) >> unused
}

// Decode reads a value of type t at an offset in memory. It reports false if the value does not lie wholly inside.
func (t Type) Decode(memory []byte, offset uint64) (bits uint64, ok bool) {
	if offset > uint64(len(memory)) || t.Size() > uint64(len(memory))-offset {
		return 0, false
	}
	memory = memory[offset:]
	if len(memory) >= 8 { // far quicker than a copy of any length
		return binary.LittleEndian.Uint64(memory) & (1<<(8*t.Size()) - 1), true
	}
	var word [8]byte
	copy(word[:], memory[:t.Size()])
	return binary.LittleEndian.Uint64(word[:]), true
}

// IntType returns the integer type of the given width, or Void if there is none.
func IntType(bits uint) Type {
	for t := I1; t <= I64; t++ {
		if t.Bits() == bits {
			return t
		}
	}
	return Void
}
