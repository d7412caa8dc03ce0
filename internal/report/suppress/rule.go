// Package suppress decides which findings the user has asked not to see:
// by the rules of a file, or by a comment on the line. For example, either of these leaves out a race:
//
//	kind=data-race kernel=histogram
//	bins[i] += 1; // clinic: ignore data-race
package suppress

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"clinic/internal/core/finding"
)

// A Rule describes findings. A field that is empty matches everything.
type Rule struct {
	// These are patterns.
	Kind, Severity, Call, Status, Kernel, Function, File, Object, Size, Message string
	// Source is the text of the finding's line. Other is that of the other call in a race between commands, and Created
	// that of the call which created the object. They are not patterns, as code is full of brackets and stars.
	Source, Other, Created string
	// Callers is the text of the calls that lead to the finding's line; see describeCalls.
	Callers string
	// Accesses has a line for each access that may take part in a data race; see describeCalls.
	Accesses string
	// Places is how many lines of one file, or calls of one module, the rule may cover. It is a decimal number.
	Places string
}

// Rules is the content of any number of files.
type Rules []Rule

func (r Rule) matches(f *finding.Finding) bool {
	if !r.matchesApartFromAccesses(f) {
		return false
	}
	return r.Accesses == "" || f.Race != nil && r.unlisted(f.Race) == nil
}

func (r Rule) matchesApartFromAccesses(f *finding.Finding) bool {
	var object, size string
	if f.Object != nil {
		object = f.Object.Name
		size = strconv.FormatUint(f.Object.Size, 10)
	}
	return matchesName(r.Kind, string(f.Kind)) && matchesName(r.Severity, string(f.Severity)) &&
		matchesName(r.Call, f.Call) && matchesName(r.Status, f.Status) &&
		matchesName(r.Kernel, f.Kernel) && matchesName(r.Object, object) && matchesName(r.Size, size) &&
		matchesName(r.Message, f.Message) && r.matchesStack(f.OwnStack()) &&
		matchesCode(r.Source, f.Place().Source) && matchesCode(r.Other, f.OtherCall().CallSite().Source) &&
		matchesCode(r.Created, f.CreatingCall().CallSite().Source) && r.matchesCallers(f)
}

// unlisted returns an access of a race that the rule would have to list and does not, or nil.
// It prefers a witnessed one. Two accesses with the same text must be listed twice.
func (r Rule) unlisted(race *finding.Race) *finding.Access {
	listed := map[string]int{}
	for text := range strings.SplitSeq(r.Accesses, "\n") {
		listed[withoutSpace(text)]++
	}
	for _, part := range []finding.Part{finding.Witnessed, finding.Suspect} {
		for i, access := range race.Accesses {
			if access.Part != part {
				continue
			}
			text := withoutSpace(describeCalls(access.Stack))
			if listed[text] == 0 {
				return &race.Accesses[i]
			}
			listed[text]--
		}
	}
	return nil
}

// matchesCallers lets a rule for the host name only the nearest calls, as the outer ones differ between threads.
func (r Rule) matchesCallers(f *finding.Finding) bool {
	if r.Callers == "" || !f.OnHost() {
		return matchesCode(r.Callers, callersOf(f))
	}
	callers := f.HostStack[slices.Index(f.HostStack, f.Place())+1:]
	for count := range callers {
		if matchesCode(r.Callers, describeCalls(callers[:count+1])) {
			return true
		}
	}
	return false
}

// callersOf describes the calls that lead to a finding's line in a kernel. It is empty if there are none.
func callersOf(f *finding.Finding) string {
	if len(f.Stack) < 2 {
		return ""
	}
	return describeCalls(f.Stack[1:])
}

// describeCalls returns the text of a stack's lines, innermost first: "p[i] = 1; <- put(a, i);".
// The name of its function stands for a line whose text is unknown.
func describeCalls(stack finding.Stack) string {
	const unknown = "?"
	var lines []string
	for _, frame := range stack {
		lines = append(lines, cmp.Or(singleSpaced(frame.Source), singleSpaced(frame.Function), unknown))
	}
	return cmp.Or(strings.Join(lines, " <- "), unknown)
}

func (r Rule) matchesStack(stack finding.Stack) bool {
	if r.Function == "" && r.File == "" {
		return true
	}
	return slices.ContainsFunc(stack, r.matchesFrame)
}

func (r Rule) matchesFrame(frame finding.Frame) bool {
	return matchesName(r.Function, frame.Function) &&
		(matchesPath(r.File, frame.File) || matchesPath(r.File, frame.Module) ||
			matchesPath(r.File, frame.GeneratedFile))
}

// matchesCode ignores white space, so that a rule survives a change of indentation or a formatter.
func matchesCode(wanted, line string) bool {
	return wanted == "" || withoutSpace(wanted) == withoutSpace(line)
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// matchesName matches a name that is no path. There * must match a slash too, as in the name of a Go function,
// so the slashes of both texts are replaced by a character that is not special in a pattern.
func matchesName(pattern, name string) bool {
	return matches(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}

func matches(pattern, text string) bool {
	return pattern == "" || text != "" && doublestar.MatchUnvalidated(pattern, text)
}

// matchesPath matches a relative pattern against the end of the path, so that a rule holds in any checkout.
func matchesPath(pattern, path string) bool {
	if pattern != "" && !filepath.IsAbs(pattern) {
		pattern = "**/" + filepath.Clean(pattern)
	}
	return matches(pattern, path)
}
