package interp

import "clinic/internal/compiler/ir"

// executor returns the method that executes an operation inside a block, or nil if there is none.
func executor(op ir.Op) func(*wavefront, *instruction, mask) {
	if op.IsArithmetic() {
		return (*wavefront).arithmetic
	}
	return executors[op]
}

// executorOf is executor, but has faster methods for the accesses to an object that is a constant.
func executorOf(v *ir.Value) func(*wavefront, *instruction, mask) {
	switch {
	case v.Op == ir.Read && v.Args[0].Op == ir.Const:
		return readers[v.AccessType().Size()]
	case v.Op == ir.Write && v.Args[0].Op == ir.Const:
		return writers[v.AccessType().Size()]
	}
	return executor(v.Op)
}

var executors = map[ir.Op]func(*wavefront, *instruction, mask){
	ir.Undef: func(w *wavefront, in *instruction, lanes mask) { w.fill(in.result, lanes, 0) },

	ir.GlobalID: func(w *wavefront, in *instruction, lanes mask) {
		d := in.value.Int
		w.workItemID(in, lanes, w.grid.Offset[d]+w.groupID[d]*w.grid.Local[d])
	},
	ir.LocalID:      func(w *wavefront, in *instruction, lanes mask) { w.workItemID(in, lanes, 0) },
	ir.GroupID:      func(w *wavefront, in *instruction, lanes mask) { w.dimension(in, lanes, &w.groupID) },
	ir.GlobalSize:   func(w *wavefront, in *instruction, lanes mask) { w.dimension(in, lanes, &w.grid.Global) },
	ir.LocalSize:    func(w *wavefront, in *instruction, lanes mask) { w.dimension(in, lanes, &w.grid.Local) },
	ir.GlobalOffset: func(w *wavefront, in *instruction, lanes mask) { w.dimension(in, lanes, &w.grid.Offset) },
	ir.WorkDim: func(w *wavefront, in *instruction, lanes mask) {
		w.fill(in.result, lanes, uint64(w.grid.Dimensions))
	},

	ir.Shuffle: (*wavefront).shuffle,
	ir.Ballot: func(w *wavefront, in *instruction, lanes mask) {
		w.fill(in.result, lanes, uint64(lanes.where(w.vector(in.args[0]))))
	},

	ir.Info:   (*wavefront).info,
	ir.Find:   (*wavefront).find,
	ir.Locate: (*wavefront).locate,
	ir.Touch:  func(*wavefront, *instruction, mask) {},
	ir.Read:   (*wavefront).read,
	ir.Write:  (*wavefront).write,
	ir.Update: (*wavefront).update,
	ir.Clear:  (*wavefront).clear,

	// Go has no fence as such, but orders memory around any atomic operation.
	ir.Fence:  func(w *wavefront, _ *instruction, _ mask) { w.fences.Add(1) },
	ir.Notify: (*wavefront).notify,

	// Only a Stepper gives these a meaning.
	ir.Mark:   func(*wavefront, *instruction, mask) {},
	ir.Recall: func(w *wavefront, in *instruction, lanes mask) { w.move(move{in.result, in.args[0]}, lanes) },
}

func (w *wavefront) arithmetic(in *instruction, lanes mask) {
	result, a, b, c := w.vector(in.result), w.vector(in.args[0]), w.vector(in.args[1]), w.vector(in.args[2])
	compute := in.compute
	for lane := range lanes.all {
		result[lane] = compute(a[lane], b[lane], c[lane])
	}
}

// workItemID gives each lane its local id plus an origin, in the instruction's dimension.
func (w *wavefront) workItemID(in *instruction, lanes mask, origin uint64) {
	result := w.vector(in.result)
	ids := w.localIDs[w.first:]
	for lane := range lanes.all {
		result[lane] = origin + ids[lane][in.value.Int]
	}
}

// dimension gives all lanes the one of three numbers that belongs to the instruction's dimension.
func (w *wavefront) dimension(in *instruction, lanes mask, of *[3]uint64) {
	w.fill(in.result, lanes, of[in.value.Int])
}

func (w *wavefront) shuffle(in *instruction, lanes mask) {
	result, values, sources := w.vector(in.result), w.vector(in.args[0]), w.vector(in.args[1])
	for lane := range lanes.all {
		result[lane] = 0
		if source := int(sources[lane]) % w.width; lanes.has(source) {
			result[lane] = values[source]
		}
	}
}

func (w *wavefront) info(in *instruction, lanes mask) {
	if object := in.value.Args[0]; object.Op == ir.Const {
		w.fill(in.result, lanes, w.bindings[object.Int].Fields[in.value.Int])
		return
	}
	result, object := w.vector(in.result), w.vector(in.args[0])
	for lane := range lanes.all {
		result[lane] = w.bindings[object[lane]].Fields[in.value.Int]
	}
}

func (w *wavefront) find(in *instruction, lanes mask) {
	result, address := w.vector(in.result), w.vector(in.args[0])
	for lane := range lanes.all {
		result[lane] = uint64(w.host.Find(address[lane]))
	}
}
