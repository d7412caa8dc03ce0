package amd

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"clinic/internal/compiler/ir"
)

// An argument is a parameter of the kernel, and its place in cb1.
type argument struct {
	*ir.Object
	slot int
	// base is the address that a pointer into a UAV or LDS has there; otherwise 0.
	base uint32
	// constants is the number of the constant buffer that a pointer is bound to, or 0.
	constants int
}

func newArgument(name string, slot int, element *ir.DataType, size uint64) argument {
	param := &ir.Param{Name: name, TypeName: element.Name, Size: size}
	return argument{Object: &ir.Object{Name: name, Param: param, Space: ir.Constant, Align: slotSize, Type: element}, slot: slot}
}

func (a *argument) makePointer(space ir.Space) {
	a.Param.Kind, a.Param.Space, a.Param.Size, a.Param.TypeName = ir.BufferParam, space, 0, a.Type.Name+"*"
	if a.Space, a.Align = space, 1; space == ir.Local {
		a.Param.Kind, a.Align = ir.LocalParam, slotSize
	}
	if a.Type.Kind == ir.OpaqueData {
		a.Type = nil
	}
}

// share returns the memory that a pointer with a base leads into.
func (a *argument) share() Share {
	if a.Space == ir.Local {
		return LDS
	}
	return UAV
}

// chooseArguments takes the metadata's word, and otherwise that of the launch file and the survey.
func (p *Program) chooseArguments(s *survey) (arguments []*argument) {
	if p.chosen != nil {
		for i := range p.chosen.arguments {
			arguments = append(arguments, &p.chosen.arguments[i])
		}
	} else {
		arguments = p.inferArguments(s)
	}
	for i, a := range arguments {
		if a.Param.Index, a.Size = i, a.Param.Size; a.Param.Kind == ir.ValueParam && a.Size != a.Type.Size {
			a.Type = arrayOf(a.Type, a.Size)
		}
		a.Param.Type = a.Type
	}
	for _, share := range []Share{UAV, LDS} {
		pointers := pointersInto(share, arguments)
		for i, a := range pointers {
			a.base = uint32(i+1) << windowBits(len(pointers))
		}
	}
	return arguments
}

func pointersInto(share Share, arguments []*argument) []*argument {
	return slices.DeleteFunc(slices.Clone(arguments), func(a *argument) bool {
		return a.Param.Kind == ir.ValueParam || a.constants != 0 || a.share() != share
	})
}

// windowBits says how the addresses of a share are divided among its pointers. The first window belongs to none of them.
func windowBits(pointers int) int { return 32 - bits.Len(uint(pointers)) }

// guessArguments gives each slot the size of what is used of it. The host may pass anything for one of size 0, or nothing.
func (p *Program) guessArguments(s *survey) []Argument {
	guessed := make([]Argument, len(s.widths))
	if declared := p.Constants[1]; declared != nil && declared.Pos != nil {
		guessed = make([]Argument, min(declared.Size, maxSlots))
	}
	for slot, lanes := range s.widths {
		if lanes > 0 {
			guessed[slot].Size = wordSize << bits.Len(uint(lanes-1))
		}
	}
	return guessed
}

func (p *Program) inferArguments(s *survey) (arguments []*argument) {
	given := p.launch.Arguments
	if p.launch.File == "" {
		given = p.guessArguments(s)
	}
	if len(given) > maxSlots {
		Refuse(nil, "the kernel has %d arguments, and the limit is %d", len(given), maxSlots)
	}
	for slot, header := range given {
		a := newArgument(fmt.Sprint("arg", slot), slot, scalarType(cmp.Or(header.Type, "uint")), header.Size)
		if header.Kind == LocalArgument {
			a.makePointer(ir.Local)
		} else if header.Kind == BufferArgument || header.Size > slotSize {
			a.makePointer(ir.Global)
		}
		arguments = append(arguments, &a)
	}
	// An address in a UAV is an offset from some buffer. Those that leave the least choice come first.
	var choices [][]*argument
	for _, use := range s.accesses {
		from := slices.DeleteFunc(slices.Clone(arguments), func(a *argument) bool { return !s.bases[use.address().ID].has(a.slot) })
		if use.share == UAV && len(from) > 0 {
			choices = append(choices, from)
		}
	}
	slices.SortStableFunc(choices, func(a, b []*argument) int { return len(a) - len(b) })
	for _, from := range choices {
		if !slices.ContainsFunc(from, func(a *argument) bool { return a.Param.Kind != ir.ValueParam }) {
			from[0].makePointer(ir.Global)
		}
	}
	return arguments
}
