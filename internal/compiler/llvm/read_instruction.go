package llvm

/*
#include <llvm-c/Core.h>
*/
import "C"

import "unsafe"

// An Operation is the opcode of an instruction or a constant expression.
type Operation int

// The operations that OpenCL C gives rise to.
const (
	OpRet            Operation = C.LLVMRet
	OpBr             Operation = C.LLVMBr
	OpSwitch         Operation = C.LLVMSwitch
	OpUnreachable    Operation = C.LLVMUnreachable
	OpFNeg           Operation = C.LLVMFNeg
	OpAdd            Operation = C.LLVMAdd
	OpFAdd           Operation = C.LLVMFAdd
	OpSub            Operation = C.LLVMSub
	OpFSub           Operation = C.LLVMFSub
	OpMul            Operation = C.LLVMMul
	OpFMul           Operation = C.LLVMFMul
	OpUDiv           Operation = C.LLVMUDiv
	OpSDiv           Operation = C.LLVMSDiv
	OpFDiv           Operation = C.LLVMFDiv
	OpFRem           Operation = C.LLVMFRem
	OpURem           Operation = C.LLVMURem
	OpSRem           Operation = C.LLVMSRem
	OpShl            Operation = C.LLVMShl
	OpLShr           Operation = C.LLVMLShr
	OpAShr           Operation = C.LLVMAShr
	OpAnd            Operation = C.LLVMAnd
	OpOr             Operation = C.LLVMOr
	OpXor            Operation = C.LLVMXor
	OpAlloca         Operation = C.LLVMAlloca
	OpLoad           Operation = C.LLVMLoad
	OpStore          Operation = C.LLVMStore
	OpGetElementPtr  Operation = C.LLVMGetElementPtr
	OpTrunc          Operation = C.LLVMTrunc
	OpZExt           Operation = C.LLVMZExt
	OpSExt           Operation = C.LLVMSExt
	OpFPToUI         Operation = C.LLVMFPToUI
	OpFPToSI         Operation = C.LLVMFPToSI
	OpUIToFP         Operation = C.LLVMUIToFP
	OpSIToFP         Operation = C.LLVMSIToFP
	OpFPTrunc        Operation = C.LLVMFPTrunc
	OpFPExt          Operation = C.LLVMFPExt
	OpPtrToInt       Operation = C.LLVMPtrToInt
	OpIntToPtr       Operation = C.LLVMIntToPtr
	OpBitCast        Operation = C.LLVMBitCast
	OpAddrSpaceCast  Operation = C.LLVMAddrSpaceCast
	OpICmp           Operation = C.LLVMICmp
	OpFCmp           Operation = C.LLVMFCmp
	OpPhi            Operation = C.LLVMPHI
	OpCall           Operation = C.LLVMCall
	OpSelect         Operation = C.LLVMSelect
	OpExtractElement Operation = C.LLVMExtractElement
	OpInsertElement  Operation = C.LLVMInsertElement
	OpShuffleVector  Operation = C.LLVMShuffleVector
	OpExtractValue   Operation = C.LLVMExtractValue
	OpInsertValue    Operation = C.LLVMInsertValue
	OpFreeze         Operation = C.LLVMFreeze
)

// Operation returns the opcode of an instruction or a constant expression; otherwise 0.
func (v Value) Operation() Operation {
	if v.Kind() == ExpressionValue {
		return Operation(C.LLVMGetConstOpcode(v.c))
	}
	return Operation(C.LLVMGetInstructionOpcode(v.c))
}

// An IntegerTest is the predicate of an icmp.
type IntegerTest int

// The integer predicates.
const (
	TestEQ  IntegerTest = C.LLVMIntEQ
	TestNE  IntegerTest = C.LLVMIntNE
	TestUGT IntegerTest = C.LLVMIntUGT
	TestUGE IntegerTest = C.LLVMIntUGE
	TestULT IntegerTest = C.LLVMIntULT
	TestULE IntegerTest = C.LLVMIntULE
	TestSGT IntegerTest = C.LLVMIntSGT
	TestSGE IntegerTest = C.LLVMIntSGE
	TestSLT IntegerTest = C.LLVMIntSLT
	TestSLE IntegerTest = C.LLVMIntSLE
)

// IntegerTest returns the predicate of an icmp.
func (v Value) IntegerTest() IntegerTest { return IntegerTest(C.LLVMGetICmpPredicate(v.c)) }

// A RealTest is the predicate of an fcmp: the set of outcomes for which it holds.
type RealTest int

// The outcomes of comparing floating-point numbers.
const (
	WhenEqual     RealTest = C.LLVMRealOEQ
	WhenGreater   RealTest = C.LLVMRealOGT
	WhenLess      RealTest = C.LLVMRealOLT
	WhenUnordered RealTest = C.LLVMRealUNO
	WhenAnything  RealTest = C.LLVMRealPredicateTrue
)

// RealTest returns the predicate of an fcmp.
func (v Value) RealTest() RealTest { return RealTest(C.LLVMGetFCmpPredicate(v.c)) }

// Next returns the following instruction of the block, or nil.
func (v Value) Next() Value { return Value{C.LLVMGetNextInstruction(v.c)} }

// Previous returns the preceding instruction of the block, or nil.
func (v Value) Previous() Value { return Value{C.LLVMGetPreviousInstruction(v.c)} }

// HasNoSignedWrap reports whether an add, sub or mul is marked nsw.
func (v Value) HasNoSignedWrap() bool { return C.LLVMGetNSW(v.c) != 0 }

// IsVolatile reports whether a load or store is volatile.
func (v Value) IsVolatile() bool { return C.LLVMGetVolatile(v.c) != 0 }

// IsAtomic reports whether a load or store is atomic.
func (v Value) IsAtomic() bool { return C.LLVMGetOrdering(v.c) != C.LLVMAtomicOrderingNotAtomic }

// AllocatedType returns the type that an alloca makes room for.
func (v Value) AllocatedType() Type { return Type{C.LLVMGetAllocatedType(v.c)} }

// IndexedType returns the type that the first index of a getelementptr steps over.
func (v Value) IndexedType() Type { return Type{C.LLVMGetGEPSourceElementType(v.c)} }

// Callee returns what a call calls. The arguments are the operands before it.
func (v Value) Callee() Value { return Value{C.LLVMGetCalledValue(v.c)} }

// ShuffleMask returns the lane that a shufflevector picks for each of its own; negative for none.
func (v Value) ShuffleMask() []int {
	mask := make([]int, C.LLVMGetNumMaskElements(v.c))
	for i := range mask {
		mask[i] = int(C.LLVMGetMaskValue(v.c, C.unsigned(i)))
	}
	return mask
}

// Path returns the indices of an extractvalue or insertvalue.
func (v Value) Path() []uint32 {
	return unsafe.Slice((*uint32)(C.LLVMGetIndices(v.c)), C.LLVMGetNumIndices(v.c))
}

// Successors returns the targets of a terminator. For a switch, the default comes first,
// and operand 2i is the case that leads to target i.
func (v Value) Successors() []Block {
	blocks := make([]Block, C.LLVMGetNumSuccessors(v.c))
	for i := range blocks {
		blocks[i] = Block{C.LLVMGetSuccessor(v.c, C.unsigned(i))}
	}
	return blocks
}

// IncomingBlock returns the block from which a phi gets one of its operands.
func (v Value) IncomingBlock(operand int) Block {
	return Block{C.LLVMGetIncomingBlock(v.c, C.unsigned(operand))}
}

// IncomingFrom returns the value of a phi when control comes from the given block.
func (v Value) IncomingFrom(block Block) Value {
	for i := range C.LLVMCountIncoming(v.c) {
		if C.LLVMGetIncomingBlock(v.c, i) == block.c {
			return Value{C.LLVMGetIncomingValue(v.c, i)}
		}
	}
	return Value{}
}
