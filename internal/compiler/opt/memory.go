package opt

import (
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// MemoryRules say what a pass may assume when it moves or removes reads. The code that clinic runs must compute what
// the interpreter does, even for a kernel with bugs. The model of a GPU assumes more, as a vendor's compiler would.
type MemoryRules struct {
	// Plain reports whether a Read may be moved or removed, or the value of a Write be taken for that of a later Read.
	Plain func(access *ir.Value) bool
	// Clobbers reports whether v, which has an effect or is a volatile Read, may change the bytes of a plain access.
	Clobbers func(v, access *ir.Value) bool
}

// exactRules keep the results of every kernel. The plain accesses are the reads of some objects, apart from those
// that must stay where they are because they are volatile or in lockstep.
func exactRules(f *ir.Function, of func(*ir.Object) bool) MemoryRules {
	return MemoryRules{
		Plain: func(v *ir.Value) bool {
			o := f.StaticObject(v.Args[0])
			return v.Op == ir.Read && o != nil && of(o) && !v.NeedsLockstep() && !analysis.IsVolatile(v)
		},
		Clobbers: func(v, read *ir.Value) bool {
			othersAct := v.Op == ir.Barrier || v.Op == ir.Fence || v.Op == ir.Yield
			return othersAct || v.Op.IsAccess() && analysis.Conflict(f, read, v)
		},
	}
}

// mayClobber reports whether v is one of the values that [MemoryRules.Clobbers] is asked about.
func mayClobber(v *ir.Value) bool { return v.Op.HasEffect() || analysis.IsVolatile(v) }
