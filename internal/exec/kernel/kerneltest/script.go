package kerneltest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
)

// A script is what the comments of a source ask for.
type script struct {
	options  options.Options
	build    string
	launches []*launch
	wants    []want
	rivals   []int // the lines that may have the other access of a race
}

type launch struct {
	line      int
	kernel    string
	grid      engine.Grid
	arguments []*argument
	inherited int // how many of the arguments an earlier launch has left
	expected  []expectation
	output    string
	addresses map[string]uint64
}

// An expectation is what a buffer must hold, from some byte on.
type expectation struct {
	line   int
	buffer *argument
	start  uint64
	bytes  []byte
}

func parseScript(source string) (*script, error) {
	s := &script{options: options.Default()}
	var current *launch
	for i, text := range strings.Split(source, "\n") {
		var err error
		text = strings.TrimSpace(text)
		if rest, ok := strings.CutPrefix(text, "//   "); ok && current != nil {
			err = current.parseLine(i+1, rest)
		} else if rest, ok := strings.CutPrefix(text, "// launch "); ok {
			current = &launch{line: i + 1, addresses: map[string]uint64{}}
			s.launches = append(s.launches, current)
			err = current.parseHead(rest)
		} else if rest, ok := strings.CutPrefix(text, "// then "); ok && current != nil {
			current = &launch{
				line: i + 1, addresses: current.addresses,
				arguments: slices.Clone(current.arguments), inherited: len(current.arguments),
			}
			s.launches = append(s.launches, current)
			err = current.parseHead(rest)
		} else {
			current = nil
			err = s.parseLine(i+1, text)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if len(s.launches) == 0 {
		return nil, errors.New("the source has no launch")
	}
	return s, nil
}

func (s *script) parseLine(line int, text string) error {
	if flags, ok := strings.CutPrefix(text, "// flags "); ok {
		return s.options.Parse(flags)
	}
	if build, ok := strings.CutPrefix(text, "// build "); ok {
		s.build = build
	}
	_, patterns, _ := strings.Cut(text, "// want ")
	wants, err := parseWants(line, patterns)
	s.wants = append(s.wants, wants...)
	isRace := func(w want) bool { return w.kind == finding.DataRace }
	if strings.HasSuffix(text, "// rival") || slices.ContainsFunc(wants, isRace) {
		s.rivals = append(s.rivals, line)
	}
	return err
}

var launchSyntax = regexp.MustCompile(`^(\w+) global ([\d,]+) local ([\d,]+)(?: offset ([\d,]+))?$`)

func (l *launch) parseHead(text string) error {
	match := launchSyntax.FindStringSubmatch(text)
	if match == nil {
		return fmt.Errorf("cannot read the launch %q", text)
	}
	l.kernel = match[1]
	ones := [3]uint64{1, 1, 1}
	l.grid = engine.Grid{Dimensions: strings.Count(match[2], ",") + 1, Global: ones, Local: ones}
	for i, box := range []*[3]uint64{&l.grid.Global, &l.grid.Local, &l.grid.Offset} {
		if match[i+2] == "" {
			continue
		}
		sizes := strings.Split(match[i+2], ",")
		if len(sizes) != l.grid.Dimensions || len(sizes) > len(box) {
			return fmt.Errorf("%s has the wrong number of dimensions", match[i+2])
		}
		for d, size := range sizes {
			box[d] = number(size, 0)
		}
	}
	if slices.Contains(l.grid.Local[:], 0) {
		return errors.New("a local size is 0")
	}
	return nil
}

// number reads digits that a regular expression has matched, if there are any.
func number(digits string, otherwise uint64) uint64 {
	if n, err := strconv.ParseUint(digits, 10, 64); err == nil {
		return n
	}
	return otherwise
}

func (l *launch) parseLine(line int, text string) error {
	if quoted, ok := strings.CutPrefix(text, "output "); ok {
		output, err := strconv.Unquote(quoted)
		l.output += output
		return err
	}
	text, values, _ := strings.Cut(text, " = ")
	if target, ok := strings.CutPrefix(text, "expect "); ok {
		return l.parseExpectation(line, parseTerm(target), values)
	}
	name, description, _ := strings.Cut(text, ": ")
	words := strings.Fields(description)
	if len(words) == 0 || l.argument(name) != nil {
		return fmt.Errorf("%q does not describe a new argument", text)
	}
	a, err := l.parseArgument(name, parseTerm(words[0]), values)
	if err != nil {
		return err
	}
	l.arguments = append(l.arguments, a)
	for _, flag := range words[1:] {
		if err := a.parseFlag(parseTerm(flag)); err != nil {
			return err
		}
	}
	return nil
}

// A term is NAME, NAME[TO] or NAME[FROM:TO].
type term struct{ name, from, to string }

var termSyntax = regexp.MustCompile(`^(\w+)\[(?:(\d+):)?(\d+)\]$`)

func parseTerm(text string) term {
	if match := termSyntax.FindStringSubmatch(text); match != nil {
		return term{match[1], match[2], match[3]}
	}
	return term{name: text}
}

// within returns the bytes of a that the term's range stands for.
func (t term) within(a *argument) (memory.Range, error) {
	r := memory.Range{Start: number(t.from, 0) * a.Size(), End: number(t.to, a.view.Size/a.Size()) * a.Size()}
	if r.Start >= r.End || r.End > a.view.Size {
		return r, fmt.Errorf("[%s:%s] is no part of %s", t.from, t.to, a.name)
	}
	return r, nil
}

func (l *launch) argument(name string) *argument {
	if i := slices.IndexFunc(l.arguments, func(a *argument) bool { return a.name == name }); i >= 0 {
		return l.arguments[i]
	}
	return nil
}

func (l *launch) parseArgument(name string, t term, values string) (*argument, error) {
	a := &argument{name: name}
	if t.name == "null" {
		return a, nil
	}
	if parent := l.argument(t.name); parent != nil && parent.store != nil && values == "" {
		part, err := t.within(parent)
		a.element = parent.element
		a.store = parent.store
		a.view = parent.view
		a.view.Offset = parent.view.Offset + part.Start
		a.view.Size = part.End - part.Start
		a.view.SubBuffer = t.to != ""
		return a, err
	}
	var ok bool
	if a.element, ok = elements[t.name]; !ok {
		return nil, fmt.Errorf("%s is neither a type nor a buffer", t.name)
	}
	count := number(t.to, 1)
	a.view.Size = count * a.Size()
	a.store = &store{size: a.view.Size}
	if values == "" {
		return a, nil
	}
	var err error
	if l.addresses[name], err = a.store.place((l.line+len(l.arguments))%3 == 0); err != nil {
		return nil, err
	}
	a.store.initial, err = a.encode(values, 0, count, l.addresses)
	return a, err
}

func (a *argument) parseFlag(t term) error {
	switch {
	case a.store == nil:
		return errors.New("a null pointer has no flags")
	case strings.HasPrefix(t.name, "image="):
		return a.describeImage(strings.TrimPrefix(t.name, "image="))
	case t.name == "readonly":
		a.view.ReadOnly = true
	case t.name == "writeonly":
		a.view.WriteOnly = true
	case t.name == "released":
		a.view.Released = hostCall("clReleaseMemObject")
	case t.name == "written":
		part, err := t.within(a)
		a.store.written = &part
		return err
	case t.name == "mapread" || t.name == "mapwrite":
		part, err := t.within(a)
		a.view.Mappings = append(a.view.Mappings, memory.Mapping{
			Range:    memory.Range{Start: a.view.Offset + part.Start, End: a.view.Offset + part.End},
			Writable: t.name == "mapwrite", Call: hostCall("clEnqueueMapBuffer"),
		})
		return err
	default:
		return fmt.Errorf("unknown flag %s", t.name)
	}
	return nil
}

func (l *launch) parseExpectation(line int, t term, values string) error {
	a := l.argument(t.name)
	if a == nil || a.store == nil {
		return fmt.Errorf("there is no buffer %s", t.name)
	}
	part, err := t.within(a)
	if err != nil {
		return err
	}
	bytes, err := a.encode(values, part.Start/a.Size(), part.End/a.Size(), l.addresses)
	l.expected = append(l.expected, expectation{line, a, part.Start, bytes})
	return err
}
