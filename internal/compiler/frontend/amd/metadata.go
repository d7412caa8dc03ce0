package amd

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"clinic/internal/compiler/ir"
)

// A metadata holds what AMD's compiler says of a kernel, in the comments from ARGSTART to ARGEND.
type metadata struct {
	name      string
	function  string // its number in the IL
	arguments []argument
	groupSize [3]uint64
	lds       *Declaration // without the local arguments
}

// KernelName returns the name of the kernel that a symbol of AMD's compiler stands for, if it stands for one.
func KernelName(symbol string) (name string, isKernel bool) {
	name, isKernel = strings.CutPrefix(symbol, "__OpenCL_")
	return strings.TrimSuffix(name, "_kernel"), isKernel
}

// Choose makes the function with the given number the kernel to run, if the metadata says that it is a kernel.
func (p *Program) Choose(function string) (isKernel bool) {
	for _, k := range p.kernels {
		if k.function == function {
			p.chosen = k
			p.Signature.Name = k.name
			p.Signature.RequiredGroupSize = cmp.Or(k.groupSize, p.Signature.RequiredGroupSize)
			return true
		}
	}
	return false
}

// Function returns the number of the kernel's function, as the metadata has it, or "".
// Where there are several kernels and none is chosen, the launch file picks one.
func (p *Program) Function() string {
	for _, k := range p.kernels {
		if p.chosen == nil && k.name == p.launch.Kernel {
			p.Choose(k.function)
		}
	}
	if p.chosen == nil && len(p.kernels) > 0 {
		Refuse(p.Signature.Pos, "the program describes %d kernels, and nothing says which to run", len(p.kernels))
	}
	if p.chosen == nil {
		return ""
	}
	return p.chosen.function
}

// readMetadata reads one comment line. k is the kernel whose description is open, or nil, and the result is the one
// that is open after the line.
func (p *Program) readMetadata(k *metadata, line *Line) *metadata {
	fields := strings.Split(line.Comment, ":")
	field := func(i int) string {
		if i >= len(fields) {
			Refuse(&line.Pos, "the metadata %s is cut short", Quote(line.Comment))
		}
		return fields[i]
	}
	number := func(i int) uint64 { return Number(&line.Pos, field(i), math.MaxUint32) }
	switch fields[0] {
	case "#DATASTART":
		Refuse(&line.Pos, "constant data segments (#DATASTART) are not supported")
	case "ARGSTART":
		// The functions that a kernel calls have such comments too.
		if name, isKernel := KernelName(field(1)); isKernel || len(p.kernels) == 0 {
			p.kernels = append(p.kernels, &metadata{name: name})
			return p.kernels[len(p.kernels)-1]
		}
		return nil
	case "ARGEND":
		return nil
	}
	if k == nil {
		return nil
	}
	switch fields[0] {
	case "uniqueid":
		k.function = field(1)
	case "cws":
		k.groupSize = [3]uint64{number(1), number(2), number(3)}
	case "memory":
		if field(1) == "hwlocal" {
			k.lds = &Declaration{number(2), &line.Pos}
		}
	case "image", "sampler", "counter", "printf_fmt":
		Refuse(&line.Pos, "the kernel uses %s, which is not supported in AMD IL", Quote(fields[0]))
	case "pointer":
		a := describedArgument(line, field(1), number(5), field(2), 1)
		a.makePointer(pointerSpace(line, field(6)))
		if field(6) == "hc" {
			a.constants = int(number(7))
		}
		k.arguments = append(k.arguments, a)
	case "value":
		k.arguments = append(k.arguments, describedArgument(line, field(1), number(5), field(2), number(3)))
	}
	return k
}

func pointerSpace(line *Line, name string) ir.Space {
	space, known := map[string]ir.Space{"uav": ir.Global, "hl": ir.Local, "hc": ir.Constant, "c": ir.Constant}[name]
	if !known {
		Refuse(&line.Pos, "pointers to the memory %s are not supported", Quote(name))
	}
	return space
}

var typeNames = map[string]string{
	"i1": "int", "i8": "char", "i16": "short", "i32": "int", "i64": "long",
	"u8": "uchar", "u16": "ushort", "u32": "uint", "u64": "ulong",
}

// describedArgument makes an argument from its metadata. count is the number of lanes, or for a struct the number
// of bytes.
func describedArgument(line *Line, name string, offset uint64, typeName string, count uint64) argument {
	element := scalarType(cmp.Or(typeNames[typeName], typeName))
	a := newArgument(name, int(offset/slotSize), element, element.Size*count)
	if count > 1 && element.Kind != ir.OpaqueData {
		a.Param.TypeName += strconv.FormatUint(count, 10)
		if count == 3 {
			a.Param.Size += element.Size
		}
		a.Type = &ir.DataType{
			Kind: ir.VectorData, Name: a.Param.TypeName, Size: a.Param.Size, Element: element, Count: count,
		}
	}
	a.Pos = &line.Pos
	if offset%slotSize != 0 || count == 0 || offset+a.Param.Size > maxSlots*slotSize {
		Refuse(a.Pos, "an argument must start on a slot of cb1 and end within its first %d bytes", maxSlots*slotSize)
	}
	return a
}

// scalarType returns the type with a name. An unknown name, such as that of a struct, gives an opaque type of one
// byte.
func scalarType(name string) *ir.DataType {
	return cmp.Or(ir.NumberType(name), &ir.DataType{Kind: ir.OpaqueData, Name: name, Size: 1})
}
