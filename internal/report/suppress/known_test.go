package suppress

import (
	"testing"

	"clinic/internal/core/finding"
)

func TestKnownFindingsAreOnlyTheLibrarysOwn(t *testing.T) {
	const lastSum = "psc_interval_results[psc_GID_0] = psc_partial_scan_buffer[psc_interval_end - 1];"
	scanRace := func(object string, lines ...string) finding.Finding {
		f := finding.Finding{Kind: finding.DataRace, Kernel: "scan_lev1", Object: &finding.Object{Name: object}}
		f.Race = new(finding.Race)
		for _, line := range lines {
			access := finding.Access{Stack: finding.Stack{{Source: "    " + line}}, Part: finding.Suspect}
			f.Race.Accesses = append(f.Race.Accesses, access)
		}
		return f
	}
	unwritten := func(function, object, line string) finding.Finding {
		return finding.Finding{
			Kind: finding.Uninitialized, Kernel: "scan_lev1", Object: &finding.Object{Name: object},
			Stack: finding.Stack{{Function: function, Source: line}},
		}
	}
	const partial, store, flags = "psc_partial_scan_buffer", pyOpenCLScanStore, "if (psc_l_segment_start_flags[0][psc_LID_0])"
	for name, test := range map[string]struct {
		finding finding.Finding
		isKnown bool
	}{
		"an unrolled scan":           {scanRace(partial, store, store, store, lastSum), true},
		"another line in that race":  {scanRace(partial, store, lastSum, "mine(psc_read_i);"), false},
		"the user's array":           {scanRace("x", store, lastSum), false},
		"flags past the end":         {unwritten("scan_lev1", "psc_l_segment_start_flags", flags), true},
		"the user's unwritten flags": {unwritten("scan_lev1", "starts", flags), false},
		"RANLUX's filler":            {unwritten("ranluxcl_init", "rst", "*ranluxcltab = rst;"), true},
		"the user's unwritten state": {unwritten("ranluxcl_upload_seed", "rst", ""), false},
	} {
		if cause := Known(&test.finding); (cause != "") != test.isKnown {
			t.Errorf("%s: the cause is %q", name, cause)
		}
	}
}
