package debug

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/report"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// A program is what the debugger knows of a kernel. The service's mutex guards its maps.
type program struct {
	kernel    *kernel.Kernel
	source    string
	reporter  *report.Reporter
	firstCall finding.HostCall // its stack helps to find the source among the host's files; may be nil
	symbols   func() *symbols
	*preprocessor
	// ranWithoutStops says that the user has been told why a launch did; see waiting.go.
	ranWithoutStops bool

	// These cache the results of frame, launch.identify and launch.statementsOf.
	frames map[ir.Pos]api.Frame
	bugs   map[check.Bug]identity
	bound  map[api.Breakpoint][]statement
}

func newProgram(j *job.Job, reporter *report.Reporter, macros *preprocessor) *program {
	k := j.Kernel
	return &program{
		kernel: k, source: j.Program.Source, reporter: reporter, firstCall: j.Call, preprocessor: macros,
		symbols: sync.OnceValue(func() *symbols { return readSymbols(k.Function()) }),
		frames:  map[ir.Pos]api.Frame{}, bugs: map[check.Bug]identity{}, bound: map[api.Breakpoint][]statement{},
	}
}

func stackOf(call finding.HostCall) finding.Stack {
	if call == nil {
		return nil
	}
	return slices.Clone(call.Stack())
}

// frame translates a place in the program's source into one in the user's own files.
func (p *program) frame(pos *ir.Pos) api.Frame {
	key := ir.Pos{Function: pos.Function, File: pos.File, Line: pos.Line, Column: pos.Column}
	frame, known := p.frames[key]
	if !known {
		place := finding.Frame{Function: pos.Function, File: pos.File, Line: pos.Line, Column: pos.Column}
		f := finding.Finding{Stack: finding.Stack{place}}
		if len(p.frames) == 0 {
			f.HostStack = stackOf(p.firstCall)
		}
		p.reporter.Locate(&f, p.source)
		place = f.Stack[0]
		frame = api.Frame{Function: pos.Function, File: place.File, Line: place.Line, Column: place.Column}
		if place.GeneratedFile != "" {
			frame.Generated = place.Source
		}
		p.frames[key] = frame
	}
	return frame
}

// statementsOf returns the statements at which a breakpoint stops.
func (p *program) statementsOf(b *api.Breakpoint) []statement {
	if b.Line == 0 {
		return p.entryStatements(b)
	}
	return p.lineStatements(b)
}

// entryStatements returns the first statement of each call of the breakpoint's function. If the breakpoint names no
// function, it stands for all functions of its file, and if it has no file either, for the kernel.
func (p *program) entryStatements(b *api.Breakpoint) (found []statement) {
	for _, s := range p.symbols().statements {
		inFunction := s.pos.Function == b.Function || b.Function == "" && (b.File != "" || s.pos.Caller == nil)
		if s.header != nil && inFunction && (b.File == "" || namesFile(b.File, p.frame(s.pos).File)) {
			found = append(found, s)
		}
	}
	return found
}

// lineStatements returns the statements on the breakpoint's line. If that has none, it returns those on the next line
// that has some, provided that their function begins no later than the breakpoint's line.
func (p *program) lineStatements(b *api.Breakpoint) (found []statement) {
	symbols := p.symbols()
	line := 0 // the line of the statements found so far
	for _, s := range symbols.statements {
		at := p.frame(s.pos)
		if at.Line < b.Line || line > 0 && at.Line > line || b.File != "" && !namesFile(b.File, at.File) {
			continue
		}
		header := p.frame(symbols.headers[s.pos.Function])
		if at.Line > b.Line && (header.File != at.File || header.Line > b.Line) {
			continue
		}
		if at.Line != line {
			found = nil
			line = at.Line
		}
		found = append(found, s)
	}
	return found
}

// checkNames returns an error unless an expression can be parsed at a place, and all its names mean something there.
func (p *program) checkNames(text string, at *ir.Pos) error {
	e, err := p.parseQuery(text, at)
	if err != nil {
		return err
	}
	for _, name := range e.Names() {
		if !p.knows(name, at) {
			return fmt.Errorf("%w '%s' at that place", expr.ErrUnknown, name)
		}
	}
	return nil
}

// knows reports whether a name means something at a place.
func (p *program) knows(name string, at *ir.Pos) bool {
	shared := func(o *ir.Object) bool { return o.Name == name && o.Space != ir.Private }
	return p.symbols().named(name, at) != nil || p.symbols().types[name] != nil ||
		slices.ContainsFunc(p.kernel.Function().Objects, shared) || slices.ContainsFunc(p.kernel.Constants(), shared)
}

// namesFile reports whether a path that the user gave leads to a file, or is the end of its path.
func namesFile(given, file string) bool {
	given = filepath.Clean(given)
	if given == file || strings.HasSuffix(file, "/"+given) {
		return true
	}
	return sameFile(given, file)
}

func sameFile(a, b string) bool {
	x, err := os.Stat(a)
	if err != nil {
		return false
	}
	y, err := os.Stat(b)
	return err == nil && os.SameFile(x, y)
}
