package interp

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

func (w *wavefront) update(in *instruction, lanes mask) {
	w.fill(in.result, lanes, 0)
	result, operand, expected := w.vector(in.result), w.vector(in.args[3]), w.vector(in.args[4])
	object := in.value.Args[0]
	modify := engine.Modify
	if object.Op == ir.Const && w.objects[object.Int].Space == ir.Local {
		modify = modifyUnshared
	}
	w.access(in, lanes, in.value.Type.Size(), func(lane int, bytes []byte) {
		result[lane] = modify(bytes, in.compute, operand[lane], expected[lane])
	})
}

// modifyUnshared is engine.Modify for local memory, which no other thread sees.
func modifyUnshared(bytes []byte, update engine.Update, operand, expected uint64) uint64 {
	old := engine.Load(bytes)
	engine.Store(bytes, update(old, operand, expected))
	return old
}
