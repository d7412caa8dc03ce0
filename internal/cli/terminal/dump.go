package terminal

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"clinic/internal/tool/debug/api"
)

// dumpArguments matches what follows "dump": the kind, the file, which may be in quotes, and the rest.
var dumpArguments = regexp.MustCompile(`^(?:binary\s+)?(value|memory)\s+("[^"]+"|\S+)\s+(.+)$`)

func (d *debugger) dumpToFile(arguments string) error {
	match := dumpArguments.FindStringSubmatch(arguments)
	if match == nil {
		return errors.New("write 'dump value FILE EXPRESSION' or 'dump memory FILE START END'; " +
			"the file is always binary")
	}
	read := d.readValue
	if match[1] == "memory" {
		read = d.readRange
	}
	memory, err := read(match[3])
	if err != nil {
		return err
	}
	path := strings.Trim(match[2], `"`)
	if err := os.WriteFile(path, memory.Bytes, 0o666); err != nil { //nolint:gosec // the user's umask decides
		return err
	}
	if slices.Contains(memory.Uninitialised, true) {
		d.say("Wrote %d bytes to %s. Some of them are uninitialised.", len(memory.Bytes), path)
	} else {
		d.say("Wrote %d bytes to %s.", len(memory.Bytes), path)
	}
	return nil
}

func (d *debugger) readValue(text string) (api.Memory, error) {
	stop, expression, err := d.expression(text)
	if err != nil {
		return api.Memory{}, err
	}
	return stop.Service.ReadValue(expression)
}

// readRange reads the memory from one address up to another. As in GDB, the first has no space in it.
func (d *debugger) readRange(addresses string) (none api.Memory, _ error) {
	first, last, _ := strings.Cut(addresses, " ")
	_, start, err := d.address(first)
	if err != nil {
		return none, err
	}
	stop, end, err := d.address(strings.TrimSpace(last))
	if err != nil {
		return none, err
	}
	if end <= start {
		return none, errors.New("the second address must lie after the first")
	}
	memory, err := stop.Service.ReadMemory(api.MemoryRequest{Item: stop.Item.Global, Address: start, Size: end - start})
	if err == nil && uint64(len(memory.Bytes)) < end-start {
		err = fmt.Errorf("the object ends %d bytes after the first address", len(memory.Bytes))
	}
	return memory, err
}
