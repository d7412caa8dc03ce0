package suppress

import (
	"regexp"
	"slices"
	"strings"

	"clinic/internal/core/finding"
)

// A baseline is a file of suppressions that clinic keeps up to date: it tells which of the rules have become stale, as
// their findings were mended, and removes those on request.

// wholeLine matches a line together with its break.
var wholeLine = regexp.MustCompile(`[^\r\n]*(?:\r\n?|\n)|[^\r\n]+`)

// Stale returns the rules of a file that are not among those which have matched; see Filter.NewlyMatched.
func Stale(path string, matched map[string]bool) ([]finding.StaleRule, error) {
	content, rules, err := read(path)
	if err != nil {
		return nil, err
	}
	stale := []finding.StaleRule{}
	for i, line := range lineBreak.Split(content, -1) {
		if !isRule(line) {
			continue
		}
		if text := rules[0].String(); !matched[text] {
			stale = append(stale, finding.StaleRule{Line: i + 1, Rule: text})
		}
		rules = rules[1:]
	}
	return stale, nil
}

// Update returns the content of a file without some stale rules, and with rules for some findings that it lacks.
func Update(path string, stale []finding.StaleRule, findings []finding.Finding) ([]byte, error) {
	content, _, err := read(path)
	if err != nil {
		return nil, err
	}
	lines := wholeLine.FindAllString(content, -1)
	for _, rule := range slices.Backward(stale) {
		lines = withoutRule(lines, rule.Line-1)
	}
	return extend(strings.Join(lines, ""), nil, findings), nil
}

// withoutRule removes the line with an index. Unless another rule follows at once, the comment above the line
// was about it alone, and goes too.
func withoutRule(lines []string, index int) []string {
	first := index
	if index+1 == len(lines) || !isRule(lines[index+1]) {
		for first > 0 && strings.HasPrefix(strings.TrimSpace(lines[first-1]), "#") {
			first--
		}
		if first > 0 && strings.TrimSpace(lines[first-1]) == "" {
			first--
		}
	}
	return slices.Delete(lines, first, index+1)
}

func isRule(line string) bool { return isStatement(line) && strings.Fields(line)[0] != versionWord }
