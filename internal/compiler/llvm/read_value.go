package llvm

/*
#include <llvm-c/Core.h>
*/
import "C"

import (
	"iter"
	"unsafe"
)

// A ValueKind classifies values.
type ValueKind int

// The kinds of value that a reader tells apart.
const (
	InstructionValue ValueKind = C.LLVMInstructionValueKind
	FunctionValue    ValueKind = C.LLVMFunctionValueKind
	VariableValue    ValueKind = C.LLVMGlobalVariableValueKind
	ExpressionValue  ValueKind = C.LLVMConstantExprValueKind
	IntegerValue     ValueKind = C.LLVMConstantIntValueKind
	RealValue        ValueKind = C.LLVMConstantFPValueKind
)

// Kind classifies the value.
func (v Value) Kind() ValueKind { return ValueKind(C.LLVMGetValueKind(v.c)) }

// Name returns the value's name, which may be empty.
func (v Value) Name() string {
	var length C.size_t
	name := C.LLVMGetValueName2(v.c, &length)
	return C.GoStringN(name, C.int(length))
}

// Operand returns operand i of an instruction or a constant expression.
func (v Value) Operand(i int) Value { return Value{C.LLVMGetOperand(v.c, C.unsigned(i))} }

// OperandCount returns the number of operands.
func (v Value) OperandCount() int { return int(C.LLVMGetNumOperands(v.c)) }

// Users visits what has v as an operand, once for each use.
func (v Value) Users() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for use := C.LLVMGetFirstUse(v.c); use != nil && yield(Value{C.LLVMGetUser(use)}); {
			use = C.LLVMGetNextUse(use)
		}
	}
}

// IsUndefined reports whether v is undef or poison.
func (v Value) IsUndefined() bool { return C.LLVMIsUndef(v.c) != 0 }

// IsZero reports whether v is a constant with no bit set.
func (v Value) IsZero() bool { return C.LLVMIsNull(v.c) != 0 }

// Bits returns the bits of a constant integer or floating-point number.
func (v Value) Bits() uint64 {
	if v.Kind() == RealValue {
		t := v.Type()
		width := map[TypeKind]C.unsigned{HalfKind: 16, FloatKind: 32, DoubleKind: 64}[t.Kind()]
		v.c = C.LLVMConstBitCast(v.c, C.LLVMIntTypeInContext(C.LLVMGetTypeContext(t.c), width))
	}
	return uint64(C.LLVMConstIntGetZExtValue(v.c))
}

// Part returns member or element i of a constant struct, array or vector; nil if v is an expression.
func (v Value) Part(i int) Value { return Value{C.LLVMGetAggregateElement(v.c, C.unsigned(i))} }

// IsDeclaration reports whether a function or variable is defined elsewhere.
func (v Value) IsDeclaration() bool { return C.LLVMIsDeclaration(v.c) != 0 }

// IsInternal reports whether a function or variable is hidden from other modules.
func (v Value) IsInternal() bool { return C.LLVMGetLinkage(v.c) == C.LLVMInternalLinkage }

// IsKernel reports whether a function is an OpenCL kernel.
func (v Value) IsKernel() bool { return C.LLVMGetFunctionCallConv(v.c) == C.LLVMSPIRKERNELCallConv }

// ContentType returns the type of a variable's contents, or of a function.
func (v Value) ContentType() Type { return Type{C.LLVMGlobalGetValueType(v.c)} }

// Initializer returns a variable's first contents.
func (v Value) Initializer() Value { return Value{C.LLVMGetInitializer(v.c)} }

// Alignment returns the alignment of a variable, alloca, load or store.
func (v Value) Alignment() uint64 { return uint64(C.LLVMGetAlignment(v.c)) }

// Parameters returns a function's parameters.
func (v Value) Parameters() []Value {
	parameters := make([]Value, C.LLVMCountParams(v.c))
	C.LLVMGetParams(v.c, (*C.LLVMValueRef)(unsafe.Pointer(unsafe.SliceData(parameters))))
	return parameters
}

func attributeKindNamed(name string) C.unsigned {
	return C.LLVMGetEnumAttributeKindForName(cString(name), C.size_t(len(name)))
}

// StringAttribute returns the value of a function's attribute, or "" if it has none of that name.
func (v Value) StringAttribute(name string) string {
	attribute := C.LLVMGetStringAttributeAtIndex(v.c, ^C.LLVMAttributeIndex(0), cString(name), C.unsigned(len(name)))
	if attribute == nil {
		return ""
	}
	var length C.unsigned
	text := C.LLVMGetStringAttributeValue(attribute, &length)
	return C.GoStringN(text, C.int(length))
}

// ByValueType returns the type that a function's parameter i points to if the callee gets a copy of it, or nil.
func (v Value) ByValueType(i int) Type {
	attribute := C.LLVMGetEnumAttributeAtIndex(v.c, C.LLVMAttributeIndex(i+1), attributeKindNamed("byval"))
	if attribute == nil {
		return Type{}
	}
	return Type{C.LLVMGetTypeAttributeValue(attribute)}
}

// ParameterAlignment returns the alignment promised for pointer i of a function or a call.
func (v Value) ParameterAlignment(i int) uint64 {
	var attribute C.LLVMAttributeRef
	if index, kind := C.LLVMAttributeIndex(i+1), attributeKindNamed("align"); v.Kind() == FunctionValue {
		attribute = C.LLVMGetEnumAttributeAtIndex(v.c, index, kind)
	} else {
		attribute = C.LLVMGetCallSiteEnumAttribute(v.c, index, kind)
	}
	if attribute == nil {
		return 1
	}
	return uint64(C.LLVMGetEnumAttributeValue(attribute))
}

// Blocks visits a function's blocks, the entry first.
func (v Value) Blocks() iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for b := C.LLVMGetFirstBasicBlock(v.c); b != nil && yield(Block{b}); {
			b = C.LLVMGetNextBasicBlock(b)
		}
	}
}

// EntryBlock returns a function's first block.
func (v Value) EntryBlock() Block { return Block{C.LLVMGetEntryBasicBlock(v.c)} }

// First returns the block's first instruction.
func (b Block) First() Value { return Value{C.LLVMGetFirstInstruction(b.c)} }

// Last returns the block's terminator.
func (b Block) Last() Value { return Value{C.LLVMGetLastInstruction(b.c)} }

// Instructions visits the block's instructions.
func (b Block) Instructions() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v := b.First(); !v.IsNil() && yield(v); {
			v = v.Next()
		}
	}
}
