package race

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// This file recognises the ways in which programs synchronise without the atomic functions of OpenCL C 2.0.

// packing has the operations that carry the bits of a read to a compare-exchange,
// as when that takes the two halves of a float2.
var packing = []ir.Op{ir.Phi, ir.Bitcast, ir.Recall, ir.ZExt, ir.Trunc, ir.Shl, ir.LShr, ir.And, ir.Or}

// idioms are the plain accesses of a kernel that count as atomic. OpenCL C 1.2 has no atomic load or store, so programs
// start a compare-exchange from an ordinary read, look before they update, spin on a volatile read, and signal by a
// volatile write after a fence.
type idioms struct {
	asAtomic map[*ir.Value]bool
	// signals are those among them that also release or acquire, as an atomic operation would.
	signals []*ir.Value
	waits   bool // see awaitedObjects
}

func findIdioms(f *ir.Function, accesses []*check.Access) idioms {
	awaited := awaitedObjects(f, accesses)
	found := idioms{asAtomic: readsOfExpectedValues(f, accesses), waits: len(awaited) > 0}
	for _, read := range sparingReads(f, accesses) {
		found.asAtomic[read] = true
	}
	found.signals = signalsAndWaits(f, accesses, awaited, found.asAtomic)
	for _, v := range found.signals {
		found.asAtomic[v] = true
	}
	return found
}

// signalsAndWaits returns the volatile reads on which a loop waits, and the volatile writes that may end such a wait.
// Objects are told apart here by the values that name them.
func signalsAndWaits(f *ir.Function, accesses []*check.Access, awaited, asAtomic map[*ir.Value]bool) (found []*ir.Value) {
	cfg := ir.NewCFG(f)
	var signals []*check.Access       // the volatile writes that follow a fence
	signalled := map[*ir.Value]bool{} // the objects of those, and of atomic operations
	for _, a := range accesses {
		if a.Op == ir.Write && a.Extent.Volatile && followsFence(cfg, a.Value, awaited[a.Object()]) {
			signals = append(signals, a)
			signalled[a.Object()] = true
		} else if a.Op == ir.Update {
			signalled[a.Object()] = true
		}
	}
	watched := map[*ir.Value]bool{} // the objects that somebody may wait on, unlike a counter
	waiting := map[*ir.Value]bool{} // the conditions of the reads that wait, which the components of a vector share
	for _, a := range accesses {
		if a.Op == ir.Read && a.Extent.Volatile && (endsLoop(cfg, a.Value) || signalled[a.Object()] && polls(cfg, a)) {
			waiting[a.Inside()] = true
		}
	}
	for _, a := range accesses {
		waits := a.Op == ir.Read && waiting[a.Inside()]
		if waits {
			found = append(found, a.Value)
		}
		watched[a.Object()] = watched[a.Object()] || waits || asAtomic[a.Value] ||
			len(signals) > 0 && a.Op == ir.Update && isRepeatable(a) && steers(a.Value, f.Blocks)
	}
	for _, a := range signals {
		if watched[a.Object()] {
			found = append(found, a.Value)
		}
	}
	return found
}

// sparingReads returns the volatile reads that only decide whether an atomic operation on the same place is worth making:
//
//	if (v < *best) atomic_min(best, v);
func sparingReads(f *ir.Function, accesses []*check.Access) (found []*ir.Value) {
	var cfg *ir.CFG
	var users map[*ir.Value][]*ir.Value
	for _, read := range accesses {
		if read.Op != ir.Read || !read.Extent.Volatile {
			continue
		}
		updates := slices.DeleteFunc(slices.Clone(accesses), func(a *check.Access) bool {
			isSamePlace := a.Object() == read.Object() && sameExpression(a.Offset(), read.Offset(), offsetDepth)
			return a.Op != ir.Update || !isSamePlace
		})
		if len(updates) == 0 {
			continue
		}
		if cfg == nil {
			cfg, users = ir.NewCFG(f), usersOf(f)
		}
		decidesUpdate := func(branch *ir.Value) bool {
			controlled := cfg.Controlled(branch.Block)
			return slices.ContainsFunc(updates, func(u *check.Access) bool { return slices.Contains(controlled, u.Block) })
		}
		if slices.ContainsFunc(onlyDecides(read.Value, users), decidesUpdate) {
			found = append(found, read.Value)
		}
	}
	return found
}

func usersOf(f *ir.Function) map[*ir.Value][]*ir.Value {
	users := map[*ir.Value][]*ir.Value{}
	for v := range f.Values {
		for _, arg := range v.Args {
			users[arg] = append(users[arg], v)
		}
	}
	return users
}

// onlyDecides returns the branches that depend on a value, or nil if it also reaches an access of the kernel's own.
func onlyDecides(v *ir.Value, users map[*ir.Value][]*ir.Value) (branches []*ir.Value) {
	seen := map[*ir.Value]bool{v: true}
	for work := []*ir.Value{v}; len(work) > 0; work = work[1:] {
		for _, user := range users[work[0]] {
			switch {
			case seen[user]:
			case user.Op == ir.Branch:
				branches = append(branches, user)
			case user.Op.IsAccess() && user.Args[0].Op != ir.Info:
				return nil
			default:
				work = append(work, user)
			}
			seen[user] = true
		}
	}
	return branches
}

// readsOfExpectedValues returns the reads whose bits a compare-exchange on the same object takes for the value that it
// expects. They may get there by way of private memory.
func readsOfExpectedValues(f *ir.Function, accesses []*check.Access) map[*ir.Value]bool {
	reads := map[*ir.Value]bool{}
	var slicer *analysis.Slicer
	for _, a := range accesses {
		if a.Op != ir.Update || a.Aux.(ir.Atomicity).Kind != ir.AtomicCompareExchange {
			continue
		}
		if slicer == nil {
			slicer = analysis.NewSlicer(f, analysis.Memory)
			slicer.StopAt = func(v *ir.Value) bool { return !slices.Contains(packing, v.Op) && !isOfVariable(f, v) }
		}
		isExchanged := func(o *ir.Object) bool { return slices.Contains(a.Targets, o) }
		for v := range slicer.Slice(a.Args[4]) {
			if v.Op == ir.Read && slices.ContainsFunc(analysis.Reached(f, v), isExchanged) {
				reads[v] = true
			}
		}
	}
	return reads
}

// isOfVariable reports whether v reads or writes a private variable.
func isOfVariable(f *ir.Function, v *ir.Value) bool {
	if v.Op != ir.Read && v.Op != ir.Write {
		return false
	}
	o := f.StaticObject(v.Args[0])
	return o != nil && o.Space == ir.Private && o.Shadow == nil
}

// awaitedObjects returns the global objects on which a work-item spins, trying the same thing until another acts.
// Such a kernel synchronises its groups, and may have nothing but its barriers for fences.
func awaitedObjects(f *ir.Function, accesses []*check.Access) map[*ir.Value]bool {
	cfg := ir.NewCFG(f)
	awaited := map[*ir.Value]bool{}
	for _, a := range accesses {
		if cfg.LoopOf(a.Block) != nil && isRepeatable(a) && hasSteadyOperands(f, cfg, a.Value) && polls(cfg, a) {
			awaited[a.Object()] = true
		}
	}
	return awaited
}

// hasSteadyOperands reports whether an access in a loop has the same operands in each round.
func hasSteadyOperands(f *ir.Function, cfg *ir.CFG, access *ir.Value) bool {
	loop := cfg.LoopOf(access.Block)
	isInLoop := func(v *ir.Value) bool { return v.Block != nil && cfg.Contains(loop, v.Block) }
	slicer := analysis.NewSlicer(f, analysis.Data)
	slicer.StopAt = func(v *ir.Value) bool { return !isInLoop(v) }
	for v := range slicer.Slice(access.Args...) {
		if isInLoop(v) && (v.Op == ir.Phi || v.Op.IsAccess()) {
			return false
		}
	}
	return true
}

// isRepeatable reports whether an access sees what others write, and changes nothing when it is made again.
func isRepeatable(a *check.Access) bool {
	if a.Op != ir.Update {
		return a.Op == ir.Read && a.Extent.Volatile
	}
	accumulating := []ir.AtomicKind{ir.AtomicAdd, ir.AtomicSub, ir.AtomicXor, ir.AtomicFAdd}
	return !slices.Contains(accumulating, a.Aux.(ir.Atomicity).Kind) || a.Args[3].IsConst(0)
}

// polls reports whether an access to global memory steers a loop,
// in which it may come again with no barrier, fence or write in between.
func polls(cfg *ir.CFG, a *check.Access) bool {
	loop := cfg.LoopOf(a.Block)
	if loop == nil || a.Extent.Space == ir.Local || !steers(a.Value, loop.Blocks) {
		return false
	}
	visits := 0
	acts := func(v *ir.Value) bool { return check.IsBarrier(v) || v.Op == ir.Fence || isOwnWrite(v) }
	for v := range a.Onwards(acts) {
		if v == a.Value {
			visits++
		}
	}
	return visits > 1
}

// isOwnWrite reports whether v is a write of the kernel's own, and not one that an earlier check makes to a shadow.
func isOwnWrite(v *ir.Value) bool { return v.Op == ir.Write && v.Args[0].Op != ir.Info }

// isGlobalBarrier reports whether v is a barrier that may fence global memory.
func isGlobalBarrier(v *ir.Value) bool {
	if !check.IsBarrier(v) {
		return false
	}
	flags, known := analysis.Constant(v.Args[0])
	return !known || flags&ir.FenceGlobal != 0
}

// endsLoop reports whether a read steers a branch that leaves its loop.
func endsLoop(cfg *ir.CFG, read *ir.Value) bool {
	loop := cfg.LoopOf(read.Block)
	return loop != nil && slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool {
		leaves := slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !cfg.Contains(loop, succ) })
		return leaves && steers(read, []*ir.Block{b})
	})
}

// steers reports whether a value helps to decide the branch of one of some blocks, by way of a few operations.
func steers(v *ir.Value, blocks []*ir.Block) bool {
	const depth = 6
	return slices.ContainsFunc(blocks, func(b *ir.Block) bool {
		return analysis.ComputedFrom(b.Terminator(), v, depth)
	})
}

// followsFence reports whether every path to a write has a fence, and no write to another object since.
func followsFence(cfg *ir.CFG, write *ir.Value, barrierWillDo bool) bool {
	before := write.Block.Values[:slices.Index(write.Block.Values, write)]
	for b := write.Block; ; before = b.Values {
		for _, v := range slices.Backward(before) {
			fences := v.Op == ir.Fence || barrierWillDo && isGlobalBarrier(v)
			if fences || isOwnWrite(v) && v.Args[0] != write.Args[0] {
				return fences
			}
		}
		b = cfg.Dominator(b)
		if b == nil {
			return false
		}
	}
}
