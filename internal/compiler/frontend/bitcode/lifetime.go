package bitcode

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// Only a variable whose address is taken can be reached after its scope has ended, so only such a one gets an ir.End.

// isAddressTaken reports whether a pointer is used for more than to access what it points to.
func isAddressTaken(pointer llvm.Value) bool {
	for user := range pointer.Users() {
		switch user.Operation() {
		case llvm.OpLoad:
		case llvm.OpStore:
			if user.Operand(0) == pointer {
				return true
			}
		case llvm.OpGetElementPtr:
			if isAddressTaken(user) {
				return true
			}
		default:
			if intrinsicName(user) == "" {
				return true
			}
		}
	}
	return false
}

// endLife translates llvm.lifetime.end.
func (t *translator) endLife(variable llvm.Value) {
	if o := t.objects[variable]; slices.Contains(t.exposed, o) {
		t.b.EmitAux(ir.End, ir.Void, o)
	}
}

// endAllLives comes before a return. Clang marks no end for a parameter, and the import skips the blocks in which it
// marks the others on an early return; see cleanup.go.
func (t *translator) endAllLives() {
	for _, o := range t.exposed {
		t.b.EmitAux(ir.End, ir.Void, o)
	}
}
