package jit

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// Lines asks for code that tells another program where in the source it stands.
type Lines struct {
	Listener llvm.Listener
	// Kernel is where the kernel is declared.
	Kernel *ir.Pos
	// Locate returns the file that the user can open for a place, and the line in it.
	Locate func(*ir.Pos) (file string, line int)
}

// A lineTable turns places into LLVM's, with a frame for each inlined call.
type lineTable struct {
	llvm.Lines
	locate    func(*ir.Pos) (string, int)
	kernel    llvm.Scope
	functions map[string]llvm.Scope
	locations map[*ir.Pos]llvm.Location
}

func (e *emitter) startLines(module llvm.Module, lines *Lines) {
	file, _ := lines.Locate(lines.Kernel)
	t := &lineTable{Lines: e.context.NewLines(module, file), locate: lines.Locate, functions: map[string]llvm.Scope{}, locations: map[*ir.Pos]llvm.Location{}}
	t.kernel, e.lines = t.Function(lines.Kernel.Function, file), t
	e.function.SetScope(t.kernel)
	e.at(lines.Kernel)
	e.entry.Locate(t.location(lines.Kernel))
}

// at says where the code that follows comes from.
func (e *emitter) at(pos *ir.Pos) {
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
