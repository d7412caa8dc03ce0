package suppress

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"clinic/internal/core/finding"
)

// A file starts with its version. Every later release must go on reading this one.
const (
	versionWord = "version"
	version     = "1"
	versionLine = versionWord + " " + version
	preface     = "# Findings that clinic leaves out, one rule a line.\n" + versionLine + "\n"
)

var (
	lineBreak    = regexp.MustCompile(`\r\n?|\n`)
	fieldPattern = regexp.MustCompile(`^([^\s=]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^\s"#=][^\s"=]*)(?:\s+|$)`)
)

// A field is one NAME=VALUE of a rule. It points to where the Rule keeps the value.
type field struct {
	name  string
	value *string
	// form says what the value must be, and valid tests that.
	form  string
	valid func(string) bool
}

// accessField is the one field that a rule may have several times. Its values are kept as the lines of one string.
const accessField = "access"

func (r *Rule) fields() []field {
	pattern := func(name string, value *string) field {
		return field{name, value, "pattern", doublestar.ValidatePattern}
	}
	code := func(name string, value *string) field {
		return field{name, value, "text", func(text string) bool { return strings.TrimSpace(text) != "" }}
	}
	return []field{
		pattern("kind", &r.Kind), {"severity", &r.Severity, "value (error or warning)", isSeverity},
		pattern("call", &r.Call), pattern("status", &r.Status),
		pattern("kernel", &r.Kernel), pattern("function", &r.Function), pattern("file", &r.File),
		pattern("object", &r.Object), pattern("size", &r.Size), pattern("message", &r.Message),
		code("source", &r.Source), code("callers", &r.Callers), code("other", &r.Other), code("created", &r.Created),
		{accessField, &r.Accesses, "line of text", isLine}, {"places", &r.Places, "count", isCount},
	}
}

func isLine(text string) bool { return strings.TrimSpace(text) != "" && !strings.Contains(text, "\n") }

func isSeverity(text string) bool {
	return text == string(finding.Error) || text == string(finding.Warning)
}

func isCount(text string) bool {
	n, err := strconv.Atoi(text)
	return err == nil && n > 0
}

// Load reads the rules of some files.
func Load(paths []string) (Rules, error) {
	var all Rules
	for _, path := range paths {
		_, rules, err := read(path)
		if err != nil {
			return nil, err
		}
		all = append(all, rules...)
	}
	return all, nil
}

// Extend returns the content of the file, which need not exist, with a rule added for each finding that it does
// not cover.
//
// applied says that the run used this very file, so that its rules have been tried on the findings already. They are
// then not tried again, because a rule that covers a limited number of places has used those up on other findings.
func Extend(path string, findings []finding.Finding, applied bool) ([]byte, error) {
	content, rules, err := read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if applied {
		rules = nil
	}
	return extend(content, rules, findings), nil
}

// extend adds to the content of a file a rule for each finding that some rules do not cover.
func extend(content string, rules Rules, findings []finding.Finding) []byte {
	if content != "" && !strings.HasSuffix(content, "\n") {
		content += "\n"
	}
	if !slices.ContainsFunc(lineBreak.Split(content, -1), isStatement) {
		content += preface
	}
	filter := NewFilter(rules)
	for _, f := range allVariants(findings) {
		if filter.Covers(withoutBystanders(&f)) {
			continue
		}
		rule := ruleFor(&f)
		filter.add(rule).take(rule.placeOf(&f))
		content += "\n# " + singleSpaced(f.Message) + "\n" + rule.String() + "\n"
	}
	return []byte(content)
}

// String returns the rule as a line of a file.
func (r Rule) String() string {
	var words []string
	for _, field := range r.fields() {
		values := []string{*field.value}
		if field.name == accessField {
			values = strings.Split(*field.value, "\n")
		}
		for _, value := range values {
			if quoted := strconv.Quote(value); strings.ContainsAny(quoted, ` #=\`) {
				value = quoted
			}
			if value != "" {
				words = append(words, field.name+"="+value)
			}
		}
	}
	return strings.Join(words, " ")
}

// read returns the text of a file as UTF-8 without a byte order mark, and its rules.
func read(path string) (string, Rules, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot read suppressions: %w", err)
	}
	rules, err := parse(path, string(data))
	return string(data), rules, err
}

// isStatement reports whether a line is neither blank nor a comment.
func isStatement(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#'
}

func parse(path, content string) (Rules, error) {
	var rules Rules
	versioned := false
	for i, line := range lineBreak.Split(content, -1) {
		if !isStatement(line) {
			continue
		}
		var err error
		// The version may come again where files were joined.
		if words := strings.Fields(line); !versioned || words[0] == versionWord {
			versioned = true
			err = checkVersion(words)
		} else {
			var rule Rule
			rule, err = parseRule(strings.TrimSpace(line))
			rules = append(rules, rule)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
	}
	return rules, nil
}

func checkVersion(words []string) error {
	switch {
	case words[0] != versionWord || len(words) < 2 || len(words) > 2 && words[2][0] != '#':
		return fmt.Errorf("a file of suppressions starts with the line %q", versionLine)
	case words[1] != version:
		return fmt.Errorf("this release of clinic reads suppressions of version %s, not %q", version, words[1])
	}
	return nil
}

func parseRule(line string) (Rule, error) {
	var rule Rule
	for isStatement(line) {
		match := fieldPattern.FindStringSubmatch(line)
		if match == nil {
			const message = "expected FIELD=PATTERN, with double quotes around a pattern that has spaces, at %q"
			return rule, fmt.Errorf(message, line)
		}
		if err := rule.set(match[1], match[2]); err != nil {
			return rule, err
		}
		line = line[len(match[0]):]
	}
	kinds := slices.Sorted(maps.Keys(finding.Kinds))
	if !slices.ContainsFunc(kinds, func(kind finding.Kind) bool { return matchesName(rule.Kind, string(kind)) }) {
		list := strings.Trim(fmt.Sprint(kinds), "[]")
		return rule, fmt.Errorf("there is no kind %q: the kinds are %s", rule.Kind, list)
	}
	return rule, nil
}

func (r *Rule) set(name, written string) error {
	fields := r.fields()
	i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
	if i < 0 {
		var names []string
		for _, f := range fields {
			names = append(names, f.name)
		}
		return fmt.Errorf("there is no field %q: the fields are %s", name, strings.Join(names, ", "))
	}
	earlier := *fields[i].value
	if earlier != "" && name != accessField {
		return fmt.Errorf("%s is given twice: write one rule a line", name)
	}
	pattern := written
	if written[0] == '"' {
		pattern, _ = strconv.Unquote(written) // empty, and so refused, after a bad escape
	}
	if pattern == "" || !fields[i].valid(pattern) {
		return fmt.Errorf("%s is not a valid %s for %s", written, fields[i].form, name)
	}
	if earlier != "" {
		pattern = earlier + "\n" + pattern
	}
	*fields[i].value = pattern
	return nil
}
