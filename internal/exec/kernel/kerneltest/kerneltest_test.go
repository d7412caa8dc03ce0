package kerneltest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/core/finding"
)

func TestValues(t *testing.T) {
	for _, c := range []struct{ element, list, want string }{
		{"int", "i / 2, -i", "0 -1 1 -3"},
		{"uchar", "254 + i", "254 255 0 1"},
		{"char", "(i > 1) << 7", "0 0 -128 -128"},
		{"float", "i / 2.0", "0 0.5 1 1.5"},
	} {
		bytes, err := elements[c.element].encode(c.list, 0, 4, map[string]uint64{})
		if got := strings.Join(elements[c.element].format(bytes), " "); err != nil || got != c.want {
			t.Errorf("%s %s: got %s, %v; want %s", c.element, c.list, got, err, c.want)
		}
	}
}

func TestMistakesInScriptsAreRefused(t *testing.T) {
	const head = "// launch k global 4 local 2\n"
	for source, want := range map[string]string{
		"kernel void k() {}":                            "no launch",
		"// launch k global 4":                          "line 1: cannot read the launch",
		"// launch k global 4 local 0":                  "local size is 0",
		"// launch k global 4,4 local 2":                "wrong number of dimensions",
		head + "//   a: integer[4]":                     "line 2: integer is neither a type nor a buffer",
		head + "//   a: int[4] = j":                     "j gives no i32",
		head + "//   a: int[4] = 0.5":                   "0.5 gives no i32",
		head + "//   a: int[1] = 1, 2":                  "1 to 1 expressions",
		head + "//   a: int[4] frozen":                  "unknown flag",
		head + "//   a: int[4]\n//   expect a[2:5] = 0": "no part of a",
		head + "//   expect a = 0":                      "no buffer a",
		head + `x; // want "overrun: x"`:                "no kind of finding",
	} {
		if _, err := parseScript(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestMissingAndExtraFindingsFail(t *testing.T) {
	wants, err := parseWants(3, `"misaligned: read" "out-of-bounds: write"`)
	if err != nil {
		t.Fatal(err)
	}
	at := func(line int, kind finding.Kind, message string) finding.Finding {
		return finding.Finding{Kind: kind, Message: message, Count: 2, Stack: finding.Stack{{Function: "k", File: finding.ProgramFile, Line: line}}}
	}
	got := mismatches(wants, []finding.Finding{
		at(3, finding.Misaligned, "read"), at(3, finding.Misaligned, "read"),
		at(4, finding.OutOfBounds, "write"), at(3, finding.OutOfBounds, "read"),
	})
	if d := cmp.Diff([]string{
		"line 3: unwanted misaligned: read; 2 times; in k:3",
		"line 4: unwanted out-of-bounds: write; 2 times; in k:4",
		"line 3: unwanted out-of-bounds: read; 2 times; in k:3",
		"line 3: missing out-of-bounds: write",
	}, got); d != "" {
		t.Error(d)
	}
}
