package suppress

import (
	"regexp"
	"strings"

	"clinic/internal/core/finding"
)

// commentPattern matches "clinic: ignore KIND, KIND" in a comment of C, or of a host's language such as Python.
var commentPattern = regexp.MustCompile(`(?://|/\*|#).*?\bclinic:\s*ignore\b\s*((?:[\w-]+(?:\s*,\s*)?)*)`)

// commentedKinds returns the kinds of finding that a comment on a line of source suppresses.
func commentedKinds(line string) []finding.Kind {
	match := commentPattern.FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	var kinds []finding.Kind
	for name := range strings.SplitSeq(match[1], ",") {
		kinds = append(kinds, finding.Kind(strings.TrimSpace(name)))
	}
	return kinds
}

// Advice explains why the comment on a finding's line did not suppress it, if the comment is mistaken.
func Advice(f *finding.Finding) string {
	for _, kind := range commentedKinds(f.Place().Source) {
		if _, known := finding.Kinds[kind]; !known {
			return "the comment on this line must name a kind of finding: 'clinic: ignore " + string(f.Kind) + "'"
		}
	}
	return ""
}
