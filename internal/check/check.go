// Package check finds a kernel's bugs. Each check has two halves: a pass that adds tests to the
// kernel's IR, each ending in an ir.Notify, and rules that turn what the host hears into findings.
package check

import (
	"sync"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// Options say what to add to a kernel.
type Options struct {
	Checks options.Checks
	// Aliased prepares for launches in which buffers overlap, and one of them is written.
	Aliased bool
	// Footprints records the bytes that a launch touches in its buffers.
	Footprints bool
}

// Inserted is what the passes know about a kernel, which the rules need later.
type Inserted struct {
	Options
	stamps        stampPlan
	source        *ir.Function // without the checks
	barrierDepths func() map[*ir.Pos]int
}

// The passes, in order. Each of the first three adds tests of the kernel's own values. The initialisation
// check follows those values into the tests, to silence any that an uninitialised one decides. The rest
// come last so that nothing checks their own bookkeeping.
var passes = []struct {
	check  options.Checks
	insert func(*ir.Function, *Inserted)
}{
	{options.Bounds, insertBounds},
	{options.Arith, insertArithmetic},
	{options.NaN, insertNaN},
	{options.Uninit, insertUninit},
	{options.Races, insertRaces},
}

// Insert returns a copy of a kernel in object form, with checks. Nothing may have removed, merged or moved an
// access before: findings are about the source, not about what an optimiser left of it.
func Insert(source *ir.Function, o Options) (*ir.Function, *Inserted) {
	f, inserted := source.Clone(), &Inserted{Options: o, source: source.WithoutMarks()}
	inserted.barrierDepths = sync.OnceValue(func() map[*ir.Pos]int { return countBranches(inserted.source) })
	insertImages(f, o.Checks.Has(options.Bounds))
	for _, pass := range passes {
		if o.Checks.Has(pass.check) {
			f.Sort()
			pass.insert(f, inserted)
		}
	}
	if o.Footprints {
		insertFootprints(f)
	}
	insertSync(f, o.Checks.Has(options.Sync))
	return f, inserted
}

// has reports whether the kernel has, at a place, a value that passes a test.
func (i *Inserted) has(pos *ir.Pos, test func(*ir.Value) bool) bool {
	for v := range i.source.Values {
		if v.Pos == pos && test(v) {
			return true
		}
	}
	return false
}

func isBarrier(v *ir.Value) bool { return v.Op == ir.Barrier }

func notifies(topic *ir.Topic) func(*ir.Value) bool {
	return func(v *ir.Value) bool {
		notice, _ := v.Aux.(ir.Notice)
		return notice.Topic == topic
	}
}

// A rule interprets the notices of one topic.
type rule struct {
	// classify fills in the kind and the object of a tally of one event. It leaves the kind empty if
	// the event is harmless after all. It is called for every event, so it must be quick.
	classify func(s *LaunchInfo, t *tally)
	// explain completes a finding, given all events at its site.
	explain func(s *LaunchInfo, t *tally, f *finding.Finding)
}

var rules = map[*ir.Topic]*rule{
	boundsTopic:                     {classifyOutside, explainOutside},
	memberTopic:                     {aboutObject(finding.OutOfBounds), explainMember},
	alignmentTopic:                  {aboutObject(finding.Misaligned), explainMisaligned},
	permissionTopic:                 {classifyPermission, explainPermission},
	builtins.ImageTopic.Topic:       {aboutObject(finding.OutOfBounds), explainImage},
	divisionTopic:                   {always(finding.DivisionByZero), explainDivision},
	overflowTopic:                   {warnOf(finding.Overflow), explainOverflow},
	conversionTopic:                 {warnOf(finding.Overflow), explainConversion},
	nanTopic:                        {always(finding.NaN), explainNaN},
	uninitTopic:                     {classifyUninit, explainUninit},
	StampTopic:                      {classifyStamps, explainRace},
	raceTopic:                       {classifyRace, explainRace},
	divergenceTopic:                 {classifyDivergence, explainDivergence},
	builtins.SubGroupTopic.Topic:    {always(finding.BarrierDivergence), explainSubGroup},
	builtins.ImageFormatTopic.Topic: {aboutObject(finding.AccessViolation), explainImageFormat},
	asyncTopic:                      {always(finding.AsyncCopy), explainAsync},
}

func always(kind finding.Kind) func(*LaunchInfo, *tally) {
	return func(_ *LaunchInfo, t *tally) { t.kind = kind }
}

func warnOf(kind finding.Kind) func(*LaunchInfo, *tally) {
	return func(_ *LaunchInfo, t *tally) { t.kind, t.warning = kind, true }
}

// aboutObject classifies events whose first argument is their object.
func aboutObject(kind finding.Kind) func(*LaunchInfo, *tally) {
	return func(_ *LaunchInfo, t *tally) { t.kind, t.object = kind, t.first.object() }
}

func notify(b *ir.Builder, condition *ir.Value, notice ir.Notice, args ...*ir.Value) {
	b.EmitAux(ir.Notify, ir.Void, notice, append([]*ir.Value{condition}, args...)...)
}

func nonZero(b *ir.Builder, x *ir.Value) *ir.Value { return b.OpConst(ir.Ne, x, 0) }

// all returns the conjunction of some conditions.
func all(b *ir.Builder, first *ir.Value, rest ...*ir.Value) *ir.Value {
	for _, condition := range rest {
		first = b.Op(ir.And, first, condition)
	}
	return first
}
