package race

import (
	"fmt"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// A kernel in OpenCL C 1.x that passes data between groups gets one warning. Which conflict shows it first depends on
// timing, so the warning stands at the kernel's first fence, and the two accesses are only related to it.

// unportableTopic is that of the event which the host makes for the first such conflict. Its Detail is a []side,
// with the later access and the earlier. A check.History ignores a slice, so a later launch repeats the first's warning.
var unportableTopic = ir.NewTopic[check.MemoryArgs]("unportable")

// IsUnportable reports whether a tally is the warning about an order that is not portable. That is no race in this run.
func IsUnportable(t *check.Tally) bool { return t.First.Topic == unportableTopic.Topic }

func reportUnportable(log *check.Log, place check.MemoryArgs, r race) {
	log.Report(check.Event{
		Notice: ir.Notice{Topic: unportableTopic.Topic},
		Pos:    firstFence(log.Info.Inserted.Source).Pos,
		Item:   r[1].item,
		Other:  check.Counterpart{Item: r[0].item},
		Args:   []uint64{uint64(place.Object), uint64(place.Offset)},
		Detail: r[:],
	})
}

// firstFence returns a kernel's first fence that releases global memory. If there is none, a barrier stands for one.
func firstFence(f *ir.Function) *ir.Value {
	var barrier *ir.Value
	for v := range f.Values {
		isRelease := v.Op == ir.Fence && !v.IsWavefrontBarrier() && v.Aux.(ir.Atomicity).Order&ir.Release != 0
		if isRelease && mayFence(v, globalMemory) {
			return v
		}
		if barrier == nil && v.Op == ir.Barrier && mayFence(v, globalMemory) {
			barrier = v
		}
	}
	return barrier
}

func classifyUnportable(_ *check.LaunchInfo, t *check.Tally) {
	t.Kind = finding.DataRace
	t.Warning = true
}

func explainUnportable(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	sides, subject := t.First.Detail.([]side), info.Subject(t.First.Object())
	later, earlier := sides[0], sides[1]
	what := "fence"
	if info.Inserted.HasAt(t.First.Pos, check.IsBarrier) {
		what = "barrier"
	}
	f.Count = 1 // each thread reports only its first
	f.Message = "the kernel passes data between work-groups by way of this " + what + ", whose scope is only one group"
	f.Detail = fmt.Sprintf("two groups touch %s of %v; NVIDIA's devices may let the second see an old value",
		subject.Indexing().Name(t.First.Offset()), subject)
	f.Related = append(f.Related,
		info.Related("ordered-access", "the earlier "+earlier.site.name()+" is", earlier.site.pos, earlier.item),
		info.Related("ordered-access", "the later "+later.site.name()+" is", later.site.pos, later.item))
	f.Hint = portablePublishing
}
