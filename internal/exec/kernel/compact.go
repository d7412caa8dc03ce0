package kernel

import "clinic/internal/core/options"

// A launch that has few work-items for the size of a buffer that it writes gets packed shadows; see
// check.Options.Compact. Its work-items may touch all of the buffer nonetheless, in a loop, and the directory then only
// costs time. So after such a launch, the kernel goes without for a while.
const (
	leastCompacted        = 1 << 20 // bytes of the buffer
	leastCompactedPerItem = 1 << 10
	denseShare            = 0.25 // of the blocks
	launchesAfterDense    = 32
)

// suitsCompaction reports whether a launch of some work-items should pack its shadows because it may write a buffer of
// some size. A debugger rules that out: it counts instructions, and they would depend on who touches a block first.
func (k *Kernel) suitsCompaction(checks options.Checks, items, size uint64) bool {
	return checks.Has(options.Races) && !k.program.settings.Debug && k.uncompacted.Load() <= 0 &&
		size >= leastCompacted && size/leastCompactedPerItem >= items
}

// provedBuild returns the build of the last launch, if the next is unlikely to need stamps. Whether those would be
// packed then makes no difference, and is no reason to check and compile the kernel a second time.
func (k *Kernel) provedBuild() *Build {
	if last := k.lastBuild.Load(); last != nil && last.dispatcher != nil && last.dispatcher.ExpectsNoStamps() {
		return last
	}
	return nil
}

// noteDensity learns from a launch that has ended whether the next ones should pack their shadows.
func (bound *Bound) noteDensity() {
	uncompacted := &bound.build.kernel.uncompacted
	switch compact := bound.build.Inserted.Compact; {
	case compact && bound.Table.PackedShare() > denseShare:
		uncompacted.Store(launchesAfterDense)
	case !compact && uncompacted.Load() > 0:
		uncompacted.Add(-1)
	}
}
