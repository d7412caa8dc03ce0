package text

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"clinic/internal/core/finding"
)

func hostAt(line int) finding.Stack {
	return finding.Stack{{Function: "main", File: "/src/main.c", Line: line, Source: "    call();"}}
}

var overflow = finding.Finding{
	Kind: finding.OutOfBounds, Severity: finding.Error, Kernel: "rank_keys", Count: 512,
	Message: "out-of-bounds write of 4 bytes to __local argument 'sums'",
	Stack: finding.Stack{
		{Function: "padded_scan", File: "/src/sort.cl", Line: 4, Column: 14, Source: "    sums[at] = value;"},
		{Function: "rank_by_bit", File: "/src/sort.cl", Line: 14},
		{Function: "rank_keys", File: "/src/sort.cl", Line: 17},
	},
	Object: &finding.Object{Name: "sums"},
	First:  &finding.WorkItem{Global: []uint64{0}, Local: []uint64{0}, Group: []uint64{0}},
	Detail: "element 128 is past the end: the valid elements are 0 to 127 (512 bytes)", Reach: "reaching element 255", Hint: "this launch needs 1024 bytes",
	Related:   []finding.Related{{Text: "'sums' was sized by clSetKernelArg", Stack: hostAt(88), Host: true}},
	HostStack: hostAt(91),
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got); diff != "" {
		t.Error(diff)
	}
}

func TestKernelFinding(t *testing.T) {
	plain := Printer{Base: "/src"}.Finding(&overflow)
	expect(t, plain, `
sort.cl:4:14: error: out-of-bounds write of 4 bytes to __local argument 'sums'
    4 |     sums[at] = value;
      |     ~~~~~~~~~^~~~~~~
  element 128 is past the end: the valid elements are 0 to 127 (512 bytes)
  in padded_scan   sort.cl:4
     rank_by_bit   sort.cl:14
     rank_keys     sort.cl:17
  first in work-item (0), local (0), of group (0); 512 times in all, reaching element 255
  'sums' was sized by clSetKernelArg at main.c:88
  launched at main.c:91
  hint: this launch needs 1024 bytes
`)
	colored := Printer{Base: "/src", Color: true}.Finding(&overflow)
	if !strings.Contains(colored, "\x1b[1;31merror:\x1b[0m") {
		t.Errorf("no colour in %q", colored)
	}
	expect(t, regexp.MustCompile("\x1b.*?m").ReplaceAllString(colored, ""), plain)
}

func TestRaceInMSVCForm(t *testing.T) {
	expect(t, Printer{MSVC: true, Base: "/elsewhere"}.Finding(&finding.Finding{
		Severity: finding.Warning, Message: "race", Count: 1,
		Stack: finding.Stack{{Function: "k", File: "/k.cl", Line: 2, Column: 6, Source: "a[0] = 1;"}},
		First: &finding.WorkItem{Global: []uint64{9, 1}, Local: []uint64{1, 1}, Group: []uint64{2, 0}},
		Related: []finding.Related{{
			Text: "the other access is", Stack: finding.Stack{{File: "/k.cl", Line: 3, Column: 5, Source: "x = a[0];"}},
			Item: &finding.WorkItem{Global: []uint64{0, 0}, Local: []uint64{0, 0}, Group: []uint64{0, 0}},
		}},
		HostStack: finding.Stack{{Function: "run", Module: "/bin/app"}},
	}), `
/k.cl(2,6): warning: race
    2 | a[0] = 1;
      | ~~~~~^~~
  in k   /k.cl(2)
  in work-item (9, 1), local (1, 1), of group (2, 0)
  the other access is at /k.cl(3), in work-item (0, 0), local (0, 0), of group (0, 0)
    3 | x = a[0];
      |     ^~~~
  launched in run (app)
`)
}

func TestHostFindings(t *testing.T) {
	f := finding.Finding{Severity: finding.Error, Message: "clCreateBuffer: the size is 0", Count: 3, HostStack: hostAt(5)}
	expect(t, Printer{Base: "/src"}.Finding(&f), `
main.c:5: error: clCreateBuffer: the size is 0
    5 |     call();
  in main   main.c:5
  3 times in all
`)
	f.HostStack, f.Count = finding.Stack{{Function: "setup", Module: "/bin/app"}, {Module: "/lib/libc.so.6"}, {Module: "/lib/libc.so.6"}}, 1
	expect(t, Printer{}.Finding(&f), `
clinic: error: clCreateBuffer: the size is 0
  in setup   app
     ?       libc.so.6
`)
}

func TestCaretStandsUnderItsCharacter(t *testing.T) {
	for line, want := range map[string]string{
		"\tx\t= 1;":                       "        x       = 1;\n        ~~~~~~~~^~~",
		"/* é漢 */ x = 1;":                 "/* é漢 */ x = 1;\n          ~~^~~",
		"/* \xe9\x1b[2J\u202e */ x = 1;":  "/* <E9><U+001B>[2J<U+202E> */ x = 1;\n                              ~~^~~",
		strings.Repeat("y;", 100) + "x=1": "..." + strings.Repeat(";y", 39) + ";x=1\n" + strings.Repeat(" ", 82) + "~^~",
	} {
		var out lines
		Printer{}.snippet(&out, finding.Frame{Line: 7, Column: strings.Index(line, "=") + 1, Source: line})
		expect(t, out.String(), "    7 | "+strings.Replace(want, "\n", "\n      | ", 1)+"\n")
	}
}

func TestExpression(t *testing.T) {
	for marked, want := range map[string]string{
		"out[i] @= in[i] + f(a, b); // c":  "out[i] = in[i] + f(a, b)",
		"out[i] = @in[idx[i]] + 1;":        "in[idx[i]]",
		"out[i] = in[@idx[i]] + 1;":        "idx[i]",
		"if (i < n) out[i] @+= 2;":         "out[i] += 2",
		"else *p @= 1;":                    "*p = 1",
		"int x = a - b @/ c * d + e;":      "b / c",
		"int x = a * b @+ c * -d - e;":     "a * b + c * -d",
		"x = a - b @- c;":                  "a - b - c",
		"a = b[0] @= c = 1;":               "b[0] = c = 1",
		"y = 2 * @*(p + 1) + 3;":           "*(p + 1)",
		"y = 1 + s[i].inner->@x[2] * 2;":   "s[i].inner->x[2]",
		"@vstore4(v, 0, p);":               "vstore4(v, 0, p)",
		"for (;; bins[v]@++) {":            "bins[v]++",
		"return @(int)f * 1e-3f;":          "(int)f",
		"float v @= p[0], w;":              "v = p[0]",
		`    "  a[i] @= 1;\n"`:             "a[i] = 1",
		`"void k() { a[i] @= 1; }", "foo"`: "a[i] = 1",
		"f(a[i] @= (1 +":                   "a[i] =",
		"e = q.run@(k, f(1)) + 1;":         "q.run(k, f(1))",
		"Kernel k(p, name@);":              "k(p, name)",
		"@if (x) y();":                     "if",
		"a@ b":                             " ",
	} {
		line := strings.Replace(marked, "@", "", 1)
		if from, to := Expression(line, strings.Index(marked, "@")); line[from:to] != want {
			t.Errorf("%s gives %q, want %q", marked, line[from:to], want)
		}
	}
}

func TestAnyTextIsSafeForATerminal(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom(strings.Fields("( ) [ ] = + -> . if \" ' // \xff \xc2 \x1b \u009b a 1")))
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(piece, 0, 120).Draw(t, "text"), "")
		stack := finding.Stack{{Function: s, File: s, Line: 1, Column: rapid.IntRange(0, len(s)+2).Draw(t, "column"), Source: s, Module: s}}
		f := finding.Finding{Severity: finding.Error, Message: s, Kernel: s, Detail: s, Hint: s, Reach: s, Count: 2,
			Stack: stack, HostStack: stack, Related: []finding.Related{{Text: s, Stack: stack}}, Object: &finding.Object{Name: s}}
		outcome := finding.Outcome{UsedOpenCL: true, Findings: []finding.Finding{f}, Failures: []string{s}}
		out := Printer{}.Finding(&f) + Printer{}.Summary(&outcome, s) + Printer{}.Failure(s)
		if !utf8.ValidString(out) || strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Fatalf("%q", out)
		}
	})
}

func TestSummary(t *testing.T) {
	leak := finding.Finding{Kind: finding.Leak, Severity: finding.Warning, Count: 1, HostStack: hostAt(5)}
	outcome := finding.Outcome{UsedOpenCL: true, Findings: []finding.Finding{leak, overflow}, Suppressed: 2}
	expect(t, Printer{Base: "/src"}.Summary(&outcome, ""), `
clinic: 1 error, 1 warning, 2 suppressed
  error    out-of-bounds  512 times  on 'sums' in rank_keys at sort.cl:4
  warning  leak           1 time     at main.c:5
`)
	expect(t, Printer{}.Summary(&finding.Outcome{UsedOpenCL: true, Failures: []string{"boom\nstack"}}, ""), `
clinic: not fully checked
  clinic itself failed: boom
`)
}
