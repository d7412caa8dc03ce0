package check

import (
	"cmp"
	"fmt"
	"slices"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// raceTopic is that of a race which the host has found itself. Its detail is the race.
var raceTopic = ir.NewVariadicTopic[struct{}]("race").Topic

// A raceAccess is one side of a race.
type raceAccess struct {
	site  *raceSite
	item  engine.Item
	value uint64 // what it wrote, or a digest of that
}

// A race is two unordered accesses. The first is the one to blame, and writes.
type race [2]raceAccess

// What the races of a site have shown.
const (
	acrossGroups = 1 << iota
	acrossWarps
)

// warpSize is the fewest work-items that programmers expect to run in lockstep.
const warpSize = 32

func classifyStamps(s *LaunchInfo, t *tally) {
	e := &t.first
	global, plan := s.Subject(e.object()).Space != ir.Local, &s.Inserted.stamps
	e.race = race{plan.decode(e.args[2], s.Grid, global, e.item.Group), plan.decode(e.args[3]&^foreignBit, s.Grid, global, e.item.Group)}
	classifyRace(s, t)
}

// classifyRace blames the same access whichever of the two came first.
func classifyRace(s *LaunchInfo, t *tally) {
	e := &t.first
	rank := func(a raceAccess) int {
		return slices.Index([]ir.Mode{ir.Writes, ir.Writes | ir.Atomically, ir.Reads | ir.Writes | ir.Atomically}, a.site.extent.Mode) & 3
	}
	x, y := e.race[0], e.race[1]
	if cmp.Or(cmp.Compare(rank(x), rank(y)), comparePlaces(x.site.pos, y.site.pos), x.item.Compare(y.item)) > 0 {
		x, y = y, x
	}
	e.race, e.pos, e.item, e.Extent = race{x, y}, x.site.pos, x.item, x.site.extent
	t.kind, t.object, t.particular = finding.DataRace, cmp.Or(x.site.object, e.object()), true
	if t.object != e.object() { // the two reach the memory through different arguments
		e.args[0], e.args[1] = uint64(t.object), e.args[1]+s.Subject(e.object()).Address-s.Subject(t.object).Address
	}
	t.warning = x.site.extent.Mode == ir.Writes && y.site.extent.Mode == ir.Writes && x.value == y.value
	switch {
	case x.item.Group != y.item.Group:
		t.marks = acrossGroups | acrossWarps
	case x.item.Local/warpSize != y.item.Local/warpSize:
		t.marks = acrossWarps
	}
}

func explainRace(s *LaunchInfo, t *tally, f *finding.Finding) {
	subject, own, other := s.Subject(t.object), t.first.race[0], t.first.race[1]
	ownVerb, otherVerb := verb(own.site.extent.Mode), verb(other.site.extent.Mode)
	f.Message = fmt.Sprintf("data race on %v: this %s and another work-item's %s are unordered", subject, ownVerb, otherVerb)
	if t.warning {
		f.Message = fmt.Sprintf("work-items write the same value to %v, unordered", subject)
	}
	f.Detail = fmt.Sprintf("both touch byte %d", t.first.offset())
	if element := subject.elementSize(); element != 0 {
		f.Detail = fmt.Sprintf("both touch element %d", elementAt(t.first.offset(), element))
	}
	if names := s.Aliases(t.object); names != "" {
		f.Detail += fmt.Sprintf("; '%s' shares its memory with %s", subject.Name, names)
	}
	f.Related = append(f.Related, finding.Related{
		Role: "other-access", Text: "the other " + otherVerb + " is", Stack: Stack(other.site.pos), Item: s.workItem(other.item),
	})
	f.Hint = raceHint(s, t, subject, f)
	subject.describe(f)
}

func raceHint(s *LaunchInfo, t *tally, subject Subject, f *finding.Finding) string {
	own, other := t.first.race[0].site, t.first.race[1].site
	flagName := "CLK_GLOBAL_MEM_FENCE"
	if subject.Space == ir.Local {
		flagName = "CLK_LOCAL_MEM_FENCE"
	}
	wrong := cmp.Or(unfencedBarrier(own, other, subject.Space), unfencedBarrier(other, own, subject.Space))
	copies := func(site *raceSite) bool { return s.Inserted.has(site.pos, notifies(builtins.CopyTopic.Topic)) }
	switch {
	case subject.PerLaunch && t.marks&acrossGroups != 0:
		return "all work-groups share GDS, and no fence or barrier orders one with another; use atomic instructions, or give each group its own words"
	case t.warning:
		return "this is harmless on known devices, but undefined; let one work-item write, or use an atomic function"
	case own.extent.Mode&other.extent.Mode&ir.Atomically != 0:
		return "the memory scope of these atomic operations does not include both work-items; use memory_scope_device"
	case copies(own) && t.marks&acrossGroups == 0:
		return "call wait_group_events before using what a copy writes, and put a barrier between earlier uses and the copy"
	case copies(other) && t.marks&acrossGroups == 0:
		return "put a barrier between the writes and the copy, and call wait_group_events before writing again"
	case s.Aliases(t.object) != "":
		return "pass separate buffers, or let each work-item touch only its own elements"
	case wrong != nil && t.marks&acrossGroups == 0:
		wrong.relate(f, flagName)
		fault := "fences the wrong address space"
		if wrong.flags == 0 {
			fault = "fences no memory"
		}
		return fmt.Sprintf("the barrier between them %s; add %s to its flags", fault, flagName)
	case t.marks&acrossGroups != 0 && own.extent.Mode == ir.Writes && seemsPublished(s, own, other):
		return publishingHint(s, own, other, f)
	case wrong != nil || t.marks&acrossGroups != 0 && !slices.Equal(own.barriers, other.barriers):
		return "they are in different work-groups, which no barrier orders; split the kernel into two launches"
	case t.marks&acrossGroups == 0 && own.extent.Volatile && other.extent.Volatile && own.extent.Mode != other.extent.Mode,
		t.marks&acrossWarps == 0 && s.Grid.GroupSize() > warpSize && other.extent.Mode == ir.Reads && accumulates(s, own):
		return fmt.Sprintf("this trusts the work-items of a warp to run in lockstep, which neither OpenCL nor volatile promises; put barrier(%s) between the steps", flagName)
	case t.marks&acrossGroups != 0 && own.extent.Mode&ir.Atomically != 0 && other.extent.Mode == ir.Reads:
		return "read it with an atomic function too, such as atomic_or(p, 0), or use the value that the update returns"
	case t.marks&acrossGroups != 0 || updates(s, own, other):
		return "use an atomic function, or give each work-item its own element"
	case samePlace(own.pos, other.pos) && other.extent.Mode == ir.Reads:
		return fmt.Sprintf("read into a variable, call barrier(%s), and then write", flagName)
	}
	return fmt.Sprintf("put barrier(%s) between them, or use an atomic function", flagName)
}

// seemsPublished reports whether the kernel seems meant to order a write with another group's access.
func seemsPublished(s *LaunchInfo, write, other *raceSite) bool {
	if updates(s, write, other) {
		return s.Inserted.stamps.waits
	}
	return other.extent.Mode == ir.Reads && (s.Inserted.stamps.waits || s.Inserted.source.Has(ir.Update))
}

func publishingHint(s *LaunchInfo, write, read *raceSite, f *finding.Finding) string {
	source, wrong := s.Inserted.source, unfencedBarrier(read, write, ir.Global)
	switch {
	case hasMemoryOrders(source):
		return "to publish data to other groups, signal with memory_order_release after the write, and read the signal with memory_order_acquire, both at memory_scope_device"
	case updates(s, write, read):
		return "if a lock guards this, it must be the same for both; call mem_fence(CLK_GLOBAL_MEM_FENCE) after taking it and before releasing it"
	case wrong != nil && source.Has(ir.Fence):
		wrong.relate(f, "CLK_GLOBAL_MEM_FENCE")
		return "a signal from another group orders only the work-item that reads it; to pass that on to the rest of the group, add CLK_GLOBAL_MEM_FENCE to the barrier"
	}
	return "to publish data to other groups through an atomic operation, write it, call mem_fence(CLK_GLOBAL_MEM_FENCE), and then signal"
}

// hasMemoryOrders reports whether a kernel has an atomic operation that OpenCL C 1.2 lacks.
func hasMemoryOrders(f *ir.Function) bool {
	for v := range f.Values {
		if a, _ := v.Aux.(ir.Atomicity); v.Op == ir.Update && (a.Kind == ir.AtomicLoad || a.Kind == ir.AtomicStore || a.Order != ir.Relaxed) {
			return true
		}
	}
	return false
}

func (b *barrier) relate(f *finding.Finding, missingFlag string) {
	f.Related = append(f.Related, finding.Related{Role: "barrier", Text: "a barrier without " + missingFlag + " is", Stack: Stack(b.pos)})
}

// updates reports whether a write stores back to where a read came from, as += does.
func updates(s *LaunchInfo, write, read *raceSite) bool {
	cfg := ir.NewCFG(s.Inserted.source)
	precedes := func(a, b *ir.Value) bool {
		return cfg.Dominates(a.Block, b.Block) && slices.Index(b.Block.Values, a) < slices.Index(b.Block.Values, b)
	}
	return s.Inserted.has(write.pos, func(w *ir.Value) bool {
		return w.Op == ir.Write && s.Inserted.has(read.pos, func(r *ir.Value) bool {
			return r.Op == ir.Read && r.Args[0] == w.Args[0] && sameExpression(r.Args[1], w.Args[1], 8) && precedes(r, w)
		})
	})
}

// accumulates reports whether a write's line also reads its object, as a step of a reduction or a scan does.
func accumulates(s *LaunchInfo, write *raceSite) bool {
	for v := range s.Inserted.source.Values {
		if v.Op == ir.Read && samePlace(v.Pos, write.pos) && v.Args[0].IsConst(uint64(write.object)) {
			return true
		}
	}
	return false
}

func sameExpression(a, b *ir.Value, depth int) bool {
	return a == b || depth > 0 && a.Op == b.Op && a.Int == b.Int && a.Op != ir.Phi &&
		slices.EqualFunc(a.Args, b.Args, func(x, y *ir.Value) bool { return sameExpression(x, y, depth-1) })
}

// unfencedBarrier returns a barrier that comes before one access but not before the other, and leaves their space alone.
func unfencedBarrier(later, earlier *raceSite, space ir.Space) *barrier {
	for _, b := range later.barriers {
		if b != nil && b.flags&fenceFlag(space) == 0 && !slices.Contains(earlier.barriers, b) {
			return b
		}
	}
	return nil
}
