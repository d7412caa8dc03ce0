package target

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/tool/debug/api"
)

var filters = []struct {
	text, subject string
	filter        api.Filter
	problem       string
}{
	{text: "verify", subject: "verify"},
	{text: "if(at)", filter: api.Filter{Condition: "(at)"}},
	{text: "a.cl:4 workitem 0", subject: "a.cl:4", filter: api.Filter{Item: &api.ID{}}},
	{text: "out[i + 1] hits % 2 wi (5, 2) if hits > wi", subject: "out[i + 1]", filter: api.Filter{Item: &api.ID{5, 2}, Hits: "% 2", Condition: "hits > wi"}},
	{text: "hits[3] thread 1 2 3", subject: "hits[3]", filter: api.Filter{Item: &api.ID{1, 2, 3}}},
	{text: "out[1 + hits ]", subject: "out[1 + hits ]"},
	{text: "4 if", problem: "needs a condition"},
	{text: "4 hits", problem: "needs a test"},
	{text: "4 workitem -1", problem: "is no work-item"},
	{text: "4 workitem 1 2 3 4", problem: "is no work-item"},
}

func TestParseFilter(t *testing.T) {
	for _, want := range filters {
		subject, filter, err := ParseFilter(want.text)
		if want.problem != "" {
			if err == nil || !strings.Contains(err.Error(), want.problem) {
				t.Errorf("%q: got %v", want.text, err)
			}
		} else if diff := cmp.Diff(want.filter, filter); err != nil || subject != want.subject || diff != "" {
			t.Errorf("%q: got %q, %v\n%s", want.text, subject, err, diff)
		}
	}
}

func FuzzParseFilter(f *testing.F) {
	for _, seed := range filters {
		f.Add(seed.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if subject, filter, err := ParseFilter(text); err == nil && (!strings.Contains(text, subject) || !strings.Contains(text, filter.Condition)) {
			t.Errorf("%q gave %q and %q", text, subject, filter.Condition)
		}
	})
}
