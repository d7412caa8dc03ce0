package bitcode

import (
	"slices"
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

// isAccessedAtOnce reports whether a getelementptr serves only to access the element that it selects, or a part of that.
func (m *importer) isAccessedAtOnce(gep llvm.Value) bool {
	var size uint64
	for s := range m.steps(gep) {
		size = m.layout.Size(s.result)
	}
	return m.isOnlyAccessed(gep, size)
}

// isOnlyAccessed reports whether a pointer serves only to access at most so many bytes.
func (m *importer) isOnlyAccessed(pointer llvm.Value, size uint64) bool {
	for user := range pointer.Users() {
		if !m.accesses(user, pointer, size) {
			return false
		}
	}
	return true
}

func (m *importer) accesses(user, pointer llvm.Value, size uint64) bool {
	fits := func(t llvm.Type) bool { return m.layout.Size(t) <= size }
	switch user.Operation() {
	case llvm.OpLoad:
		return fits(user.Type())
	case llvm.OpStore:
		return user.Operand(0) != pointer && fits(user.Operand(0).Type())
	case llvm.OpGetElementPtr:
		return user.Operand(1).IsZero() && fits(user.IndexedType()) && m.isAccessedAtOnce(user)
	case llvm.OpAddrSpaceCast:
		return m.isOnlyAccessed(user, size)
	case llvm.OpCall:
		if intrinsicName(user) == "memcpy" { // as when a struct is assigned
			return user.Operand(2).Kind() == llvm.IntegerValue && user.Operand(2).Bits() <= size
		}
		callee := user.Callee()
		if callee.Kind() != llvm.FunctionValue {
			return false
		}
		if copied := callee.ByValueType(slices.Index(arguments(user), pointer)); !copied.IsNil() {
			return fits(copied)
		}
		// The names of the atomic functions are mangled, as in _Z10atomic_incPU3AS3Vi.
		return callee.IsDeclaration() && strings.Contains(callee.Name(), "atom")
	}
	return false
}
