package code

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
)

// attributes are what the source says of a Read or a Write. They are its Aux until the probes are in.
type attributes struct {
	align    uint64
	volatile bool
}

func attributesOf(v *ir.Value) attributes {
	known, _ := v.Aux.(attributes)
	return known
}

// vendorRules are what a vendor's compiler assumes of memory: the kernel has no races, and "restrict" is true.
func vendorRules(f *ir.Function) opt.MemoryRules {
	return opt.MemoryRules{
		Plain:    func(access *ir.Value) bool { return !attributesOf(access).volatile },
		Clobbers: func(v, access *ir.Value) bool { return clobbers(f, v, access) },
	}
}

// clobbers reports whether a compiler must assume that v changes the bytes of an access.
func clobbers(f *ir.Function, v, access *ir.Value) bool {
	if !clobbersObject(f, v, access.Args[0]) {
		return false
	}
	if !v.Op.IsAccess() || v.Args[0] != access.Args[0] {
		return true
	}
	base, start := access.SplitOffset()
	otherBase, otherStart := v.SplitOffset()
	overlap := otherStart-start < access.AccessType().Size() || start-otherStart < v.AccessType().Size()
	return base != otherBase || overlap
}

// clobbersObject reports whether a compiler must assume that v changes some bytes of an object.
func clobbersObject(f *ir.Function, v, object *ir.Value) bool {
	read := f.StaticObject(object)
	switch {
	case read != nil && read.Space == ir.Constant:
		return false
	case v.Op == ir.Barrier || v.Op == ir.Fence:
		return read == nil || read.Space != ir.Private
	case v.Op != ir.Write && v.Op != ir.Update:
		return false
	case v.Args[0] == object:
		return true
	}
	written := f.StaticObject(v.Args[0])
	return read == nil || written == nil || read.MayAlias(written) && !restricted(read) && !restricted(written)
}

func restricted(o *ir.Object) bool {
	return o.Param != nil && o.Param.IsRestrict()
}
