// Package check finds a kernel's bugs. Each check has two halves: a pass that adds tests to the
// kernel's IR, each ending in an ir.Notify, and rules that turn what the host hears into findings.
package check

import (
	"clinic/internal/finding"
	"clinic/internal/ir"
	"clinic/internal/options"
)

// Insert adds checks to a kernel in object form. Nothing may have removed, merged or moved an
// access before: findings are about the source, not about what an optimiser left of it.
func Insert(f *ir.Function, checks options.Checks) {
	if checks.Has(options.Bounds) {
		insertBounds(f)
	}
}

// A rule interprets the notices of one topic.
type rule struct {
	// classify returns the kind of a bug and its object, or 0 for none. It returns no kind if the
	// event is harmless after all. It is called for every event, so it must be quick.
	classify func(s *Scene, e *event) (finding.Kind, uint32)
	// explain completes a finding, given all events at its site.
	explain func(s *Scene, t *tally, f *finding.Finding)
}

var rules = map[string]*rule{
	boundsTopic:     {classifyOutside, explainOutside},
	memberTopic:     {always(finding.OutOfBounds), explainMember},
	alignmentTopic:  {always(finding.Misaligned), explainMisaligned},
	permissionTopic: {classifyPermission, explainPermission},
}

// always classifies every event alike, as being about the object in its first argument.
func always(kind finding.Kind) func(*Scene, *event) (finding.Kind, uint32) {
	return func(_ *Scene, e *event) (finding.Kind, uint32) { return kind, e.object() }
}

func notify(b *ir.Builder, condition *ir.Value, notice ir.Notice, args ...*ir.Value) {
	b.EmitAux(ir.Notify, ir.Void, notice, append([]*ir.Value{condition}, args...)...)
}
