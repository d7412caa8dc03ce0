package kerneltest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/core/finding"
)

// A want is a finding that a line must have.
type want struct {
	line    int
	kind    finding.Kind
	pattern *regexp.Regexp
}

func parseWants(line int, text string) (wants []want, err error) {
	for text != "" {
		quoted, err := strconv.QuotedPrefix(text)
		if err != nil {
			return nil, fmt.Errorf("%s is not a quoted string: %w", text, err)
		}
		text = strings.TrimSpace(text[len(quoted):])
		unquoted, _ := strconv.Unquote(quoted)
		kind, pattern, _ := strings.Cut(unquoted, ": ")
		w := want{line: line, kind: finding.Kind(kind)}
		if finding.Kinds[w.kind] == "" {
			return nil, fmt.Errorf("%q is no kind of finding", kind)
		}
		if w.pattern, err = regexp.Compile(pattern); err != nil {
			return nil, err
		}
		wants = append(wants, w)
	}
	return wants, nil
}

// describe returns the text that a want's pattern must match.
func describe(f finding.Finding) string {
	times := fmt.Sprintf("%d times", f.Count)
	if f.First != nil {
		times += " from (" + strings.ReplaceAll(strings.Trim(fmt.Sprint(f.First.Global), "[]"), " ", ",") + ")"
	}
	var frames, roles []string
	for _, frame := range f.Stack {
		frames = append(frames, fmt.Sprintf("%s:%d", frame.Function, frame.Line))
	}
	for _, related := range f.Related {
		roles = append(roles, related.Role)
	}
	stack := "in " + strings.Join(frames, " < ")
	parts := []string{f.Message, f.Detail, times, f.Reach, f.Hint, stack, strings.Join(roles, " ")}
	if f.Severity == finding.Warning {
		parts = slices.Insert(parts, 0, string(f.Severity))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

// mismatches pairs findings with wants, and describes what is left of both.
func mismatches(wants []want, findings []finding.Finding) (problems []string) {
	wants = slices.Clone(wants)
	for _, f := range findings {
		line, text := 0, describe(f)
		if len(f.Stack) > 0 && f.Stack[0].File == finding.ProgramFile {
			line = f.Stack[0].Line
		}
		i := slices.IndexFunc(wants, func(w want) bool {
			return w.line == line && w.kind == f.Kind && w.pattern.MatchString(text)
		})
		if i < 0 {
			problems = append(problems, fmt.Sprintf("line %d: unwanted %s: %s", line, f.Kind, text))
			continue
		}
		wants = slices.Delete(wants, i, i+1)
	}
	for _, w := range wants {
		problems = append(problems, fmt.Sprintf("line %d: missing %s: %s", w.line, w.kind, w.pattern))
	}
	return problems
}

// strayRivals describes the races whose other access is on none of some lines.
func strayRivals(lines []int, findings []finding.Finding) (problems []string) {
	for _, f := range findings {
		marked := func(r finding.Related) bool {
			return r.Role == "other-access" && slices.Contains(lines, r.Stack[0].Line)
		}
		if f.Kind == finding.DataRace && f.Object != nil && !slices.ContainsFunc(f.Related, marked) {
			problems = append(problems, fmt.Sprintf("line %d: the other access is on no marked line: %v",
				f.Stack[0].Line, f.Related[0].Stack))
		}
	}
	return problems
}
