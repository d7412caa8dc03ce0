// Package hoststack remembers where the host program called OpenCL, and
// turns that into names and lines when a finding needs them.
//
// The work has three steps, of which only the first is paid for by every call. A Cache recognises a stack that it has
// seen before. Unwind finds the return addresses of a new one, from the unwind tables of the loaded modules.
// Call.Stack reads the modules' symbols and debug information, which it does only if a finding shows the stack.
//
// For a call that Python code has led to, a PythonCache takes the first step, and adds the frames of that code.
package hoststack

import (
	"slices"
	"sync"

	"clinic/internal/core/finding"
	"clinic/internal/sys/procmaps"
)

// A Call is one call of an OpenCL function, with the calls that led there. It implements finding.HostCall.
type Call struct {
	function string
	returns  []uintptr // innermost first

	python      finding.Stack // if Python code has led to the call
	interpreter uintptr       // an address in CPython's machine code, if so
	// fromPython has the calls that add Python's frames to this one, by their fingerprints. Only a PythonCache uses it.
	fromPython map[uint64]*Call

	once  sync.Once
	stack finding.Stack
}

// Function returns the name of the OpenCL function.
func (c *Call) Function() string { return c.function }

// Stack returns the host's frames, innermost first, without those of clinic and of the ICD loader.
func (c *Call) Stack() finding.Stack {
	c.once.Do(func() {
		code, _ := procmaps.Read() // if they cannot be read, findings have no frames of machine code
		if len(c.python) > 0 {
			c.stack = c.pythonStack(code)
		} else {
			c.stack = symbolize(c.returns, code)
		}
		// A loader that is linked statically has its frame in the host's own file.
		if len(c.stack) > 1 && c.stack[0].Function == c.function {
			c.stack = c.stack[1:]
		}
	})
	return slices.Clone(c.stack)
}
