package finding

import (
	"slices"
	"strconv"
)

// A Site identifies a bug: findings with equal sites are one finding.
type Site struct {
	Kind     Kind
	Severity Severity
	Kernel   string
	File     string
	Line     int
	// Subject is the name of the object for a finding in a kernel, and the message for one on the host.
	Subject string
	// Caller is the host's function and module. They tell places apart where there is no debug information.
	Caller string
	// Verdict keeps two mismatches apart if the kernel is to blame for one, and the driver for the other.
	Verdict Verdict
}

// Site returns the finding's site.
func (f *Finding) Site() Site {
	place := f.Place()
	site := Site{Kind: f.Kind, Severity: f.Severity, Kernel: f.Kernel, File: place.File, Line: place.Line}
	if f.Comparison != nil {
		site.Verdict = f.Comparison.Verdict
		site.Subject = f.Message
	}
	switch {
	case f.OnHost():
		site.Subject = f.Message
		site.Caller = place.Function + " " + place.Module
	case f.Object != nil:
		site.Subject = f.Object.Name
	}
	return site
}

// OnHost reports whether the bug is in the host's code, and not in a kernel's.
func (f *Finding) OnHost() bool { return len(f.Stack) == 0 }

// OwnStack returns the stack of the code that has the bug.
func (f *Finding) OwnStack() Stack {
	if f.OnHost() {
		return f.HostStack
	}
	return f.Stack
}

// Place returns the frame that has the bug, or the zero frame if none is known.
func (f *Finding) Place() Frame {
	if f.OnHost() {
		return f.HostStack.CallSite()
	}
	return f.Stack[0]
}

// OtherCall returns the host's stack at the other command of a race between commands, and otherwise nil.
func (f *Finding) OtherCall() Stack { return f.relatedCall("other-access") }

// CreatingCall returns the host's stack at the call that created the finding's object, or nil.
func (f *Finding) CreatingCall() Stack { return f.relatedCall("created") }

func (f *Finding) relatedCall(role string) Stack {
	for _, related := range f.Related {
		if related.Host && related.Role == role {
			return related.Stack
		}
	}
	return nil
}

// Place returns the frame that Text refers to, or the zero frame if none is known.
func (r *Related) Place() Frame {
	if r.Host || len(r.Stack) == 0 {
		return r.Stack.CallSite()
	}
	return r.Stack[0]
}

// Lines returns a text that is equal for two stacks if their frames lie on the same lines, in whichever columns.
func (s Stack) Lines() string {
	var lines []byte
	for _, frame := range s {
		lines = append(append(lines, frame.File...), ':')
		lines = append(strconv.AppendInt(lines, int64(frame.Line), 10), '\n')
	}
	return string(lines)
}

// Clone returns a copy whose frames can be changed. Its lists are never nil,
// as the report format promises arrays.
func (f *Finding) Clone() Finding {
	clone := *f
	clone.Stack = append(Stack{}, f.Stack...)
	clone.HostStack = append(Stack{}, f.HostStack...)
	clone.Tests = append([]string{}, f.Tests...)
	clone.Related = append([]Related{}, f.Related...)
	for i, related := range clone.Related {
		clone.Related[i].Stack = append(Stack{}, related.Stack...)
	}
	if f.Launch != nil {
		clone.Launch = new(*f.Launch)
		clone.Launch.Arguments = append([]Argument{}, f.Launch.Arguments...)
		clone.Launch.Defines = append([]string{}, f.Launch.Defines...)
	}
	if f.Race != nil {
		clone.Race = new(*f.Race)
		clone.Race.Accesses = slices.Clone(f.Race.Accesses)
		for i, access := range f.Race.Accesses {
			clone.Race.Accesses[i].Stack = slices.Clone(access.Stack)
		}
	}
	return clone
}

// Split returns the finding's variants, each with its host stack and its launch, or else the finding itself.
func (f *Finding) Split() []Finding {
	if len(f.Variants) == 0 {
		return []Finding{*f}
	}
	variants := slices.Clone(f.Variants)
	for i := range variants {
		variants[i].HostStack = f.HostStack
		variants[i].Launch = f.Launch
	}
	return variants
}

// Merge returns the first finding of each site, with the counts and the tests of all of them.
func Merge(findings []Finding) []Finding { return MergeBy(findings, (*Finding).Site) }

// MergeBy is Merge with another way to tell which findings are the same bug.
func MergeBy[Key comparable](findings []Finding, keyOf func(*Finding) Key) []Finding {
	merged := make([]Finding, 0, len(findings))
	index := map[Key]int{}
	for _, f := range findings {
		key := keyOf(&f)
		if i, seen := index[key]; seen {
			merged[i].Count += f.Count
			merged[i].Tests = append(merged[i].Tests, f.Tests...)
			merged[i].Merged = append(merged[i].Merged, f)
			continue
		}
		index[key] = len(merged)
		f.Tests = slices.Clone(f.Tests)
		merged = append(merged, f)
	}
	for i := range merged {
		slices.Sort(merged[i].Tests)
		merged[i].Tests = slices.Compact(merged[i].Tests)
	}
	return merged
}

// Count returns how many of the findings have the severity.
func Count(findings []Finding, severity Severity) int {
	n := 0
	for i := range findings {
		if findings[i].Severity == severity {
			n++
		}
	}
	return n
}
