// Package sim reads launch files in Oclgrind's .sim format, which describe one launch without a host program. A file
// names a program and a kernel, and gives the global size and the size of a work-group. Then each argument has a header
// in angle brackets, which values may follow:
//
//	scale.cl
//	scale
//	1024 1 1
//	64 1 1
//	<size=4096 range=0:1:1023 dump>
//	<size=4> 2.5
//
// Load builds the program, checks the arguments against the kernel, and returns a launch that is ready to run.
// docs/launch-files.md describes the whole format.
package sim

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/source"
)

// A description is a parsed launch file. Its values stay text until the kernel is built, which gives their types.
type description struct {
	program, kernel word
	grid            engine.Grid
	arguments       []*argument

	globalLine, localLine, lastLine int
}

// An argument is a header, with the values that follow it.
type argument struct {
	line    int
	size    uint64
	element *element // nil if the header names none
	// fill and steps are the text of "fill=" and "range=", or empty.
	fill, steps string
	values      scanner // at the first word after the header

	sized, noinit, null, readOnly, writeOnly, hex, dump bool
}

// A lineError is an error on a line of the launch file.
type lineError struct {
	line int
	text string
}

func (m *lineError) Error() string { return fmt.Sprintf("%d: %s", m.line, m.text) }

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Sprintf(format, args...)}
}

// A word is a piece of the file without white space, or a whole header.
type word struct {
	text string // empty at the end of the file
	line int
}

// String quotes the word for a message, and cuts it short if it is long.
func (w word) String() string { return fmt.Sprintf("%.60q", w.text) }

// A scanner splits a file into words. It holds the text that is left, and the line of the last word.
type scanner struct {
	text string
	line int
}

// next returns the next word. It skips white space, and comments from # to the end of the line.
func (s *scanner) next() word {
	line := s.line
	for {
		rest := strings.TrimLeftFunc(s.text, unicode.IsSpace)
		line += strings.Count(s.text[:len(s.text)-len(rest)], "\n")
		s.text = rest
		if !strings.HasPrefix(rest, "#") {
			break
		}
		s.take(strings.IndexByte(rest, '\n'))
	}
	if s.text == "" {
		return word{line: s.line}
	}
	s.line = line
	if s.text[0] != '<' {
		endsWord := func(r rune) bool { return r == '#' || r == '<' || unicode.IsSpace(r) }
		return word{s.take(strings.IndexFunc(s.text, endsWord)), line}
	}
	end := strings.IndexAny(s.text, ">#\n")
	if end >= 0 && s.text[end] == '>' {
		end++
	}
	return word{s.take(end), line}
}

// take removes and returns the first count bytes of the text, or all of it if count is negative.
func (s *scanner) take(count int) (taken string) {
	if count < 0 {
		count = len(s.text)
	}
	taken = s.text[:count]
	s.text = s.text[count:]
	return taken
}

func (w word) isHeader() bool { return strings.HasPrefix(w.text, "<") }

func parse(data []byte) (*description, error) {
	s := &scanner{source.Decode(data), 1}
	d := &description{program: s.next(), kernel: s.next(), grid: engine.Grid{Dimensions: 3}}
	if d.kernel.text == "" || d.kernel.isHeader() || d.program.isHeader() {
		return nil, errorAt(d.kernel.line, "a launch file starts with the name of a program and that of a kernel")
	}
	if err := d.parseGrid(s); err != nil {
		return nil, err
	}
	for w := s.next(); w.text != ""; w = s.next() {
		switch {
		case w.isHeader():
			a, err := parseHeader(w)
			if err != nil {
				return nil, err
			}
			a.values = *s
			d.arguments = append(d.arguments, a)
		case len(d.arguments) == 0:
			return nil, errorAt(w.line,
				"expected the first argument's header, such as <size=16 fill=0>, and found %v", w)
		}
	}
	d.lastLine = s.line
	return d, nil
}

func (d *description) parseGrid(s *scanner) (err error) {
	const count = len(d.grid.Global)
	names := [...]string{"global size", "work-group size"}
	lines := make([]int, 0, 2*count) // of the numbers so far
	for i, sizes := range []*[count]uint64{&d.grid.Global, &d.grid.Local} {
		for n := range sizes {
			w := s.next()
			if w.text == "" || w.isHeader() {
				// If the global size took numbers from a second line, it is the one that lacks some.
				if i == 1 && lines[0] != lines[count-1] {
					i = 0
				}
				return errorAt(append(lines, w.line)[i*count], "the %s has fewer than its three numbers", names[i])
			}
			if sizes[n], err = strconv.ParseUint(w.text, 10, 64); err != nil || sizes[n] == 0 {
				return errorAt(w.line, "the %s needs three whole numbers from 1 up, and has %v", names[i], w)
			}
			lines = append(lines, w.line)
		}
	}
	d.globalLine = lines[count-1]
	d.localLine = s.line
	return nil
}

// nextValue returns the argument's next value. At the next header or the end of the file, the word has no text.
func (a *argument) nextValue() word {
	line := a.values.line
	if w := a.values.next(); !w.isHeader() {
		return w
	}
	return word{line: line}
}

func (a *argument) hasInitialiser() bool { return a.fill != "" || a.steps != "" || a.noinit }

// isBuffer reports whether the header has a word that only a buffer can have.
func (a *argument) isBuffer() bool { return a.null || a.noinit || a.dump || a.readOnly || a.writeOnly }

func parseHeader(header word) (*argument, error) {
	a := &argument{line: header.line}
	inside, closed := strings.CutSuffix(header.text[1:], ">")
	if !closed {
		return nil, errorAt(a.line, "the header does not end with '>' on its line")
	}
	for text := range strings.FieldsSeq(inside) {
		if err := a.set(word{text, a.line}); err != nil {
			return nil, err
		}
	}
	switch {
	case a.null && (a.sized || a.dump || a.hasInitialiser()):
		return nil, errorAt(a.line, "a null pointer has no size, contents or dump")
	case !a.null && !a.sized:
		return nil, errorAt(a.line, "the header needs size=BYTES")
	case a.readOnly && a.writeOnly:
		return nil, errorAt(a.line, "a buffer cannot be both 'ro' and 'wo'")
	}
	return a, nil
}

// set takes one word of a header.
func (a *argument) set(w word) (err error) {
	switches := map[string]*bool{
		"noinit": &a.noinit, "null": &a.null, "ro": &a.readOnly, "wo": &a.writeOnly, "hex": &a.hex, "dump": &a.dump,
	}
	name, value, _ := strings.Cut(w.text, "=")
	switch {
	case (name == "fill" || name == "range" || name == "noinit") && a.hasInitialiser():
		return errorAt(w.line, "a header takes only one of fill, range and noinit")
	case switches[w.text] != nil:
		*switches[w.text] = true
	case elementNamed(w.text) != nil && a.element != nil:
		return errorAt(w.line, "the header names two types, %s and %s", a.element.name, w.text)
	case elementNamed(w.text) != nil:
		a.element = elementNamed(w.text)
	case name != "size" && name != "fill" && name != "range":
		return errorAt(w.line, "unknown word %v in a header", w)
	case value == "":
		return errorAt(w.line, "'%s' needs '=' and a value, with no space between", name)
	case name == "fill":
		a.fill = value
	case name == "range":
		a.steps = value
	case a.sized:
		return errorAt(w.line, "the header has two sizes")
	default:
		if a.size, err = strconv.ParseUint(value, 10, 64); err != nil {
			return errorAt(w.line, "%v is not a number of bytes in decimal", w)
		}
		a.sized = true
	}
	return nil
}
