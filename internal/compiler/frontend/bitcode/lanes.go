package bitcode

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// Clang loads a whole vector to read any of its lanes. It assigns to lanes by loading the vector, changing it and
// storing it back, which this file calls a write-back. So v.y = x becomes
//
//	%old = load <4 x float>, ptr %v
//	%new = insertelement <4 x float> %old, float %x, i64 1
//	store <4 x float> %new, ptr %v
//
// This file recognises those patterns, and finds the lanes that the source really reads and writes. Here it
// reads none, and writes lane 1.

// A laneSet has a bit for each lane of a vector.
type laneSet uint64

const allLanes = ^laneSet(0)

// isNarrowable reports whether an access of the type can be reduced to some of its lanes. It must be a vector whose
// lanes have addresses of their own, and fit in a laneSet.
func (t *translator) isNarrowable(typ llvm.Type) bool {
	return typ.Kind() == llvm.VectorKind && typ.PartCount() <= 64 && t.laneType(typ) != ir.I1
}

// constantLane returns the lane that an index names, if it is a constant.
func constantLane(index llvm.Value) (laneSet, bool) {
	if index.Kind() != llvm.IntegerValue {
		return 0, false
	}
	return 1 << index.Bits(), true
}

// isWriteBack reports whether a store completes an assignment to some lanes of a vector in memory.
func isWriteBack(store llvm.Value) bool {
	changed := store.Operand(0)
	operation := changed.Operation()
	if changed != store.Previous() || operation != llvm.OpInsertElement && operation != llvm.OpShuffleVector {
		return false
	}
	old := changed.Operand(0)
	if old.Operation() != llvm.OpLoad || old.Operand(0) != store.Operand(1) || old.Type() != changed.Type() {
		return false
	}
	before := changed.Previous()
	if !before.IsNil() && before.Operation() == llvm.OpShuffleVector { // this pads the new lanes to a whole vector
		before = before.Previous()
	}
	// A shuffle of one vector, as in v = v.xxzw, assigns to all of it.
	return before == old && (operation == llvm.OpInsertElement || !changed.Operand(1).IsUndefined())
}

// changedLanes returns the lanes that a write-back assigns to. It returns false if their index is not a constant.
func changedLanes(store llvm.Value) (laneSet, bool) {
	changed := store.Operand(0)
	if changed.Operation() == llvm.OpInsertElement {
		return constantLane(changed.Operand(2))
	}
	var lanes laneSet
	for i, source := range changed.ShuffleMask() {
		if source != i {
			lanes |= 1 << i
		}
	}
	return lanes, true
}

// usedLanes returns the lanes of a vector that matter to its users.
func usedLanes(vector llvm.Value) laneSet {
	var used laneSet
	for user := range vector.Users() {
		switch user.Operation() {
		case llvm.OpExtractElement:
			lane, constant := constantLane(user.Operand(1))
			if !constant {
				return allLanes
			}
			used |= lane
		case llvm.OpInsertElement:
			if !isWrittenBack(user) {
				return allLanes
			}
		case llvm.OpShuffleVector:
			used |= shuffledLanes(user, vector)
		default:
			return allLanes
		}
	}
	return used
}

// isWrittenBack reports whether a changed vector is used only by the write-back that follows it.
func isWrittenBack(changed llvm.Value) bool {
	store := changed.Next()
	return store.Operation() == llvm.OpStore && store.Operand(0) == changed && isWriteBack(store) && hasOneUser(changed)
}

func hasOneUser(v llvm.Value) bool { return len(slices.Collect(v.Users())) == 1 }

// shuffledLanes returns the lanes of vector that a shuffle moves into those of its own lanes that are used.
func shuffledLanes(shuffle, vector llvm.Value) laneSet {
	var needed, used laneSet
	if isWrittenBack(shuffle) {
		needed, _ = changedLanes(shuffle.Next())
	} else {
		needed = usedLanes(shuffle)
	}
	count := vector.Type().PartCount()
	for i, source := range shuffle.ShuffleMask() {
		if source >= 0 && (i >= 64 || needed&(1<<i) != 0) && shuffle.Operand(source/count) == vector {
			used |= 1 << (source % count)
		}
	}
	return used
}

// readLanes returns the lanes that the source reads where Clang loads a vector.
func readLanes(load llvm.Value) laneSet {
	if len(slices.Collect(load.Users())) > 0 {
		return usedLanes(load)
	}
	// An assignment to every lane, such as v.yx = w, ignores what it loads. Any other unused load is
	// still a read.
	next := load.Next()
	if next.Operation() == llvm.OpShuffleVector {
		next = next.Next()
	}
	if next.Operation() == llvm.OpStore && next.Operand(1) == load.Operand(0) {
		return 0
	}
	return allLanes
}

// isIndexedRead reports whether a load is used only for v[k] with a variable k, and nothing can change the vector
// before k is known. The load can then be replaced by one of that lane alone.
func (t *translator) isIndexedRead(load llvm.Value) bool {
	users := slices.Collect(load.Users())
	if !t.isNarrowable(load.Type()) || len(users) != 1 || users[0].Operation() != llvm.OpExtractElement ||
		users[0].Operand(1).Kind() == llvm.IntegerValue {
		return false
	}
	for v := load; v != users[0]; v = v.Next() {
		for t.isSanitizerCheck(v) {
			v = v.Successors()[0].First()
		}
		if v == users[0] {
			break
		}
		if v.Next().IsNil() || mayWrite(v, load.Operand(0)) {
			return false
		}
	}
	return true
}

// mayWrite reports whether an instruction may change the vector at a pointer.
func mayWrite(v, pointer llvm.Value) bool {
	switch v.Operation() {
	case llvm.OpStore: // v[k++] stores to a scalar variable
		target := v.Operand(1)
		return target == pointer || target.Operation() != llvm.OpAlloca || target.AllocatedType().PartCount() > 0
	case llvm.OpCall:
		if !v.Callee().IsDeclaration() || v.Type().Kind() == llvm.VoidKind {
			return true
		}
		isPointer := func(arg llvm.Value) bool { return arg.Type().Kind() == llvm.PointerKind }
		return slices.ContainsFunc(arguments(v), isPointer)
	default:
		return false
	}
}
