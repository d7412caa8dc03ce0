package source

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"clinic/internal/core/finding"
)

// Debug information places all the code of a macro at its use, and says nothing of the macro. So the notes that Clang
// would give are made from the program's text: if a finding's column has the name of a macro, the first note is at its
// definition. Further notes follow the macros that it uses, down to the one that spells the faulty operation.

// maxExpansions bounds the notes of one finding.
const maxExpansions = 6

var (
	defineLine = regexp.MustCompile(`^(?:\x{feff})?\s*#\s*define\s+(\w+)(\([^)]*\))?`)
	identifier = regexp.MustCompile(`\b[A-Za-z_]\w*`)
	comment    = regexp.MustCompile(`/\*.*?\*/|//.*`)

	access = regexp.MustCompile(`\w+\s*(\[|->)|[\])]\s*\[|\b(atom\w+|v(load|store)\w*|(read|write)_image\w*)\s*\(`)
	// operations has what spells the operation of each kind of finding. Any other kind is about an access.
	operations = map[finding.Kind]*regexp.Regexp{
		finding.DivisionByZero:    regexp.MustCompile(`[/%]`),
		finding.Overflow:          regexp.MustCompile(`[-+*]|<<|\bconvert_\w+`),
		finding.NaN:               regexp.MustCompile(`[-+*/]|\b(native_)?(r?sqrt|log\w*|pow\w*|exp\w*)\b`),
		finding.BarrierDivergence: regexp.MustCompile(`\b\w*(barrier|group_)\w*\s*\(`),
		finding.AsyncCopy:         regexp.MustCompile(`\b(async_work_group\w+|wait_group_events)`),
		finding.Uninitialized:     regexp.MustCompile(`\b(if|for|while|switch)\b|\?|\w+\s*\[`),
	}
)

// Definitions has the macros in the text of a program, including those that a condition skips.
type Definitions struct {
	program *program
	lines   map[string][]int // of the definitions of each name
}

// A Resolver returns the place of the definition that a macro has at a frame, as the compiler names it. The line is 0
// if there is none in the text. If the resolver cannot tell, known is false.
type Resolver func(name string, at finding.Frame) (file string, line int, known bool)

// FindDefinitions reads a program that has its headers in their places.
func FindDefinitions(text string) *Definitions {
	m := &Definitions{program: newProgram(strings.TrimPrefix(text, byteOrderMark)), lines: map[string][]int{}}
	for number := 1; number <= m.program.count(); number++ {
		if line := m.program.line(number); strings.Contains(line, "define") {
			if match := defineLine.FindStringSubmatch(line); match != nil {
				m.lines[match[1]] = append(m.lines[match[1]], number)
			}
		}
	}
	return m
}

// Expansions returns a note for each macro that the code of a finding has come from, outermost first.
// Like the finding's own frame, their frames have not been located.
func (m *Definitions) Expansions(kind finding.Kind, at finding.Frame, resolve Resolver) (notes []finding.Related) {
	line := m.program.physicalLine(at.File, at.Line)
	text := m.program.line(line)
	if at.Column < 1 || at.Column > len(text) {
		return nil
	}
	use := text[at.Column-1:]
	s := expansionSearch{Definitions: m, at: at, line: line, resolve: resolve, operation: operations[kind]}
	s.visited = map[string]bool{}
	if s.operation == nil {
		s.operation = access
	}
	for _, step := range s.fromUse(use) {
		frame := m.program.frameAt(step.line)
		frame.Column = step.column
		text := fmt.Sprintf("expanded from macro '%s'", step.name)
		notes = append(notes, finding.Related{Role: finding.MacroRole, Text: text, Stack: finding.Stack{frame}})
	}
	return notes
}

// An expansionSearch looks for an operation in the macros that one place uses.
type expansionSearch struct {
	*Definitions
	at        finding.Frame
	line      int // that frame's line in the text
	resolve   Resolver
	operation *regexp.Regexp
	visited   map[string]bool
}

// An expansion is a macro, with the place in its definition at which the operation or the next macro stands.
type expansion struct {
	name         string
	line, column int
}

// fromUse returns the expansions for a text that may start with the name of a macro.
func (s *expansionSearch) fromUse(use string) []expansion {
	name := identifier.FindString(use)
	if !strings.HasPrefix(use, name) || s.definition(name) == 0 {
		return nil
	}
	arguments := argumentsAt(use[len(name):])
	inArguments := s.operation.MatchString(arguments)
	if chain := s.find(name, 1); chain != nil {
		if inArguments { // either may be the faulty one
			chain[len(chain)-1].column = 0
		}
		return chain
	}
	// The operation is in an argument, and perhaps in another macro there, or it is spelt in some other way.
	if !inArguments {
		for _, inner := range identifier.FindAllString(arguments, -1) {
			if chain := s.find(inner, 1); chain != nil {
				return chain
			}
		}
	}
	return []expansion{{name: name, line: s.definition(name)}}
}

// argumentsAt returns the parentheses at the start of a text with their contents, as far as the text has them.
func argumentsAt(text string) string {
	text = strings.TrimLeft(text, " \t")
	depth := 0
	for i, c := range text {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth <= 0 {
			return text[:i+1]
		}
	}
	return text
}

// find returns the expansions that lead from a macro to the operation, or nil if it has none.
func (s *expansionSearch) find(name string, depth int) []expansion {
	if s.visited[name] || depth > maxExpansions || s.definition(name) == 0 {
		return nil
	}
	s.visited[name] = true
	first := s.definition(name)
	body := s.body(first)
	var found []expansion
	for i, line := range body {
		for _, at := range s.operation.FindAllStringIndex(line, -1) {
			found = append(found, expansion{name, first + i, at[0] + 1})
		}
	}
	if len(found) == 1 {
		return found
	}
	if len(found) > 1 { // any of them may be the faulty one, so there is no column, and no line but their common one
		if found[0].line != found[len(found)-1].line {
			return []expansion{{name: name, line: first}}
		}
		return []expansion{{name: name, line: found[0].line}}
	}
	for i, line := range body {
		for _, at := range identifier.FindAllStringIndex(line, -1) {
			if chain := s.find(line[at[0]:at[1]], depth+1); chain != nil {
				return slices.Insert(chain, 0, expansion{name, first + i, at[0] + 1})
			}
		}
	}
	return nil
}

// definition returns the line of the text that defines a macro for the place, or 0.
func (s *expansionSearch) definition(name string) int {
	candidates := s.lines[name]
	if len(candidates) == 0 {
		return 0
	}
	file, presumed, known := s.resolve(name, s.at)
	for _, line := range slices.Backward(candidates) {
		if line < s.line && (known && s.program.isAt(line, file, presumed) || !known && len(candidates) == 1) {
			return line
		}
	}
	return 0
}

// body returns the lines of a definition, with blanks in place of its name, its parameters and its comments.
func (m *Definitions) body(first int) (lines []string) {
	blank := func(text string) string { return strings.Repeat(" ", len(text)) }
	for number := first; ; number++ {
		line := m.program.line(number)
		continued := strings.HasSuffix(strings.TrimRight(line, " \t"), `\`)
		line = defineLine.ReplaceAllStringFunc(line, blank)
		lines = append(lines, comment.ReplaceAllStringFunc(line, blank))
		if !continued {
			return lines
		}
	}
}

// frameAt returns the place that the compiler gives a line of the text.
func (p *program) frameAt(line int) finding.Frame {
	s := p.sections[p.section(line)]
	return finding.Frame{File: s.file, Line: s.presumed + line - s.physical}
}

// isAt reports whether the compiler gives a line of the text some file and number.
func (p *program) isAt(line int, file string, presumed int) bool {
	frame := p.frameAt(line)
	return frame.Line == presumed && filepath.Clean(frame.File) == filepath.Clean(file)
}
