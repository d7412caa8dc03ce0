// Package irtest tests passes with IR text in and out.
package irtest

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"clinic/internal/compiler/ir"
)

var update = flag.Bool("update", false, "rewrite the expected sections of golden files")

// Parse returns the functions of a text, verified.
func Parse(tb testing.TB, text string) []*ir.Function {
	tb.Helper()
	functions, err := ir.Parse(text)
	if err != nil {
		tb.Fatal(err)
	}
	if len(functions) == 0 {
		tb.Fatal("the text has no function")
	}
	for _, f := range functions {
		verify(tb, f)
	}
	return functions
}

func verify(tb testing.TB, f *ir.Function) {
	tb.Helper()
	if err := ir.Verify(f); err != nil {
		tb.Fatalf("%v\n%v", err, f)
	}
}

// Run applies a pass to the first function in the "input" section of each .txtar file in dir. The result must
// verify, and its text must equal the "expected" section, which has positions if the input has any. The comment at
// the top of a file says what it tests. The flag -update rewrites the expected sections.
func Run(t *testing.T, dir string, pass func(*ir.Function)) {
	t.Helper()
	RunText(t, dir, func(t *testing.T, f *ir.Function) string {
		t.Helper()
		var format ir.Format
		for v := range f.Values {
			format.Positions = format.Positions || v.Pos != nil
		}
		pass(f)
		verify(t, f)
		return format.Text(f)
	})
}

// RunText is like Run for an analysis, which describes a function in a text of its own.
func RunText(t *testing.T, dir string, describe func(*testing.T, *ir.Function) string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no .txtar files in %s (%v)", dir, err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := []byte(describe(t, Parse(t, string(section(archive, "input").Data))[0]))
			expected := section(archive, "expected")
			difference := diff.Diff("expected", expected.Data, "got", got)
			if difference == nil {
				return
			}
			if !*update {
				t.Fatalf("%s:\n%s", path, difference)
			}
			expected.Data = got
			if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
				t.Fatal(err)
			}
		})
	}
}

// section returns the named part of an archive. It adds an empty one if there is none.
func section(archive *txtar.Archive, name string) *txtar.File {
	i := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == name })
	if i < 0 {
		i = len(archive.Files)
		archive.Files = append(archive.Files, txtar.File{Name: name})
	}
	return &archive.Files[i]
}
