package debug

import (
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
)

// A program is what the debugger knows of a kernel. The service's mutex guards its maps.
type program struct {
	kernel    *kernel.Kernel
	source    string
	reporter  *report.Reporter
	firstCall finding.HostCall // whose stack leads to the host's files; may be nil
	symbols   func() *symbols

	frames map[ir.Pos]api.Frame
	bugs   map[check.Bug]identity
	bound  map[api.Breakpoint][]statement
}

func newProgram(j *job.Job, reporter *report.Reporter) *program {
	k := j.Kernel
	return &program{
		kernel: k, source: j.Program.Source, reporter: reporter, firstCall: j.Call,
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

// frame returns a place in the user's own files.
func (p *program) frame(pos *ir.Pos) api.Frame {
	key := ir.Pos{Function: pos.Function, File: pos.File, Line: pos.Line, Column: pos.Column}
	frame, known := p.frames[key]
	if !known {
		f := finding.Finding{Stack: finding.Stack{{Function: pos.Function, File: pos.File, Line: pos.Line, Column: pos.Column}}}
		if len(p.frames) == 0 {
			f.HostStack = stackOf(p.firstCall)
		}
		p.reporter.Locate(&f, p.source)
		frame = api.Frame{Function: pos.Function, File: f.Stack[0].File, Line: f.Stack[0].Line, Column: f.Stack[0].Column}
		p.frames[key] = frame
	}
	return frame
}

// statementsOf returns those at which a breakpoint stops. They are all on one line, or in one function.
func (p *program) statementsOf(b *api.Breakpoint) (found []statement) {
	symbols, line := p.symbols(), 0
	for _, s := range symbols.statements {
		if b.Line == 0 {
			if s.header != nil && (s.pos.Function == b.Function || b.Function == "" && (b.File != "" || s.pos.Caller == nil)) && (b.File == "" || names(b.File, p.frame(s.pos).File)) {
				found = append(found, s)
			}
			continue
		}
		at := p.frame(s.pos)
		if at.Line < b.Line || line > 0 && at.Line > line || b.File != "" && !names(b.File, at.File) {
			continue
		}
		if header := p.frame(symbols.headers[s.pos.Function]); at.Line > b.Line && (header.File != at.File || header.Line > b.Line) {
			continue
		}
		if at.Line != line {
			found, line = nil, at.Line
		}
		found = append(found, s)
	}
	return found
}

// knows reports whether a name means something at a place.
func (p *program) knows(name string, at *ir.Pos) bool {
	shared := func(o *ir.Object) bool { return o.Name == name && o.Space != ir.Private }
	return p.symbols().named(name, at) != nil || p.symbols().types[name] != nil ||
		slices.ContainsFunc(p.kernel.Function().Objects, shared) || slices.ContainsFunc(p.kernel.Constants(), shared)
}

// names reports whether a path that the user gave leads to a file, or is the end of its path.
func names(given, file string) bool {
	if given = filepath.Clean(given); given == file || strings.HasSuffix(file, "/"+given) {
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
