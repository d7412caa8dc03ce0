package suppress

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"clinic/internal/core/finding"
)

var patternEscaper = strings.NewReplacer(
	`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`,
)

// ruleFor returns the narrowest rule that covers the finding, and that survives moves of its file and edits of
// other lines.
func ruleFor(f *finding.Finding) Rule {
	if f.Kind == finding.Hang && f.Kernel != "" { // its line is wherever the launch happened to be when it was stopped
		return Rule{Kind: string(f.Kind), Kernel: patternEscaper.Replace(f.Kernel)}
	}
	place := f.Place()
	rule := Rule{
		Kind:     string(f.Kind),
		Severity: string(f.Severity),
		Kernel:   patternEscaper.Replace(f.Kernel),
		Function: patternEscaper.Replace(place.Function),
		Source:   singleSpaced(place.Source),
		Other:    singleSpaced(f.OtherCall().CallSite().Source),
		Places:   "1",
	}
	if file := cmp.Or(place.File, place.Module); file != "" {
		rule.File = patternEscaper.Replace(filepath.Base(file))
	}
	if f.Object != nil {
		rule.Object = patternEscaper.Replace(f.Object.Name)
		if rule.Object == "" && rule.Source == "" {
			rule.Size = strconv.FormatUint(f.Object.Size, 10)
		}
	}
	// One call can break many rules of the API, and only the message says which. In a kernel the line and the object
	// identify the bug, while the message describes whichever access came first, and so may differ between runs.
	if f.OnHost() || f.Comparison != nil || rule.Source == "" {
		rule.Message = patternEscaper.Replace(f.Message)
	}
	return rule
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// A Key is equal for two located findings if the rule that is generated for one also serves the other.
type Key struct {
	rule  Rule
	place place
}

// KeyOf returns the key of a finding.
func KeyOf(f *finding.Finding) Key { return Key{ruleFor(f), placeOf(f)} }
