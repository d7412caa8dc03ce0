package ir

import "math/bits"

// A Mode says what an access does.
type Mode uint8

// The bits of a Mode.
const (
	Reads Mode = 1 << iota
	Writes
	Atomically
)

// An Extent describes one access that the source makes, such as the read of a whole float4.
type Extent struct {
	Size  uint64
	Align uint64 // the alignment that the source promises
	Mode  Mode
	Space Space // of the pointer
	// Volatile accesses are never merged.
	Volatile bool
	// Async marks an access that an asynchronous copy makes for the whole group.
	Async bool
	// Type is the one by which a compiler may tell this access from others.
	Type AliasType
}

// An AliasType is a type as C's rule on aliasing sees it: the sign does not matter, and all pointers are alike. Each is
// one bit, so that it also serves as a set. 0 stands for the types that may reach anything, such as char.
type AliasType uint8

// The types.
const (
	AsShort AliasType = 1 << iota
	AsInt
	AsLong
	AsHalf
	AsFloat
	AsDouble
	AsPointer
)

// IsMixed reports whether a set has several types.
func (t AliasType) IsMixed() bool { return t&(t-1) != 0 }

// String names a single type.
func (t AliasType) String() string {
	names := [...]string{"short", "int", "long", "half", "float", "double", "a pointer", "", "char"}
	return names[bits.TrailingZeros8(uint8(t))]
}

// An AtomicKind is what an atomic operation does to memory.
type AtomicKind uint8

// The atomic operations. All are on I32 or I64.
const (
	AtomicLoad AtomicKind = iota
	AtomicStore
	AtomicExchange
	AtomicCompareExchange
	// These take their integers for the bits of floating-point numbers.
	AtomicFAdd
	AtomicFMin
	AtomicFMax
	// Operations of one of the following kinds leave the same contents in any order.
	AtomicAdd
	AtomicSub
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicSMin
	AtomicSMax
	AtomicUMin
	AtomicUMax
)

// An Order is a memory order. The engines make every atomic operation sequentially consistent, so the order matters
// only to analyses such as the race check.
type Order uint8

// The orders. OpenCL 1.2's atomic functions are Relaxed.
const (
	Relaxed        Order = 0
	Acquire        Order = 1
	Release        Order = 2
	AcquireRelease       = Acquire | Release
)

// Atomicity describes an atomic operation or a fence.
type Atomicity struct {
	Kind  AtomicKind
	Order Order
	Scope Scope
	// Failure is the order of a compare-exchange that does not find the value which it expects.
	Failure Order
	// Sequential says that the order in the source is memory_order_seq_cst.
	Sequential bool
	// Explicit says that the order and the scope are those of OpenCL C 2.0's memory model. Earlier languages have
	// neither, and their operations get the device's scope, which is the one that programmers mean.
	Explicit bool
}

// A Scope is the work-items for which an operation is atomic, or orders memory.
type Scope uint8

// The scopes, from the widest to the narrowest.
const (
	DeviceScope Scope = iota
	GroupScope
	WavefrontScope
	// ItemScope is only for a fence that orders a work-item's own accesses to images.
	ItemScope
)
