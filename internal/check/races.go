package check

import (
	"math/bits"
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// A stampPlan says how the race check treats a kernel's accesses.
type stampPlan struct {
	// sites are the accesses that stamps name. Site 0 stands for an empty stamp.
	sites    []raceSite
	siteBits uint64
	waits    bool // see awaitedObjects
}

// A raceSite is an access that may race.
type raceSite struct {
	pos    *ir.Pos
	extent ir.Extent
	scope  ir.Scope // of an atomic operation
	object uint32   // or 0 if that varies
	// barriers are those that a work-item may have passed last. Nil stands for the kernel's start.
	barriers []*barrier
}

func (s *raceSite) equal(other *raceSite) bool {
	return s.pos == other.pos && s.extent == other.extent && s.scope == other.scope && s.object == other.object &&
		slices.Equal(s.barriers, other.barriers)
}

type barrier struct {
	pos   *ir.Pos
	flags uint64
}

type racePass struct {
	*ir.Builder
	plan     *stampPlan
	granules map[*ir.Object]uint64
	sites    map[*ir.Value]uint64
	lenient  map[*ir.Value]bool // see inPlaceOfAtomics
	// ordered has the fence flags of the spaces whose accesses atomic operations may order. The host follows those.
	ordered uint64

	ssa    ir.SSA
	epochs map[uint64]*ir.Variable // by fence flag: how many barriers have fenced that space
}

// fenceFlag returns the flag that fences a space.
func fenceFlag(space ir.Space) uint64 {
	if space == ir.Local {
		return ir.FenceLocal
	}
	return ir.FenceGlobal
}

func insertRaces(f *ir.Function, inserted *Inserted) {
	list, accesses := findAccesses(f)
	awaited := awaitedObjects(f, list)
	lenient := inPlaceOfAtomics(f, list, awaited)
	inserted.stamps.waits = len(awaited) > 0
	r := &racePass{
		lenient: lenient,
		plan:    &inserted.stamps, granules: chooseGranules(f, list, inserted.Aliased), sites: map[*ir.Value]uint64{},
		ordered: orderedSpaces(f, list, lenient, inserted.stamps.waits), ssa: ir.SSA{Func: f},
		epochs: map[uint64]*ir.Variable{ir.FenceLocal: {Type: ir.I64}, ir.FenceGlobal: {Type: ir.I64}},
	}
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

// chooseGranules returns the objects that may have races, and for each the size that divides all its accesses.
// Objects that one access may reach have the same, and so have buffers that may overlap.
func chooseGranules(f *ir.Function, accesses []*access, aliased bool) map[*ir.Object]uint64 {
	granules := map[*ir.Object]uint64{}
	for _, a := range accesses {
		for _, o := range a.targets {
			if o.Space != ir.Private && !o.Immutable() && !o.Internal && (a.mode()&ir.Writes != 0 || aliased && isBuffer(f, o)) {
				granules[o] = 8
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, a := range accesses {
			granule := min(a.size(), a.extent.Align, granuleOf(granules, a))
			for o, old := range granules {
				related := slices.Contains(a.targets, o) ||
					aliased && isBuffer(f, o) && slices.ContainsFunc(a.targets, func(t *ir.Object) bool { return isBuffer(f, t) })
				if related && granule < old {
					granules[o], changed = granule, true
				}
			}
		}
	}
	return granules
}

// granuleOf returns the least granule of an access's objects, or 16 if none of them may have races.
func granuleOf(granules map[*ir.Object]uint64, a *access) uint64 {
	granule := uint64(16)
	for _, o := range a.targets {
		if own := granules[o]; own != 0 {
			granule = min(granule, own)
		}
	}
	return granule
}

func (r *racePass) planSites(f *ir.Function, accesses []*access, aliased bool) {
	r.plan.sites = []raceSite{{}}
	barriers := lastBarriers(f)
	for _, a := range accesses {
		if granuleOf(r.granules, a) > a.size() {
			continue
		}
		site := raceSite{pos: a.Pos, extent: a.extent, barriers: barriers[a.Value]}
		if a.Op == ir.Update {
			site.scope = a.Aux.(ir.Atomicity).Scope
		}
		if a.object().Op == ir.Const {
			site.object = uint32(a.object().Int)
		}
		if site.extent.Mode = a.mode(); r.lenient[a.Value] {
			site.extent.Mode |= ir.Atomically
		}
		// The components of one access in the source share a site.
		if last := r.plan.sites[len(r.plan.sites)-1]; !last.equal(&site) {
			r.plan.sites = append(r.plan.sites, site)
		}
		r.sites[a.Value] = uint64(len(r.plan.sites) - 1)
		for _, o := range f.Objects {
			related := slices.Contains(a.targets, o) || aliased && isBuffer(f, o) && a.extent.Space != ir.Local
			if granule := r.granules[o]; granule != 0 && related && r.ordered&fenceFlag(o.Space) == 0 {
				for _, field := range stampFields(site.extent.Mode) {
					f.AddShadow(ir.Shadow{Of: o, Field: field, Granule: granule, Width: stampSize})
				}
			}
		}
	}
	r.plan.siteBits = uint64(bits.Len(uint(len(r.plan.sites))))
}

// lastBarriers returns, for each access, the barriers that may be the last before it.
func lastBarriers(f *ir.Function) map[*ir.Value][]*barrier {
	last := map[*ir.Value][]*barrier{}
	for v := range f.Values {
		var start *barrier
		if isBarrier(v) {
			start = &barrier{v.Pos, ir.FenceLocal | ir.FenceGlobal}
			if flags, known := analysis.Constant(v.Args[0]); known {
				start.flags = flags
			}
		} else if v != f.Blocks[0].Values[0] {
			continue
		}
		for reached := range v.Onwards(isBarrier) {
			if reached.Op.IsAccess() && !slices.Contains(last[reached], start) {
				last[reached] = append(last[reached], start)
			}
		}
	}
	return last
}

func (r *racePass) advanceEpochs(flags *ir.Value) {
	for _, flag := range []uint64{ir.FenceLocal, ir.FenceGlobal} {
		fenced := r.Emit(ir.ZExt, ir.I64, nonZero(r.Builder, r.OpConst(ir.And, flags, flag)))
		r.ssa.Set(r.epochs[flag], r.Block, r.Op(ir.Add, r.epoch(flag), fenced))
	}
}

func (r *racePass) epoch(flag uint64) *ir.Value { return r.ssa.Get(r.epochs[flag], r.Block) }

// checkAccess treats the local objects that an access may reach apart from the global ones.
func (r *racePass) checkAccess(a *access) {
	site := r.sites[a.Value]
	extent := ir.Extent{Size: a.size(), Align: 1, Mode: r.plan.sites[site].extent.Mode, Space: a.extent.Space}
	if scope := r.plan.sites[site].scope; scope == ir.WavefrontScope || scope == ir.GroupScope && a.extent.Space != ir.Local {
		extent.Mode &^= ir.Atomically // for some work-items
	}
	contested := r.EmitAux(ir.MayRace, ir.I1, extent, a.object(), a.offset(), a.inside())
	for _, space := range []ir.Space{ir.Local, ir.Global} {
		flag, active, reaches := fenceFlag(space), contested, false
		for _, o := range a.targets {
			if r.granules[o] != 0 && fenceFlag(o.Space) == flag {
				reaches = true
			} else if o != r.Func.Objects[0] {
				active = all(r.Builder, active, r.Op(ir.Ne, a.object(), r.Func.Object(o)))
			}
		}
		granule, step := granuleOf(r.granules, a), granuleOf(r.granules, a)
		if o := r.Func.StaticObject(a.object()); o != nil && o.Param != nil && o.Param.Kind == ir.ImageParam {
			step = a.size() // in one launch all its accesses are alike
		}
		notice := ir.Notice{Topic: accessTopic}
		if r.ordered&flag == 0 {
			notice = ir.Notice{Topic: unstampedTopic, Extent: ir.Extent{Size: step, Align: granule, Mode: r.plan.sites[site].extent.Mode, Space: space}}
		}
		for at := uint64(0); reaches && at < a.size(); at += step {
			offset := r.OpConst(ir.Add, r.OpConst(ir.And, a.offset(), -granule), at)
			value := r.Const(ir.I64, 0)
			if a.Op == ir.Write {
				whole := r.Resize(r.Reinterpret(a.Args[3], bitsType(a.AccessType())), ir.I64, ir.ZExt)
				value = r.OpConst(ir.And, r.OpConst(ir.LShr, whole, 8*at), ir.IntType(uint(8*step)).Mask())
			}
			notify(r.Builder, active, notice, a.object(), offset, r.Const(ir.I64, site), r.epoch(flag), value)
		}
	}
}

// Has reports whether the log has an event of a kind, even a harmless one.
func (l *Log) Has(kind finding.Kind) bool {
	for s := range l.tallies {
		if s.kind == kind {
			return true
		}
	}
	return false
}
