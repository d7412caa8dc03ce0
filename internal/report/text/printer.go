// Package text renders findings, build messages and summaries for people.
package text

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"clinic/internal/core/finding"
)

// A Printer turns data into lines. It escapes control characters in all that it is given.
type Printer struct {
	MSVC  bool // file(line,column) in place of file:line:column
	Color bool
	Base  string // files under this directory get relative names
}

// Terminal attributes, as Clang uses them.
const (
	bold    = "1"
	red     = "1;31"
	green   = "1;32"
	magenta = "1;35"
	cyan    = "1;36"
)

const (
	// maxHostFrames keeps the many outer frames of an interpreter or a test framework out of a message.
	maxHostFrames = 8
	// maxAlignedName keeps one long C++ name from pushing every place off the screen.
	maxAlignedName = 48
)

// Finding renders a finding whose frames have been located.
func (p Printer) Finding(f *finding.Finding) string {
	var out lines
	place := f.Place()
	if f.OnHost() && place.Source == "" {
		place = finding.Frame{} // a message starts with a file only if an editor can open it
	}
	out.WriteString(p.Headline(place, string(f.Severity), f.Message))
	p.snippet(&out, place)
	if place.GeneratedFile != "" {
		generated := finding.Frame{File: place.GeneratedFile, Line: place.GeneratedLine}
		out.note("this is the line as it was generated," + p.at(generated))
	}
	for i := range f.Related {
		if f.Related[i].Role == finding.MacroRole {
			p.related(&out, &f.Related[i])
		}
	}
	out.note(f.Detail)
	for _, line := range differences(f) {
		out.note(line)
	}
	if f.OnHost() {
		frames := slices.Compact(slices.Clone(f.HostStack)) // nameless frames of one module say nothing new
		p.stack(&out, frames[:min(len(frames), maxHostFrames)])
	} else {
		p.stack(&out, f.Stack)
	}
	out.note(Occurrences(f))
	for i := range f.Related {
		if f.Related[i].Role != finding.MacroRole {
			p.related(&out, &f.Related[i])
		}
	}
	if !f.OnHost() && len(f.HostStack) > 0 {
		out.note("launched" + p.at(f.HostStack.CallSite()))
	}
	for _, line := range Launch(f) {
		out.note(line)
	}
	if verdict := verdictOf(f); verdict != "" {
		out.add("  " + p.paint(cyan, "verdict:") + " " + Escape(verdict))
	}
	if f.Known != "" {
		out.add("  " + p.paint(cyan, "known:") + " " + Escape(f.Known))
	}
	if f.Hint != "" {
		out.add("  " + p.paint(cyan, "hint:") + " " + Escape(f.Hint))
	}
	return out.String()
}

// Headline renders the line that an IDE recognises: the place, "error", "warning" or "note", and the message.
func (p Printer) Headline(place finding.Frame, label, message string) string {
	origin := "clinic"
	if place.File != "" {
		origin = p.Position(place, place.Column)
	}
	attribute := cyan
	switch {
	case strings.HasSuffix(label, string(finding.Error)):
		attribute = red
	case label == string(finding.Warning):
		attribute = magenta
	}
	parts := []string{p.paint(bold, Escape(origin)+":"), p.paint(attribute, label+":"), p.paint(bold, Escape(message))}
	return strings.Join(parts, " ") + "\n"
}

// Failure renders a fault of clinic itself.
func (p Printer) Failure(message string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(message), "\n")
	var out lines
	out.WriteString(p.Headline(finding.Frame{}, "internal error", first))
	for line := range strings.SplitSeq(rest, "\n") {
		out.note(line)
	}
	out.note("This is a fault of clinic, not of your program, and the run has not been fully checked.")
	out.note("Please report it, with this message, the output of 'clinic doctor' and, if you can, the kernel.")
	return out.String()
}

// Occurrences says in which work-item a finding first happened, and how often. It is empty if that is unknown.
func Occurrences(f *finding.Finding) string {
	var parts []string
	if f.First != nil {
		parts = append(parts, "in "+f.First.String())
	}
	if f.Count <= 1 {
		return strings.Join(parts, "")
	}
	if f.First != nil {
		parts[0] = "first " + parts[0]
	}
	total := fmt.Sprintf("%d times in all", f.Count)
	if f.Reach != "" {
		total += ", " + f.Reach
	}
	return strings.Join(append(parts, total), "; ")
}

func (p Printer) related(out *lines, r *finding.Related) {
	sentence := r.Text + p.at(r.Place())
	if r.Item != nil {
		sentence += ", in " + r.Item.String()
	}
	out.note(sentence)
	if r.Host {
		return
	}
	p.snippet(out, r.Place())
	if len(r.Stack) > 1 {
		p.stack(out, r.Stack)
	}
}

func (p Printer) stack(out *lines, stack finding.Stack) {
	if len(stack) == 1 && stack[0].Function == "" && stack[0].Column > 0 {
		return // a message of the compiler's has no more than its place, which is printed already
	}
	names := make([]string, len(stack))
	width := 0
	for i, frame := range stack {
		names[i] = cmp.Or(Escape(frame.Function), "?")
		if w := uniseg.StringWidth(names[i]); w <= maxAlignedName {
			width = max(width, w)
		}
	}
	lead := "in "
	for i, frame := range stack {
		padding := strings.Repeat(" ", max(width-uniseg.StringWidth(names[i]), 0)+3)
		out.note(strings.TrimRight(lead+names[i]+padding+p.where(frame), " "))
		lead = "   "
	}
}

// at returns the end of a sentence that names a place, as exactly as that is known: " at a.c:3" or " in main (host)".
func (p Printer) at(frame finding.Frame) string {
	switch {
	case frame.File != "":
		return " at " + p.where(frame)
	case frame.Function != "" && frame.Module != "":
		return " in " + frame.Function + " (" + p.where(frame) + ")"
	case frame.Function != "" || frame.Module != "":
		return " in " + frame.Function + p.where(frame)
	}
	return ""
}

// where gives a frame's line, or else its module.
func (p Printer) where(frame finding.Frame) string {
	switch {
	case frame.File != "":
		return p.Position(frame, 0)
	case frame.Module != "":
		return filepath.Base(frame.Module)
	}
	return ""
}

// Position gives the file and line of a frame, and the column unless it is 0.
func (p Printer) Position(frame finding.Frame, column int) string {
	file := frame.File
	if relative, err := filepath.Rel(p.Base, file); err == nil && p.Base != "/" && filepath.IsLocal(relative) {
		file = relative
	}
	switch {
	case frame.Line == 0:
		return file
	case p.MSVC && column > 0:
		return fmt.Sprintf("%s(%d,%d)", file, frame.Line, column)
	case p.MSVC:
		return fmt.Sprintf("%s(%d)", file, frame.Line)
	case column > 0:
		return fmt.Sprintf("%s:%d:%d", file, frame.Line, column)
	}
	return fmt.Sprintf("%s:%d", file, frame.Line)
}

func (p Printer) paint(attribute, s string) string {
	if !p.Color {
		return s
	}
	return "\x1b[" + attribute + "m" + s + "\x1b[0m"
}

type lines struct{ strings.Builder }

func (l *lines) add(line string) { l.WriteString(line + "\n") }

// note adds an indented line, unless there is nothing to say.
func (l *lines) note(text string) {
	if text != "" {
		l.add("  " + Escape(text))
	}
}
