package race

import (
	"math/bits"
	"slices"
	"sync"

	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// The pass decides which accesses may race, and leaves a placeholder at each. It also adds all the objects that the
// placeholders may need. Most placeholders are proved away, and expand.go turns the rest into code.
type pass struct {
	*ir.Builder
	plan     *plan
	granules map[*ir.Object]uint64 // see chooseGranules
	sites    map[*ir.Value]*site
}

// accessTopic is that of the placeholder for an access to one granule, which the host never receives. Its Detail is a
// *granuleAccess. The further arguments are the scalars that a plain write or a copy puts in the granule.
var accessTopic = ir.NewVariadicTopic[check.MemoryArgs]("unstamped")

// A granuleAccess is what a placeholder stands for.
type granuleAccess struct {
	site    *site
	class   class
	memory  memoryKind
	granule uint64
	parts   int // how many Reads, Writes or Updates follow the placeholder and make the access
}

// placeholderOf returns what v stands for, or nil if it is no placeholder of an access.
func placeholderOf(v *ir.Value) *granuleAccess {
	access, _ := v.Notice().Detail.(*granuleAccess)
	return access
}

func insert(f *ir.Function, inserted *check.Inserted) {
	list, accesses := check.FindAccesses(f)
	idioms := findIdioms(f, list)
	runs := findRuns(f, list, idioms.asAtomic)
	r := &pass{plan: planOf(inserted), granules: chooseGranules(f, runs, inserted.Aliased), sites: map[*ir.Value]*site{}}
	r.plan.Options = inserted.Options
	r.plan.paths = sync.OnceValue(func() *paths { return newPaths(inserted.Source) })
	r.plan.legacy = !hasExplicitOrders(f)
	r.plan.waits = idioms.waits
	for _, v := range idioms.signals {
		v.Int |= ir.Synchronises
	}
	r.planSites(f, list, idioms.asAtomic)
	imageWrites := follows(f, func(v *ir.Value) bool { return v.Op == ir.Write && isToImage(accesses[v]) }, nil)
	pieces := r.findPieces(runs)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		r.Builder = b
		if piece := pieces[v]; piece != nil {
			r.checkAccess(piece, v.Op == ir.Read && imageWrites.has(v))
		}
		markCopyEvents(b, v)
		return v
	})
	r.plan.addObjects(f, r.granules)
}

// findPieces returns, by their first accesses, the runs that may race and that share their placeholders.
func (r *pass) findPieces(runs []run) map[*ir.Value]run {
	pieces := map[*ir.Value]run{}
	for _, whole := range runs {
		if r.sites[whole[0].Value] == nil {
			continue
		}
		for _, piece := range whole.split(granuleOf(r.granules, whole[0])) {
			pieces[piece[0].Value] = piece
		}
	}
	return pieces
}

func isToImage(a *check.Access) bool {
	return a != nil && slices.ContainsFunc(a.Targets, func(o *ir.Object) bool { return memoryOf(o) == imageMemory })
}

// planSites gives a site to each access that may race.
func (r *pass) planSites(f *ir.Function, accesses []*check.Access, asAtomic map[*ir.Value]bool) {
	p := r.plan
	p.sites = []*site{{}}
	barriers, cfg := lastBarriers(f), ir.NewCFG(f)
	for _, a := range accesses {
		if granuleOf(r.granules, a) == noGranule {
			continue
		}
		own := &site{
			index: uint64(len(p.sites)), access: a.ID,
			pos: a.Pos, extent: a.Extent, object: staticObject(a), barriers: barriers[a.Value],
			inLoop: cfg.LoopOf(a.Block) != nil,
		}
		if a.Op == ir.Update {
			own.scope = a.Aux.(ir.Atomicity).Scope
		}
		own.extent.Mode = a.Mode()
		if asAtomic[a.Value] {
			own.extent.Mode |= ir.Atomically
		}
		// The components of one access in the source share a site.
		if last := p.sites[len(p.sites)-1]; last.equal(own) {
			own = last
		} else {
			p.sites = append(p.sites, own)
		}
		r.sites[a.Value] = own
	}
	p.siteBits = uint64(bits.Len(uint(len(p.sites))))
}

// staticObject returns the index of an access's object, or 0 if that varies.
func staticObject(a *check.Access) uint32 {
	if a.Object().Op != ir.Const {
		return 0
	}
	return uint32(a.Object().Int)
}

// lastBarriers returns, for each access, the barriers that may be the last before it.
func lastBarriers(f *ir.Function) map[*ir.Value][]*barrier {
	described := map[*ir.Value]*barrier{}
	isInSource := func(v *ir.Value) bool { return check.IsBarrier(v) && !v.Args[0].IsConst(ir.FenceCopies) }
	for v := range f.Values {
		if isInSource(v) {
			described[v] = &barrier{v.Pos, ir.FenceLocal | ir.FenceGlobal | ir.FenceImages}
			if flags, known := analysis.Constant(v.Args[0]); known {
				described[v].flags = flags
			}
		}
	}
	last := map[*ir.Value][]*barrier{}
	for access, starts := range lastBarriersAmong(f, isInSource) {
		for _, start := range starts {
			last[access] = append(last[access], described[start])
		}
	}
	return last
}

// lastBarriersAmong returns, for each access, those of the barriers that count which may be the last before it.
// Nil stands for the kernel's start.
func lastBarriersAmong(f *ir.Function, counts func(*ir.Value) bool) map[*ir.Value][]*ir.Value {
	last := map[*ir.Value][]*ir.Value{}
	for v := range f.Values {
		var start *ir.Value
		if counts(v) {
			start = v
		} else if v != f.Blocks[0].Values[0] {
			continue
		}
		for reached := range v.Onwards(counts) {
			if reached.Op.IsAccess() && !slices.Contains(last[reached], start) {
				last[reached] = append(last[reached], start)
			}
		}
	}
	return last
}

// checkAccess emits the placeholders of an access, apart for each kind of memory that it may reach.
func (r *pass) checkAccess(piece run, mayFollowImageWrite bool) {
	a := piece[0]
	own := r.sites[a.Value]
	question := ir.Extent{Size: piece.size(), Align: 1, Mode: own.extent.Mode, Space: a.Extent.Space}
	if own.scope == ir.WavefrontScope || own.scope == ir.GroupScope && a.Extent.Space != ir.Local {
		question.Mode &^= ir.Atomically // it is not atomic for all work-items that see the memory
	}
	// Such an access may even conflict with one of its own work-item.
	question.Async = a.Extent.Async || mayFollowImageWrite && isToImage(a)
	mayRace := r.EmitAux(ir.MayRace, ir.I1, question, a.Object(), a.Offset(), a.Inside())
	for memory := range memoryKinds {
		active := mayRace
		reaches := false
		for _, o := range a.Targets {
			if r.granules[o] != 0 && memoryOf(o) == memory {
				reaches = true
			} else if o != r.Func.Objects[0] {
				active = r.All(active, r.Op(ir.Ne, a.Object(), r.Func.Object(o)))
			}
		}
		if reaches {
			r.markGranules(piece, memory, active)
		}
	}
}

// markGranules emits a placeholder for each granule of an access to one kind of memory.
func (r *pass) markGranules(piece run, memory memoryKind, active *ir.Value) {
	a := piece[0]
	own := r.sites[a.Value]
	granule := granuleOf(r.granules, a)
	step := granule
	if memory == imageMemory && a.Object().Op == ir.Const && !r.plan.Aliased {
		step = piece.size() // in one launch all accesses to an image have the same size, so the first granule will do
	}
	notice := ir.Notice{
		Topic:  accessTopic.Topic,
		Extent: ir.Extent{Size: step, Align: granule, Mode: own.extent.Mode, Space: a.Extent.Space, Async: a.Extent.Async},
		Detail: &granuleAccess{own, classOf(own, memory), memory, granule, len(piece)},
	}
	for at := uint64(0); at < piece.size(); at += step {
		operands := []*ir.Value{a.Object(), r.OpConst(ir.Add, r.OpConst(ir.And, a.Offset(), -granule), at)}
		if own.extent.Mode == ir.Writes {
			operands = append(operands, r.valuesWritten(piece, at, step)...)
		}
		notice.Emit(r.Builder, active, operands...)
	}
}

// valuesWritten returns what some writes put in a range of their bytes, as integers.
func (r *pass) valuesWritten(writes run, start, size uint64) (values []*ir.Value) {
	for _, write := range writes {
		value := r.Reinterpret(write.Args[3], write.AccessType().AsInt())
		if write.Size() > size {
			value = r.Resize(r.OpConst(ir.LShr, value, 8*start), ir.IntType(uint(8*size)), ir.ZExt)
		}
		values = append(values, value)
	}
	return values
}
