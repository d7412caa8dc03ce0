package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/cli/target"
	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/api"
)

const (
	maxDumpBytes = 1 << 16 // of one request
	rowBytes     = 16
)

// A unit says in what pieces memory is shown.
type unit struct {
	format byte // x, d, u or f
	size   int  // in bytes
}

var (
	// examineFormat matches the NFU of "x/NFU": a count, and then a format and a size in either order.
	examineFormat = regexp.MustCompile(`^(\d*)(?:([xduf]?)([bhwg]?)|([bhwg])([xduf]))$`)
	unitSizes     = map[string]int{"b": 1, "h": 2, "w": 4, "g": 8}
	hexBytes      = unit{'x', 1}
)

func (d *debugger) examine(arguments string) error {
	format, place := cutFormat(arguments)
	match := examineFormat.FindStringSubmatch(format)
	if match == nil {
		return fmt.Errorf("there is no format /%s; 'help x' explains them", format)
	}
	units, err := parseCount(match[1])
	if err != nil {
		return err
	}
	shown := unit{
		format: cmp.Or(match[2], match[5], "x")[0],
		size:   unitSizes[cmp.Or(match[3], match[4], "w")],
	}
	if shown == (unit{'f', 1}) {
		return errors.New("no floating-point type has one byte")
	}
	units = min(units, maxDumpBytes+1) // still too many for dumpAt, but the product cannot overflow
	return d.dumpAt(place, units*shown.size, shown)
}

// address reads a number, or an expression that has an address.
func (d *debugger) address(place string) (*target.Stop, uint64, error) {
	stop, expression, err := d.expression(place)
	if err != nil {
		return nil, 0, err
	}
	if address, err := strconv.ParseUint(place, 0, 64); err == nil {
		return stop, address, nil
	}
	value, err := stop.Service.Evaluate(expression)
	if err == nil && value.Address == 0 {
		err = fmt.Errorf("%s has no address; 'print' shows its value", place)
	}
	return stop, value.Address, err
}

// dumpAt shows memory at a place, which is as for address.
func (d *debugger) dumpAt(place string, size int, shown unit) error {
	if size > maxDumpBytes {
		return fmt.Errorf("at most %d bytes are shown at once", maxDumpBytes)
	}
	stop, address, err := d.address(place)
	if err != nil {
		return err
	}
	read, err := d.dump(stop, address, size, shown)
	if err == nil && read < size {
		d.say("The object ends here.")
	}
	return err
}

// dump shows memory up to the end of its object, and returns how many bytes that was.
func (d *debugger) dump(stop *target.Stop, address uint64, size int, shown unit) (int, error) {
	request := api.MemoryRequest{Item: stop.Item.Global, Address: address, Size: uint64(size)}
	memory, err := stop.Service.ReadMemory(request)
	for row := 0; row+shown.size <= len(memory.Bytes); row += rowBytes {
		var words []string
		for at := row; at+shown.size <= min(row+rowBytes, len(memory.Bytes)); at += shown.size {
			if slices.Contains(memory.Uninitialised[at:at+shown.size], true) {
				words = append(words, "??")
			} else {
				words = append(words, shown.text(memory.Bytes[at:at+shown.size]))
			}
		}
		d.say("%#x:  %s", address+uint64(row), strings.Join(words, " "))
	}
	return len(memory.Bytes), err
}

func (u unit) text(bytes []byte) string {
	t := ir.IntType(8 * uint(u.size))
	bits, _ := t.Decode(bytes, 0)
	switch u.format {
	case 'x':
		return fmt.Sprintf("%0*x", 2*u.size, bits)
	case 'd':
		return fmt.Sprint(t.Signed(bits))
	case 'u':
		return fmt.Sprint(bits)
	default:
		return t.FormatFloat(bits)
	}
}

// dumpCommand returns the command that shows memory at an address, or without one all that is in some address spaces.
func dumpCommand(spaces ...string) func(*debugger, string) error {
	return func(d *debugger, arguments string) error {
		words := strings.Fields(arguments)
		switch len(words) {
		case 0:
			return d.dumpSpaces(spaces)
		case 1:
			return d.dumpAt(words[0], 8, hexBytes)
		case 2:
			size, err := parseCount(words[1])
			if err != nil {
				return err
			}
			return d.dumpAt(words[0], size, hexBytes)
		}
		return errors.New("give an address with no space in it, and then a size")
	}
}

// dumpSpaces shows the objects in some address spaces: those that the kernel's arguments point to, and those that the
// program declares. For private memory it shows the variables of all frames.
func (d *debugger) dumpSpaces(spaces []string) error {
	if spaces[0] == "private" {
		return d.backtrace("full") // most of them have no address
	}
	stop, stack, err := d.stack()
	if err != nil {
		return err
	}
	depth := kernelDepth(stack)
	objects, err := variables(stop, depth, api.Arguments)
	if err != nil {
		return err
	}
	objects = slices.DeleteFunc(objects, func(argument api.Variable) bool {
		return argument.Address == 0 || !slices.ContainsFunc(strings.Fields(argument.Type), func(word string) bool {
			return slices.Contains(spaces, strings.TrimPrefix(word, "__"))
		})
	})
	scopeOfSpace := map[string]string{"global": api.Program, "local": api.LocalMemory}
	declared, err := variables(stop, depth, scopeOfSpace[spaces[0]])
	objects = append(objects, declared...)
	if err == nil && len(objects) == 0 {
		d.say("The kernel has no %s memory.", spaces[0])
	}
	for _, object := range objects {
		d.say("%s:", object.Name)
		read, err := d.dump(stop, object.Address, maxDumpBytes, hexBytes)
		d.printError(err)
		if read == maxDumpBytes {
			d.say("These are its first %d bytes.", read)
		}
	}
	return err
}
