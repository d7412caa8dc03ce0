package race

import (
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// uses lists what a kernel does that matters to the check. The pass finds them once for all that the kernel may do, and
// expand again for what the prover has left.
type uses struct {
	f       *ir.Function
	aliased bool

	placeholders []*ir.Value
	// before has the placeholders that stand before each Read, Write or Update, and accessOf is its inverse. A placeholder
	// has no access if that has been removed as dead code.
	before   map[*ir.Value][]*ir.Value
	accessOf map[*ir.Value]*ir.Value
	// atomics are the atomic operations, and the plain accesses that signal or wait in their place.
	atomics []*ir.Value
	// targets has the objects that each of those may reach.
	targets map[*ir.Value][]*ir.Object
	// sites has, for each object and class, the sites that may leave a stamp there.
	sites map[*ir.Object]map[class][]*site
}

func (p *plan) findUses(f *ir.Function) *uses {
	u := &uses{f: f, aliased: p.Aliased, targets: map[*ir.Value][]*ir.Object{}, sites: map[*ir.Object]map[class][]*site{}}
	for v := range f.Values {
		if access := placeholderOf(v); access != nil {
			u.placeholders = append(u.placeholders, v)
			u.targets[v] = slices.DeleteFunc(u.sharedTargets(v.Args[1]), func(o *ir.Object) bool {
				return memoryOf(o) != access.memory
			})
			for _, o := range u.objectsSharing(u.targets[v]) {
				u.addSite(o, access)
			}
		} else if isAtomicOfSource(v) {
			u.atomics = append(u.atomics, v)
			u.targets[v] = u.sharedTargets(v.Args[0])
		}
	}
	u.pairWithAccesses()
	return u
}

// isAtomicOfSource reports whether v is an atomic operation of the kernel's own, or an access that stands in for one.
func isAtomicOfSource(v *ir.Value) bool {
	isUpdate := v.Op == ir.Update && v.Args[0].Op != ir.Info && v.Int&ir.Hidden == 0
	return isUpdate || v.Op.IsAccess() && v.Int&ir.Synchronises != 0
}

// pairWithAccesses gives each placeholder the last part of its access. Those are the next in its block that have the same
// object and position.
func (u *uses) pairWithAccesses() {
	u.before, u.accessOf = map[*ir.Value][]*ir.Value{}, map[*ir.Value]*ir.Value{}
	if len(u.placeholders) == 0 {
		return
	}
	for _, b := range u.f.Blocks {
		later := map[*ir.Value][]*ir.Value{} // by the value that names the object, from the last to the first
		for _, v := range slices.Backward(b.Values) {
			if v.Op.IsAccess() && v.Int&ir.Hidden == 0 {
				later[v.Args[0]] = append(later[v.Args[0]], v)
			}
			access := placeholderOf(v)
			if access == nil {
				continue
			}
			if accesses := later[v.Args[1]]; len(accesses) >= access.parts {
				if last := accesses[len(accesses)-access.parts]; last.Pos == v.Pos {
					u.accessOf[v] = last
					u.before[last] = append(u.before[last], v)
				}
			}
		}
	}
}

// sharedTargets returns the objects that a value may name, and that work-items share.
// Object 0 stands for the buffers that are found by address.
func (u *uses) sharedTargets(object *ir.Value) []*ir.Object {
	targets, open := u.f.Targets(object)
	targets = slices.DeleteFunc(targets, func(o *ir.Object) bool {
		return o.Space == ir.Private || o.Shadow != nil || o.Internal
	})
	if open {
		targets = append(targets, u.f.Objects[0])
	}
	return targets
}

func (u *uses) addSite(o *ir.Object, access *granuleAccess) {
	if u.sites[o] == nil {
		u.sites[o] = map[class][]*site{}
	}
	if sites := u.sites[o][access.class]; len(sites) == 0 || sites[len(sites)-1] != access.site {
		u.sites[o][access.class] = append(sites, access.site)
	}
}

// sitesMeeting returns the sites of a class that may reach the same memory as a placeholder. Some may be listed twice.
func (u *uses) sitesMeeting(placeholder *ir.Value, c class) []*site {
	targets := u.targets[placeholder]
	if len(targets) == 1 {
		return u.sites[targets[0]][c]
	}
	var sites []*site
	for _, o := range targets {
		sites = append(sites, u.sites[o][c]...)
	}
	return sites
}

// rivalClasses returns the classes that a placeholder's access may meet and conflict with.
func (u *uses) rivalClasses(placeholder *ir.Value) []class {
	return slices.DeleteFunc(slices.Clone(classes), func(c class) bool {
		_, conflicts := placeholderOf(placeholder).class.conflictsWith(c)
		return !conflicts || len(u.sitesMeeting(placeholder, c)) == 0
	})
}

// mayFence reports whether a barrier or a fence may have the flag for some memory.
func mayFence(v *ir.Value, memory memoryKind) bool {
	flags, known := analysis.Constant(v.Args[0])
	return !known || flags&memory.flag() != 0
}

// mayFenceBoth reports whether a fence may have the flags for local and for global memory.
func mayFenceBoth(v *ir.Value) bool { return mayFence(v, localMemory) && mayFence(v, globalMemory) }

// atomicityOf describes one of uses.atomics. A plain access is like an atomic function of OpenCL C 1.x.
func atomicityOf(v *ir.Value) ir.Atomicity {
	switch v.Op {
	case ir.Read:
		return ir.Atomicity{Kind: ir.AtomicLoad}
	case ir.Write:
		return ir.Atomicity{Kind: ir.AtomicStore}
	}
	return v.Aux.(ir.Atomicity)
}
