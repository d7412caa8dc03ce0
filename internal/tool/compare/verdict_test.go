package compare

import (
	"cmp"
	"strings"
	"testing"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/opencl/foreign"
)

// wantVerdict checks that there is one mismatch, or none if the verdict is empty.
func wantVerdict(t *testing.T, c *comparison, verdict finding.Verdict, reason string) {
	t.Helper()
	if verdict == "" {
		if len(c.mismatches) > 0 {
			t.Errorf("there is a mismatch: %+v", c.mismatches[0].Comparison)
		}
		return
	}
	if len(c.mismatches) != 1 {
		t.Fatalf("there are %d mismatches", len(c.mismatches))
	}
	f := c.mismatches[0]
	if f.Comparison.Verdict != verdict || !strings.Contains(f.Comparison.Reason, reason) {
		t.Errorf("got %+v, want the verdict %s because of %q", f.Comparison, verdict, reason)
	}
	if (f.Severity == finding.Warning) != (verdict == finding.MayVary) {
		t.Errorf("its severity is %v", f.Severity)
	}
	if (f.Comparison.Reproducer != "") != (verdict == finding.DriverSuspect) {
		t.Errorf("its reproducer is %q", f.Comparison.Reproducer)
	}
}

// kernelWith returns a kernel whose body starts on line 2.
func kernelWith(typ, body string) string {
	return "kernel void k(global " + cmp.Or(typ, "int") + " *out) { int i = get_global_id(0);\n" + body + "}"
}

func TestVerdictsOnValues(t *testing.T) {
	const cancels = "out[i] = exp(out[i] * 1e-6f) - 1;"
	for _, c := range []struct {
		name, typ, body string
		change          uint32 // of the bits of the driver's out[1]
		tolerance       *options.Tolerance
		verdict         finding.Verdict
		reason          string
	}{
		{name: "wrong integer", body: "out[i] = i;", change: 1, verdict: finding.DriverSuspect},
		{name: "overrun", body: "out[i + 1] = i;", change: 1, verdict: finding.KernelBug, reason: "out-of-bounds"},
		{name: "overflow", body: "out[i] += INT_MAX;", change: 1, verdict: finding.KernelBug, reason: "overflow"},
		{name: "NaN", typ: "float", body: "float n = sqrt(-1.0f - i); out[i] = n == n;", change: 1 << 30, verdict: finding.DriverSuspect},
		{
			name: "aliasing", body: "out[i] = i; ((global short *)out)[2 * i] = 1; out[i] += 1;", change: 1,
			verdict: finding.KernelBug,
		},
		{name: "atomic order", body: "atomic_xchg(out + 1, i);", change: 1, verdict: finding.MayVary, reason: "atomic"},
		{name: "atomics that commute", body: "atomic_add(out + 1, i);", change: 1, verdict: finding.DriverSuspect},
		{name: "address", body: "out[i] = (size_t)out;", change: 1, verdict: finding.MayVary, reason: "address"},
		{name: "exact float", typ: "float", body: "out[i] += 1;", change: 1, verdict: finding.DriverSuspect},
		{name: "last places", typ: "float", body: "out[i] = exp(out[i]);", change: 3},
		{name: "beyond rounding", typ: "float", body: "out[i] = exp(out[i]);", change: 999, verdict: finding.DriverSuspect},
		{name: "cancellation", typ: "float", body: cancels, change: 1 << 19, verdict: finding.MayVary, reason: "arithmetic"},
		{name: "negligible cancellation", typ: "float", body: cancels, change: 999},
		{name: "stated tolerance", typ: "float", body: "out[i] += 1;", change: 9, tolerance: &options.Tolerance{ULPs: 9}},
		{
			name: "no tolerance", typ: "float", body: "out[i] = exp(out[i]);", change: 1, tolerance: &options.Tolerance{},
			verdict: finding.MayVary, reason: "arithmetic",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			compared := compareLaunch(t, kernelWith(c.typ, c.body), "<size=16 fill=3>")
			if c.tolerance != nil {
				compared.tolerance = *c.tolerance
			}
			changeWord(compared.objects[0], 1, c.change)
			if err := compared.explainResults(nil); err != nil {
				t.Fatal(err)
			}
			wantVerdict(t, compared, c.verdict, c.reason)
			if compared.tolerated != (c.verdict == "") {
				t.Errorf("tolerated is %v", compared.tolerated)
			}
		})
	}
}

func TestChecksOnRequestRunBeforeAVerdict(t *testing.T) {
	findings, err := compareLaunch(t, kernelWith("float", "out[i] = sqrt(-out[i]);"), "<size=16 fill=3>").findings()
	if err != nil || len(findings) != 1 || findings[0].Kind != finding.NaN {
		t.Errorf("got %+v, %v", findings, err)
	}
}

func TestMismatchIsAtTheLastStore(t *testing.T) {
	c := compareLaunch(t, kernelWith("", "out[i] = 0;\nbarrier(CLK_GLOBAL_MEM_FENCE);\nout[3 - i] = i;"), "<size=16 fill=3>")
	changeWord(c.objects[0], 1, 1)
	changeWord(c.objects[0], 2, 1)
	if err := c.explainResults(nil); err != nil {
		t.Fatal(err)
	}
	wantVerdict(t, c, finding.DriverSuspect, "")
	if f := c.mismatches[0]; f.Place().Line != 4 || f.First.Global[0] != 2 || f.Comparison.Differing != 2 {
		t.Errorf("it is on line %d in %+v, with %+v", f.Place().Line, f.First, f.Comparison)
	}
}

func TestVerdictsOnOutput(t *testing.T) {
	for _, c := range []struct {
		body, printed string
		verdict       finding.Verdict
	}{
		{`printf("%d\n", i);`, "3\n1\n2\n0\n", ""},
		{`printf("%d\n", i);`, "0\n1\n2\n2\n", finding.DriverSuspect},
		{`if (i == 0) printf("%a\n", 1.0f);`, "0x1.000000p+0\n", finding.MayVary},
	} {
		compared := compareLaunch(t, kernelWith("", c.body), "<size=4> 0")
		if err := compared.explainResults([]byte(c.printed)); err != nil {
			t.Fatal(err)
		}
		wantVerdict(t, compared, c.verdict, "")
	}
}

func TestVerdictsOnFailures(t *testing.T) {
	for _, c := range []struct {
		body    string
		cause   foreign.Cause
		verdict finding.Verdict
	}{
		{"out[i] = i;", foreign.Crashed, finding.DriverSuspect},
		{"out[i + 1] = i;", foreign.Crashed, finding.KernelBug},
		{"out[i] += INT_MAX;", foreign.Crashed, finding.DriverSuspect},
		{"out[i] += INT_MAX;", foreign.Hung, finding.KernelBug},
	} {
		compared := compareLaunch(t, kernelWith("", c.body), "<size=16 fill=3>")
		if err := compared.explainFailure(&foreign.Failure{Cause: c.cause}); err != nil {
			t.Fatal(err)
		}
		wantVerdict(t, compared, c.verdict, "")
		if (compared.state.skipReason != nil) != (c.cause == foreign.Hung) {
			t.Errorf("%s: the reason to skip later launches is %v", c.body, compared.state.skipReason)
		}
	}
}
