package dispatch

// In many kernels, the accesses to local and private memory depend only on local ids and arguments, so every group
// makes the same ones. A rehearsal interprets the first groups with all checks. If they have no race and read nothing
// unwritten there, no group can, and the machine code for the others leaves those checks out.

import (
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/options"
)

// rehearsalPays reports whether to interpret some groups so that the others can skip checks. Interpreting a group costs
// about as much as the checks of some dozen groups, and putting that off for long would mean compiling twice.
func (d *Dispatcher) rehearsalPays(a *Assignment, launch *engine.Launch) bool {
	p, groups, grid := a.plan, a.Granularity, &launch.Grid
	if !p.facts.Rehearsable {
		return false
	}
	const mostWork = 1e8 // operations of one work-item
	const manyGroups = 256
	worthwhile := 64 * groups
	switch {
	case d.settings.Engine == options.JIT:
		worthwhile = 2 * groups // a user who insists on the JIT wants to see all that it can do
	case d.rehearsalSavesCode(a, launch):
		worthwhile = 0
	}
	// A breakpoint of GDB's would miss an interpreted group.
	watchedByGDB := d.lines != nil && d.lines.Listener == llvm.GDB
	// If a few groups draw their work from a counter, the first would take it all.
	// If they meet, they would all be interpreted.
	mayRunAlone := d.yields == nil || grid.GroupCount() >= manyGroups
	return mayRunAlone && !watchedByGDB && p.facts.Work < mostWork && p.groups >= worthwhile
}

// rehearsalSavesCode reports whether a rehearsal may spare compiling needless checks, and takes less time.
func (d *Dispatcher) rehearsalSavesCode(a *Assignment, launch *engine.Launch) bool {
	const priceOfStamps = 4 // as a multiple of the time to compile a kernel without them
	p := a.plan
	isRepeated := p.groups > launch.Grid.GroupCount()
	work := interpretTime(p.facts, a.Granularity*launch.Grid.GroupSize())
	if !p.facts.RehearsesRaces && !isRepeated || float64(d.rehearsing)+work > priceOfStamps*float64(d.compileTime) {
		return false
	}
	c := d.findVariant(d.shapeOf(launch), d.planToRun(a, launch).facts)
	return c == nil || c.machine == nil
}

// Rehearsed takes the result of a rehearsal. Suspects says, by object, whether its checks have to stay.
func (d *Dispatcher) Rehearsed(a *Assignment, launch *engine.Launch, suspects []bool, work time.Duration) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	started := time.Now()
	p := a.plan
	facts, err := d.settings.Passes.Prove(d.f, d.prover, launch, p.launches, suspects)
	if err != nil {
		return err
	}
	result := proof{facts, work + time.Since(started)}
	keepProof(p.rehearsal, result)
	d.applyRehearsal(p, result)
	return nil
}

// recallRehearsal improves a plan by the rehearsal that an earlier run has made of it, if there was one.
func (d *Dispatcher) recallRehearsal(p *plan) {
	if !p.facts.Rehearsable || p.hasSoughtRehearsal {
		return
	}
	p.hasSoughtRehearsal = true
	if result, found := findProof(p.rehearsal); found {
		d.applyRehearsal(p, result)
	}
}

func (d *Dispatcher) applyRehearsal(p *plan, result proof) {
	d.rehearsing += result.took
	d.ranges.noteRehearsal(result.took)
	p.facts = result.facts
	p.choice = choice{}
	p.precedents = nil
}
