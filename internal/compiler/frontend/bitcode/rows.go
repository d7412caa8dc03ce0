package bitcode

import (
	"strings"

	"clinic/internal/compiler/llvm"
)

// In tile[y][x], the index x must stay within its row, although the next row lies right behind it. But programs walk a
// whole array on purpose, as tile[0][i], or through a pointer such as &tile[y][0] that they pass on. So a row confines
// only a subscript that is accessed at once, and only if the row is not chosen by the constant 0.

// selectsRow reports whether a step chooses an array among others of its type.
func (s step) selectsRow() bool {
	isArray := s.result.Kind() == llvm.ArrayKind && s.result.PartCount() > 0
	return s.record.IsNil() && isArray && !s.index.IsZero()
}

// startsInRow reports whether a getelementptr indexes the row that its pointer has been set to.
func (m *importer) startsInRow(gep llvm.Value) (inRow bool) {
	base := gep.Operand(0)
	if base.Operation() != llvm.OpGetElementPtr || !gep.Operand(1).IsZero() {
		return false
	}
	for s := range m.steps(base) {
		inRow = s.selectsRow() && s.result == gep.IndexedType()
	}
	return inRow
}

// isAccessedAtOnce reports whether a pointer serves only to access the element that it points to, or a part of that.
func isAccessedAtOnce(pointer llvm.Value) bool {
	for user := range pointer.Users() {
		if !accesses(user, pointer) {
			return false
		}
	}
	return true
}

func accesses(user, pointer llvm.Value) bool {
	switch user.Operation() {
	case llvm.OpLoad:
		return true
	case llvm.OpStore:
		return user.Operand(0) != pointer
	case llvm.OpGetElementPtr:
		return user.Operand(1).IsZero() && isAccessedAtOnce(user)
	case llvm.OpAddrSpaceCast:
		return isAccessedAtOnce(user)
	case llvm.OpCall:
		// Clang copies a struct with memcpy. The names of the atomic functions are mangled, as in _Z10atomic_incPU3AS3Vi.
		callee := user.Callee()
		return intrinsicName(user) == "memcpy" || callee.IsDeclaration() && strings.Contains(callee.Name(), "atom")
	}
	return false
}
