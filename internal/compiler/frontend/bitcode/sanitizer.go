package bitcode

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// Clang folds an undefined operation on constants, such as 1/0, even without optimisation, and the bug would then
// never reach the checks. So clinic runs Clang with three of its sanitizers on, which keeps the operands in the
// bitcode. The sanitizers' own code is marked nosanitize, and the import leaves it out, because clinic has its own
// checks.

// isSanitizerCheck reports whether v is a sanitizer's conditional branch. Its first target continues with the
// program's code, and its second calls the sanitizer's handler.
func (t *translator) isSanitizerCheck(v llvm.Value) bool {
	return v.Operation() == llvm.OpBr && v.OperandCount() > 1 && !v.Attached(t.unchecked).IsNil()
}

// servesSanitizer reports whether v is needed only by a sanitizer's check.
func (t *translator) servesSanitizer(v llvm.Value) bool {
	operation := v.Operation()
	return !v.Attached(t.unchecked).IsNil() && operation != llvm.OpCall && operation != llvm.OpExtractValue
}

// recoverFolded rebuilds an operation on constants whose result Clang has replaced with
// poison, from the operands that the failing check would pass to its handler.
func (t *translator) recoverFolded(check llvm.Value) {
	handler := check.Successors()[1].First()
	if !check.Operand(0).IsZero() || handler.Operation() != llvm.OpCall {
		return
	}
	switch handler.Callee().Name() {
	case "__ubsan_handle_divrem_overflow":
		typ, signed := handlerType(handler, 1)
		op := ir.UDiv
		if signed {
			op = ir.SDiv
		}
		t.folded = t.b.Op(op, t.b.Const(typ, handler.Operand(1).Bits()), t.b.Const(typ, handler.Operand(2).Bits()))
	case "__ubsan_handle_float_cast_overflow":
		from, _ := handlerType(handler, 1)
		to, signed := handlerType(handler, 2)
		op := ir.FToU
		if signed {
			op = ir.FToS
		}
		if from.IsFloat() {
			t.folded = t.b.Emit(op, to, t.b.Const(from, handler.Operand(1).Bits()))
		}
	}
}

// handlerType returns the type that a field of a handler's static data describes. The field points to a
// TypeDescriptor, as compiler-rt's ubsan_value.h defines it.
func handlerType(handler llvm.Value, field int) (typ ir.Type, signed bool) {
	descriptor := handler.Operand(0).Initializer().Part(field).Initializer()
	isInteger := descriptor.Part(0).IsZero()
	info := descriptor.Part(1).Bits()
	if isInteger {
		return ir.IntType(1 << (info >> 1)), info&1 != 0
	}
	return map[uint64]ir.Type{32: ir.F32, 64: ir.F64}[info], true
}
