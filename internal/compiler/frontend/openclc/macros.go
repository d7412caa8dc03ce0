package openclc

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/core/source"
)

// Macros are the macros of a translation unit, for a debugger whose expressions use them. Clang does the work: it lists
// the unit's definitions once, and then preprocesses each expression after those that come before its place.
type Macros struct {
	input Input
	// directives are the #define and #undef lines that an expression may need, in order. Clang's own macros and those
	// of the options are not among them, as each run defines those again.
	directives []string
	places     map[int]sourceLine // of the directives that stand in the source, by their indexes
	// before has the number of directives that precede each line of code.
	before map[sourceLine]int
	names  map[string]bool // of all macros
}

type sourceLine struct {
	file   string
	number int
}

var macroDirective = regexp.MustCompile(`^#(?:define|undef) ([^\s(]+)`)

// ReadMacros preprocesses a translation unit.
func ReadMacros(input Input) (*Macros, error) {
	text, err := preprocess(input)
	if err != nil {
		return nil, err
	}
	m := &Macros{input: input, before: map[sourceLine]int{}, names: map[string]bool{}}
	m.places = map[int]sourceLine{}
	var at sourceLine
	inSource := false // as opposed to the options, or Clang's own definitions and headers
	for line := range strings.Lines(text) {
		if number, quoted, isMarker := source.LineDirective(line); isMarker {
			file, _ := strconv.Unquote(quoted) // a name that Go cannot read matches no place
			at = sourceLine{filepath.Clean(file), number}
			isSystemHeader := strings.Contains(line[strings.LastIndex(line, `"`)+1:], "3")
			inSource = !isSystemHeader && file != "<built-in>" && file != "<command line>"
			continue
		}
		switch match := macroDirective.FindStringSubmatch(line); {
		case match == nil && strings.TrimSpace(line) != "":
			m.before[at] = len(m.directives)
		case match == nil:
		case inSource:
			m.places[len(m.directives)] = at
			m.directives = append(m.directives, line)
			m.names[match[1]] = true
		case strings.Contains(line, "__builtin_") || strings.Contains(line, "__attribute__"):
			// A macro such as as_float or INFINITY stays as it is, since only Clang knows what it would become.
			m.directives = append(m.directives, "#undef "+match[1]+"\n")
		default:
			m.names[match[1]] = true
		}
		at.number++
	}
	return m, nil
}

func preprocess(input Input) (string, error) {
	input.preprocessOnly = true
	output, err := Compile(input)
	if message := FirstError(output.Log); message != "" { // even without err, as there is some output
		return "", errors.New(message)
	}
	return string(output.Bitcode), err
}

// FirstError returns the message of the first error in a log of Clang's, without its place, or else nothing.
func FirstError(log string) string {
	_, message, _ := strings.Cut(log, "error: ")
	message, _, _ = strings.Cut(message, "\n")
	return message
}

// HasAny reports whether any of some names is that of a macro, anywhere in the unit.
func (m *Macros) HasAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return m.names[name] })
}

// Covers reports whether a line of a file has code of the unit.
func (m *Macros) Covers(file string, line int) bool {
	_, found := m.before[sourceLine{filepath.Clean(file), line}]
	return found
}

// directivesBefore returns all directives if the unit does not cover the line.
func (m *Macros) directivesBefore(file string, line int) []string {
	if count, found := m.before[sourceLine{filepath.Clean(file), line}]; found {
		return m.directives[:count]
	}
	return m.directives
}

// Definition returns the place of the #define that is in force for a name on a line of a file.
// Its line is 0 if the source has none.
func (m *Macros) Definition(name, file string, line int) (definingFile string, definingLine int) {
	for i, directive := range slices.Backward(m.directivesBefore(file, line)) {
		if macroDirective.FindStringSubmatch(directive)[1] != name {
			continue
		}
		if strings.HasPrefix(directive, "#define") {
			return m.places[i].file, m.places[i].number
		}
		break
	}
	return "", 0
}

// Expand returns an expression with its macros expanded as they would be on a line of a file. If the unit does not
// cover that line, they are expanded as at its end.
func (m *Macros) Expand(expression, file string, line int) (string, error) {
	directives := m.directivesBefore(file, line)
	const mark = "clinic_expression"
	input := m.input
	input.Options += " -w"
	input.Source = strings.Join(directives, "") + mark + " " + strings.ReplaceAll(expression, "\n", " ") + "\n"
	text, err := preprocess(input)
	_, expanded, _ := strings.Cut(text, "\n"+mark)
	return strings.TrimSpace(expanded), err
}
