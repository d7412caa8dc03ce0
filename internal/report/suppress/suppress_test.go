package suppress

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"clinic/internal/core/finding"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "known.supp")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestStoredFileOpensAsPeopleSaveIt(t *testing.T) {
	data, err := os.ReadFile("testdata/version1.supp")
	if err != nil {
		t.Fatal(err)
	}
	stored := string(data)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(stored)
	want := Rules{
		{Kind: "data-race", Kernel: "find_any", Function: "mark", File: "search.cl"},
		{Kind: "leak", File: "vendor/big library/**"}, {Kernel: "legacy_*"},
	}
	for _, content := range []string{
		stored, "\ufeff" + strings.ReplaceAll(stored, "\n", "\r\n"), wide, strings.TrimSpace(stored),
		"# caf\xe9\n" + strings.ReplaceAll(stored, "=", " = "), stored + "version 1\n",
	} {
		if got, err := Load([]string{write(t, content)}); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v, %v", content, got, err)
		}
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for content, want := range map[string]string{
		"# c\nkind=leak":                 `:2: a file of suppressions starts with the line "version 1"`,
		"version 2":                      `:1: this release of clinic reads suppressions of version 1, not "2"`,
		"version 1\r\n\r\nkind=race":     `:3: there is no kind "race": the kinds are access-violation`,
		"version 1\nkernal=a":            `:2: there is no field "kernal"`,
		"version 1\nkind=leak kind=hang": ":2: kind is given twice",
		"version 1\nfile=my file.cl":     `:2: expected FIELD=PATTERN, with double quotes around a pattern that has spaces, at "file.cl"`,
		"version 1\nkernel= kind=leak":   ":2: expected FIELD=PATTERN",
		"version 1\nkernel=\"\"":         `:2: "" is not a valid pattern for kernel`,
		"version 1\naccess=\"a\\nb\"":    `:2: "a\nb" is not a valid line of text for access`,
		"version 1\nplaces=0":            ":2: 0 is not a valid count for places",
		"version 1\nseverity=note":       ":2: note is not a valid value (error or warning) for severity",
		"version 1\nfile=[a":             ":2: [a is not a valid pattern for file",
	} {
		if _, err := Load([]string{write(t, content)}); err == nil || !strings.Contains(err.Error(), "known.supp"+want) {
			t.Errorf("%q gives %v, want %s", content, err, want)
		}
	}
}

func race(source string) *finding.Finding {
	return &finding.Finding{
		Kind: finding.DataRace, Kernel: "find_any", Message: "race\non 'flag'",
		Stack:     finding.Stack{{Function: "mark", File: "/src/lib/util.h", Source: source}, {Function: "find_any", File: "/src/search.cl"}},
		HostStack: finding.Stack{{Function: "main", File: "/src/main.c"}},
	}
}

func TestRules(t *testing.T) {
	for rule, want := range map[Rule]bool{
		{Kind: "data-race"}: true, {Kind: "*-race", Kernel: "find_*"}: true, {Kind: "leak"}: false, {Kernel: "find"}: false,
		{Function: "mark"}: true, {Function: "find_any"}: true, {Function: "main"}: false,
		{File: "util.h"}: true, {File: "./lib/*.h"}: true, {File: "/src/**"}: true, {File: "til.h"}: false, {File: "/util.h"}: false,
		{Function: "mark", File: "util.h"}: true, {Function: "mark", File: "search.cl"}: false,
	} {
		if got := NewFilter(Rules{rule}).Covers(race("")); got != want {
			t.Errorf("%v gives %v", rule, got)
		}
	}
}

func TestRuleForTheHostMayNameItsNearestCallers(t *testing.T) {
	leak := &finding.Finding{Kind: finding.Leak, HostStack: finding.Stack{
		{Function: "inLibrary"}, {Source: "create();"}, {Source: "  set_up(1);"}, {Function: "main"},
	}}
	for callers, want := range map[string]bool{
		"set_up(1);": true, "set_up(1); <- main": true, "set_up(2);": false, "main": false, "create();": false,
	} {
		if got := NewFilter(Rules{{Callers: callers}}).Covers(leak); got != want {
			t.Errorf("%q gives %v", callers, got)
		}
	}
}

func TestComments(t *testing.T) {
	for source, want := range map[string]struct{ covers, advises bool }{
		"*f = 1; // clinic: ignore data-race":                         {covers: true},
		"*f = 1; /* clinic:ignore overflow, data-race any may win */": {covers: true},
		`"*f = 1;\n" # benign; clinic: ignore data-race`:              {covers: true},
		`"*f = 1; // clinic: ignore data-race\n"`:                     {covers: true},
		"*f = 1; // clinic: ignore overflow":                          {},
		"*f = 1; // clinic: ignore":                                   {advises: true},
		"*f = 1; // clinic: ignore data-races":                        {advises: true},
		`printf("clinic: ignore data-race");`:                         {},
	} {
		if f := race(source); NewFilter(nil).Covers(f) != want.covers || (Advice(f) != "") != want.advises {
			t.Errorf("%s: covered %v, advice %q", source, NewFilter(nil).Covers(f), Advice(f))
		}
	}
}

func TestGeneratedRulesCoverTheirFindings(t *testing.T) {
	findings := []finding.Finding{*race(""), *race(""),
		{Kind: finding.Leak, HostStack: finding.Stack{{Function: `a/b.(*T).f[int] "x"`, File: "/é #1/{a}=.go"}}},
		{Kind: finding.Leak, HostStack: finding.Stack{{Module: "/usr/lib/libfoo.so.1"}}},
	}
	const own = "version 1\nkind=hang # mine"
	content, err := Extend(write(t, own), findings, false)
	if want := own + "\n\n# race on 'flag'\nkind=data-race kernel=find_any function=mark file=util.h callers=find_any places=1\n"; err != nil || !strings.HasPrefix(string(content), want) {
		t.Fatalf("got %s, %v", content, err)
	}
	path := write(t, string(content))
	if rules, err := Load([]string{path}); err != nil || len(rules) != 4 {
		t.Fatalf("%s gives %v, %v", content, rules, err)
	}
	if again, err := Extend(path, findings, false); err != nil || string(again) != string(content) {
		t.Errorf("a second run gives %s, %v", again, err)
	}
	if _, err := Extend(write(t, "int main() {}"), findings, false); err == nil {
		t.Error("a file of another kind would be changed")
	}
}

// raceAmong returns a race across groups, with an access on each line. The first witnessed one is blamed.
func raceAmong(parts ...finding.Part) finding.Finding {
	f := finding.Finding{Kind: finding.DataRace, Kernel: "k", Race: &finding.Race{AcrossGroups: true}}
	for i, part := range parts {
		stack := finding.Stack{{File: "k.cl", Line: i + 1, Source: fmt.Sprintf("use(a, %d);", i)}}
		f.Race.Accesses = append(f.Race.Accesses, finding.Access{Stack: stack, Part: part})
		if part == finding.Witnessed && f.Stack == nil {
			f.Stack = stack
		}
	}
	return f
}

func TestRuleForARaceHoldsWhicheverPairIsSeen(t *testing.T) {
	const seen, suspect, bystander = finding.Witnessed, finding.Suspect, finding.Bystander
	content, err := Extend(write(t, ""), []finding.Finding{raceAmong(seen, seen, suspect, bystander)}, false)
	if err != nil {
		t.Fatal(err)
	}
	rules, err := Load([]string{write(t, string(content))})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		parts           []finding.Part
		covered, hinted bool
	}{
		{parts: []finding.Part{suspect, suspect, seen, seen}, covered: true},
		{parts: []finding.Part{seen, seen}, covered: true},
		{parts: []finding.Part{seen, seen, suspect, bystander, bystander}, covered: true},
		{parts: []finding.Part{seen, seen, suspect, bystander, suspect}, hinted: true},
		{parts: []finding.Part{seen, suspect, suspect, bystander, seen}},
	} {
		f, filter := raceAmong(test.parts...), NewFilter(rules)
		covered := filter.Covers(&f)
		if hint := filter.NewSuspect(&f); covered != test.covered || (hint != nil) != test.hinted {
			t.Errorf("%v: covered %v, hint %v", test.parts, covered, hint)
		}
	}
}
