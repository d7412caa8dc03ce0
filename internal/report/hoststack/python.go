package hoststack

import (
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/report/hoststack/cpython"
	"clinic/internal/sys/native"
	"clinic/internal/sys/procmaps"
)

// A PythonCache is a Cache for the calls that Python code has led to. Such a call has the frames of the extension
// module that made it, and then those of Python, which take the place of the interpreter's own and of all that lie
// beyond. It is not safe for concurrent use.
type PythonCache struct {
	interpreter *cpython.Interpreter
	extensions  Cache // for the frames up to the interpreter's first
	calls       map[pythonKey]*Call
}

type pythonKey struct {
	extension   *Call
	fingerprint uint64
}

// maxPythonCalls bounds a PythonCache, which starts afresh when it is full.
const maxPythonCalls = 1 << 14

// NewPythonCache returns nil unless the process runs CPython. An error says why its frames cannot be read.
func NewPythonCache() (*PythonCache, error) {
	interpreter, err := cpython.Find()
	if interpreter == nil {
		return nil, err
	}
	return &PythonCache{interpreter: interpreter, calls: map[pythonKey]*Call{}}, nil
}

// Call returns the call that the current thread is making, or nil if that thread runs no Python.
// It also reports whether the call is the first from its place.
func (c *PythonCache) Call(origin Origin, function string) (call *Call, isNew bool) {
	thread := c.interpreter.CurrentThread()
	key := pythonKey{fingerprint: c.interpreter.Fingerprint(thread)}
	if key.fingerprint == 0 {
		return nil, false
	}
	key.extension = c.extensions.Find(origin)
	if key.extension == nil {
		key.extension = c.extensions.Add(origin, function, c.upToInterpreter(Unwind(origin)))
	}
	if known := c.calls[key]; known != nil {
		return known, false
	}
	if len(c.calls) == maxPythonCalls {
		clear(c.calls)
	}
	call = &Call{function: function, returns: key.extension.returns, python: c.interpreter.Stack(thread)}
	call.interpreter = c.interpreter.Address()
	c.calls[key] = call
	return call, true
}

// upToInterpreter cuts a stack after its first frame in the interpreter's module.
func (c *PythonCache) upToInterpreter(stack []Return) []Return {
	interpreter, _ := native.FindUnwindTable(c.interpreter.Address())
	for i, frame := range stack {
		if module, _ := native.FindUnwindTable(frame.Address & addressMask); module == interpreter {
			return stack[:i+1]
		}
	}
	return stack
}

// pythonStack is Call.Stack for a call that has Python frames.
func (c *Call) pythonStack(code procmaps.Mappings) finding.Stack {
	interpreter, _ := code.At(uint64(c.interpreter))
	inInterpreter := func(address uintptr) bool {
		in, _ := code.At(uint64(address))
		return in.Name == interpreter.Name
	}
	stack := symbolize(slices.DeleteFunc(slices.Clone(c.returns), inInterpreter), code)
	for _, frame := range c.python {
		frame.Module = interpreter.Name
		frame.Python = cpython.Classify(frame)
		stack = append(stack, frame)
	}
	return stack
}
