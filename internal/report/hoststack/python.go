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
	calls       int   // how many have been made from those
}

// maxPythonCalls bounds a PythonCache, which starts afresh when it is full.
const maxPythonCalls = 1 << 14

// NewPythonCache returns nil unless the process runs CPython. An error says why its frames cannot be read.
func NewPythonCache() (*PythonCache, error) {
	interpreter, err := cpython.Find()
	if interpreter == nil {
		return nil, err
	}
	return &PythonCache{interpreter: interpreter}, nil
}

// Call returns the call that the current thread is making, or nil if that thread runs no Python.
// It also reports whether the call is the first from its place.
func (c *PythonCache) Call(origin Origin, function string) (call *Call, isNew bool) {
	thread := c.interpreter.CurrentThread()
	fingerprint := c.interpreter.Fingerprint(thread)
	if fingerprint == 0 {
		return nil, false
	}
	if c.calls == maxPythonCalls {
		*c = PythonCache{interpreter: c.interpreter}
	}
	extension := c.extensions.Find(origin)
	if extension == nil {
		extension = c.extensions.Add(origin, function, c.upToInterpreter(Unwind(origin)))
		extension.fromPython = map[uint64]*Call{}
	}
	if known := extension.fromPython[fingerprint]; known != nil {
		return known, false
	}
	call = &Call{function: function, returns: extension.returns, python: c.interpreter.Stack(thread)}
	call.interpreter = c.interpreter.Address()
	extension.fromPython[fingerprint] = call
	c.calls++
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
