package pipeline

import (
	"path"
	"slices"
	"testing"
)

// order says which passes must come before which, and why. A name may be a pattern for path.Match.
// The order among the checks is that of their phases, which check.NewSuite enforces.
var order = []struct{ earlier, later, why string }{
	{"lower-builtins", "inline", "lowering decides which calls stay opaque until after the checks"},
	{"mark", "inline", "the debugger needs the start of each function, which inlining erases"},
	{"mark", "lift", "lifting removes the stores by which the marks know a variable's value"},
	{"inline", "lift", "a variable whose address is passed to a function has to stay in memory"},
	{"lift", "resolve", "a pointer that stays in a variable would have to find its object at run time"},
	{"resolve", "check-*", "the checks need each access's object and offset"},
	{"skip-out-of-range", "check-*", "the checks must not see work-items that do not exist"},
	{"fix-image-formats", "check-*", "checking the code for other formats would take most of the time"},
	{"check-*", "simplify", "simplifying removes accesses, and findings would then be about the optimiser"},
	{"check-*", "hoist-reads", "a finding must come from the place and the iteration of the source's access"},
	{"check-*", "reuse-reads", "each read of the source can race, even if its value is known"},
	{"check-*", "inline-library", "built-in functions branch on lanes that nobody uses, which would be false alarms"},
	{"check-*", "assume-aligned", "the checks add reads of the fields that it folds"},
	{"drop-marks", "simplify", "marks keep values alive that only a debugger wants"},
	{"check-*", "add-yields", "no check should examine the reads by which a loop learns whether it has changed memory"},
	{"add-yields", "expand*", "expanding may hide the atomic operations by which a waiting loop is known"},
	{"simplify", "prepare-prover", "the prover keeps a copy of the kernel, from which all machine code is made"},
	{"expand-unproved", "drop-proofs", "dropping the proofs also watches the writes to shadows that expanding adds"},
	{"simplify-loops", "hoist-repeatable", "a value needs a block before its loop that runs only on the way in"},
	{"prove", "specialise", "specialising folds the tests that the proof has decided"},
	{"specialise", "expand", "a kernel whose accesses are proved free of races never pays to compile their checks"},
	{"expand", "keep-spans", "expanding also simplifies, which removes the shadows that the proof has made needless"},
	{"expand", "hoist-reads", "hoisting has to see every write, including those to the race check's shadows"},
	{"fix-group-size", "layout", "it may turn the group into one row"},
	{"expand-operations", "plan", "the plan needs a shape for every value that is emitted"},
	{"clear-private", "plan", "the plan must have every instruction that is emitted"},
	{"plan", "emit", "the emitter only follows the plan"},
}

// places returns the indices of the passes whose names match a pattern.
func places(t *testing.T, pattern string) (indices []int) {
	t.Helper()
	for i, name := range Names() {
		if matches, _ := path.Match(pattern, name); matches {
			indices = append(indices, i)
		}
	}
	if indices == nil {
		t.Fatalf("no pass is called %s", pattern)
	}
	return indices
}

func TestOrderOfPasses(t *testing.T) {
	for _, rule := range order {
		if slices.Max(places(t, rule.earlier)) >= slices.Min(places(t, rule.later)) {
			t.Errorf("%s must come before %s: %s", rule.earlier, rule.later, rule.why)
		}
	}
}

func TestEachPassHasItsOwnName(t *testing.T) {
	for _, name := range Names() {
		if name == All || len(places(t, name)) != 1 {
			t.Errorf("the name %s is taken", name)
		}
	}
}
