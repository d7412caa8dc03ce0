package suppress

import (
	"slices"
	"testing"

	"clinic/internal/core/finding"
)

// FuzzParse wants each rule to mean the same when it is written again, and to be of use.
func FuzzParse(f *testing.F) {
	f.Add("version 1\n# why\nkind=data-race kernel=find_* function=mark file=\"my dir/**/{a,b}.cl\" # and why\r\nkernel = k\n")
	f.Add("version 1\naccess=\"a[i] = 1; <- f();\" callers=f(); access=x\n")
	f.Fuzz(func(t *testing.T, content string) {
		rules, err := parse("known.supp", content)
		if err != nil {
			return
		}
		written := preface
		for _, rule := range rules {
			written += rule.String() + "\n"
		}
		if again, err := parse("known.supp", written); !slices.Equal(again, rules) {
			t.Errorf("%q is read as %v: %v", written, again, err)
		}
		NewFilter(rules).Covers(&finding.Finding{Kind: finding.DataRace, Kernel: "k", Stack: finding.Stack{{Function: "mark", File: "/my dir/a.cl", Source: content}}})
	})
}
