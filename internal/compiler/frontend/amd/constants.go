package amd

import (
	"fmt"
	"math"
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// The slots that a constant buffer may have, and the number of the last buffer.
const (
	MaxConstants      = 4096
	MaxConstantBuffer = 15
)

// The slots of cb0, in which the runtime describes the launch. Lanes x, y and z are the three dimensions.
const (
	globalSizeSlot   = 0
	localSizeSlot    = 1
	groupCountSlot   = 2
	floatsSlot       = 5
	idOffsetSlot     = 6
	globalOffsetSlot = 9
	regionSizeSlot   = 10 // a region is the work-items that share GDS, which here is the whole launch
	regionCountSlot  = 11
	launchSlots      = 12
)

// Grid returns a fact about the launch, such as ir.LocalID, in one dimension.
func (m *Machine) Grid(op ir.Op, dimension int) *ir.Value {
	return m.Emit(ir.Trunc, ir.I32, m.EmitInt(op, ir.I64, uint64(dimension)))
}

// Groups returns the number of work-groups in one dimension.
func (m *Machine) Groups(dimension int) *ir.Value {
	return m.Op(ir.UDiv, m.Grid(ir.GlobalSize, dimension), m.Grid(ir.LocalSize, dimension))
}

// Constant returns a lane of a constant buffer's slot.
func (m *Machine) Constant(buffer int, slot *ir.Value, lane int) *ir.Value {
	declared := m.program.Constants[buffer]
	if declared == nil {
		m.Refuse("cb%d is not declared", buffer)
	}
	return m.Step(func() *ir.Value {
		if buffer > 1 {
			return m.loadConstant(m.boundTo(buffer), slot, lane)
		}
		if slot.Op == ir.Const && slot.Int < declared.Size {
			return m.abiWord(buffer, int(slot.Int), lane)
		}
		// The contents of cb0 and cb1 are computed, not stored. This load is from an object of zeros, and is there
		// so that the bounds check sees the index. The selects below supply the value.
		name, size := fmt.Sprint("cb", buffer), declared.Size*slotSize
		word := m.loadConstant(m.object(ir.Object{
			Name: name, Title: "constant buffer " + name, Space: ir.Constant,
			Size: size, Type: arrayOf(slotType, size), Pos: declared.Pos,
		}), slot, lane)
		if slot.Op != ir.Const {
			for i := range min(int(declared.Size), [...]int{launchSlots, maxSlots}[buffer]) {
				if held := m.abiWord(buffer, i, lane); !held.IsConst(0) {
					word = m.Select(m.OpConst(ir.Eq, slot, uint64(i)), held, word)
				}
			}
		}
		return word
	})
}

func (m *Machine) loadConstant(o *ir.Object, slot *ir.Value, lane int) *ir.Value {
	pointer := emit.Element(m.Builder, m.address(o), m.Emit(ir.SExt, ir.I64, slot), slotSize)
	pointer = m.Offset(pointer, uint64(lane)*wordSize)
	return emit.LoadLanes(m.Builder, pointer, ir.Extent{Align: wordSize, Space: ir.Constant}, ir.I32, 1)[0]
}

// boundTo returns the argument that the metadata binds to a constant buffer.
func (m *Machine) boundTo(buffer int) *ir.Object {
	if m.program.chosen != nil {
		isBound := func(a argument) bool { return a.constants == buffer }
		if i := slices.IndexFunc(m.program.chosen.arguments, isBound); i >= 0 {
			return m.program.chosen.arguments[i].Object
		}
	}
	m.Refuse("no metadata says which argument cb%d holds", buffer)
	return nil
}

// abiWord returns a word of cb0 or cb1, the two constant buffers that the runtime fills.
func (m *Machine) abiWord(buffer, slot, lane int) *ir.Value {
	if buffer == 0 {
		return m.launchWord(slot, lane)
	}
	return m.argumentWord(slot, lane)
}

func (m *Machine) launchWord(slot, lane int) *ir.Value {
	switch {
	case slot == floatsSlot:
		return m.Word(math.Float32bits([Lanes]float32{0, 0.5, 1, 2}[lane]))
	case slot == globalSizeSlot && lane == 3:
		return m.Emit(ir.WorkDim, ir.I32)
	case lane == 3:
	case slot == globalSizeSlot || slot == regionSizeSlot:
		return m.Grid(ir.GlobalSize, lane)
	case slot == localSizeSlot:
		return m.Grid(ir.LocalSize, lane)
	case slot == groupCountSlot:
		return m.Groups(lane)
	case slot == idOffsetSlot || slot == globalOffsetSlot:
		return m.Grid(ir.GlobalOffset, lane)
	case slot == regionCountSlot:
		return m.Word(1)
	}
	return m.Word(0)
}

// argumentWord returns a word of cb1. The first translation does not know the arguments yet, so it emits an
// arbitrary value that is not constant, and records for the survey which word that stands for.
func (m *Machine) argumentWord(slot, lane int) *ir.Value {
	if !m.second && slot < maxSlots {
		standIn := m.Emit(ir.WorkDim, ir.I32)
		m.survey.slots[standIn] = place{slot, lane}
		return standIn
	}
	for _, a := range m.arguments {
		offset := uint64((slot-a.slot)*slotSize + lane*wordSize)
		switch {
		case offset == 0 && a.base != 0:
			return m.pointerValue(a)
		case offset < a.Param.Size:
			return m.valueWord(a, offset)
		}
	}
	return m.Word(0)
}

// pointerValue returns the address that the kernel sees for a pointer argument. It is a constant, which helps the
// prover, unless the kernel may compare the pointer with null.
func (m *Machine) pointerValue(a *argument) *ir.Value {
	if !m.survey.compared.has(a.slot) {
		return m.Word(a.base)
	}
	return m.Select(m.OpConst(ir.Eq, m.Reinterpret(m.address(a.Object), ir.I64), 0), m.Word(0), m.Word(a.base))
}

// valueWord returns the word at an offset in a value argument. If fewer than four bytes remain, it extends them.
func (m *Machine) valueWord(a *argument, offset uint64) *ir.Value {
	load := func(at, size uint64) *ir.Value {
		pointer := m.Offset(m.address(a.Object), offset+at)
		extent := ir.Extent{Align: size, Space: ir.Constant}
		loaded := emit.LoadLanes(m.Builder, pointer, extent, ir.IntType(uint(8*size)), 1)[0]
		return m.Resize(loaded, ir.I32, emit.Extension(a.Type.Kind == ir.SignedData))
	}
	size := min(a.Size-offset, wordSize)
	if size == 3 {
		return m.Op(ir.Or, load(0, 2), m.OpConst(ir.Shl, load(2, 1), 16))
	}
	return load(0, size)
}
