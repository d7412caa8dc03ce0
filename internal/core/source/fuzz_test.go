package source

import (
	"testing"

	"clinic/internal/core/finding"
)

// FuzzProgram reads #line directives, and looks for a line of a program in a host's file.
func FuzzProgram(f *testing.F) {
	const kernel = "kernel void k(global int *a) {\n a[9] = 1;\n}\n"
	f.Add(kernel, `"kernel void k(global int *a) {\n" /* c */ " a[9] = 1;\n" // d`+"\n"+`"}\n"`, finding.ProgramFile, 2)
	f.Add("\ufeff# 7\r#line 3 \"a\\\\b.cl\""+CopyMark+"\r\n"+kernel, kernel, `/a\b.cl`, 4)
	f.Fuzz(func(t *testing.T, text, host, file string, presumed int) {
		p := newProgram(text)
		line := p.physicalLine(file, presumed)
		if line == 0 {
			return
		}
		place, found := p.target(line, p.starts[line-1])
		if !found {
			return
		}
		if _, score := place.find(p.squeezed); score == 0 {
			t.Errorf("line %d is not found in the program itself", line)
		}
		if !place.heldBy(p, place.anchor, true) {
			t.Errorf("line %d is not accepted in the program itself", line)
		}
		other := newProgram(host)
		index, score := place.find(other.squeezed)
		if score > 0 && other.squeezed[index] != p.squeezed[place.anchor] {
			t.Errorf("line %d is found at %q", line, other.squeezed[index:])
		}
		if score > 0 && place.heldBy(other, index, true) && !place.heldBy(other, index, false) {
			t.Errorf("line %d is accepted in a file of kernels, but not in a host's", line)
		}
	})
}

// FuzzGenerated looks for the origin of a line among the templates and functions of a script, and for its macros.
func FuzzGenerated(f *testing.F) {
	const kernel = "#define AT(i) \\\n a[i]\nvoid k(global int *a) {\n AT(9) = 1;\n a[2] = 3;\n}\n"
	f.Add(kernel, "s = f'''\nvoid k(global int *a) {{\n AT({n}) = 1;\n'''\ndef k(a):\n  a[2] = (\n3)\n", 4, 2)
	f.Add(kernel, `f("a[%d]" + n + " = 3")`, 5, 0)
	f.Fuzz(func(t *testing.T, text, script string, line, column int) {
		p := newProgram(text)
		if line < 1 || line > p.count() {
			return
		}
		file := &corpusFile{path: "a.py", whole: newProgram(script)}
		origins := originsIn(file, true, p, line, column)
		if translated, found := findTranslated([]*corpusFile{file}, p, line, "k"); found {
			origins = append(origins, translated)
		}
		for _, o := range origins {
			if o.line < 1 || o.line > file.whole.count() {
				t.Errorf("line %d comes from line %d, which the script lacks", line, o.line)
			}
		}
		at := finding.Frame{File: finding.ProgramFile, Line: line, Column: column}
		unknown := func(string, finding.Frame) (string, int, bool) { return "", 0, false }
		if notes := FindDefinitions(text).Expansions(finding.OutOfBounds, at, unknown); len(notes) > maxExpansions {
			t.Errorf("there are %d notes", len(notes))
		}
	})
}
