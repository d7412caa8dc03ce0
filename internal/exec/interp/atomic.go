package interp

import "clinic/internal/compiler/engine"

func (w *wavefront) update(in *instruction, lanes mask) {
	w.fill(in.result, lanes, 0)
	result, operand, expected := w.vector(in.result), w.vector(in.args[3]), w.vector(in.args[4])
	w.access(in, lanes, in.value.Type.Size(), func(lane int, bytes []byte) {
		result[lane] = engine.Modify(bytes, in.compute, operand[lane], expected[lane])
	})
}
