package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

// A listing is a range of lines of a file. The debugger keeps the one that it last showed,
// and "list" goes on from there.
type listing struct {
	file        string
	first, last int
}

const linesPerListing = 10

func around(file string, line int) listing {
	first := max(line-linesPerListing/2, 1)
	return listing{file, first, first + linesPerListing - 1}
}

// showLine prints the line of a frame, and makes the next "list" show the lines around it.
func (d *debugger) showLine(stop *target.Stop, at api.Frame) {
	d.listAround(at)
	if lines, _ := stop.Service.Source(at.File); at.Line >= 1 && at.Line <= len(lines) {
		d.say("%-7d %s", at.Line, cmp.Or(at.Generated, lines[at.Line-1]))
	}
}

func (d *debugger) listAround(at api.Frame) {
	first := around(at.File, at.Line).first
	d.listed = listing{at.File, first, first - 1} // empty, and just before those lines
}

func (d *debugger) list(arguments string) error {
	stop, err := d.target.Stopped()
	if err != nil {
		return err
	}
	wanted, err := d.parseListing(arguments)
	if err != nil {
		return err
	}
	lines, err := stop.Service.Source(wanted.file)
	switch {
	case err != nil:
		return err
	case wanted.last < 1:
		return errors.New("the listing is at the start of the file")
	case wanted.first > len(lines):
		return fmt.Errorf("%s has only %d lines", d.position(wanted.file, 0), len(lines))
	}
	d.listed = listing{wanted.file, max(wanted.first, 1), min(wanted.last, len(lines))}
	for line := d.listed.first; line <= d.listed.last; line++ {
		d.say("%-7d %s", line, lines[line-1])
	}
	return nil
}

// parseListing returns the lines that the arguments of "list" ask for.
func (d *debugger) parseListing(arguments string) (listing, error) {
	switch last := d.listed; arguments {
	case "":
		return listing{last.file, last.last + 1, last.last + linesPerListing}, nil
	case "-":
		return listing{last.file, last.first - linesPerListing, last.first - 1}, nil
	}
	from, to, isRange := strings.Cut(arguments, ",")
	at, err := d.location(strings.TrimSpace(from))
	if err != nil {
		return listing{}, err
	}
	if at.File == "" && at.Function == "" {
		at.File = d.listed.file
	}
	// To learn the whole path of a file, or where a function is, set a breakpoint there and read its status.
	probe := &target.Point{Location: target.Location{File: at.File, Function: at.Function}}
	if at.Function != "" || !filepath.IsAbs(at.File) {
		if err := d.withInternalPoint(probe, func() error { return nil }); err != nil {
			return listing{}, err
		}
		if !probe.Status.Verified {
			return listing{}, fmt.Errorf("no kernel so far has code in %s", cmp.Or(at.Function, at.File))
		}
		at.File = probe.Status.File
		at.Line = cmp.Or(at.Line, probe.Status.Line)
	}
	if !isRange {
		return around(at.File, at.Line), nil
	}
	last, err := strconv.Atoi(strings.TrimSpace(to))
	if err != nil || last < at.Line {
		return listing{}, errors.New("a range ends in a line at or after its first")
	}
	return listing{at.File, at.Line, last}, nil
}
