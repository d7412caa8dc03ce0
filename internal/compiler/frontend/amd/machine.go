// Package amd has what the front ends for AMD IL and for VLIW listings share: a model of the GPU, and the
// conventions by which AMD's OpenCL runtime passes it a launch.
//
// The GPU has registers of four untyped 32-bit lanes, and 32-bit addresses. Its memories have AMD's names. A UAV
// (unordered access view) is global memory, LDS (local data share) is local memory, and GDS (global data share) is
// a small memory that all work-groups share. A constant buffer is an array of slots of four lanes. The runtime
// describes the launch in the constant buffer cb0, and passes the kernel's arguments in cb1.
//
// A program is translated twice. The first translation is only analysed, in the survey, for two things that the
// text does not say: which results nothing uses, and which argument each address was derived from. The second
// translation uses the answers, and becomes the kernel.
package amd

import (
	"fmt"
	"math"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
)

// Lanes is the number of 32-bit lanes in a register, and LaneNames has a letter for each.
const (
	Lanes     = 4
	LaneNames = "xyzw"
)

const (
	wordSize = 4
	slotSize = Lanes * wordSize
	// maxValues bounds a kernel with its calls expanded.
	maxValues = 2 << 20
)

var (
	wordType = ir.NumberType("uint")
	slotType = &ir.DataType{Kind: ir.VectorData, Name: "uint4", Size: slotSize, Element: wordType, Count: Lanes}
)

// A Machine emits one kernel. Its values are words, of type I32, unless a method says otherwise.
type Machine struct {
	*ir.Builder
	program *Program

	entry     ir.Builder // for the entry block, which takes what must come before every instruction
	addresses map[*ir.Object]*ir.Value
	named     map[string]*ir.Object
	arguments []*argument
	builtins  []*ir.Function // the declarations of the built-in functions that the kernel calls

	survey *survey
	second bool // this is the second translation, so the survey is complete
	// The numbers of steps and of addresses emitted so far. Both translations emit them in the same order, so these
	// are indexes into the survey.
	steps, accesses int
}

// Translate returns the module of the kernel that body emits. It calls body twice.
func Translate(p *Program, body func(*Machine)) (module *ir.Module, err error) {
	defer fault.Refused(&err)
	s := &survey{slots: map[*ir.Value]place{}}
	first := &Machine{program: p, survey: s}
	first.translate(body)
	s.complete(first.Func)
	arguments := p.chooseArguments(s)
	s.trace(first.Func, arguments)

	m := &Machine{program: p, survey: s, second: true, arguments: arguments}
	m.translate(body)
	k := &ir.Kernel{Signature: p.Signature, Entry: m.Func}
	for _, a := range arguments {
		k.Params = append(k.Params, a.Param)
	}
	return &ir.Module{Kernels: []*ir.Kernel{k}, Functions: append(m.builtins, m.Func)}, nil
}

func (m *Machine) translate(body func(*Machine)) {
	f := &ir.Function{Name: m.program.Signature.Name}
	m.entry = ir.Builder{Func: f, Block: f.NewBlock()}
	start := f.NewBlock()
	m.Builder = &ir.Builder{Func: f, Block: start}
	m.addresses = map[*ir.Object]*ir.Value{}
	m.named = map[string]*ir.Object{}
	for _, a := range m.arguments {
		m.address(a.Object)
	}
	body(m)
	m.Emit(ir.Return, ir.Void)
	m.entry.Jump(start)
	f.Sort()
}

// Refuse ends the parsing or the translation of a program, with a message for the build log.
func Refuse(at *ir.Pos, format string, args ...any) {
	fault.Refuse(ir.Errorf(at, format, args...))
}

// Quote spells a piece of a program in a message.
func Quote(text string) string { return fmt.Sprintf("'%.60s'", text) }

// Refuse refuses the current instruction.
func (m *Machine) Refuse(format string, args ...any) { Refuse(m.Pos, format, args...) }

// At starts an instruction at a position in the text. It refuses a kernel that has grown too large.
func (m *Machine) At(pos ir.Pos) {
	m.Pos = &pos
	if m.Func.ValueCount() > maxValues {
		m.Refuse("the kernel has more than %d operations once its calls are expanded", maxValues)
	}
}

// Word returns a constant.
func (m *Machine) Word(bits uint32) *ir.Value { return m.Const(ir.I32, uint64(bits)) }

// Selector returns what the selector 0 or 1 stands for: zero, or the float 1.0.
func (m *Machine) Selector(selector byte) *ir.Value {
	return m.Word(math.Float32bits(float32(selector - '0')))
}

// address returns a pointer to an object. The pointer is made once, in the entry block.
func (m *Machine) address(o *ir.Object) *ir.Value {
	if m.addresses[o] == nil {
		if o.Space == ir.Private {
			m.entry.EmitAux(ir.Begin, ir.Void, o)
		}
		m.addresses[o] = m.entry.EmitAux(ir.Addr, ir.Ptr, o)
	}
	return m.addresses[o]
}

// object returns the object with the model's name, and makes it from the model on first use.
func (m *Machine) object(model ir.Object) *ir.Object {
	if m.named[model.Name] == nil {
		model.Align = slotSize
		m.named[model.Name] = &model
	}
	return m.named[model.Name]
}

func arrayOf(element *ir.DataType, size uint64) *ir.DataType {
	return &ir.DataType{Kind: ir.ArrayData, Size: size, Element: element, Count: size / element.Size}
}

func (m *Machine) lane(register string, lane int, mode ir.Mode) *ir.Value {
	o := m.object(ir.Object{
		Name: register, Title: "register " + register, Space: ir.Private, Size: slotSize, Type: slotType,
	})
	extent := ir.Extent{Size: wordSize, Align: wordSize, Mode: mode}
	return m.EmitAux(ir.Access, ir.Ptr, extent, m.Offset(m.address(o), uint64(lane)*wordSize))
}

// Read returns a lane of a register.
func (m *Machine) Read(register string, lane int) *ir.Value {
	return m.Emit(ir.Load, ir.I32, m.lane(register, lane, ir.Reads))
}

// Write sets a lane of a register.
func (m *Machine) Write(register string, lane int, word *ir.Value) {
	m.Emit(ir.Store, ir.Void, m.lane(register, lane, ir.Writes), word)
}

// Step emits a computation with one result. If the survey shows that nothing uses the result, its position is
// marked as unused, and whatever the checks find in it is only a warning.
func (m *Machine) Step(compute func() *ir.Value) (result *ir.Value) {
	step := m.steps
	m.steps++
	m.unusedIf(m.isUnused(step), func() { result = compute() })
	m.noteResults(result)
	return result
}

func (m *Machine) isUnused(step int) bool { return m.second && !m.survey.used[step] }

// noteResults records the results of the latest steps for the survey. Steps do not nest, so they arrive in order.
func (m *Machine) noteResults(results ...*ir.Value) {
	if !m.second {
		m.survey.results = append(m.survey.results, results...)
	}
}

// unusedIf calls emit, with the current position marked as unused if unused is true.
func (m *Machine) unusedIf(unused bool, emit func()) {
	pos := m.Pos
	if unused {
		marked := *pos
		marked.Unused = true
		m.Pos = &marked
	}
	emit()
	m.Pos = pos
}

// Leave ends the block with a jump. What follows is never reached.
func (m *Machine) Leave(to *ir.Block) {
	m.Jump(to)
	m.Block = m.Func.NewBlock()
}

// LeaveIf jumps to a block if the condition holds, and otherwise goes on in a new block.
func (m *Machine) LeaveIf(condition *ir.Value, to *ir.Block) {
	next := m.Func.NewBlock()
	m.Branch(condition, to, next)
	m.Block = next
}

// Enter jumps to a block, and goes on emitting there.
func (m *Machine) Enter(block *ir.Block) {
	m.Jump(block)
	m.Block = block
}

// Barrier emits a barrier for the work-group. flags combines ir.FenceLocal and ir.FenceGlobal.
func (m *Machine) Barrier(flags uint32) { m.EmitInt(ir.Barrier, ir.Void, ir.InAnyRound, m.Word(flags)) }

// Fence orders a work-item's own accesses.
func (m *Machine) Fence(flags uint32, order ir.Order) {
	m.EmitAux(ir.Fence, ir.Void, ir.Atomicity{Order: order}, m.Word(flags))
}
