// Package cpython reads the Python frames of the calling thread, in a host that runs on CPython.
//
// Bindings release the GIL around many calls of OpenCL, and taking it there could deadlock. So this package reads the
// interpreter's structures itself, as a sampling profiler does. That is safe for the calling thread, whose frames
// cannot change or go away before its call returns, and which keep their code objects alive.
package cpython

import (
	"fmt"
	"math/bits"
	"strings"
	"unsafe"

	"clinic/internal/core/finding"
)

// maxFrames is how many frames are read, from the innermost on.
const maxFrames = 32

// An Interpreter is the CPython of this process.
type Interpreter struct {
	symbols
	layout
	shift uintptr // of all fields of objects; see freeThreadedShift
}

// Find returns the process's interpreter, or nil. An error says why there is one whose frames cannot be read.
func Find() (*Interpreter, error) {
	number, _, _ := strings.Cut(version(), " ")
	if number == "" {
		return nil, nil
	}
	var minor int
	_, _ = fmt.Sscanf(number, "3.%d", &minor) // another major version leaves 0, which has no layout
	layout, known := layouts[minor]
	if !known {
		return nil, fmt.Errorf("clinic can read the stack of CPython 3.9 to 3.15, and this is %s", number)
	}
	python := &Interpreter{symbols: findSymbols(), layout: layout}
	switch {
	case python.field(python.codeType, typeField) != python.typeType && minor >= 13:
		python.shift = freeThreadedShift
	case python.field(python.codeType, baseSizeField) != layout.codeSize:
		return nil, fmt.Errorf("clinic cannot read the stack of this unusual build of CPython %s", number)
	}
	return python, nil
}

// Address returns an address in the interpreter's machine code.
func (p *Interpreter) Address() uintptr { return p.function }

// A Thread is the state of a thread in the interpreter. It is 0 for a thread that has never run Python.
type Thread uintptr

// CurrentThread returns the calling thread, to which the goroutine must be locked for as long as it uses the result.
func (p *Interpreter) CurrentThread() Thread { return Thread(threadState()) }

// Fingerprint returns a number that tells a thread's stack from any other. It is 0 if no Python code is running.
//
// Every call of OpenCL pays for this, so a frame is known by the addresses of its code and its instruction. But code
// may be freed, and other code may get its address. So the innermost frames, which place a finding, add their names.
func (p *Interpreter) Fingerprint(thread Thread) uint64 {
	const namedFrames = 6
	var sum uint64
	frame := p.innermostFrame(thread)
	for depth := 0; frame != 0 && depth < maxFrames; depth++ {
		identity := uint64(load[uintptr](frame + p.code))
		if depth < namedFrames {
			identity ^= p.hashOfNames(p.codeOf(frame))
		}
		sum = bits.RotateLeft64(sum, 7) + mix(identity, uint64(p.instructionOf(frame)))
		frame = load[uintptr](frame + p.caller)
	}
	return sum
}

// hashOfNames sums up the file, the name and the first line of a code object, which may be 0.
func (p *Interpreter) hashOfNames(code uintptr) uint64 {
	if code == 0 {
		return 0
	}
	firstLine := load[uint32](code + p.shift + p.firstLine)
	return mix(p.endOfString(p.field(code, p.file)), uint64(p.field(code, p.name))+uint64(firstLine)<<48)
}

// mix is the folded multiplication that wyhash is built on, with the first bits of the fractions of √2 and √3.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x6a09e667f3bcc908, b^0xbb67ae8584caa73b)
	return high ^ low
}

// endOfString returns a hash of the last 16 bytes of a str that is all ASCII, and of some bytes of any other.
func (p *Interpreter) endOfString(object uintptr) uint64 {
	if p.field(object, typeField) != p.stringType { // a subclass keeps its characters elsewhere
		return 0
	}
	length := p.field(object, lengthField)
	end := object + p.shift + p.characters + length
	return mix(load[uint64](end-16)+uint64(length), load[uint64](end-8))
}

// Stack returns a thread's frames, innermost first, with their functions, files, lines and columns.
func (p *Interpreter) Stack(thread Thread) finding.Stack {
	var stack finding.Stack
	frame := p.innermostFrame(thread)
	for depth := 0; frame != 0 && depth < maxFrames; depth++ {
		// The interpreter puts frames of its own between those of the program, and tracebacks leave them out.
		if found := p.describe(frame); found.Line > 0 && found.File != "<shim>" && found.File != "__init__" {
			stack = append(stack, found)
		}
		frame = load[uintptr](frame + p.caller)
	}
	return stack
}

func (p *Interpreter) describe(frame uintptr) finding.Frame {
	code := p.codeOf(frame)
	if code == 0 {
		return finding.Frame{}
	}
	found := finding.Frame{Function: stringAt(p.field(code, p.name)), File: stringAt(p.field(code, p.file))}
	found.Line, found.Column = positionAt(code, p.offsetOf(frame, code))
	return found
}

// codeOf returns the code object of a frame, or 0 if it has none.
func (p *Interpreter) codeOf(frame uintptr) uintptr {
	const tags = 3 // since 3.14, the lowest bits of a reference say how it is counted
	code := load[uintptr](frame+p.code) &^ tags
	if code == 0 || p.field(code, typeField) != p.codeType {
		return 0
	}
	return code
}

func (p *Interpreter) innermostFrame(thread Thread) uintptr {
	address := uintptr(thread)
	for _, offset := range p.toFrame {
		if address == 0 {
			break
		}
		address = load[uintptr](address + offset)
	}
	return address
}

func (p *Interpreter) instructionOf(frame uintptr) uintptr {
	if p.counts == inBytes || p.counts == inCodeUnits {
		return uintptr(load[int32](frame + p.instruction))
	}
	return load[uintptr](frame + p.instruction)
}

// offsetOf returns the offset in bytes of the instruction that a frame is running.
func (p *Interpreter) offsetOf(frame, code uintptr) int {
	switch p.counts {
	case inBytes:
		return int(p.instructionOf(frame))
	case inCodeUnits:
		return 2 * int(p.instructionOf(frame))
	case pointerInCode:
		return int(p.instructionOf(frame) - code - p.codeSize)
	default:
		return lastInstruction(frame)
	}
}

// field reads a word of an object.
func (p *Interpreter) field(object, offset uintptr) uintptr {
	return load[uintptr](object + p.shift + offset)
}

func load[T any](address uintptr) T { return **(**T)(unsafe.Pointer(&address)) }
