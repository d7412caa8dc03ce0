package llvm

/*
#include <llvm-c/Core.h>
*/
import "C"

import "unsafe"

// A Builder appends instructions to a block. It folds those whose operands are constants.
type Builder struct {
	c       C.LLVMBuilderRef
	context Context
	module  Module
}

var noName = cString("")

// NewBuilder returns a builder for the functions of a module.
func (c Context) NewBuilder(m Module) Builder {
	return Builder{C.LLVMCreateBuilderInContext(c.c), c, m}
}

// Dispose frees the builder.
func (b Builder) Dispose() { C.LLVMDisposeBuilder(b.c) }

// MoveTo puts the builder at the end of a block.
func (b Builder) MoveTo(block Block) { C.LLVMPositionBuilderAtEnd(b.c, block.c) }

// MoveBefore makes the builder insert just before an instruction.
func (b Builder) MoveBefore(instruction Value) { C.LLVMPositionBuilderBefore(b.c, instruction.c) }

// Block returns the block that the builder is in.
func (b Builder) Block() Block { return Block{C.LLVMGetInsertBlock(b.c)} }

// Binary applies an operation to two operands.
func (b Builder) Binary(op Operation, x, y Value) Value {
	return Value{C.LLVMBuildBinOp(b.c, C.LLVMOpcode(op), x.c, y.c, noName)}
}

// Not inverts the bits of x.
func (b Builder) Not(x Value) Value { return Value{C.LLVMBuildNot(b.c, x.c, noName)} }

// FNeg changes the sign of x.
func (b Builder) FNeg(x Value) Value { return Value{C.LLVMBuildFNeg(b.c, x.c, noName)} }

// Cast converts x, unless it has the type already.
func (b Builder) Cast(op Operation, x Value, to Type) Value {
	return Value{C.LLVMBuildCast(b.c, C.LLVMOpcode(op), x.c, to.c, noName)}
}

// Resize truncates an integer, or extends it with zeros.
func (b Builder) Resize(x Value, to Type) Value {
	return Value{C.LLVMBuildIntCast2(b.c, x.c, to.c, 0, noName)}
}

// Compare compares integers.
func (b Builder) Compare(test IntegerTest, x, y Value) Value {
	return Value{C.LLVMBuildICmp(b.c, C.LLVMIntPredicate(test), x.c, y.c, noName)}
}

// CompareReal compares floating-point numbers.
func (b Builder) CompareReal(test RealTest, x, y Value) Value {
	return Value{C.LLVMBuildFCmp(b.c, C.LLVMRealPredicate(test), x.c, y.c, noName)}
}

// Select chooses between two values.
func (b Builder) Select(condition, yes, no Value) Value {
	return Value{C.LLVMBuildSelect(b.c, condition.c, yes.c, no.c, noName)}
}

// Extract returns one lane of a vector.
func (b Builder) Extract(vector, lane Value) Value {
	return Value{C.LLVMBuildExtractElement(b.c, vector.c, lane.c, noName)}
}

// Insert returns a vector with one lane replaced.
func (b Builder) Insert(vector, element, lane Value) Value {
	return Value{C.LLVMBuildInsertElement(b.c, vector.c, element.c, lane.c, noName)}
}

// Shuffle picks lanes from x followed by y. A negative pick leaves its lane undefined.
func (b Builder) Shuffle(x, y Value, picks []int) Value {
	index := b.context.Int(32)
	mask := make([]Value, len(picks))
	for i, pick := range picks {
		if pick < 0 {
			mask[i] = ConstPoison(index)
		} else {
			mask[i] = ConstInt(index, uint64(pick))
		}
	}
	return Value{C.LLVMBuildShuffleVector(b.c, x.c, y.c, ConstVector(mask).c, noName)}
}

// Splat returns a vector with x in every lane.
func (b Builder) Splat(x Value, lanes int) Value {
	index, poison := b.context.Int(32), ConstPoison(x.Type().Vector(lanes))
	first := b.Insert(poison, x, ConstZero(index))
	return Value{C.LLVMBuildShuffleVector(b.c, first.c, poison.c, ConstZero(index.Vector(lanes)).c, noName)}
}

// Alloca makes room on the stack.
func (b Builder) Alloca(t Type, align uint64) Value {
	return aligned(C.LLVMBuildAlloca(b.c, t.c, noName), align)
}

func aligned(instruction C.LLVMValueRef, align uint64) Value {
	C.LLVMSetAlignment(instruction, C.uint(align))
	return Value{instruction}
}

// Index advances a pointer, or a vector of them, by a signed number of elements.
func (b Builder) Index(element Type, pointer, index Value) Value {
	return Value{C.LLVMBuildGEP2(b.c, element.c, pointer.c, &index.c, 1, noName)}
}

// Load reads memory of any alignment.
func (b Builder) Load(t Type, pointer Value) Value {
	return aligned(C.LLVMBuildLoad2(b.c, t.c, pointer.c, noName), 1)
}

// LoadVolatile is a Load that is neither moved nor merged.
func (b Builder) LoadVolatile(t Type, pointer Value) Value {
	load := b.Load(t, pointer)
	C.LLVMSetVolatile(load.c, 1)
	return load
}

// Store writes memory of any alignment.
func (b Builder) Store(pointer, x Value) { aligned(C.LLVMBuildStore(b.c, x.c, pointer.c), 1) }

// An AtomicOperation is what an atomicrmw does.
type AtomicOperation int

// The atomic operations on integers.
const (
	AtomicExchange AtomicOperation = C.LLVMAtomicRMWBinOpXchg
	AtomicAdd      AtomicOperation = C.LLVMAtomicRMWBinOpAdd
	AtomicSub      AtomicOperation = C.LLVMAtomicRMWBinOpSub
	AtomicAnd      AtomicOperation = C.LLVMAtomicRMWBinOpAnd
	AtomicOr       AtomicOperation = C.LLVMAtomicRMWBinOpOr
	AtomicXor      AtomicOperation = C.LLVMAtomicRMWBinOpXor
	AtomicSMin     AtomicOperation = C.LLVMAtomicRMWBinOpMin
	AtomicSMax     AtomicOperation = C.LLVMAtomicRMWBinOpMax
	AtomicUMin     AtomicOperation = C.LLVMAtomicRMWBinOpUMin
	AtomicUMax     AtomicOperation = C.LLVMAtomicRMWBinOpUMax
)

const consistent = C.LLVMAtomicOrderingSequentiallyConsistent

// Atomic updates memory and returns the old value.
func (b Builder) Atomic(op AtomicOperation, pointer, x Value) Value {
	return Value{C.LLVMBuildAtomicRMW(b.c, C.LLVMAtomicRMWBinOp(op), pointer.c, x.c, consistent, 0)}
}

// LoadAtomic reads an integer atomically.
func (b Builder) LoadAtomic(t Type, pointer Value) Value {
	load := C.LLVMBuildLoad2(b.c, t.c, pointer.c, noName)
	C.LLVMSetOrdering(load, consistent)
	return aligned(load, uint64(t.Width()/8))
}

// CompareExchange writes x if memory holds the expected value, and returns the old value.
func (b Builder) CompareExchange(pointer, expected, x Value) Value {
	pair := C.LLVMBuildAtomicCmpXchg(b.c, pointer.c, expected.c, x.c, consistent, consistent, 0)
	return b.Member(Value{pair}, 0)
}

// Member returns part of a struct.
func (b Builder) Member(whole Value, index uint) Value {
	return Value{C.LLVMBuildExtractValue(b.c, whole.c, C.uint(index), noName)}
}

// Fence orders memory for other threads.
func (b Builder) Fence() { C.LLVMBuildFence(b.c, consistent, 0, noName) }

// CompilerFence keeps the optimiser from moving accesses across it, and costs no instruction.
func (b Builder) CompilerFence() { C.LLVMBuildFence(b.c, consistent, 1, noName) }

// Call calls a function pointer.
func (b Builder) Call(t Type, function Value, args ...Value) Value {
	return Value{C.LLVMBuildCall2(b.c, t.c, function.c, valueList(args), C.uint(len(args)), noName)}
}

// Intrinsic calls one of LLVM's own functions, such as "llvm.fma", overloaded on some types.
func (b Builder) Intrinsic(name string, overloads []Type, args ...Value) Value {
	id := C.LLVMLookupIntrinsicID(cString(name), C.size_t(len(name)))
	function := C.LLVMGetIntrinsicDeclaration(b.module.c, id, typeList(overloads), C.size_t(len(overloads)))
	return b.CallFunction(Value{function}, args...)
}

// CallFunction calls a function of the module.
func (b Builder) CallFunction(function Value, args ...Value) Value {
	return b.Call(Type{C.LLVMGlobalGetValueType(function.c)}, function, args...)
}

// Phi merges a value from each of some blocks.
func (b Builder) Phi(values []Value, from []Block) Value {
	phi := C.LLVMBuildPhi(b.c, values[0].Type().c, noName)
	C.LLVMAddIncoming(phi, valueList(values), (*C.LLVMBasicBlockRef)(unsafe.Pointer(&from[0])), C.uint(len(values)))
	return Value{phi}
}

// AddIncoming adds a value to a phi.
func (v Value) AddIncoming(value Value, from Block) { C.LLVMAddIncoming(v.c, &value.c, &from.c, 1) }

// SetOperand replaces an operand of an instruction.
func (v Value) SetOperand(i int, operand Value) { C.LLVMSetOperand(v.c, C.unsigned(i), operand.c) }

// Jump ends a block.
func (b Builder) Jump(to Block) { C.LLVMBuildBr(b.c, to.c) }

// Branch ends a block.
func (b Builder) Branch(condition Value, yes, no Block) {
	C.LLVMBuildCondBr(b.c, condition.c, yes.c, no.c)
}

// BranchLikely is a Branch that nearly always goes to its first target.
func (b Builder) BranchLikely(condition Value, yes, no Block) {
	const kind, name = "prof", "branch_weights"
	context, weight := b.context.c, b.context.Int(32)
	parts := []C.LLVMMetadataRef{
		C.LLVMMDStringInContext2(context, cString(name), C.size_t(len(name))),
		C.LLVMValueAsMetadata(ConstInt(weight, 2000).c), C.LLVMValueAsMetadata(ConstInt(weight, 1).c),
	}
	weights := C.LLVMMetadataAsValue(context, C.LLVMMDNodeInContext2(context, &parts[0], C.size_t(len(parts))))
	branch := C.LLVMBuildCondBr(b.c, condition.c, yes.c, no.c)
	C.LLVMSetMetadata(branch, C.LLVMGetMDKindIDInContext(context, cString(kind), C.uint(len(kind))), weights)
}

// Switch ends a block with a jump to the target whose index is x, or else to the first.
func (b Builder) Switch(x Value, targets []Block) {
	instruction := C.LLVMBuildSwitch(b.c, x.c, targets[0].c, C.uint(len(targets)))
	for i, target := range targets[1:] {
		C.LLVMAddCase(instruction, ConstInt(x.Type(), uint64(i+1)).c, target.c)
	}
}

// Return ends a block and the function, with a null x if that has no result.
func (b Builder) Return(x Value) { C.LLVMBuildRet(b.c, x.c) }
