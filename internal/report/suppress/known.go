package suppress

import (
	"slices"
	"strings"

	"clinic/internal/core/finding"
)

// A knownFinding is a true finding in a library, which the library's users can neither cause nor mend.
//
// Libraries paste their users' expressions into kernels, so an entry must never go by the kernel alone. It names an
// object that only the library's own lines touch, and those lines.
type knownFinding struct {
	cause string
	rule  Rule
	// accesses, unless it is nil, has the start of each line that may take part in a data race. Unlike in
	// Rule.Accesses, one text stands for any number of lines, as a library unrolls them to suit the device.
	accesses []string
}

const pyOpenCLScanStore = "psc_dest[psc_linear_index] = psc_src[remainder];"

// knownFindings is the list in docs/real-bugs.md. Read a library's source before you add one of its findings.
var knownFindings = []knownFinding{
	{
		cause: "PyOpenCL's scan reads its last partial sum after a barrier that fences only local memory",
		rule:  Rule{Kind: "data-race", Kernel: "*_lev1", Object: "psc_partial_scan_buffer"},
		accesses: []string{
			pyOpenCLScanStore,
			"psc_interval_results[psc_GID_0] = psc_partial_scan_buffer[psc_interval_end - 1];",
		},
	},
	{
		cause:    "PyOpenCL's scan sums up its intervals in place, with barriers that fence only local memory",
		rule:     Rule{Kind: "data-race", Kernel: "*_lev2", Object: "{psc_partial_scan_buffer,interval_sums}"},
		accesses: []string{pyOpenCLScanStore, "psc_scan_type psc_scan_value = psc_INPUT_EXPR(psc_read_i);"},
	},
	{
		cause: "PyOpenCL's scan sums up its intervals in place, through a restrict parameter",
		rule:  Rule{Kind: "access-violation", Severity: "warning", Kernel: "*_lev2", Object: "psc_partial_scan_buffer"},
	},
	{
		cause: "PyOpenCL's segmented scan tests flags past the end of its input, which decide no element of the result",
		rule: Rule{
			Kind: "uninitialized", Kernel: "*_lev[12]", Object: "psc_l_segment_start_flags",
			Source: "if (psc_l_segment_start_flags[0][psc_LID_0])",
		},
	},
	{
		cause: "the RANLUX generator of PyOpenCL stores its state with the filler member 'dummy', which it never uses",
		rule:  Rule{Kind: "uninitialized", Function: "{ranluxcl_init,ranluxcl_init_legacy}", Object: "rst"},
	},
	{
		cause: "LightGBM's last work-group reads the others' histograms after a barrier that fences only local memory",
		rule:  Rule{Kind: "data-race", Kernel: "histogram64", Object: "output_buf"},
		accesses: []string{
			"output[0 * 4 * NUM_BINS + ltid] = g_val;", "output[1 * 4 * NUM_BINS + ltid] = h_val;",
			"g_val += *p;", "h_val += *p;",
		},
	},
	{
		cause: "the last work-group of a sycl::reduction reads the partial sums after a barrier that fences only local memory",
		rule:  Rule{Kind: "data-race", File: "**/include/sycl/reduction.hpp", Object: "PartialSums"},
	},
	{
		cause: "in SYCL's parallel_for_work_group, all work-items copy the lambda's captures to one place",
		rule:  Rule{Kind: "data-race", Severity: "warning", Object: "__SYCLKernel"},
	},
	{
		cause: "all work-items of pyFAI's sigma clipping set one counter to zero",
		rule: Rule{
			Kind: "data-race", Severity: "warning", Function: "_sigma_clip4", Object: "counter",
			Source: "counter[0] = 0;",
		},
	},
}

// Known returns the cause of a located finding if it is a known one in a library, and otherwise nothing.
func Known(f *finding.Finding) (cause string) {
	for i := range knownFindings {
		if known := &knownFindings[i]; known.rule.matches(f) && known.listsAccesses(f.Race) {
			return known.cause
		}
	}
	return ""
}

func (k *knownFinding) listsAccesses(race *finding.Race) bool {
	if race == nil || k.accesses == nil {
		return k.accesses == nil
	}
	for _, access := range race.Accesses {
		line := withoutSpace(describeCalls(access.Stack))
		startsLine := func(text string) bool { return strings.HasPrefix(line, withoutSpace(text)) }
		if access.Part != finding.Bystander && !slices.ContainsFunc(k.accesses, startsLine) {
			return false
		}
	}
	return true
}
