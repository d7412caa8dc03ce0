package main

import "testing"

func TestJudge(t *testing.T) {
	const subtest, pass = `PIGLIT: {"subtest": {"a" : "fail"}}` + "\n", `PIGLIT: {"result": "pass" }`
	for _, c := range []struct {
		name, output string
		status       int
		want         outcome
	}{
		{"program@a", subtest + pass, 0, passed},
		{"program@a", pass, foundErrors, flagged},
		{"api@a", pass, foundErrors, passed},
		{"program@a", pass, 139, crashed},
		{"program@a", subtest, 0, crashed},
		{"program@a", `PIGLIT: {"result": "fail" }`, 1, failed},
		{"program@a", `PIGLIT: {"result": "skip" }`, 0, skipped},
	} {
		if got := (test{name: c.name}).judge([]byte(c.output), c.status); got != c.want {
			t.Errorf("%+v is judged %s", c, got)
		}
	}
}

func TestRulesMatchWholeNames(t *testing.T) {
	rules := parseRules("# fail a\n\nskip a|b c\n")
	for name, want := range map[string]outcome{"a": skipped, "b c": skipped, "ab": passed} {
		if got := expected(rules, name); got != want {
			t.Errorf("%q is expected to %s", name, got)
		}
	}
}
