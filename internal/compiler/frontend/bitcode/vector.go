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
