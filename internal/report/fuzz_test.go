package report

import (
	"bytes"
	"encoding/gob"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"clinic/internal/core/options"
	"clinic/internal/core/source"
)

func FuzzJournal(f *testing.F) {
	var written bytes.Buffer
	encoder := gob.NewEncoder(&written)
	if err := errors.Join(encoder.Encode(entry{Finding: overflow}), encoder.Encode(entry{Failure: "why"})); err != nil {
		f.Fatal(err)
	}
	f.Add(written.Bytes(), []byte{9, 0, 0, 0, 0, 0, 0, 0, 1})
	path := filepath.Join(f.TempDir(), "1")
	f.Fuzz(func(t *testing.T, entries, counts []byte) {
		if err := errors.Join(os.WriteFile(path+entriesSuffix, entries, 0o600), os.WriteFile(path+countsSuffix, counts, 0o600)); err != nil {
			t.Fatal(err)
		}
		read := readFindingsJournal(path + entriesSuffix)
		if outcome := outcomeOf(read, true); len(outcome.Findings) > len(read) {
			t.Errorf("%d entries give %d findings", len(read), len(outcome.Findings))
		}
		plainPrinter.Summary(outcomeOf(read, true), "")
	})
}

// FuzzBuildLog also reads the program's #line directives, and searches for its text.
func FuzzBuildLog(f *testing.F) {
	f.Add("In file included from <program>:1:\n<program>:2:5: error: no \x1b[2J\n    2 |     a[9] = 1;\n      |     ^\n1 error generated.\n")
	f.Add("k.cl:3:1: warning: odd\r\nnote: here\n")
	var stderr bytes.Buffer
	r := must(open(options.Default(), &stderr))
	r.finder = source.NewFinder(source.Places{WorkingDir: f.TempDir(), SaveDir: f.TempDir()})
	f.Fuzz(func(t *testing.T, log string) {
		stderr.Reset()
		clear(r.claimed)
		r.entries = nil
		r.BuildLog(log, "\ufeff#line 3 \"k.cl\"\r"+program)
		if strings.ContainsFunc(stderr.String(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("the terminal gets %q", &stderr)
		}
	})
}
