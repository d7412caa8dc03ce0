package interp

import "clinic/internal/compiler/engine"

// notify executes an ir.Notify. A bug in a hot loop gives millions of notices, so those that tell the host nothing new
// are only counted.
func (w *wavefront) notify(in *instruction, lanes mask) {
	lanes = lanes.where(w.vector(in.args[0]))
	if lanes == 0 {
		return
	}
	route, known := w.routes[in.value]
	if !known {
		route = engine.RouteOf(w.host, in.value)
		w.routes[in.value] = route
	}
	if route.Counter != nil {
		lanes = w.count(in, lanes, route.Counter)
	}
	for lane := range lanes.all {
		route.Deliver(w.item(lane), w.argumentsOf(in, lane))
	}
}

// notifyUncounted executes an ir.Notify for one lane, and hands the notice to the host even if it repeats another.
func (w *wavefront) notifyUncounted(in *instruction, lane int) {
	if w.vector(in.args[0])[lane] != 0 {
		w.host.Notify(in.value, w.item(lane), w.argumentsOf(in, lane))
	}
}

// argumentsOf returns the arguments of a lane's notice, which are valid until the next call.
func (w *wavefront) argumentsOf(in *instruction, lane int) []uint64 {
	w.noticeArgs = w.noticeArgs[:0]
	for _, arg := range in.args[1:] {
		w.noticeArgs = append(w.noticeArgs, w.vector(arg)[lane])
	}
	return w.noticeArgs
}

// zeros stands for an argument that a notice lacks.
var zeros vector

// count counts the notices of some lanes in the cells that take them, and returns the other lanes.
func (w *wavefront) count(in *instruction, lanes mask, counter *engine.Counter) (others mask) {
	argument := func(position int) *vector {
		if position == engine.NoArg {
			return &zeros
		}
		return w.vector(in.args[1+position])
	}
	firsts, seconds := argument(counter.ClassArgs[0]), argument(counter.ClassArgs[1])
	offsets := argument(counter.OffsetArg)
	firstItem := w.item(0).Number(uint64(len(w.localIDs)))

	counter.Guard.Lock()
	defer counter.Guard.Unlock()
	var cell *engine.Cell // that of the lane before, which usually serves again
	for lane := range lanes.all {
		class, offset := [2]uint64{firsts[lane], seconds[lane]}, int64(offsets[lane])
		if cell == nil || !cell.IsFor(class, offset) {
			cell = nil
			if i := counter.Find(class, offset); i >= 0 {
				cell = &counter.Cells[i]
			}
		}
		if cell != nil && firstItem+uint64(lane) >= cell.From {
			cell.Add(offset)
		} else {
			others |= 1 << lane
		}
	}
	return others
}
