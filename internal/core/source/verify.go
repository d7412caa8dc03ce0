package source

import (
	"regexp"
	"strings"
)

// The search is lenient, so that it sees through a host's string literals. Before a file is given as the place of
// a finding, the functions here make sure that the line to be quoted from it is the line that ran.

// heldBy reports whether a file holds the target's code, with the anchor at an index of its squeezed text.
//
// A file of kernels must have the target's whole function, and nothing else on the anchor's line. A host's file
// may have code of its own around the literal, and may fill in other lines of the function.
func (t *target) heldBy(file *program, index int, ofKernels bool) bool {
	shift := index - t.anchor
	from, to := t.agreement(file.squeezed, shift)
	line := file.lineAt(int(file.offsets[index]))
	quoted := span{file.squeezedIndex(file.starts[line-1]) - shift, file.squeezedIndex(file.end(line)) - shift}
	needed := span{max(quoted.from, t.ownLine.from), min(quoted.to, t.ownLine.to)}
	if ofKernels {
		needed = span{min(quoted.from, t.body.from, t.from), max(quoted.to, t.body.to, t.to)}
	}
	if needed.from < from || needed.to > to {
		return false
	}
	for i := needed.from + 1; i < needed.to; i++ {
		if !sameSigns(t.gapBefore(i), file.gapBefore(i+shift)) {
			return false
		}
	}
	return true
}

// gapBefore returns what squeeze has dropped between a byte that it kept and the one before.
func (p *program) gapBefore(index int) string { return p.text[p.offsets[index-1]+1 : p.offsets[index]] }

// literalJoint matches the end of one literal and the start of the next, with the host's sign or comment between them.
var literalJoint = regexp.MustCompile("(?s)[\"'`].*[\"'`]")

// sameSigns reports whether two gaps have the same plus signs and commas, which tell a[i++] from a[i].
func sameSigns(inProgram, inFile string) bool {
	if inProgram == inFile {
		return true
	}
	for _, sign := range []string{"+", ","} {
		n := strings.Count(inProgram, sign)
		if n > strings.Count(inFile, sign) || n < strings.Count(literalJoint.ReplaceAllString(inFile, ""), sign) {
			return false
		}
	}
	return true
}

// notCode matches what may differ between a line of a program and the literal that spells it.
var notCode = regexp.MustCompile("\\\\+[ntr]?|[^!-~]|[\"'`]")

// spells reports whether a line of a file, which a #line directive names, is a line of the program.
// Unless whole is set, the line of the file may have more around it, such as a host's code.
func spells(inFile, inProgram string, whole bool) bool {
	inFile = notCode.ReplaceAllString(inFile, "")
	inProgram = notCode.ReplaceAllString(inProgram, "")
	return inFile == inProgram || !whole && strings.Contains(inFile, inProgram)
}
