package kernel

import (
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// IgnoresGroups reports whether nothing that the kernel does depends on how its work-items are divided into groups.
// Its launches may then have any local size, even one that does not divide the global size.
func (k *Kernel) IgnoresGroups() bool { return k.source().ignoresGroups() }

func ignoresGroups(f *ir.Function) bool {
	isLocal := func(o *ir.Object) bool { return o.Space == ir.Local }
	if slices.ContainsFunc(f.Objects, isLocal) || f.DependsOnWavefronts() {
		return false
	}
	cfg := ir.NewCFG(f)
	for v := range f.Values {
		atomicity, _ := v.Aux.(ir.Atomicity)
		switch {
		case v.Op == ir.LocalSize && v.Block == f.Blocks[0] && testsRange(v.Block):
		case v.Op == ir.LocalSize || v.Op == ir.LocalID || v.Op == ir.GroupID || v.Op == ir.Barrier || v.Op == ir.Fence:
			return false
		case atomicity.Scope != ir.DeviceScope:
			return false
		case analysis.Communicates(v) && cfg.LoopOf(v.Block) != nil:
			return false // it may wait, and the size of the groups decides how many work-items are resident
		}
	}
	return true
}

// testsRange reports whether a block is the one in which the work-items that a partial group lacks leave the kernel.
func testsRange(b *ir.Block) bool {
	end := b.Terminator()
	return end.Op == ir.Branch && end.Int&ir.BeyondRange != 0
}

// needsRangeTest reports whether a launch has partial groups for which the kernel's source is not prepared.
// Once one has, the later launches get the same build.
func (k *Kernel) needsRangeTest(grid *engine.Grid) bool {
	if !k.NonUniform && grid.HasPartialGroups() {
		k.hadPartialGroups.Store(true)
	}
	return k.hadPartialGroups.Load()
}
