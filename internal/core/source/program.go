package source

import (
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"clinic/internal/core/finding"
)

// A program is the text that a host gave to OpenCL.
type program struct {
	lines
	sections []section
	squeezed string          // see squeeze
	offsets  []int32         // for each byte of squeezed, its offset in the text
	files    map[string]bool // the files in which its frames have been placed
	searched bool            // the corpus has been brought up to date for it
	// frames has the results of Finder.LocateFrame.
	frames map[finding.Frame]finding.Frame

	// These serve the search for templates, and are filled as it needs them.
	templates    map[span][]*corpusFile // by the offsets of a function; see Finder.templatesFor
	codeLines    map[int]*codeLine
	translations map[translation]map[int]int
	asTemplate   []pattern // of a file
}

// A section is a run of lines that a #line directive has renamed or renumbered.
type section struct {
	file     string
	presumed int  // the number that the compiler gives its first line
	physical int  // the number that the line has in the text
	copied   bool // its directive ends in CopyMark
}

// CopyMark ends a #line directive if what follows is a copy of the file that it names, which may have changed since.
const CopyMark = " // copied"

var lineDirective = regexp.MustCompile(`^(?:\x{feff})?\s*#\s*(?:line\s+)?(\d+)\s*("(?:[^"\\]|\\.)*")?`)

// LineDirective reads a line that is a #line directive. The file is as written, in quotes, or else empty.
func LineDirective(line string) (number int, file string, found bool) {
	if !strings.Contains(line, "#") {
		return 0, "", false
	}
	match := lineDirective.FindStringSubmatch(line)
	if match == nil {
		return 0, "", false
	}
	number, _ = strconv.Atoi(match[1]) // too large a number matches no line
	return number, match[2], true
}

func newProgram(text string) *program {
	p := &program{lines: splitLines(text), sections: []section{{file: finding.ProgramFile, presumed: 1, physical: 1}}}
	p.files = map[string]bool{}
	p.frames = map[finding.Frame]finding.Frame{}
	p.templates = map[span][]*corpusFile{}
	p.codeLines = map[int]*codeLine{}
	p.translations = map[translation]map[int]int{}
	p.squeezed, p.offsets = squeeze(text, true)
	for number := 1; number <= p.count(); number++ {
		presumed, quoted, found := LineDirective(p.text[p.starts[number-1]:p.end(number)])
		if !found {
			continue
		}
		next := section{file: p.sections[len(p.sections)-1].file, presumed: presumed, physical: number + 1}
		if file, err := strconv.Unquote(quoted); err == nil {
			next.file = file
		}
		next.copied = strings.HasSuffix(p.line(number), CopyMark)
		p.sections = append(p.sections, next)
	}
	return p
}

// physicalLine undoes #line directives. It returns 0 for a place that is not in the text.
// Where numbers repeat, the last section wins: hosts put "#line 1" after their preamble.
func (p *program) physicalLine(file string, line int) int {
	end := p.count() + 1
	for _, s := range slices.Backward(p.sections) {
		physical := s.physical + line - s.presumed
		named := file == s.file || strings.HasSuffix(file, "/"+filepath.Clean(s.file))
		if named && line >= s.presumed && physical < end && p.text != "" {
			return physical
		}
		end = s.physical - 1
	}
	return 0
}

// section returns the index of the section that holds a line.
func (p *program) section(line int) int {
	return sort.Search(len(p.sections), func(i int) bool { return p.sections[i].physical > line }) - 1
}

// sectionSpan returns the offsets of the lines around one line that no #line directive interrupts.
func (p *program) sectionSpan(line int) (from, to int) {
	i := p.section(line)
	to = len(p.text)
	if i+1 < len(p.sections) {
		to = p.starts[p.sections[i+1].physical-2]
	}
	return p.starts[p.sections[i].physical-1], max(to, p.end(line))
}

// squeezedIndex returns the index in squeezed of the first byte at or after an offset in the text.
func (p *program) squeezedIndex(offset int) int {
	index, _ := slices.BinarySearch(p.offsets, int32(offset))
	return index
}

// enclosingBraces returns the offsets of the outermost braces around a line.
func (p *program) enclosingBraces(line int) (opening, closing int, found bool) {
	depth := 0
	for i := range len(p.text) {
		switch {
		case p.text[i] == '{':
			if depth == 0 {
				opening = i
			}
			depth++
		case p.text[i] == '}' && depth > 0:
			depth--
			if depth == 0 && i >= p.starts[line-1] {
				return opening, i, opening < p.end(line)
			}
		}
	}
	return 0, 0, false
}
