package prove

import (
	"slices"

	"clinic/internal/check/uninit"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A kernel often fills a table in local memory, passes a barrier, and then lets data choose the elements that it uses:
//
//	for (i = get_local_id(0); i < 256; i += get_local_size(0)) bins[i] = 0;
//	barrier(CLK_LOCAL_MEM_FENCE);
//	atomic_inc(&bins[in[k]]);
//
// No rehearsal speaks for such reads. But the way to the first barrier can be followed for one local id after another,
// round by round, as far as it is the same in all groups. That gives the bytes which are surely written by then.

// maxFillSteps bounds the values that are computed on those ways, for all local ids together.
const maxFillSteps = 1 << 17

// A fillWalk follows the work-items of any group up to their first barrier.
type fillWalk struct {
	// launchAnalysis has the intervals for the present work-item and round, and general has those for all.
	launchAnalysis
	general []interval
	steps   int
	// written says, by the index of a shadow, which of its bytes some work-item has surely written.
	written map[uint64][]bool
	// detours has the results of detourFrom, which are the same for all work-items.
	detours map[*ir.Block]*detour
}

// A detour is the ways from a branch up to where they all meet again.
type detour struct {
	blocks []*ir.Block
	join   *ir.Block // nil if one of the ways may end or pass a barrier first
}

// analyseWithFills is analyse, with what findFilled shows.
func (p *Prover) analyseWithFills(launch *engine.Launch, r *Range) *launchAnalysis {
	a := p.analyse(launch, r, nil)
	if filled := a.findFilled(); filled != nil {
		return p.analyseAssuming(launch, r, filled)
	}
	return a
}

// findFilled returns, by index, the shadows of local objects of which every byte that is read has been written before.
// It returns nil if there are none.
func (a *launchAnalysis) findFilled() (filled []bool) {
	w := &fillWalk{launchAnalysis: *a, general: a.intervals, written: a.fillableShadows()}
	if len(w.written) == 0 {
		return nil
	}
	w.intervals = slices.Clone(a.intervals)
	w.detours = map[*ir.Block]*detour{}
	var barrier *ir.Value
	for item := range a.launch.Grid.GroupSize() {
		localID := engine.Coordinates(item, a.launch.Grid.Local)
		w.localID = &localID
		reached := w.toFirstBarrier()
		if reached == nil || item > 0 && reached != barrier {
			return nil
		}
		barrier = reached
	}
	for _, v := range a.questions {
		if v.Op == ir.MayBeUnwritten && v.Args[0].Op == ir.Const && !a.readsOnly(v, w.written[v.Args[0].Int], barrier) {
			delete(w.written, v.Args[0].Int)
		}
	}
	if len(w.written) == 0 {
		return nil
	}
	filled = make([]bool, len(a.f.Objects))
	for shadow := range w.written {
		filled[shadow] = true
	}
	return filled
}

// fillableShadows returns an empty fillWalk.written. It leaves out the shadows that may change in ways that it misses.
func (a *launchAnalysis) fillableShadows() map[uint64][]bool {
	shadows := map[uint64][]bool{}
	for _, v := range a.questions {
		if v.Op != ir.MayBeUnwritten || !a.reached[v.Block.ID] {
			continue
		}
		o := a.f.StaticObject(v.Args[0])
		if o != nil && o.Space == ir.Local && o.Shadow != nil && o.Shadow.Field == uninit.Written {
			if index := v.Args[0].Int; shadows[index] == nil {
				shadows[index] = make([]bool, a.launch.Objects[index].Fields[ir.FieldSize])
			}
		}
	}
	for _, v := range a.shadowUpdates {
		if len(shadows) > 0 && (v.Op == ir.Clear || v.Args[0].Op != ir.Const) {
			targets, _ := a.f.Targets(v.Args[0])
			for _, o := range targets {
				delete(shadows, uint64(slices.Index(a.f.Objects, o)))
			}
		}
	}
	return shadows
}

// readsOnly reports whether a MayBeUnwritten comes after a barrier, and asks only about bytes that are written by then.
func (a *launchAnalysis) readsOnly(question *ir.Value, written []bool, barrier *ir.Value) bool {
	in := question.Block
	if !a.reached[in.ID] {
		return true
	}
	isBefore := in == barrier.Block && slices.Index(in.Values, question) < slices.Index(in.Values, barrier)
	if isBefore || !a.cfg.Dominates(barrier.Block, in) {
		return false
	}
	// A read outside the object does not happen.
	size := int64(len(written))
	offset := a.at(question.Args[1], in, recomputeDepth).intersect(interval{hi: size - 1})
	if offset.empty() {
		return true
	}
	return !slices.Contains(written[offset.lo:min(offset.hi+int64(question.Aux.(ir.Extent).Size), size)], false)
}

// toFirstBarrier follows the present work-item. It returns its first barrier, or nil if that is not sure.
func (w *fillWalk) toFirstBarrier() *ir.Value {
	var from *ir.Block // nil if it is not known
	for b := w.cfg.Order[0]; b != nil && w.steps < maxFillSteps; {
		w.enter(b, from)
		for _, v := range b.Values {
			switch v.Op {
			case ir.Barrier:
				return v
			case ir.Write:
				w.noteWrite(v)
			}
		}
		from, b = w.leave(b)
	}
	return nil
}

// enter computes the values of a block.
func (w *fillWalk) enter(b, from *ir.Block) {
	values := w.relevant[b.ID]
	w.steps += len(b.Values)
	var incoming []interval // the phis all change at once
	for _, v := range values {
		switch {
		case v.Op != ir.Phi:
		case from == nil:
			incoming = append(incoming, w.general[v.ID])
		default:
			incoming = append(incoming, w.intervalOf(v.Args[b.PredIndex(from)]))
		}
	}
	for i, v := range values {
		if i < len(incoming) {
			w.intervals[v.ID] = incoming[i]
		} else {
			w.intervals[v.ID] = w.compute(v, b, 0)
		}
	}
}

func (w *fillWalk) noteWrite(v *ir.Value) {
	if v.Args[0].Op != ir.Const || w.written[v.Args[0].Int] == nil {
		return
	}
	written, offset, size := w.written[v.Args[0].Int], w.intervalOf(v.Args[1]), int64(v.AccessType().Size())
	isInside := offset.lo >= 0 && offset.lo <= int64(len(written))-size
	if happens := w.intervalOf(v.Args[2]); happens == exactly(1) && offset.lo == offset.hi && isInside {
		for i := range size {
			written[offset.lo+i] = true
		}
	}
}

// leave returns the next block that the work-item surely runs, or nil, and the block from which it comes, or nil.
func (w *fillWalk) leave(b *ir.Block) (from, next *ir.Block) {
	switch len(b.Succs) {
	case 0:
		return nil, nil
	case 1:
		return b, b.Succs[0]
	}
	if condition := w.intervalOf(b.Terminator().Args[0]); condition.lo == condition.hi {
		return b, b.Succs[1-condition.lo]
	}
	return nil, w.skipFrom(b)
}

// skipFrom returns the block in which all ways from a branch meet again, or nil if one may end or pass a barrier first.
// It forgets what it knew of the values on those ways.
func (w *fillWalk) skipFrom(branch *ir.Block) (join *ir.Block) {
	if w.detours[branch] == nil {
		w.detours[branch] = w.detourFrom(branch)
	}
	skipped := w.detours[branch]
	for _, b := range skipped.blocks {
		w.steps += len(b.Values)
		for _, v := range w.relevant[b.ID] {
			w.intervals[v.ID] = w.general[v.ID]
		}
	}
	return skipped.join
}

func (w *fillWalk) detourFrom(branch *ir.Block) *detour {
	d := &detour{blocks: w.cfg.Controlled(branch)}
	inside := make(map[*ir.Block]bool, len(d.blocks))
	for _, b := range d.blocks {
		inside[b] = true
	}
	for _, b := range d.blocks {
		if len(b.Succs) == 0 || slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Barrier }) {
			return &detour{}
		}
		for _, succ := range b.Succs {
			switch {
			case inside[succ]:
			case d.join == nil || d.join == succ:
				d.join = succ
			default:
				return &detour{}
			}
		}
	}
	return d
}
