package dispatch

// In many kernels, the accesses to local and private memory depend only on local ids and arguments, so every group
// makes the same ones. A rehearsal interprets the first groups with all checks. If they have no race and read nothing
// unwritten there, no group can, and the machine code for the others leaves those checks out.

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/options"
)

// rehearsalPays reports whether to interpret some groups so that the others can skip checks. Interpreting a group costs
// about as much as the checks of some dozen groups, and putting that off for long would mean compiling twice.
func (d *Dispatcher) rehearsalPays(p *plan, groups uint64, grid *engine.Grid) bool {
	const mostWork = 1e8 // operations of one work-item
	const manyGroups = 256
	worthwhile := 64 * groups
	if d.settings.Engine == options.JIT {
		worthwhile = 2 * groups // a user who insists on the JIT wants to see all that it can do
	}
	// A breakpoint of GDB's would miss an interpreted group.
	watchedByGDB := d.lines != nil && d.lines.Listener == llvm.GDB
	// If a few groups draw their work from a counter, the first would take it all. If they meet, they would all be interpreted.
	mayRunAlone := d.yields == nil || grid.GroupCount() >= manyGroups
	return p.facts.Rehearsable && mayRunAlone && !watchedByGDB && p.facts.Work < mostWork && p.groups >= worthwhile
}

// Rehearsed takes the result of a rehearsal. Suspects says, by object, whether its checks have to stay.
func (d *Dispatcher) Rehearsed(a *Assignment, launch *engine.Launch, suspects []bool) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	p := a.plan
	facts, err := d.settings.Passes.Prove(d.f, d.prover, launch, p.launches, suspects)
	if err != nil {
		return err
	}
	p.facts = facts
	p.rehearsed = true
	p.code = nil
	p.precedents = nil
	return nil
}
