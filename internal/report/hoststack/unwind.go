package hoststack

import "runtime"

// maxFrames is how many of the host's frames are kept.
const maxFrames = 32

// Unwind returns the return addresses on the current thread's stack, innermost first, from that of the origin on.
//
// It follows the modules' unwind tables, as libgcc's _Unwind_Backtrace does. But that one trusts the tables and the
// stack: it faults or aborts where a host switches stacks (Wine, coroutines), has hand-written assembly with wrong
// tables, or has overwritten a frame. This one checks every read, and ends the stack at what it cannot follow.
func Unwind(origin Origin) []Return { return unwindIn(origin, memoryOf(origin)) }

// FromCopy returns the place at which a thread once was, given its registers and a copy of its stack from the stack
// pointer upwards. The origin's own function is the first frame.
func FromCopy(function string, origin Origin, stack []byte) *Call {
	call := &Call{function: function, returns: []uintptr{origin.PC}}
	if len(stack) == 0 {
		return call
	}
	for _, frame := range unwindIn(origin, memory{start: origin.StackPointer, copied: stack}) {
		call.returns = append(call.returns, frame.Address&addressMask)
	}
	return call
}

func unwindIn(origin Origin, memory memory) []Return {
	f := frame{memory: &memory, pc: origin.PC - 1} // from the instruction after the call into the call
	f.registers[stackPointer] = register{origin.StackPointer, true}
	f.registers[framePointer] = register{origin.FramePointer, true}
	var stack []Return
	for len(stack) < maxFrames {
		found, ok := f.leave()
		if !ok {
			break
		}
		stack = append(stack, found)
	}
	return stack
}

// stackPointer and framePointer are those registers' numbers in DWARF. addressMask leaves out the signature
// that an Arm processor may put in a return address.
var stackPointer, framePointer, addressMask = func() (int, int, uintptr) {
	if runtime.GOARCH == "arm64" {
		return 31, 29, 1<<48 - 1
	}
	return 7, 6, ^uintptr(0)
}()

type register struct {
	value uintptr
	known bool
}

// A frame is the state of one function in progress.
type frame struct {
	memory    *memory
	pc        uintptr
	registers [registerCount]register
}

// leave turns the frame into its caller's, and returns the address at which that goes on.
func (f *frame) leave() (found Return, ok bool) {
	d, ok := describe(f.pc)
	if !ok || d.returnRegister >= registerCount {
		return found, false
	}
	row, ok := d.rowAt(f.pc)
	if !ok {
		return found, false
	}
	cfa := f.plus(row.cfaRegister, row.cfaOffset)
	if row.cfaExpression.more() {
		cfa = f.evaluate(row.cfaExpression, register{})
	}
	if !cfa.known {
		return found, false
	}

	caller := f.registers
	for number, rule := range &row.registers {
		if rule.kind != unchanged {
			caller[number] = f.load(f.slot(rule, cfa.value))
		}
	}
	caller[stackPointer] = cfa
	slot := f.slot(row.registers[d.returnRegister], cfa.value)
	address := f.load(slot)
	if !address.known {
		return found, false
	}

	f.registers = caller
	f.pc = address.value & addressMask
	if !d.signalFrame {
		f.pc--
	}
	return Return{Address: address.value, Slot: slot.value}, true
}

// slot returns the address at which a rule says that a register is stored.
func (f *frame) slot(r rule, cfa uintptr) register {
	switch r.kind {
	case atOffset:
		return register{cfa + r.offset, true}
	case atExpression:
		return f.evaluate(r.expression, register{cfa, true})
	default:
		return register{}
	}
}

func (f *frame) load(address register) (loaded register) {
	if address.known {
		loaded.value, loaded.known = f.memory.word(address.value)
	}
	return loaded
}

func (f *frame) plus(number, offset uintptr) register {
	if number >= registerCount {
		return register{}
	}
	return register{f.registers[number].value + offset, f.registers[number].known}
}

// evaluate runs a DWARF expression. It knows the operations that describe signal frames and realigned stacks,
// which need only one value at a time.
func (f *frame) evaluate(c cursor, value register) register {
	const opDeref, opPlusConstant, opFirstRegister, opLastRegister = 0x06, 0x23, 0x70, 0x8f
	for c.more() {
		switch operation := c.byte(); {
		case operation == opDeref:
			value = f.load(value)
		case operation == opPlusConstant:
			value.value += c.uleb()
		case opFirstRegister <= operation && operation <= opLastRegister:
			value = f.plus(uintptr(operation-opFirstRegister), c.sleb())
		default:
			c.failed = true
		}
	}
	value.known = value.known && !c.failed
	return value
}
