package sim

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/memory"
	"clinic/internal/exec/kernel"
)

// check checks an argument's header against the kernel's parameter. If the header names no type of element, it takes
// the parameter's.
func (a *argument) check(param *ir.Param, d *device.Device) error {
	a.element = cmp.Or(a.element, elementOf(param.Type))
	if a.element == nil && param.TypeName == "void*" {
		a.element = elementNamed("uchar")
	}
	refuse := func(format string, args ...any) error {
		return errorAt(a.line, "argument '%s' %s", param.Name, fmt.Sprintf(format, args...))
	}
	switch buffer := param.Kind == ir.BufferParam; {
	case param.Kind == ir.ImageParam || param.Kind == ir.SamplerParam:
		return refuse("is an image or a sampler, which a .sim file cannot describe; a capture can")
	case !buffer && a.isBuffer():
		return refuse("is no __global or __constant pointer, so it takes none of null, noinit, dump, ro and wo")
	case param.Kind == ir.LocalParam && a.size == 0:
		return refuse("is a __local pointer, so its size cannot be 0")
	case param.Kind == ir.LocalParam || a.null:
		return nil
	case a.element == nil:
		return refuse("has type %s, so its header must name an element type, such as uchar", param.TypeName)
	case a.size%a.element.typ.Size() != 0:
		return refuse("has %d bytes, which is not a whole number of elements of type %s", a.size, a.element.name)
	case a.size > device.MostCapable().MaxAllocation && a.size > d.MaxAllocation:
		return refuse("has %d bytes, and the device's largest buffer has %d", a.size, d.MaxAllocation)
	case !buffer && a.size != param.Size && (!isTriple(param.Type) || 4*a.size != 3*param.Size):
		return refuse("has type %s, which takes %d bytes, not %d", param.TypeName, param.Size, a.size)
	}
	return nil
}

// isTriple reports whether t is a vector of three lanes, whose value a file may give without the padding.
func isTriple(t *ir.DataType) bool { return t != nil && t.Kind == ir.VectorData && t.Count == 3 }

// bind gives a checked argument its memory and contents.
func (a *argument) bind(param *ir.Param) (arg kernel.Arg, err error) {
	switch {
	case param.Kind == ir.LocalParam:
		arg.LocalSize = a.size
	case param.Kind == ir.ValueParam:
		arg.Value = make([]byte, param.Size)
		err = a.initialise(arg.Value[:a.size])
	case !a.null:
		allocation, refused := memory.Allocate(a.size)
		if refused != nil {
			return arg, errorAt(a.line, "%v", refused)
		}
		arg.Buffer = &memory.View{Allocation: allocation, Size: a.size, ReadOnly: a.readOnly, WriteOnly: a.writeOnly}
		if !a.noinit {
			err = a.initialise(allocation.Part(arg.Buffer.Range(), memory.Replacing))
			allocation.MarkWritten(arg.Buffer.Range())
		}
	}
	return arg, err
}

// initialise fills an argument's bytes from its fill=, its range=, or the values that follow its header.
func (a *argument) initialise(bytes []byte) error {
	e := a.element
	size := e.typ.Size()
	count := a.size / size
	put := func(index, bits uint64) {
		var whole [8]byte
		binary.LittleEndian.PutUint64(whole[:], bits)
		copy(bytes[index*size:], whole[:size])
	}
	switch {
	case a.fill != "":
		bits, err := e.parse(word{a.fill, a.line}, a.hex)
		if err != nil || bits == 0 || count == 0 {
			return err
		}
		put(0, bits)
		for done := int(size); done < len(bytes); {
			done += copy(bytes[done:], bytes[:done])
		}
	case a.steps != "":
		bits, step, err := a.parseRange(count)
		if err != nil {
			return err
		}
		for i := range count {
			put(i, bits)
			bits = e.add(bits, step)
		}
	default:
		for i := range count {
			w := a.nextValue()
			if w.text == "" {
				return errorAt(w.line, "the header on line %d needs %d values of type %s, and %d follow",
					a.line, count, e.name, i)
			}
			bits, err := e.parse(w, a.hex)
			if err != nil {
				return err
			}
			put(i, bits)
		}
	}
	return nil
}

// parseRange reads range=FIRST:STEP:LAST, and checks that it has count values.
func (a *argument) parseRange(count uint64) (first, step uint64, err error) {
	var numbers [3]uint64
	parts := strings.Split(a.steps, ":")
	if len(parts) != len(numbers) {
		return 0, 0, errorAt(a.line, "a range has the form range=FIRST:STEP:LAST")
	}
	for i, part := range parts {
		if numbers[i], err = a.element.parse(word{part, a.line}, a.hex); err != nil {
			return 0, 0, err
		}
	}
	switch steps, ends := a.element.steps(numbers[0], numbers[1], numbers[2]); {
	case numbers[0] == numbers[2] && count == 1:
	case !ends:
		return 0, 0, errorAt(a.line, "steps of %s do not lead from %s to %s", parts[1], parts[0], parts[2])
	case count == 0 || steps != count-1:
		return 0, 0, errorAt(a.line, "the range has %d values, and %d bytes hold %d of type %s",
			steps+1, a.size, count, a.element.name)
	}
	return numbers[0], numbers[1], nil
}

func (a *argument) print(w io.Writer, name string, bytes []byte) {
	fmt.Fprintf(w, "\nArgument '%s': %d bytes\n", name, a.size)
	t := a.element.typ
	for i := range a.size / t.Size() {
		bits, _ := t.Decode(bytes, i*t.Size())
		fmt.Fprintf(w, "  %s[%d] = %s\n", name, i, a.element.format(bits, a.hex))
	}
	fmt.Fprintln(w)
}
