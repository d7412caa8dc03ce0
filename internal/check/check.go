// Package check is the framework of the checks that find a kernel's bugs. The checks themselves are
// in the packages below it, and package suite has the table of them all.
//
// A [Check] has two halves. Its pass adds tests to the kernel's IR, each of which ends in an ir.Notify.
// Its rules turn the notices that the host then receives into findings:
//
//  1. Each notice becomes an [Event] in the [Log] of the thread that ran the work-item.
//  2. The [Rule] of the notice's topic classifies the event. Events of one kind on one line about one
//     object are summed up in a [Tally], so a bug in a million work-items gives one finding.
//     The log keeps apart the calls that led to the line, because a user may suppress one and not another.
//  3. When the launch ends, the logs of its threads are merged, and a filter drops the tallies
//     that only follow from another bug.
//  4. The rule explains each remaining tally in words, with the names that [LaunchInfo] supplies.
//
// Package arith is a short model for a new check.
package check

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// A Check finds one family of bugs.
type Check struct {
	// Name makes the name of the pass, check-NAME, for --print-after. Users choose checks by options.Checks instead.
	Name  string
	Phase Phase
	// Enabled reports whether a kernel is to have the check. For most it is made by [WhenChosen].
	Enabled func(Options) bool

	// Insert is the pass. It gets the kernel in object form (see package ir), with each value but a phi after its
	// arguments.
	// It may be nil if the built-in functions or the engines supply all the check's events.
	Insert func(f *ir.Function, inserted *Inserted)
	// Adopts lists the topics of built-in functions that only this check listens to.
	// Their notices are removed if it is not enabled.
	Adopts []*ir.Topic
	// Expand, if set, completes the pass when the kernel is about to run, and reports whether it changed anything.
	// A pass can thus leave placeholders for costly code, of which the prover removes most.
	// See [Inserted.ExpandEvenly] for evenly.
	Expand func(f *ir.Function, inserted *Inserted, evenly bool) bool

	// Each topic of the check has either a rule or a listener.
	Rules     []Rule
	Listeners []Listener
	// Diverged, if set, receives the calls of engine.Host.Diverged, even if the check is not enabled.
	Diverged func(log *Log, group uint64, barriers []*ir.Value)
}

// A Phase says when a check's pass must run. Each pass sees all that earlier ones have added.
type Phase uint8

// The phases, in order.
const (
	// TestValues is for a pass that only tests the kernel's own values, and keeps nothing in memory.
	TestValues Phase = iota
	// TrackValues is for the initialisation check. It follows the kernel's values into the tests of the
	// first phase, and silences any test whose outcome an uninitialised value decides.
	TrackValues
	// KeepRecords is for a pass that has shadows, or tells the host of what is no bug by itself.
	// It comes last so that no other check examines its records.
	KeepRecords
)

// Options say what to add to a kernel.
type Options struct {
	Checks options.Checks
	// Aliased prepares for launches in which buffers overlap, and one of them is written.
	Aliased bool
	// MovesUnwritten prepares for launches that may move bits from a buffer that is not wholly written to global memory.
	MovesUnwritten bool
	// Wavefront is the size of the kernel's wavefronts, a power of two.
	Wavefront uint64
	// AssumeLockstep takes the accesses of one wavefront to be ordered as its instructions are.
	AssumeLockstep bool
	// Footprints records the bytes that a launch touches in its buffers.
	Footprints bool
	// Compact prepares for launches that touch little of a large buffer; see [Options.Pack].
	Compact bool
}

// WhenChosen returns the [Check.Enabled] of a check that has a name in --checks.
func WhenChosen(name options.Checks) func(Options) bool {
	return func(o Options) bool { return o.Checks.Has(name) }
}

// A Rule turns the events of one topic into findings.
type Rule struct {
	Topic *ir.Topic
	// Classify fills in the kind and the object of a tally of one event. It leaves the kind empty if
	// the event is harmless after all. Most later events are only counted, so among the arguments its verdict may
	// depend only on the first, if that is an object or the topic has an [ir.KeyArg], and on that key.
	// [AsError], [AsWarning] and [AboutObject] make the usual ones.
	Classify func(info *LaunchInfo, t *Tally)
	// Explain gives a finding its message, and perhaps a detail and a hint, once the tally is complete.
	// The finding already has its kind, severity, place, count and first work-item.
	Explain func(info *LaunchInfo, t *Tally, f *finding.Finding)
	// UsesOffset says that the topic starts with [MemoryArgs], and that the rule needs Tally.Lowest and Tally.Highest,
	// or has a Classify that looks at the offset. That must then set Tally.Alike, even for a harmless event.
	UsesOffset bool
	// OnePerLine asks for one finding on a line, even if its events are about several objects.
	OnePerLine bool
	// BlamesOperands says that the bug lies in the operands of the operation that is tested, as with an overflow.
	// The finding is then dropped as secondary if they depend on a wrong value that another bug has left behind.
	BlamesOperands bool
}

// AsError classifies every event as an error of one kind.
func AsError(kind finding.Kind) func(*LaunchInfo, *Tally) {
	return func(_ *LaunchInfo, t *Tally) { t.Kind = kind }
}

// AsWarning classifies every event as a warning of one kind.
func AsWarning(kind finding.Kind) func(*LaunchInfo, *Tally) {
	return func(_ *LaunchInfo, t *Tally) {
		t.Kind = kind
		t.Warning = true
	}
}

// AboutObject is AsError for events whose first argument is an object. Each object gets its own finding.
func AboutObject(kind finding.Kind) func(*LaunchInfo, *Tally) {
	return func(_ *LaunchInfo, t *Tally) {
		t.Kind = kind
		t.Object = t.First.Object()
	}
}

// A Listener takes the notices of a topic that is no bug by itself, such as the start of an asynchronous copy.
// It keeps what it needs in a [Store], and calls [Log.Report] when it finds a bug.
type Listener struct {
	Topic *ir.Topic
	// Listen has the arguments of engine.Host.Notify, and must not change them.
	Listen func(log *Log, notify *ir.Value, item engine.Item, args []uint64)
}
