package coverage

import (
	"cmp"
	"regexp"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
	"clinic/internal/core/finding"
	"clinic/internal/exec/kernel"
	"clinic/internal/report"
	"clinic/internal/report/lcov"
)

// A describer places the probes of one program in the user's files.
type describer struct {
	reporter *report.Reporter
	source   string
	first    int // the index of the program's first counter in the journal
}

func (d describer) describe(program *kernel.Program) *lcov.Program {
	described := new(lcov.Program)
	for i, k := range program.Kernels {
		launches := d.first + program.Probes.Counters + i
		described.Kernels = append(described.Kernels, lcov.Counted{Place: d.place(k.Pos), Name: k.Name, Counter: launches})
	}
	for i := range program.Probes.Functions {
		d.addFunction(described, &program.Probes.Functions[i])
	}
	return described
}

// addFunction leaves out what cannot be placed in any file.
func (d describer) addFunction(described *lcov.Program, f *opt.ProbedFunction) {
	if place := d.place(f.Declaration); place.Line > 0 {
		name := cmp.Or(f.Declaration.Function, "?")
		calls := d.first + f.Lines[0].Counter
		described.Functions = append(described.Functions, lcov.Counted{Place: place, Name: name, Counter: calls})
	}
	for _, line := range f.Lines {
		if frame := d.locate(line.Pos); frame.Line > 0 && !onlyBraces.MatchString(frame.Source) {
			described.Lines = append(described.Lines, lcov.Counted{Place: placeOf(frame), Counter: d.first + line.Counter})
		}
	}
	ordinals := map[lcov.Branch]int{}
	for _, probed := range f.Branches {
		at := lcov.Branch{Place: d.place(probed.Pos), Column: probed.Pos.Column}
		branch := at
		branch.Ordinal = ordinals[at]
		branch.Reached = d.first + probed.Reached
		branch.Taken = d.first + probed.Taken
		ordinals[at]++
		if branch.Line > 0 {
			described.Branches = append(described.Branches, branch)
		}
	}
}

// onlyBraces matches a line such as "} else {", also in a host's string. The compiler puts the jump at the end of a
// block there, whose count would only mislead.
var onlyBraces = regexp.MustCompile(`^(?:[\s{}",;]|\\n?|else)*(?://.*)?$`)

func placeOf(frame finding.Frame) lcov.Place { return lcov.Place{File: frame.File, Line: frame.Line} }

func (d describer) place(pos *ir.Pos) lcov.Place { return placeOf(d.locate(pos)) }

// locate returns the zero frame for a position that is nil or in no file.
func (d describer) locate(pos *ir.Pos) finding.Frame {
	if pos == nil || pos.Line < 1 {
		return finding.Frame{}
	}
	frame := finding.Frame{File: pos.File, Line: pos.Line}
	d.reporter.LocateFrame(&frame, d.source)
	if frame.File == "" || frame.Source == "" {
		return finding.Frame{}
	}
	return frame
}
