// Package async finds asynchronous copies that a group does not make as one, or does not wait for.
//
// All work-items of a group must make the same calls of async_work_group_copy and wait_group_events, with the same
// arguments. So the n-th call of each work-item is compared with the first n-th call that any of them made. When the
// last work-item of the group has ended, each copy must have been made by all, and its event must have been passed to
// wait_group_events.
//
// In most kernels it is plain from the code that all work-items make the same calls. Then only the first of each group
// tells the host of its own.
package async

import (
	"clinic/internal/check"
	"clinic/internal/check/barrier"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// Check is a part of the check that --checks calls sync.
var Check = &check.Check{
	Name:    "async",
	Phase:   check.KeepRecords,
	Enabled: check.WhenChosen(options.Sync),
	Insert:  insert,
	Adopts:  []*ir.Topic{builtins.CopyTopic.Topic, builtins.WaitTopic.Topic},
	Listeners: []check.Listener{
		{Topic: builtins.CopyTopic.Topic, Listen: onCopy},
		{Topic: roundsTopic.Topic, Listen: onRounds},
		{Topic: builtins.WaitTopic.Topic, Listen: onWait},
		{Topic: listedTopic.Topic, Listen: onListed},
		{Topic: endTopic.Topic, Listen: onEnd},
	},
	Rules: []check.Rule{{Topic: faultTopic.Topic, Classify: check.AsError(finding.AsyncCopy), Explain: explain}},
}

var (
	// roundsTopic follows the notice of a copy. Its arguments are the rounds of some loops around that.
	roundsTopic = ir.NewVariadicTopic[struct{}]("async-rounds")
	// listedTopic announces that a work-item has given all the events of a wait_group_events.
	listedTopic = ir.NewTopic[struct{}]("async-listed")
	// endTopic announces that a work-item has ended.
	endTopic = ir.NewTopic[struct{}]("end")
	// faultTopic is that of the events that the host makes for a call. Their Detail is a fault.
	faultTopic = ir.NewTopic[struct{}]("async")
)

// IsFaultyCopy reports whether a tally is one of this check's.
func IsFaultyCopy(t *check.Tally) bool { return t.First.Topic == faultTopic.Topic }

// firstSpeaksKey names whether only the first work-item of each group gives the notices of a kernel.
var firstSpeaksKey = check.NewKey[bool]()

func isCall(v *ir.Value) bool { return builtins.CopyTopic.Matches(v) || builtins.WaitTopic.Matches(v) }

func insert(f *ir.Function, inserted *check.Inserted) {
	var calls []*ir.Value
	for v := range f.Values {
		if isCall(v) {
			calls = append(calls, v)
		}
	}
	if len(calls) == 0 {
		return
	}
	cfg := ir.NewCFG(f)
	varying := analysis.Varying(f, cfg, func(branch *ir.Value) bool { return branch.Int&ir.BeyondRange != 0 })
	alike := true
	for _, call := range calls {
		alike = alike && !varying.Has(call) && !varying.Controls(call.Block)
	}
	*firstSpeaksKey.In(&inserted.Store) = alike
	if alike {
		announceFirst(f)
	} else {
		announceAll(f, calls, barrier.NewRounds(f, cfg))
	}
}

// announceFirst silences the calls of all work-items but the first, and announces the end of that one.
func announceFirst(f *ir.Function) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case isCall(v):
			v.Args[0] = b.All(v.Args[0], barrier.IsFirst(b))
		case v.Op == ir.Return:
			endTopic.Emit(b, barrier.IsFirst(b))
		}
		return v
	})
}

// announceAll adds the notices with which the host compares the work-items, and announces the end of each.
func announceAll(f *ir.Function, calls []*ir.Value, rounds *barrier.Rounds) {
	roundsOf := map[*ir.Value][]*ir.Value{}
	endsWait := map[*ir.Value]bool{}
	for _, call := range calls {
		if builtins.CopyTopic.Matches(call) {
			roundsOf[call] = rounds.Around(call.Block)
		} else {
			endsWait[barrier.After(call)] = true
		}
	}
	always := f.Bool(true)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case len(roundsOf[v]) > 0:
			b.Append(v)
			roundsTopic.Emit(b, always, roundsOf[v]...)
		case endsWait[v]:
			listedTopic.Emit(b, always)
		case v.Op == ir.Return:
			endTopic.Emit(b, always)
		}
		return v
	})
}

// A fault says what is wrong with a call.
type fault struct {
	message, detail, hint string
	hasOtherCall          bool // the event's Other is a call that differs
}

func explain(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	problem := t.First.Detail.(fault)
	f.Message, f.Detail, f.Hint = problem.message, problem.detail, problem.hint
	if other := t.First.Other; problem.hasOtherCall {
		f.Related = append(f.Related, info.Related("other-copy", "a different call is", other.Pos, other.Item))
	}
}
