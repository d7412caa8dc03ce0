package analysis_test

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"testing"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
)

// A sample is a parsed function whose values keep the names of its text.
// An instruction without a result is named by a comment at the end of its line.
type sample struct {
	f      *ir.Function
	values map[string]*ir.Value
	names  map[*ir.Value]string
}

var instruction = regexp.MustCompile(`(?m)^  (?:(\w+):\w+ = .*|(?:write|branch|jump|return|clear).*?(?:// (\w+))?)$`)

func parse(t *testing.T, text string) sample {
	t.Helper()
	s := sample{irtest.Parse(t, text)[0], map[string]*ir.Value{}, map[*ir.Value]string{}}
	lines := instruction.FindAllStringSubmatch(text, -1)
	if len(lines) != s.f.Size() {
		t.Fatalf("%d lines for %d values", len(lines), s.f.Size())
	}
	for i, v := range slices.Collect(s.f.Values) {
		if name := lines[i][1] + lines[i][2]; name != "" {
			s.values[name], s.names[v] = v, name
		}
	}
	return s
}

func (s sample) is(name string) func(*ir.Value) bool {
	return func(v *ir.Value) bool { return v == s.values[name] }
}

// list returns the names of the values that pass a test, in the order of the text.
func (s sample) list(test func(*ir.Value) bool) string {
	var names []string
	for v := range s.f.Values {
		if test(v) && s.names[v] != "" {
			names = append(names, s.names[v])
		}
	}
	return strings.Join(names, " ")
}

func (s sample) listAll(values iter.Seq[*ir.Value]) string {
	all := slices.Collect(values)
	return s.list(func(v *ir.Value) bool { return slices.Contains(all, v) })
}

func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}
