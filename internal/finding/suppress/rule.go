// Package suppress decides which findings the user has asked not to see:
// by the rules of a file, or by a comment on the line.
package suppress

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"clinic/internal/finding"
)

// A Rule describes findings by patterns. An empty pattern matches everything.
type Rule struct {
	Kind, Kernel, Function, File string
}

// Rules is the content of any number of files.
type Rules []Rule

// Covers reports whether a rule or a comment suppresses the finding, whose frames have been located.
func (rules Rules) Covers(f *finding.Finding) bool {
	return slices.ContainsFunc(rules, func(rule Rule) bool { return rule.matches(f) }) ||
		slices.ContainsFunc(f.OwnStack(), func(frame finding.Frame) bool {
			return slices.Contains(commentedKinds(frame.Source), f.Kind)
		})
}

func (r Rule) matches(f *finding.Finding) bool {
	if !matchesName(r.Kind, string(f.Kind)) || !matchesName(r.Kernel, f.Kernel) {
		return false
	}
	return r.Function == "" && r.File == "" || slices.ContainsFunc(f.OwnStack(), func(frame finding.Frame) bool {
		return matchesName(r.Function, frame.Function) && (matchesPath(r.File, frame.File) || matchesPath(r.File, frame.Module))
	})
}

// matchesName lets * cross a slash, which in the name of a Go function is no separator.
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

var patternEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// ruleFor returns the narrowest rule that covers the finding and survives edits and moves of its file.
func ruleFor(f *finding.Finding) Rule {
	place := f.Place()
	rule := Rule{Kind: string(f.Kind), Kernel: patternEscaper.Replace(f.Kernel), Function: patternEscaper.Replace(place.Function)}
	if file := cmp.Or(place.File, place.Module); file != "" {
		rule.File = patternEscaper.Replace(filepath.Base(file))
	}
	return rule
}

var commentPattern = regexp.MustCompile(`(?://|/\*|#).*?\bclinic:\s*ignore\b\s*((?:[\w-]+(?:\s*,\s*)?)*)`)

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
