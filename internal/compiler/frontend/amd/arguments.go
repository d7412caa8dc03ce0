package amd

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"clinic/internal/compiler/ir"
)

// An argument is a parameter of the kernel, with the slot of cb1 in which the runtime passes it.
type argument struct {
	*ir.Object
	slot int
	// base is the 32-bit address that the kernel sees for a pointer into a UAV or LDS. It is 0 for other arguments.
	base uint32
	// constants is the number of the constant buffer that a pointer is bound to, or 0.
	constants int
}

func newArgument(name string, slot int, element *ir.DataType, size uint64) argument {
	param := &ir.Param{Name: name, TypeName: element.Name, Size: size}
	object := &ir.Object{Name: name, Param: param, Space: ir.Constant, Align: slotSize, Type: element}
	return argument{Object: object, slot: slot}
}

// makePointer turns a value argument into a pointer to elements of its type.
func (a *argument) makePointer(space ir.Space) {
	a.Param.Kind = ir.BufferParam
	a.Param.Space = space
	a.Param.Size = 0
	a.Param.TypeName = a.Type.Name + "*"
	a.Space = space
	a.Align = 1
	if space == ir.Local {
		a.Param.Kind = ir.LocalParam
		a.Align = slotSize
	}
	if a.Type.Kind == ir.OpaqueData {
		a.Type = nil
	}
}

// share returns the memory that the argument points into. It is meaningful only for a pointer.
func (a *argument) share() Share {
	if a.Space == ir.Local {
		return LDS
	}
	return UAV
}

// chooseArguments returns the kernel's arguments, and gives each pointer its base address. They come from the
// metadata if there is any, and otherwise from the launch file and the survey.
func (p *Program) chooseArguments(s *survey) (arguments []*argument) {
	if p.chosen != nil {
		for i := range p.chosen.arguments {
			arguments = append(arguments, &p.chosen.arguments[i])
		}
	} else {
		arguments = p.inferArguments(s)
	}
	for i, a := range arguments {
		a.Param.Index = i
		a.Size = a.Param.Size
		if a.Param.Kind == ir.ValueParam && a.Size != a.Type.Size {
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

// windowBits returns the logarithm of the size of a window. The 32-bit addresses of a share are divided into equal
// windows, one for each pointer argument, so that an address tells which argument it belongs to. The first window
// belongs to no argument.
func windowBits(pointers int) int { return 32 - bits.Len(uint(pointers)) }

// guessArguments serves when there is neither metadata nor a launch file. It makes an argument of each slot of cb1,
// as large as the part that the kernel uses. An unused slot gets the size 0, for which the host may pass anything
// or nothing.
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

// inferArguments makes the arguments of a program without metadata, and works out which of them are buffers.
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
	// An address in a UAV is an offset from some buffer, so one of the arguments that it is computed from must be a
	// buffer. The addresses with the fewest candidates are decided first.
	var choices [][]*argument
	for _, use := range s.accesses {
		from := slices.DeleteFunc(slices.Clone(arguments), func(a *argument) bool {
			return !s.bases[use.address().ID].has(a.slot)
		})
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
