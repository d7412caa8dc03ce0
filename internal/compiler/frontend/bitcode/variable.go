package bitcode

import (
	"encoding/binary"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// maxVariableSize bounds the total size of the variables that have initial contents, since the IR holds every byte of
// those.
const maxVariableSize = 1 << 30

// variable returns the object of a variable at program scope, or of a __local one.
func (m *importer) variable(source llvm.Value) *ir.Object {
	if o := m.variables[source]; o != nil {
		return o
	}
	if source.IsDeclaration() {
		m.refuse("the variable '%s' is declared but not defined", source.Name())
	}
	t := source.ContentType()
	o := &ir.Object{Space: m.space(source), Size: m.layout.Size(t), Align: max(source.Alignment(), 1)}
	m.variables[source] = o
	if o.Space == ir.Private { // libclc has a flag at program scope in this address space
		o.Space = ir.Constant
	}
	if description := source.Attached(m.debug).Operand(0); !description.IsNil() {
		o.Name = description.Operand(variableName).Text()
		o.Type = m.describe(description.Operand(variableType))
		o.Pos = m.position(source)
	} else {
		o.Type = m.infer(t)
	}
	if o.Space != ir.Local {
		if o.Size > maxVariableSize {
			m.refuse("the variable '%s' has %d bytes, and the limit is %d", o.Name, o.Size, maxVariableSize)
		}
		m.variableBytes += o.Size
		if m.variableBytes > maxVariableSize {
			m.refuse("with '%s', the program's variables have %d bytes, and the limit is %d",
				o.Name, m.variableBytes, maxVariableSize)
		}
		o.Data = make([]byte, o.Size)
		m.initialise(o, 0, source.Initializer())
	}
	return o
}

// globalSize returns the total size of the program's __global variables.
func (m *importer) globalSize() (size uint64) {
	for v := range m.module.Variables() {
		if !v.IsDeclaration() && m.spaces[v.Type().AddressSpace()] == ir.Global {
			size += m.layout.Size(v.ContentType())
		}
	}
	return size
}

// exportedVariables returns the __global variables that the host may read and write, by their symbols. Those are the
// ones that any kernel uses. A runtime of SYCL writes to the others too, so in SPIR-V they all count.
func (m *importer) exportedVariables() map[string]*ir.Object {
	exported := map[string]*ir.Object{}
	for v := range m.module.Variables() {
		isGlobal := !v.IsDeclaration() && m.spaces[v.Type().AddressSpace()] == ir.Global
		if isGlobal && (m.variables[v] != nil || m.isFromSPIRV()) {
			exported[v.Name()] = m.variable(v)
		}
	}
	return exported
}

// exposeVariables makes a kernel take the address of each of the program's variables. One kernel may leave a pointer to
// a variable in memory, and another can follow it only if the variable is among its own objects. That needs a __global
// variable to hold the pointer, so nothing is done for a program that has none.
func (m *importer) exposeVariables(entry *ir.Function) {
	if m.globalSize() == 0 {
		return
	}
	entry.Before(entry.Blocks[0].Values[0], func(b *ir.Builder) {
		for v := range m.module.Variables() {
			if o := m.variables[v]; o != nil && o.Space != ir.Local {
				emit.Bits(b, b.EmitAux(ir.Addr, ir.Ptr, o))
			}
		}
	})
}

// initialise writes a constant into an object's initial contents.
func (m *importer) initialise(o *ir.Object, at uint64, constant llvm.Value) {
	t := constant.Type()
	switch kind := constant.Kind(); {
	case constant.IsUndefined() || constant.IsZero():
	case kind == llvm.IntegerValue || kind == llvm.RealValue:
		m.scalarType(t) // refuses odd widths
		copy(o.Data[at:at+m.layout.Size(t)], binary.LittleEndian.AppendUint64(nil, constant.Bits()))
	case constant.Operation() == llvm.OpIntToPtr,
		constant.Operation() == llvm.OpPtrToInt && m.layout.Size(t) == ir.Ptr.Size():
		m.initialise(o, at, constant.Operand(0))
	case t.Kind() == llvm.PointerKind:
		target, offset := m.locate(constant)
		if target == nil {
			m.refuse("the initial value of '%s' is not supported: %v", o.Name, constant)
		}
		o.Links = append(o.Links, ir.Link{At: at, Target: target, Offset: offset})
	case kind == llvm.ExpressionValue:
		m.refuse("the initial value of '%s' is not supported: %v", o.Name, constant)
	default:
		for i := range t.PartCount() {
			m.initialise(o, at+m.layout.Offset(t, i), constant.Part(i))
		}
	}
}

// locate returns the variable and the offset to which a constant pointer points. The object is nil for any other
// pointer.
func (m *importer) locate(pointer llvm.Value) (*ir.Object, uint64) {
	switch kind := pointer.Kind(); {
	case kind == llvm.VariableValue:
		return m.variable(pointer), 0
	case kind == llvm.FunctionValue:
		m.refuse(noFunctionPointers)
	case kind != llvm.ExpressionValue:
		return nil, 0
	}
	switch pointer.Operation() {
	case llvm.OpAddrSpaceCast, llvm.OpBitCast:
		return m.locate(pointer.Operand(0))
	case llvm.OpGetElementPtr:
		o, offset := m.locate(pointer.Operand(0))
		for step := range m.steps(pointer) {
			if step.index.Kind() != llvm.IntegerValue {
				return nil, 0
			}
			offset += step.offset + step.stride*uint64(m.laneType(step.index.Type()).Signed(step.index.Bits()))
		}
		return o, offset
	default:
		return nil, 0
	}
}
