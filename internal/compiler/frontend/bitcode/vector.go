package bitcode

import (
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

func (t *translator) extractLane(v llvm.Value) *ir.Value {
	vector, index := v.Operand(0), t.scalar(v.Operand(1))
	if vector.Operation() == llvm.OpLoad && t.isIndexedRead(vector) {
		pointer, extent := t.lanePointer(vector, vector.Operand(0), index, t.laneType(v.Type()))
		return emit.LoadLanes(t.b, pointer, extent, t.laneType(v.Type()), 1)[0]
	}
	lanes := t.operand(vector)
	if index.Op == ir.Const && index.Int < uint64(len(lanes)) {
		return lanes[index.Int]
	}
	return emit.Pick(t.b, lanes, index)
}

func (t *translator) insertLane(v llvm.Value) scalars {
	lanes := slices.Clone(t.operand(v.Operand(0)))
	value, index := t.scalar(v.Operand(1)), t.scalar(v.Operand(2))
	for i, lane := range lanes {
		if index.Op != ir.Const {
			lanes[i] = t.b.Select(t.b.OpConst(ir.Eq, index, uint64(i)), value, lane)
		} else if index.Int == uint64(i) {
			lanes[i] = value
		}
	}
	return lanes
}

func (t *translator) shuffle(v llvm.Value) scalars {
	sources := slices.Concat(t.operand(v.Operand(0)), t.operand(v.Operand(1)))
	lanes := t.zeros(t.scalarTypes(v.Type()))
	for i, source := range v.ShuffleMask() {
		if source >= 0 {
			lanes[i] = sources[source]
		}
	}
	return lanes
}

// Clang reads a whole vector for any of its lanes, and assigns to lanes by reading, changing and
// writing back the whole. The rest of this file finds the lanes that the source names.

// A laneSet has a bit for each lane of a vector.
type laneSet uint64

const allLanes = ^laneSet(0)

// isNarrowable reports whether the lanes of the type have addresses, and fit in a laneSet.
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
	if operation := changed.Operation(); changed != store.Previous() ||
		operation != llvm.OpInsertElement && operation != llvm.OpShuffleVector {
		return false
	}
	old := changed.Operand(0)
	if old.Operation() != llvm.OpLoad || old.Operand(0) != store.Operand(1) || old.Type() != changed.Type() {
		return false
	}
	before := changed.Previous()
	if !before.IsNil() && before.Operation() == llvm.OpShuffleVector { // which widens the new lanes
		before = before.Previous()
	}
	// A shuffle of one vector, as in v = v.xxzw, assigns to all of it.
	return before == old && (changed.Operation() == llvm.OpInsertElement || !changed.Operand(1).IsUndefined())
}

// changedLanes returns the lanes that a write-back assigns to, unless only the run will tell.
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

func isWrittenBack(changed llvm.Value) bool {
	store := changed.Next()
	return store.Operation() == llvm.OpStore && store.Operand(0) == changed && isWriteBack(store) && hasOneUser(changed)
}

func hasOneUser(v llvm.Value) bool { return len(slices.Collect(v.Users())) == 1 }

// shuffledLanes returns the lanes of vector that go through a shuffle to somewhere that they matter.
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
	// An assignment to every lane, such as v.yx = w, ignores what it loads. Any other dead load counts.
	next := load.Next()
	if next.Operation() == llvm.OpShuffleVector {
		next = next.Next()
	}
	if next.Operation() == llvm.OpStore && next.Operand(1) == load.Operand(0) {
		return 0
	}
	return allLanes
}

// isIndexedRead reports whether a load serves only v[k], and can wait until k is known.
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
		return slices.ContainsFunc(arguments(v), func(arg llvm.Value) bool { return arg.Type().Kind() == llvm.PointerKind })
	default:
		return false
	}
}
