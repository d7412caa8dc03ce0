package suppress

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"clinic/internal/core/finding"
	"clinic/internal/core/source"
)

var patternEscaper = strings.NewReplacer(
	`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`,
)

// ruleFor returns the narrowest rule that covers the finding, and that survives a move of the project and edits
// of other lines. It leaves out the message, whose wording changes between releases.
func ruleFor(f *finding.Finding) Rule {
	if f.Kind == finding.Hang && f.Kernel != "" { // its line is wherever the launch happened to be when it was stopped
		return Rule{Kind: string(f.Kind), Kernel: patternEscaper.Replace(f.Kernel)}
	}
	rule := Rule{Kind: string(f.Kind), Severity: string(f.Severity), Kernel: patternEscaper.Replace(f.Kernel)}
	if f.Race != nil && len(f.Race.Accesses) > 0 {
		rule.describeRace(f)
	} else {
		rule.describeLine(f)
	}
	return rule
}

// describeLine narrows a rule to the line of a finding, the calls that lead to it in a kernel, and its object.
// The host's calls are left out, as they may depend on which of its threads did the work.
func (r *Rule) describeLine(f *finding.Finding) {
	place := f.Place()
	r.Function = patternEscaper.Replace(place.Function)
	r.File = fileOf(place)
	r.Source = singleSpaced(place.Source)
	r.Callers = callersOf(f)
	r.Other = singleSpaced(f.OtherCall().CallSite().Source)
	r.Places = "1"
	r.describeObject(f)
	r.Call = patternEscaper.Replace(f.Call)
	r.Status = patternEscaper.Replace(f.Status)
}

// describeObject gives the size of a finding's object only if nothing else identifies it, as sizes change with
// the program's input. Outside a kernel a name does not identify it, as the name is that of a parameter
// to which any buffer may be passed.
func (r *Rule) describeObject(f *finding.Finding) {
	if f.Object == nil {
		return
	}
	r.Object = patternEscaper.Replace(f.Object.Name)
	inKernel := !f.OnHost() || f.First != nil // a kernel without line information has no stack
	if !inKernel {
		r.Created = singleSpaced(f.CreatingCall().CallSite().Source)
	}
	identified := r.Source != "" || r.Created != "" || inKernel && r.Object != ""
	if !identified {
		r.Size = strconv.FormatUint(f.Object.Size, 10)
	}
}

// describeRace narrows a rule to the accesses that may take part in a data race. It says nothing of the two that
// were seen, as another run may show others.
func (r *Rule) describeRace(f *finding.Finding) {
	var accesses []string
	for _, access := range f.Race.Accesses {
		accesses = append(accesses, describeCalls(access.Stack))
	}
	r.Accesses = strings.Join(accesses, "\n")
	if len(f.Stack) > 0 {
		r.File = fileOf(f.Stack[len(f.Stack)-1])
	}
	if f.Object != nil && !f.Race.Aliased {
		r.Object = patternEscaper.Replace(f.Object.Name)
	}
	// The same lines may come again after a barrier. Across groups the list has all the object's accesses anyway.
	if !f.Race.AcrossGroups && len(f.Stack) > 0 {
		r.Places = "1"
	}
}

// fileOf returns the pattern for the file of a frame, or for its module. It is empty if both are unknown.
//
// A source file below the working directory has its path from there, which is the same in any checkout. Of any other
// file, and of one that a tool keeps in a folder of its own, only the name is likely to last.
func fileOf(frame finding.Frame) string {
	file := cmp.Or(frame.File, frame.Module)
	if file == "" {
		return ""
	}
	pattern := filepath.Base(file)
	relative, err := filepath.Rel(workingDirectory(), frame.File)
	isHidden := strings.Contains("/"+filepath.ToSlash(relative), "/.") // as is all that starts with ../
	if err == nil && !isHidden && pattern != source.SavedName {
		pattern = relative
	}
	return patternEscaper.Replace(pattern)
}

var workingDirectory = sync.OnceValue(func() string {
	directory, _ := os.Getwd() // without one, no file is below it
	return directory
})

// allVariants returns everything that some merged findings stand for.
func allVariants(findings []finding.Finding) (variants []finding.Finding) {
	for _, f := range findings {
		variants = append(variants, f.Split()...)
		variants = append(variants, allVariants(f.Merged)...)
	}
	return variants
}

// withoutBystanders returns a copy of a finding in which every access of a race is at least a suspect.
// A rule that covers the copy holds in any run, even one in which a bystander is seen to race with another access.
func withoutBystanders(f *finding.Finding) *finding.Finding {
	strict := f.Clone()
	if strict.Race != nil {
		for i, access := range strict.Race.Accesses {
			strict.Race.Accesses[i].Part = max(access.Part, finding.Suspect)
		}
	}
	return &strict
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// A Key is equal for two located findings if the rule that is generated for one also serves the other.
type Key struct {
	rule  Rule
	place place
}

// KeyOf returns the key of a finding.
func KeyOf(f *finding.Finding) Key {
	rule := ruleFor(f)
	return Key{rule, rule.placeOf(f)}
}
