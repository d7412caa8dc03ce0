package bitcode

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"path/filepath"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/finding"
)

// The operands of a DILocation, and the one by which a DILexicalBlock or a DISubprogram names what lies around it.
const (
	locationScope = 0
	locationCall  = 1 // the call into which a compiler has inlined the place
	outerScope    = 1
)

// places has what has been read of the positions in a module's debug information.
type places struct {
	positions map[ir.Pos]*ir.Pos
	locations map[llvm.Node]*ir.Pos
	scopes    map[llvm.Node]scope
}

// A scope is a function's body, or a block within that.
type scope struct {
	braces   *ir.Braces
	function string
	// header is the path of the scope's file, if that is one of SYCL's or of C++'s.
	header string
}

func newPlaces() places {
	return places{map[ir.Pos]*ir.Pos{}, map[llvm.Node]*ir.Pos{}, map[llvm.Node]scope{}}
}

// position returns the position of an instruction, a function or a variable, or nil if it has none.
func (m *importer) position(v llvm.Value) *ir.Pos {
	description := v.Attached(m.debug)
	switch {
	case m.library || description.IsNil():
		return nil
	case v.Kind() == llvm.InstructionValue:
		return m.locationOf(description)
	case v.Kind() == llvm.FunctionValue:
		in := m.scopeOf(description)
		in.braces = nil
		return m.positionIn(v.Place(), in)
	}
	return m.positionIn(v.Place(), scope{})
}

// positionIn returns a position, or nil for line 0. Equal positions share one pointer.
func (p *places) positionIn(place llvm.Place, in scope) *ir.Pos {
	if place.Line == 0 {
		return nil
	}
	return p.shared(&ir.Pos{
		File: cmp.Or(in.header, place.File), Line: place.Line, Column: place.Column,
		Function: in.function, Braces: in.braces, InLibrary: in.header != "",
	})
}

func (p *places) shared(pos *ir.Pos) *ir.Pos {
	if p.positions[*pos] == nil {
		p.positions[*pos] = pos
	}
	return p.positions[*pos]
}

// locationOf returns the position for a DILocation, which may be null.
func (p *places) locationOf(location llvm.Node) *ir.Pos {
	pos, known := p.locations[location]
	if known || location.IsNil() {
		return pos
	}
	pos = p.positionIn(location.Place(), p.scopeOf(location.Operand(locationScope)))
	if call := p.locationOf(location.Operand(locationCall)); pos == nil {
		pos = call
	} else {
		pos = p.shared(pos.CalledFrom(call))
	}
	p.locations[location] = pos
	return pos
}

// scopeOf describes a DISubprogram, or a lexical block of one.
func (p *places) scopeOf(node llvm.Node) scope {
	s, known := p.scopes[node]
	if known {
		return s
	}
	if dwarf.Tag(node.Tag()) == dwarf.TagLexDwarfBlock {
		s = p.scopeOf(node.Operand(outerScope))
	} else {
		s.function = functionName(node)
	}
	s.header = ""
	if path := node.Path(); finding.IsLibraryHeader(path) {
		s.header = path
	}
	s.braces = &ir.Braces{Outer: s.braces}
	p.scopes[node] = s
	return s
}

// functionName returns what to call a DISubprogram. A function object goes by its class, and a lambda by its place.
// A kernel of SYCL has the place and the body of its lambda.
func functionName(subprogram llvm.Node) string {
	name := subprogram.Operand(subprogramName).Text()
	isCallOperator := strings.HasPrefix(name, "operator()")
	if !isCallOperator && !isSYCLKernel(name) {
		return name
	}
	class := subprogram.Operand(outerScope).Operand(typeName).Text()
	if isCallOperator && class != "" && !isSYCLKernel(class) { // a lambda's class has no name, or a mangled one
		return class
	}
	return fmt.Sprintf("lambda@%s:%d", filepath.Base(subprogram.Path()), subprogram.FunctionLine())
}
