package jit

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// Lines asks for code with line information, from which a native debugger or profiler can tell the kernel's line.
type Lines struct {
	// Listener is the program that is to be told of the code.
	Listener llvm.Listener
	// Kernel is where the kernel is declared.
	Kernel *ir.Pos
	// Locate returns the file that the user can open for a position, and the line in it.
	Locate func(*ir.Pos) (file string, line int)
}

// A lineTable turns positions into LLVM's locations, with a frame for each inlined call.
type lineTable struct {
	llvm.Lines
	locate    func(*ir.Pos) (string, int)
	kernel    llvm.Scope
	functions map[string]llvm.Scope
	locations map[*ir.Pos]llvm.Location
}

func (e *emitter) startLines(lines *Lines) {
	file, _ := lines.Locate(lines.Kernel)
	e.lines = &lineTable{
		Lines:     e.context.NewLines(e.module, file),
		locate:    lines.Locate,
		functions: map[string]llvm.Scope{},
		locations: map[*ir.Pos]llvm.Location{},
	}
	e.lines.kernel = e.lines.Function(lines.Kernel.Function, file)
	e.function.SetScope(e.lines.kernel)
	e.setPosition(lines.Kernel)
	e.entry.Locate(e.lines.location(lines.Kernel))
}

// setPosition says where in the source the code that follows comes from.
func (e *emitter) setPosition(pos *ir.Pos) {
	if e.lines != nil && pos != nil {
		e.Locate(e.lines.location(pos))
	}
}

func (t *lineTable) location(pos *ir.Pos) llvm.Location {
	if known, ok := t.locations[pos]; ok || pos == nil {
		return known
	}
	file, line := t.locate(pos)
	scope := t.kernel
	if pos.Caller != nil {
		if _, ok := t.functions[pos.Function]; !ok {
			t.functions[pos.Function] = t.Function(pos.Function, file)
		}
		scope = t.functions[pos.Function]
	}
	t.locations[pos] = t.At(t.InFile(scope, file), line, pos.Column, t.location(pos.Caller))
	return t.locations[pos]
}
