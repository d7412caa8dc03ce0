package debug

import (
	"cmp"
	"maps"
	"slices"

	"clinic/internal/compiler/ir"
)

// symbols are what the marks of a kernel say about it.
type symbols struct {
	statements []statement
	headers    map[string]*ir.Pos     // by function
	locals     map[string][]*variable // by function, in the order of their declarations
	variables  map[*ir.Object]*variable
	types      map[string]*ir.DataType

	lifted     map[*ir.Object]*lifted
	liftedList []*lifted
	liftedSize uint64
}

// A statement tells the marks of that kind apart, in any copy of the kernel.
type statement struct{ pos, header *ir.Pos }

func statementOf(mark *ir.Value) statement { return statement{mark.Pos, mark.Aux.(ir.Marker).Header} }

// A variable is a private one of the source. Without recursion, a work-item has it at most once at a time.
type variable struct {
	*ir.Object
	number int
	formal bool
}

// A lifted object has no memory in the kernel. Each work-item keeps copies of them all, one after another.
type lifted struct {
	*ir.Object
	start   uint64 // among the copies
	address uint64
}

// liftedAddresses lie above all those that the kernel makes up, and are as far apart.
const (
	liftedAddresses = 1 << 62
	liftedStride    = 1 << 32
)

func readSymbols(f *ir.Function) *symbols {
	s := &symbols{
		headers: map[string]*ir.Pos{}, locals: map[string][]*variable{}, variables: map[*ir.Object]*variable{},
		types: map[string]*ir.DataType{}, lifted: map[*ir.Object]*lifted{},
	}
	for v := range f.Values {
		marker, ok := v.Aux.(ir.Marker)
		if !ok {
			continue
		}
		s.addLifted(marker.Target)
		switch {
		case v.Op == ir.Recall, marker.Kind == ir.Assign, marker.Kind == ir.Forget, marker.Kind == ir.Returned && !marker.Pointer:
			s.addLifted(marker.Object)
		case marker.Kind == ir.Declare:
			s.addVariable(marker, v.Pos)
		case marker.Kind == ir.Statement:
			s.statements = append(s.statements, statementOf(v))
			s.headers[v.Pos.Function] = cmp.Or(marker.Header, s.headers[v.Pos.Function], v.Pos)
		}
	}
	seen := map[*ir.DataType]bool{}
	for _, o := range slices.Concat(f.Objects, slices.Collect(maps.Keys(s.variables))) {
		s.addType(o.Type, seen)
	}
	return s
}

func (s *symbols) addLifted(o *ir.Object) {
	if o != nil && s.lifted[o] == nil {
		s.lifted[o] = &lifted{o, s.liftedSize, liftedAddresses + liftedStride*uint64(len(s.liftedList))}
		s.liftedList, s.liftedSize = append(s.liftedList, s.lifted[o]), s.liftedSize+o.Size
	}
}

func (s *symbols) addVariable(declaration ir.Marker, at *ir.Pos) {
	o := declaration.Object
	if s.variables[o] != nil {
		return
	}
	s.variables[o] = &variable{o, len(s.variables), declaration.Formal}
	function := ""
	if pos := cmp.Or(o.Pos, at); pos != nil {
		function = pos.Function
	}
	s.locals[function] = append(s.locals[function], s.variables[o])
}

func (s *symbols) addType(t *ir.DataType, seen map[*ir.DataType]bool) {
	if t == nil || seen[t] {
		return
	}
	if seen[t] = true; t.Name != "" {
		s.types[t.Name] = t
	}
	s.addType(t.Element, seen)
	for _, m := range t.Members {
		s.addType(m.Type, seen)
	}
}

// visible returns the variables that are in scope at a place, the innermost first.
// Those of no known function belong to all, as the registers of an assembly language do.
func (s *symbols) visible(at *ir.Pos) (found []*variable) {
	candidates := slices.Concat(s.locals[at.Function], s.locals[""])
	for braces := at.Braces; ; braces = braces.Outer {
		for _, v := range candidates {
			if v.braces() == braces && (v.formal || v.Pos == nil || v.Pos.File != at.File || cmp.Or(v.Pos.Line-at.Line, v.Pos.Column-at.Column) <= 0) {
				found = append(found, v)
			}
		}
		if braces == nil {
			return found
		}
	}
}

// named returns the variable that a name means at a place, or nil.
func (s *symbols) named(name string, at *ir.Pos) *variable {
	visible := s.visible(at)
	if i := slices.IndexFunc(visible, func(v *variable) bool { return v.Name == name }); i >= 0 {
		return visible[i]
	}
	return nil
}

func (v *variable) braces() *ir.Braces {
	if v.formal || v.Pos == nil {
		return nil
	}
	return v.Pos.Braces
}
