package race

import (
	"cmp"
	"fmt"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// hint guesses from the kernel's code what the programmer meant, and says how to mend the race.
// It may add a barrier to the finding's related places.
func hint(info *check.LaunchInfo, t *check.Tally, own, other *site, f *finding.Finding) string {
	subject := info.Subject(t.Object)
	inOneGroup := t.Flags&acrossGroups == 0
	switch {
	case subject.PerLaunch && !inOneGroup:
		return "all work-groups share " + subject.String() + ", and no fence or barrier orders one with another; " +
			"use atomic instructions, or give each group its own words"
	case t.Warning:
		return "this is harmless on known devices, but undefined; let one work-item write, or use an atomic function"
	case own.extent.Mode&other.extent.Mode&ir.Atomically != 0:
		return "the memory scope of these atomic operations does not include both work-items; use memory_scope_device"
	case (own.extent.Async || other.extent.Async) && inOneGroup:
		return "put a barrier between earlier uses of this memory and the copy, and pass the copy's own event " +
			"to wait_group_events before any later use; no barrier completes a copy"
	case memoryOf(subject.Object) == imageMemory && t.First.Item == t.First.Other.Item:
		return "to read a pixel that the work-item has written, call " +
			"atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item) between them"
	case info.Aliases(t.Object) != "":
		return "pass separate buffers, or let each work-item touch only its own elements"
	case inOneGroup:
		return hintWithinGroup(info, t, own, other, f)
	}
	return hintAcrossGroups(info.Inserted, memoryOf(subject.Object), own, other, f)
}

const useAtomics = "use an atomic function, or give each work-item its own element"

func hintWithinGroup(info *check.LaunchInfo, t *check.Tally, own, other *site, f *finding.Finding) string {
	memory := memoryOf(info.Subject(t.Object).Object)
	flagName := memory.flagName()
	if wrong := unfencedBarrierBetween(own, other, memory); wrong != nil {
		wrong.relate(f, flagName)
		fault := "fences the wrong address space"
		if wrong.flags == 0 {
			fault = "fences no memory"
		}
		return fmt.Sprintf("the barrier between them %s; add %s to its flags", fault, flagName)
	}
	if memory == imageMemory {
		return fmt.Sprintf("put barrier(%s) between them, or give each work-item its own pixel", flagName)
	}
	otherReads := other.extent.Mode == ir.Reads
	trustsVolatile := own.extent.Volatile && other.extent.Volatile && own.extent.Mode != other.extent.Mode
	onlyWithinWarps := t.Flags&acrossWavefronts == 0 && info.Grid.GroupSize() > info.Wavefront
	switch {
	case trustsVolatile || onlyWithinWarps && otherReads && accumulates(info.Inserted, own):
		return "this trusts the work-items of a warp to run in lockstep, which neither OpenCL nor volatile promises; " +
			fmt.Sprintf("put barrier(%s) between the steps", flagName)
	case updates(info.Inserted, own, other):
		return useAtomics
	case check.SameLine(own.pos, other.pos) && otherReads:
		return fmt.Sprintf("read into a variable, call barrier(%s), and then write", flagName)
	}
	return fmt.Sprintf("put barrier(%s) between them, or use an atomic function", flagName)
}

func hintAcrossGroups(inserted *check.Inserted, memory memoryKind, own, other *site, f *finding.Finding) string {
	switch {
	case memory == imageMemory:
		return "nothing orders the pixels of different work-groups; give each its own, or use two images and two launches"
	case own.extent.Mode == ir.Writes && seemsPublished(inserted, own, other):
		return publishingHint(inserted, own, other, f)
	case unfencedBarrierBetween(own, other, memory) != nil || !slices.Equal(own.barriers, other.barriers):
		return "they are in different work-groups, which no barrier orders; split the kernel into two launches"
	case own.extent.Mode&ir.Atomically != 0 && other.extent.Mode == ir.Reads:
		return "read it with an atomic function too, such as atomic_or(p, 0), or use the value that the update returns"
	}
	return useAtomics
}

// seemsPublished reports whether the kernel seems meant to order a write with another group's access.
func seemsPublished(inserted *check.Inserted, write, other *site) bool {
	waits := planOf(inserted).waits
	if updates(inserted, write, other) {
		return waits
	}
	return other.extent.Mode == ir.Reads && (waits || inserted.Source.Has(ir.Update))
}

// portablePublishing says how a kernel can pass data between groups on every device that allows it.
const portablePublishing = "in OpenCL C 2.0 or later, signal with memory_order_release after the write, " +
	"and read the signal with memory_order_acquire, both at memory_scope_device; " +
	"or else let a second launch read the data"

func publishingHint(inserted *check.Inserted, write, read *site, f *finding.Finding) string {
	isLegacy := planOf(inserted).legacy
	switch wrong := unfencedBarrier(read, write, globalMemory); {
	case wrong != nil && (!isLegacy || inserted.Source.Has(ir.Fence)):
		wrong.relate(f, globalMemory.flagName())
		return "a signal from another group orders only the work-item that reads it; " +
			"to pass that on to the rest of the group, add CLK_GLOBAL_MEM_FENCE to the barrier"
	case updates(inserted, write, read):
		return "if a lock guards this, it must be the same for both; take it with memory_order_acquire and free it " +
			"with memory_order_release, both at memory_scope_device, which needs OpenCL C 2.0 or later"
	}
	return "to publish data to other groups: " + portablePublishing
}

func (b *barrier) relate(f *finding.Finding, missingFlag string) {
	text := "a barrier without " + missingFlag + " is"
	f.Related = append(f.Related, finding.Related{Role: "barrier", Text: text, Stack: check.Stack(b.pos)})
}

// updates reports whether a write stores back to where a read came from, as += does.
func updates(inserted *check.Inserted, write, read *site) bool {
	cfg := inserted.SourceCFG()
	precedes := func(a, b *ir.Value) bool {
		return cfg.Dominates(a.Block, b.Block) && slices.Index(b.Block.Values, a) < slices.Index(b.Block.Values, b)
	}
	return inserted.HasAt(write.pos, func(w *ir.Value) bool {
		return w.Op == ir.Write && inserted.HasAt(read.pos, func(r *ir.Value) bool {
			readsObject := r.Op == ir.Read && r.Args[0] == w.Args[0]
			return readsObject && sameExpression(r.Args[1], w.Args[1], offsetDepth) && precedes(r, w)
		})
	})
}

// accumulates reports whether a write's line also reads its object, as a step of a reduction or a scan does.
func accumulates(inserted *check.Inserted, write *site) bool {
	for v := range inserted.Source.Values {
		if v.Op == ir.Read && check.SameLine(v.Pos, write.pos) && v.Args[0].IsConst(uint64(write.object)) {
			return true
		}
	}
	return false
}

// offsetDepth is how many operations deep two offsets are compared.
const offsetDepth = 8

// sameExpression reports whether two values are computed alike, looking at most depth operations deep.
func sameExpression(a, b *ir.Value, depth int) bool {
	return a == b || depth > 0 && a.Op == b.Op && a.Int == b.Int && a.Op != ir.Phi &&
		slices.EqualFunc(a.Args, b.Args, func(x, y *ir.Value) bool { return sameExpression(x, y, depth-1) })
}

// unfencedBarrier returns a barrier that comes before one access but not before the other,
// and does not fence their space.
func unfencedBarrier(later, earlier *site, memory memoryKind) *barrier {
	for _, b := range later.barriers {
		if b != nil && b.flags&memory.flag() == 0 && !slices.Contains(earlier.barriers, b) {
			return b
		}
	}
	return nil
}

// unfencedBarrierBetween is unfencedBarrier for two accesses in either order.
func unfencedBarrierBetween(a, b *site, memory memoryKind) *barrier {
	return cmp.Or(unfencedBarrier(a, b, memory), unfencedBarrier(b, a, memory))
}
