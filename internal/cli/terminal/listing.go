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

// A listing is the lines that were last shown. After a stop it is empty, and lies before the lines around that.
type listing struct {
	file        string
	first, last int
}

const page = 10

func around(file string, line int) listing {
	first := max(line-page/2, 1)
	return listing{file, first, first + page - 1}
}

func (d *debugger) showLine(stop *target.Stop, at api.Frame) {
	first := around(at.File, at.Line).first
	d.listed = listing{at.File, first, first - 1}
	if lines, _ := stop.Service.Source(at.File); at.Line >= 1 && at.Line <= len(lines) {
		d.say("%-7d %s", at.Line, lines[at.Line-1])
	}
}

func (d *debugger) list(arguments string) error {
	stop, err := d.target.Stopped()
	if err != nil {
		return err
	}
	wanted, err := d.toList(arguments)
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

func (d *debugger) toList(arguments string) (listing, error) {
	switch last := d.listed; arguments {
	case "":
		return listing{last.file, last.last + 1, last.last + page}, nil
	case "-":
		return listing{last.file, last.first - page, last.first - 1}, nil
	}
	from, to, isRange := strings.Cut(arguments, ",")
	at, err := d.location(strings.TrimSpace(from))
	if err != nil {
		return listing{}, err
	}
	// The service knows a file by its whole name, and a function's place, once a breakpoint is bound there.
	probe := &target.Point{Location: target.Location{File: at.File, Function: at.Function}}
	if at.Function != "" || !filepath.IsAbs(at.File) {
		if err := d.withPoint(probe, func() error { return nil }); err != nil {
			return listing{}, err
		}
		if !probe.Status.Verified {
			return listing{}, fmt.Errorf("no kernel so far has code in %s", cmp.Or(at.Function, at.File))
		}
		at.File, at.Line = probe.Status.File, cmp.Or(at.Line, probe.Status.Line)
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
