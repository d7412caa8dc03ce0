package compare

import (
	"slices"
	"testing"

	"clinic/internal/core/finding"
)

func TestTestedMacros(t *testing.T) {
	const source = "#ifdef A // not B\n # if defined(C) && \\\r\n D > __has_feature\n#elif A\n#define E 1\n" +
		"int x = __OPENCL_VERSION__ + F + FP_ILOGB0;\n"
	want := []string{"A", "C", "D", "FP_ILOGB0", "__OPENCL_VERSION__"}
	if got := testedMacros(source); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProbeFindsOtherDefinitions(t *testing.T) {
	c := compareLaunch(t, kernelWith("", ""), "<size=4> 0")
	names := []string{"ADDED", "CHANGED", "NEITHER", "REMOVED", "SAME"}
	expand := func(options string) []byte {
		expansions := make([]byte, len(names)*maxExpansion)
		if err := c.probeClinic(probeSource(names), options, expansions); err != nil {
			t.Fatal(err)
		}
		return expansions
	}
	ours, theirs := expand("-DCHANGED=1 -DREMOVED -DSAME=3"), expand("-DADDED=a+b -DCHANGED=2 -DSAME=3")
	differing, directives := compareExpansions(names, ours, theirs)
	if !slices.Equal(differing, []string{"ADDED", "CHANGED", "REMOVED"}) {
		t.Errorf("these differ: %q", differing)
	}
	if directives != "#undef ADDED\n#define ADDED a+b\n#undef CHANGED\n#define CHANGED 2\n#undef REMOVED\n" {
		t.Errorf("the directives are %q", directives)
	}
}

func TestVerdictsWithTheDriversMacros(t *testing.T) {
	for body, verdict := range map[string]finding.Verdict{
		"out[i] = 1;":     finding.MayVary,
		"out[i + 1] = 1;": finding.KernelBug,
		"":                finding.DriverSuspect,
	} {
		c := compareLaunch(t, kernelWith("", "#ifdef VENDOR\n"+body+"\n#endif\n"), "<size=16 fill=3>")
		c.state.probed = true
		c.state.differing = []string{"VENDOR"}
		c.state.directives = "#define VENDOR 1\n"
		changeWord(c.objects[0], 1, 1)
		if err := c.explainResults(nil); err != nil {
			t.Fatal(err)
		}
		reason := "VENDOR"
		if verdict == finding.DriverSuspect {
			reason = "passes every check"
		}
		wantVerdict(t, c, verdict, reason)
	}
}
