package expr

import (
	"encoding/binary"
	"math"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
)

// A Scope is what an expression sees: the variables of one call in one work-item, and the memory of its launch.
type Scope interface {
	// Variable returns a variable by its name. If there is none anywhere, the error wraps ErrUnknown.
	Variable(name string) (Value, error)
	// Type returns a struct, union or typedef of the program, or nil.
	Type(name string) *ir.DataType
	// Block returns the memory that an address points into or just past, or nil.
	Block(address uint64) *Block
	// Store makes some writes to a block: either all of them, or none.
	Store(to *Block, writes []Write) error
	// Builtin returns the overload of a built-in function that OpenCL C chooses for arguments of the named types.
	Builtin(name string, argumentTypes []string) (Builtin, error)

	Grid() *engine.Grid
	Item() engine.Item
	// SubGroupSize returns the number of work-items in a sub-group of the device.
	SubGroupSize() uint64
}

// A Block is one variable or buffer.
type Block struct {
	Name    string
	Space   ir.Space
	Address uint64
	Type    *ir.DataType // of the whole block; nil if unknown

	Bytes []byte
	// Written has a bit set for each bit that is initialised. If it is nil, all are.
	Written []byte
	// Origin returns the block from which the pointer stored at an offset was derived, or nil if that is not known. The
	// function itself may be nil.
	Origin func(offset uint64) *Block
	// Image is set if the block holds the pixels of an image.
	Image *Image
	// Running takes the place of Address and of the contents, in a condition that is being compiled.
	Running *Running
}

// A Write is a new scalar for some bytes of a block.
type Write struct {
	Offset uint64
	Bytes  []byte
	Origin *Block // if the scalar is a pointer, the block from which it was derived
}

// A Value is either a place in memory, if it has a block, or the lanes of a scalar or vector that has been computed.
type Value struct {
	Type *ir.DataType

	block   *Block
	offset  uint64 // may lie outside the block
	swizzle []int  // for a place such as v.zx, which lanes of the vector at offset it has; otherwise nil

	lanes []scalar
}

// A scalar is one lane of a value.
type scalar struct {
	bits      uint64
	undefined bool      // whether it depends on uninitialised memory
	origin    *Block    // for a pointer, the block from which it was derived
	code      *ir.Value // if set, the bits are not known, and this will compute them in the running kernel
}

// Place returns the value that lies at an offset of a block.
func Place(block *Block, offset uint64, t *ir.DataType) Value {
	return Value{Type: t, block: block, offset: offset}
}

// Pointer returns a pointer into a block.
func Pointer(block *Block, offset uint64, to *ir.DataType) Value {
	address := scalar{bits: block.Address + offset}
	if block.Running != nil {
		address = scalarOf(block.Running.address(offset))
	}
	address.origin = block
	return Value{Type: pointerTo(to), lanes: []scalar{address}}
}

func number(t *ir.DataType, bits uint64) Value {
	return Value{Type: t, lanes: []scalar{{bits: bits & machineType(t).Mask()}}}
}

func realNumber(t *ir.DataType, x float64) Value { return number(t, machineType(t).FromFloat(x)) }

// Extent returns the bytes that a value occupies. The block is nil if the value is not in memory.
func (v Value) Extent() (block *Block, offset, size uint64) {
	if v.swizzle != nil {
		lane := laneType(v.Type).Size
		first := uint64(slices.Min(v.swizzle))
		return v.block, v.offset + first*lane, (uint64(slices.Max(v.swizzle)) - first + 1) * lane
	}
	return v.block, v.offset, v.Type.Size
}

// Contents returns a copy of the bytes of a value, which need not be in memory.
func (v Value) Contents(scope Scope) (contents *Block, err error) {
	defer fault.Refused(&err)
	if v.block == nil || v.swizzle != nil {
		return spill(Value{Type: v.Type, lanes: load(scope, v)}), nil
	}
	v.block.require(v.offset, v.Type.Size)
	return v.block.Copy(v.offset, v.Type.Size), nil
}

// Copy returns a copy of some bytes of a block, together with which of their bits are initialised.
func (b *Block) Copy(offset, size uint64) *Block {
	part := &Block{Bytes: slices.Clone(b.Bytes[offset:][:size])}
	if b.Written != nil {
		part.Written = slices.Clone(b.Written[offset:][:size])
	}
	return part
}

// spill stores the lanes of a computed value in a new block.
func spill(v Value) *Block {
	size := laneType(v.Type).Size
	block := &Block{Bytes: make([]byte, v.Type.Size), Written: make([]byte, v.Type.Size)}
	for i, lane := range v.lanes {
		if lane.code != nil || !lane.undefined {
			engine.Store(block.Bytes[v.laneOffset(i):][:size], known(lane))
			engine.Store(block.Written[v.laneOffset(i):][:size], math.MaxUint64)
		}
	}
	return block
}

func (v Value) laneOffset(lane int) uint64 {
	if v.swizzle != nil {
		lane = v.swizzle[lane]
	}
	return v.offset + uint64(lane)*laneType(v.Type).Size
}

func (b *Block) holds(offset, size uint64) bool {
	return offset <= uint64(len(b.Bytes)) && size <= uint64(len(b.Bytes))-offset
}

// require fails unless some bytes lie in the block.
func (b *Block) require(offset, size uint64) {
	if !b.holds(offset, size) {
		fail("out of bounds: %d bytes at offset %d of '%s', which has %d", size, int64(offset), b.Name, len(b.Bytes))
	}
}

// load returns the lanes of a value, from memory if need be.
func load(scope Scope, v Value) []scalar {
	if v.block == nil {
		return v.lanes
	}
	if !hasLanes(v.Type) {
		fail("a value of type %s cannot be used here", spell(v.Type))
	}
	t := laneType(v.Type)
	lanes := make([]scalar, laneCount(v.Type))
	word := ir.IntType(uint(8 * t.Size))
	for i := range lanes {
		offset := v.laneOffset(i)
		if running := v.block.Running; running != nil {
			loaded, err := running.Load(running.address(offset), t)
			check(err)
			lanes[i] = loaded.lanes[0]
			continue
		}
		v.block.require(offset, t.Size)
		lane := &lanes[i]
		lane.bits, _ = word.Decode(v.block.Bytes, offset)
		written, tracked := word.Decode(v.block.Written, offset)
		lane.undefined = tracked && written != word.Mask()
		if t.Kind == ir.PointerData || t.Kind == ir.OpaqueData {
			if v.block.Origin != nil {
				lane.origin = v.block.Origin(offset)
			}
			if lane.origin == nil {
				lane.origin = scope.Block(lane.bits)
			}
		}
	}
	return lanes
}

// store writes lanes that have the type of the place.
func store(scope Scope, place Value, lanes []scalar) {
	size := laneType(place.Type).Size
	writes := make([]Write, len(lanes))
	for i, lane := range lanes {
		if lane.undefined {
			fail("the new value is uninitialised")
		}
		writes[i] = Write{place.laneOffset(i), binary.LittleEndian.AppendUint64(nil, lane.bits)[:size], lane.origin}
		place.block.require(writes[i].Offset, size)
	}
	check(scope.Store(place.block, writes))
}
