package opt

import (
	"math/bits"
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// Yields describes the places at which a kernel lets other work-items take their turn.
type Yields struct {
	// Waits has what each ir.Yield waits for, by its Int.
	Waits []analysis.Wait
	// Watched has the objects whose contents decide whether any of the waits ends.
	Watched analysis.ObjectSet
}

// Idle reports whether a turn of a group has changed nothing, given its pauses before and after that turn.
func (y *Yields) Idle(before, after []engine.Pause, groupSize uint64) bool {
	progressed := func(p engine.Pause) bool { return !p.Idle }
	return slices.Equal(before, after) && !slices.ContainsFunc(after, progressed) && !y.OutOfStep(after, groupSize)
}

// OutOfStep reports whether only a part of a group has paused in a loop that has a barrier. The other work-items go
// round that loop too, and may be making progress for the whole group.
func (y *Yields) OutOfStep(pauses []engine.Pause, groupSize uint64) bool {
	items, hasBarrier := 0, false
	for _, pause := range pauses {
		items += bits.OnesCount64(pause.Lanes)
		hasBarrier = hasBarrier || y.Waits[pause.Yield].HasBarrier
	}
	return hasBarrier && uint64(items) < groupSize
}

// AddYields returns a copy of a simplified kernel that has an ir.Yield in each loop that may wait for other
// work-items. If there is no such loop, it returns f itself and nil. Aliased says that buffers may overlap.
//
// A loop yields at the end of each round, and says whether that round has changed anything that matters to a wait.
// It also yields right after it has drawn work from a counter, so that several groups hold work at the same time.
// And a group yields before it arrives at a barrier of the grid. The others can then leave the previous one first.
// Otherwise they would acquire all that this group has done since, which would hide a barrier that is missing.
func AddYields(f *ir.Function, aliased bool) (*ir.Function, *Yields) {
	if !analysis.MayWait(f) {
		return f, nil
	}
	yielding := f.Clone()
	SimplifyLoops(yielding)
	waiting := analysis.FindWaiting(yielding, aliased)
	if len(waiting.Loops) == 0 {
		return f, nil
	}
	y := &yielder{
		Yields:   Yields{Watched: waiting.Watched},
		ssa:      ir.SSA{Func: yielding},
		changes:  map[*ir.Value][]*ir.Variable{},
		draws:    map[*ir.Value]*analysis.WaitingLoop{},
		arrivals: map[*ir.Value]*analysis.WaitingLoop{},
		latches:  map[*ir.Value]round{},
	}
	for _, loop := range waiting.Loops {
		y.plan(loop)
	}
	yielding.Rewrite(y.visit)
	y.ssa.Finish()
	Simplify(yielding)
	return yielding, &y.Yields
}

// A yielder has the state of AddYields.
type yielder struct {
	Yields
	ssa ir.SSA

	changes  map[*ir.Value][]*ir.Variable        // for each effect, the variables round.changed of its loops
	draws    map[*ir.Value]*analysis.WaitingLoop // the innermost loop of each draw
	arrivals map[*ir.Value]*analysis.WaitingLoop // a loop that follows each arrival
	latches  map[*ir.Value]round                 // by the jump that ends the round
}

// A round has what a waiting loop keeps track of in each round.
type round struct {
	loop *analysis.WaitingLoop
	// changed says that the work-item has changed a watched object.
	changed *ir.Variable
	// resumed is a phi of the header. It says that the round began where the last one had paused.
	resumed *ir.Value
}

// plan notes where a loop needs code, and starts its rounds.
func (y *yielder) plan(loop *analysis.WaitingLoop) {
	for _, arrival := range loop.Arrivals {
		y.arrivals[arrival] = loop
	}
	for _, draw := range loop.Draws {
		y.draws[draw] = loop
	}
	if slices.ContainsFunc(loop.Draws, func(draw *ir.Value) bool { return loop.InEveryRound(draw.Block) }) {
		return
	}
	no := y.ssa.Func.Bool(false)
	header := &ir.Builder{Func: y.ssa.Func, Block: loop.Header, Pos: loop.Pos}
	r := round{loop: loop, changed: &ir.Variable{Type: ir.I1}, resumed: header.Phi(ir.I1, no, no)}
	y.ssa.Set(r.changed, loop.Header, no)
	for _, effect := range loop.Effects {
		y.changes[effect] = append(y.changes[effect], r.changed)
	}
	y.latches[loop.Latch().Terminator()] = r
}

func (y *yielder) visit(b *ir.Builder, v *ir.Value) *ir.Value {
	if r, isLatch := y.latches[v]; isLatch {
		y.endRound(b, r)
		return v
	}
	if loop := y.arrivals[v]; loop != nil {
		y.yield(b, loop, b.Func.Bool(false), b.Func.Bool(false))
	}
	if variables := y.changes[v]; variables != nil {
		changes := appendEffect(b, v)
		for _, changed := range variables {
			y.ssa.Set(changed, b.Block, b.Op(ir.Or, y.ssa.Get(changed, b.Block), changes))
		}
	} else {
		b.Append(v)
	}
	if loop := y.draws[v]; loop != nil {
		y.yield(b, loop, b.Func.Bool(false), b.Func.Bool(false))
	}
	return v
}

// appendEffect appends a Write, an Update or a Clear, and returns whether it changes memory.
func appendEffect(b *ir.Builder, v *ir.Value) (changes *ir.Value) {
	switch v.Op {
	case ir.Clear:
		b.Append(v)
		return b.Func.Bool(true)
	case ir.Write:
		old := b.EmitInt(ir.Read, v.AccessType(), ir.Volatile|ir.Hidden, slices.Clone(v.Args[:3])...)
		b.Append(v)
		return b.All(v.Args[2], differ(b, old, v.Args[3]))
	}
	old, next := b.Append(v), v.Args[3]
	switch kind := v.Aux.(ir.Atomicity).Kind; {
	case kind == ir.AtomicCompareExchange:
		next = b.Select(b.Op(ir.Eq, old, v.Args[4]), next, old)
	case kind.Op() != ir.Invalid:
		t := kind.OperandType(v.Type)
		next = b.Reinterpret(b.Op(kind.Op(), b.Reinterpret(old, t), b.Reinterpret(next, t)), v.Type)
	}
	return b.All(v.Args[2], differ(b, old, next))
}

// differ compares the bits of two values.
func differ(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if t := x.Type; t.IsFloat() {
		return b.Op(ir.Ne, b.Reinterpret(x, t.AsInt()), b.Reinterpret(y, t.AsInt()))
	}
	return b.Op(ir.Ne, x, y)
}

// endRound emits the Yield of a loop's latch.
func (y *yielder) endRound(b *ir.Builder, r round) {
	back := r.loop.Header.PredIndex(b.Block)
	changed := y.ssa.Get(r.changed, b.Block)
	for _, phi := range r.loop.State {
		changed = b.Op(ir.Or, changed, differ(b, phi, phi.Args[back]))
	}
	r.resumed.Args[back] = y.yield(b, r.loop, b.Not(changed), r.resumed)
}

func (y *yielder) yield(b *ir.Builder, loop *analysis.WaitingLoop, stalled, resumed *ir.Value) *ir.Value {
	yield := b.EmitInt(ir.Yield, ir.I1, uint64(len(y.Waits)), stalled, resumed)
	yield.Pos = loop.Pos
	y.Waits = append(y.Waits, loop.Wait)
	return yield
}
