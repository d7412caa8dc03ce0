package amd

import (
	"cmp"
	"iter"
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// A Share is a kind of memory that work-items have in common.
type Share uint8

// The shares. All UAVs are views of the same buffers.
const (
	UAV Share = iota
	LDS
	GDS
)

func (s Share) space() ir.Space {
	if s == LDS {
		return ir.Local
	}
	return ir.Global
}

// An Address is a place in memory.
type Address struct {
	pointer *ir.Value
	space   ir.Space
}

// Address returns the place in a share at an index, which counts elements of size bytes. In the second translation
// the place is an offset into the object that the survey found, or into one that is chosen at run time.
func (m *Machine) Address(share Share, index *ir.Value, size uint64) Address {
	bytes := index
	if size > 1 {
		bytes = m.OpConst(ir.Mul, index, size)
	}
	if share == GDS {
		return Address{m.within(m.gds(), 0, bytes), ir.Global}
	}
	if !m.second {
		standIn := m.Emit(ir.IntToPtr, ir.Ptr, m.Emit(ir.ZExt, ir.I64, index))
		m.survey.accesses = append(m.survey.accesses, &access{share: share, pointer: standIn})
		return Address{standIn, share.space()}
	}
	use := m.survey.accesses[m.accesses]
	m.accesses++
	if use.only != nil {
		return Address{m.within(use.only.Object, use.only.base, bytes), share.space()}
	}
	return Address{m.dispatch(use, bytes), share.space()}
}

// within returns the pointer into o for a 32-bit address, given that o starts at the address base.
func (m *Machine) within(o *ir.Object, base uint32, address *ir.Value) *ir.Value {
	if base != 0 {
		address = m.OpConst(ir.Sub, address, uint64(base))
	}
	return m.Emit(ir.PtrAdd, ir.Ptr, m.address(o), m.Emit(ir.SExt, ir.I64, address))
}

// dispatch emits code that finds the object at run time, from the window that the address lies in; see windowBits.
// The windows are shifted down by a quarter here, so that a small negative offset is blamed on the right object.
func (m *Machine) dispatch(use *access, address *ir.Value) (pointer *ir.Value) {
	pointers := pointersInto(use.share, m.arguments)
	switch {
	case use.share == LDS:
		pointer = m.within(m.lds(len(pointers) > 0), 0, address)
	case len(pointers) == 1 && !use.based: // a program that ignores cb1 has its one buffer at address 0
		pointer = m.within(pointers[0].Object, 0, address)
	case !slices.ContainsFunc(pointers, m.survey.reads):
		// If the kernel read any pointer, that could have got here in a way that the survey does not follow.
		m.Refuse("no address in a UAV comes from an argument in cb1, "+
			"so the kernel must have just one buffer, and it has %d", len(pointers))
	default:
		pointer = m.Emit(ir.PtrAdd, ir.Ptr, m.Const(ir.Ptr, 0), m.Emit(ir.SExt, ir.I64, address))
	}
	shift := uint64(windowBits(len(pointers)))
	for _, a := range pointers {
		window := m.OpConst(ir.LShr, m.OpConst(ir.Add, address, 1<<shift/4), shift)
		isInWindow := m.OpConst(ir.Eq, window, uint64(a.base>>shift))
		pointer = m.Select(isInWindow, m.within(a.Object, a.base, address), pointer)
	}
	return pointer
}

// lds returns the part of LDS that belongs to no local argument. A program with such arguments declares all the LDS
// that the GPU has, so the size then comes from the metadata, or from what the arguments leave.
func (m *Machine) lds(hasArguments bool) *ir.Object {
	if m.program.LDS == nil {
		m.Refuse("LDS is not declared")
	}
	declared := *m.program.LDS
	if hasArguments {
		declared.Size = min(declared.Size, m.program.DeviceLDS())
		if m.program.chosen != nil {
			declared = *cmp.Or(m.program.chosen.lds, &declared)
		}
	}
	return m.object(ir.Object{
		Name: "lds", Title: "LDS", Space: ir.Local,
		Size: declared.Size, Type: arrayOf(wordType, declared.Size), Pos: declared.Pos,
	})
}

func (m *Machine) gds() *ir.Object {
	if m.program.GDS == nil {
		m.Refuse("GDS is not declared")
	}
	return m.object(ir.Object{
		Name: "gds", Title: "GDS", Space: ir.Global, DisplaySpace: "gds", PerLaunch: true,
		Size: m.program.GDS.Size, Type: arrayOf(wordType, m.program.GDS.Size), Pos: m.program.GDS.Pos,
	})
}

// Element returns the place of a register in a private array of them.
func (m *Machine) Element(name string, declared *Declaration, index *ir.Value) Address {
	size := declared.Size * slotSize
	o := m.object(ir.Object{Name: name, Space: ir.Private, Size: size, Type: arrayOf(slotType, size), Pos: declared.Pos})
	return Address{emit.Element(m.Builder, m.address(o), m.Emit(ir.SExt, ir.I64, index), slotSize), ir.Private}
}

// Advance returns the place some bytes further on.
func (m *Machine) Advance(at Address, bytes uint64) Address {
	return Address{m.Offset(at.pointer, bytes), at.space}
}

// runs yields the start and the end of each stretch of equal elements.
func runs[T comparable](list []T) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start, end := 0, 1; start < len(list); end++ {
			if end == len(list) || list[end] != list[start] {
				if !yield(start, end) {
					return
				}
				start = end
			}
		}
	}
}

// Load reads the wanted ones of four neighbouring words. Each word is a step. Words whose results nothing uses are
// read by an access of their own, so that a fault in only those is a warning.
func (m *Machine) Load(at Address, wanted [Lanes]bool) (words [Lanes]*ir.Value) {
	type need struct{ wanted, unused bool }
	var needs [Lanes]need
	for lane := range needs {
		if wanted[lane] {
			needs[lane] = need{true, m.isUnused(m.steps)}
			m.steps++
		}
	}
	for start, end := range runs(needs[:]) {
		if needs[start].wanted {
			m.unusedIf(needs[start].unused, func() {
				pointer := m.Offset(at.pointer, uint64(start)*wordSize)
				extent := ir.Extent{Align: wordSize, Space: at.space}
				copy(words[start:], emit.LoadLanes(m.Builder, pointer, extent, ir.I32, end-start))
			})
			m.noteResults(words[start:end]...)
		}
	}
	return words
}

// Store writes those of four neighbouring words that are not nil.
func (m *Machine) Store(at Address, words [Lanes]*ir.Value) {
	var present [Lanes]bool
	for lane, word := range words {
		present[lane] = word != nil
	}
	for start, end := range runs(present[:]) {
		if present[start] {
			pointer := m.Offset(at.pointer, uint64(start)*wordSize)
			emit.StoreLanes(m.Builder, pointer, ir.Extent{Align: wordSize, Space: at.space}, words[start:end]...)
		}
	}
}

// A Scalar is a byte, a short or a word in memory.
type Scalar struct {
	Type   ir.Type
	Signed bool
}

// LoadScalar reads a scalar, and widens it to a word.
func (m *Machine) LoadScalar(at Address, s Scalar) *ir.Value {
	return m.Step(func() *ir.Value {
		loaded := emit.LoadLanes(m.Builder, at.pointer, ir.Extent{Align: s.Type.Size(), Space: at.space}, s.Type, 1)[0]
		return m.Resize(loaded, ir.I32, emit.Extension(s.Signed))
	})
}

// StoreScalar writes the low bits of a word.
func (m *Machine) StoreScalar(at Address, t ir.Type, word *ir.Value) {
	emit.StoreLanes(m.Builder, at.pointer, ir.Extent{Align: t.Size(), Space: at.space}, m.Resize(word, t, ir.ZExt))
}
