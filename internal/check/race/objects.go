package race

import (
	"slices"
	"unsafe"

	"clinic/internal/check"
	"clinic/internal/check/race/order"
	"clinic/internal/compiler/ir"
)

// A launch lays out a kernel's objects before anything is proved, so the pass adds all that the placeholders may need.
// Those that the expanded code does not access get no memory.

// The shadows that hold no stamps: a crowd for each granule, and an order.Location for each atomic object.
var (
	crowds    = ir.NewShadowField(ir.ShadowKind{Name: "crowds", ShowsOrder: true, Storage: ir.FreshForAliases})
	locations = ir.NewShadowField(ir.ShadowKind{Name: "locations", ShowsOrder: true, Storage: ir.FreshForAliases})
)

// records are the objects that are no shadows. Each is nil if the kernel cannot need it.
type records struct {
	clocks     *ir.Object // a groupClock for each kind of memory
	copyEvents *ir.Object // see copyTracker
	items      [orderableKinds]*ir.Object
	// locationGranule is how many bytes share a location.
	locationGranule uint64
}

func (p *plan) addObjects(f *ir.Function, granules map[*ir.Object]uint64) {
	u := p.findUses(f)
	addRecord := func(space ir.Space, size uintptr) *ir.Object {
		o := &ir.Object{Space: space, Size: uint64(size), Align: stampSize, Internal: true}
		f.Object(o)
		return o
	}
	var orderings []*ordering
	for memory := range orderableKinds {
		if o := p.findOrdering(u, memory); o != nil {
			orderings = append(orderings, o)
			p.records.items[memory] = addRecord(ir.Private, unsafe.Sizeof(itemRecord{}))
		}
	}
	if len(orderings) > 0 || f.Has(ir.Fence) || p.AssumeLockstep {
		p.records.clocks = addRecord(ir.Local, unsafe.Sizeof([memoryKinds]groupClock{}))
	}
	if slices.ContainsFunc(u.placeholders, func(v *ir.Value) bool { return placeholderOf(v).class.byCopy }) {
		p.records.copyEvents = addRecord(ir.Local, copiesTracked*stampSize)
	}
	for _, v := range u.placeholders {
		p.addStamps(u, v, granules, orderings)
	}
	p.addLocations(u, orderings)
}

// addStamps adds the shadows in which an access leaves its stamp, to each object that shares its memory.
func (p *plan) addStamps(u *uses, placeholder *ir.Value, granules map[*ir.Object]uint64, orderings []*ordering) {
	access := placeholderOf(placeholder)
	first, second := access.class.slots()
	slots := []slot{first, second}
	if access.class == plainWrite {
		slots = append(slots, earlierSlot)
	}
	mayBeOrdered := slices.ContainsFunc(orderings, func(o *ordering) bool { return o.asks[placeholder] })
	for _, o := range u.objectsSharing(u.targets[placeholder]) {
		granule := granules[o]
		if granule == 0 {
			continue
		}
		for _, s := range slots {
			u.f.AddShadow(ir.Shadow{Of: o, Field: s.field, Granule: granule, Width: s.count * stampSize})
		}
		if mayBeOrdered {
			u.f.AddShadow(ir.Shadow{Of: o, Field: crowds, Granule: granule, Width: uint64(unsafe.Sizeof(crowd{}))})
		}
	}
}

// addLocations adds a shadow to each object whose atomic operations the host may follow.
func (p *plan) addLocations(u *uses, orderings []*ordering) {
	var objects []*ir.Object
	p.records.locationGranule = ir.I64.Size()
	for _, v := range u.atomics {
		if slices.ContainsFunc(orderings, func(o *ordering) bool { return o.followed[v] }) {
			objects = append(objects, u.objectsSharing(u.targets[v])...)
			p.records.locationGranule = min(p.records.locationGranule, v.AccessType().Size())
		}
	}
	const width = uint64(unsafe.Sizeof(order.Location{}))
	for _, o := range objects {
		u.f.AddShadow(ir.Shadow{Of: o, Field: locations, Granule: p.records.locationGranule, Width: width})
	}
}

// objectsSharing returns some objects, and all buffers that may overlap any of them.
func (u *uses) objectsSharing(objects []*ir.Object) []*ir.Object {
	if !u.aliased || !slices.ContainsFunc(objects, u.isBuffer) {
		return objects
	}
	return slices.DeleteFunc(slices.Clone(u.f.Objects), func(o *ir.Object) bool {
		return !u.isBuffer(o) && !slices.Contains(objects, o)
	})
}

func (u *uses) isBuffer(o *ir.Object) bool { return check.IsBuffer(u.f, o) }

// The rest of this file is for the prover.

// Keeps reports whether the check keeps a shadow. The accesses to those are added only after the proof.
func Keeps(shadow *ir.Shadow) bool {
	return shadow.Field == crowds || shadow.Field == locations || shadow.Field == earlierWriter ||
		slices.ContainsFunc(classes, func(c class) bool {
			first, second := c.slots()
			return shadow.Field == first.field || shadow.Field == second.field
		})
}

// DependsOnTiming reports whether atomic operations may order the accesses to an object. The same accesses may then be
// free of races in one run, and race in the next.
func DependsOnTiming(f *ir.Function, o *ir.Object) bool { return f.ShadowOf(o, crowds) != nil }

// HasOnlyPlainAccesses reports whether no atomic operation and no asynchronous copy may race on an object.
func HasOnlyPlainAccesses(f *ir.Function, o *ir.Object) bool {
	return !slices.ContainsFunc([]ir.Field{updaters, loaders, narrowAtomics, copiers}, func(field ir.Field) bool {
		return f.ShadowOf(o, field) != nil
	})
}

// Orders reports whether v may order accesses without any atomic operation, as a barrier does.
func Orders(v *ir.Value) bool {
	return v.Op == ir.Barrier || v.IsWavefrontBarrier() || v.Op == ir.Fence && mayFence(v, imageMemory) || isCopyEvent(v)
}
