package race

import (
	"math/bits"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// A pass adds the notices of a kernel's accesses. Their time is counted in epochs:
// the epoch of an address space is the number of barriers that have fenced it.
type pass struct {
	*ir.Builder
	plan     *plan
	granules map[*ir.Object]uint64 // see chooseGranules
	sites    map[*ir.Value]uint64  // indices in plan.sites
	asAtomic map[*ir.Value]bool    // see inPlaceOfAtomics
	// ordered has the fence flags of the spaces whose accesses atomic operations may order. The host follows those.
	ordered uint64

	ssa    ir.SSA
	epochs map[uint64]*ir.Variable // by fence flag
}

func insert(f *ir.Function, inserted *check.Inserted) {
	list, accesses := check.FindAccesses(f)
	awaited := awaitedObjects(f, list)
	r := &pass{
		plan:     planOf(inserted),
		granules: chooseGranules(f, list, inserted.Aliased),
		sites:    map[*ir.Value]uint64{},
		asAtomic: inPlaceOfAtomics(f, list, awaited),
		ssa:      ir.SSA{Func: f},
		epochs:   map[uint64]*ir.Variable{ir.FenceLocal: {Type: ir.I64}, ir.FenceGlobal: {Type: ir.I64}},
	}
	r.plan.waits = len(awaited) > 0
	r.ordered = orderedSpaces(f, list, r.asAtomic, r.plan.waits)
	r.planSites(f, list, inserted.Aliased)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		r.Builder = b
		if v.Op == ir.Barrier {
			r.advanceEpochs(v.Args[0])
		}
		if r.sites[v] != 0 {
			r.checkAccess(accesses[v])
		}
		if r.ordered != 0 {
			r.announceOrdering(v)
		}
		return v
	})
	r.ssa.Finish()
}

// A granule is the unit of memory for which accesses are remembered.
const (
	largestGranule = 8
	noGranule      = 2 * largestGranule // larger than any access
)

// chooseGranules returns the objects that may have races, and for each the size of its granules,
// which divides the sizes and alignments of all its accesses.
// Objects that one access may reach have the same size, and so have buffers that may overlap.
func chooseGranules(f *ir.Function, accesses []*check.Access, aliased bool) map[*ir.Object]uint64 {
	isBuffer := func(o *ir.Object) bool { return check.IsBuffer(f, o) }
	granules := map[*ir.Object]uint64{}
	for _, a := range accesses {
		for _, o := range a.Targets {
			mayChange := a.Mode()&ir.Writes != 0 || aliased && isBuffer(o)
			if mayChange && o.Space != ir.Private && !o.Immutable() && !o.Internal {
				granules[o] = largestGranule
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, a := range accesses {
			granule := min(a.Size(), a.Extent.Align, granuleOf(granules, a))
			mayAlias := aliased && slices.ContainsFunc(a.Targets, isBuffer)
			for o, old := range granules {
				related := slices.Contains(a.Targets, o) || mayAlias && isBuffer(o)
				if related && granule < old {
					granules[o] = granule
					changed = true
				}
			}
		}
	}
	return granules
}

// granuleOf returns the least granule of an access's objects, or noGranule if none of them may have races.
func granuleOf(granules map[*ir.Object]uint64, a *check.Access) uint64 {
	granule := uint64(noGranule)
	for _, o := range a.Targets {
		if own := granules[o]; own != 0 {
			granule = min(granule, own)
		}
	}
	return granule
}

// planSites gives a site to each access that may race, and adds the shadows for their stamps.
func (r *pass) planSites(f *ir.Function, accesses []*check.Access, aliased bool) {
	r.plan.sites = []site{{}}
	barriers := lastBarriers(f)
	for _, a := range accesses {
		if granuleOf(r.granules, a) > a.Size() {
			continue
		}
		own := site{pos: a.Pos, extent: a.Extent, object: staticObject(a), barriers: barriers[a.Value]}
		if a.Op == ir.Update {
			own.scope = a.Aux.(ir.Atomicity).Scope
		}
		own.extent.Mode = a.Mode()
		if r.asAtomic[a.Value] {
			own.extent.Mode |= ir.Atomically
		}
		// The components of one access in the source share a site.
		if last := r.plan.sites[len(r.plan.sites)-1]; !last.equal(&own) {
			r.plan.sites = append(r.plan.sites, own)
		}
		r.sites[a.Value] = uint64(len(r.plan.sites) - 1)
		r.addShadows(f, a, own.extent.Mode, aliased)
	}
	r.plan.siteBits = uint64(bits.Len(uint(len(r.plan.sites))))
}

// addShadows adds the stamps for an access to each object that it may reach, unless the host follows that space.
func (r *pass) addShadows(f *ir.Function, a *check.Access, mode ir.Mode, aliased bool) {
	for _, o := range f.Objects {
		related := slices.Contains(a.Targets, o) || aliased && check.IsBuffer(f, o) && a.Extent.Space != ir.Local
		if granule := r.granules[o]; granule != 0 && related && r.ordered&fenceFlag(o.Space) == 0 {
			for _, field := range stampFields(mode) {
				f.AddShadow(ir.Shadow{Of: o, Field: field, Granule: granule, Width: stampSize})
			}
		}
	}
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
	for v := range f.Values {
		if check.IsBarrier(v) {
			described[v] = &barrier{v.Pos, ir.FenceLocal | ir.FenceGlobal}
			if flags, known := analysis.Constant(v.Args[0]); known {
				described[v].flags = flags
			}
		}
	}
	last := map[*ir.Value][]*barrier{}
	for access, starts := range lastBarriersAmong(f, check.IsBarrier) {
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

func (r *pass) advanceEpochs(flags *ir.Value) {
	for _, flag := range []uint64{ir.FenceLocal, ir.FenceGlobal} {
		fenced := r.Emit(ir.ZExt, ir.I64, r.NonZero(r.OpConst(ir.And, flags, flag)))
		r.ssa.Set(r.epochs[flag], r.Block, r.Op(ir.Add, r.epoch(flag), fenced))
	}
}

func (r *pass) epoch(flag uint64) *ir.Value { return r.ssa.Get(r.epochs[flag], r.Block) }

// checkAccess emits the notices of an access. It treats the local objects that it may reach apart from the global ones.
func (r *pass) checkAccess(a *check.Access) {
	own := &r.plan.sites[r.sites[a.Value]]
	extent := ir.Extent{Size: a.Size(), Align: 1, Mode: own.extent.Mode, Space: a.Extent.Space}
	if own.scope == ir.WavefrontScope || own.scope == ir.GroupScope && a.Extent.Space != ir.Local {
		extent.Mode &^= ir.Atomically // it is not atomic for all work-items that see the memory
	}
	mayRace := r.EmitAux(ir.MayRace, ir.I1, extent, a.Object(), a.Offset(), a.Inside())
	for _, space := range []ir.Space{ir.Local, ir.Global} {
		active := mayRace
		reaches := false
		for _, o := range a.Targets {
			if r.granules[o] != 0 && fenceFlag(o.Space) == fenceFlag(space) {
				reaches = true
			} else if o != r.Func.Objects[0] {
				active = r.All(active, r.Op(ir.Ne, a.Object(), r.Func.Object(o)))
			}
		}
		if reaches {
			r.announceGranules(a, space, active)
		}
	}
}

// announceGranules emits a notice for each granule of an access to one space.
func (r *pass) announceGranules(a *check.Access, space ir.Space, active *ir.Value) {
	index := r.sites[a.Value]
	granule := granuleOf(r.granules, a)
	step := granule
	if o := r.Func.StaticObject(a.Object()); o != nil && o.Param != nil && o.Param.Kind == ir.ImageParam {
		step = a.Size() // in one launch all accesses to an image have the same size, so the first granule will do
	}
	notice := ir.Notice{Topic: accessTopic.Topic}
	if r.ordered&fenceFlag(space) == 0 {
		mode := r.plan.sites[index].extent.Mode
		notice = unstampedTopic.WithExtent(ir.Extent{Size: step, Align: granule, Mode: mode, Space: space})
	}
	for at := uint64(0); at < a.Size(); at += step {
		offset := r.OpConst(ir.Add, r.OpConst(ir.And, a.Offset(), -granule), at)
		value := r.Const(ir.I64, 0)
		if a.Op == ir.Write {
			whole := r.Resize(r.Reinterpret(a.Args[3], a.AccessType().AsInt()), ir.I64, ir.ZExt)
			value = r.OpConst(ir.And, r.OpConst(ir.LShr, whole, 8*at), ir.IntType(uint(8*step)).Mask())
		}
		notice.Emit(r.Builder, active, a.Object(), offset, r.Const(ir.I64, index), r.epoch(fenceFlag(space)), value)
	}
}

// accessArgs are the arguments of the notice for an access to one granule.
type accessArgs struct {
	check.MemoryArgs
	Site  uint64 // an index in plan.sites
	Epoch uint64 // of the object's address space
	Value uint64 // what a plain write puts in the granule, and otherwise 0
}
