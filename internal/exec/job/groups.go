package job

import (
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/exec/kernel"
)

// A PartialGroup is a work-group at the end of a dimension in which the local size does not divide the global size.
type PartialGroup struct {
	Dimension int
	// BreaksSubGroups says that OpenCL allows the group, but that clinic cannot run it; see BrokenSubGroups.
	BreaksSubGroups bool
}

// BrokenSubGroups names, for messages, the one kind of partial group that clinic cannot run.
const BrokenSubGroups = "sub-group functions in work-groups that are cut short in any dimension but their last"

// ForbiddenPartialGroup returns a partial group of a grid that a kernel of the program may not have, or nil.
// No local size may be 0. Whether the device allows partial groups at all is for limit.Group to say.
func (p *Program) ForbiddenPartialGroup(k *kernel.Kernel, g *engine.Grid) *PartialGroup {
	for d, size := range g.Local {
		switch {
		case g.Global[d]%size == 0:
		case !k.NonUniform || p.BuiltWith("-cl-uniform-work-group-size"): // SPIR-V does not record the option
			return &PartialGroup{Dimension: d}
		case k.SubGroups && slices.ContainsFunc(g.Local[d+1:], func(later uint64) bool { return later > 1 }):
			return &PartialGroup{Dimension: d, BreaksSubGroups: true}
		}
	}
	return nil
}
