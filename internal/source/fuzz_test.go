package source

import (
	"testing"

	"clinic/internal/finding"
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
		p.contradicts(line, host)
		place, found := p.target(line, p.starts[line-1])
		if !found {
			return
		}
		if _, score := place.find(p.squeezed); score == 0 {
			t.Errorf("line %d is not found in the program itself", line)
		}
		squeezed, _ := squeeze(host, false)
		if index, score := place.find(squeezed); score > 0 && squeezed[index] != p.squeezed[place.anchor] {
			t.Errorf("line %d is found at %q", line, squeezed[index:])
		}
	})
}
