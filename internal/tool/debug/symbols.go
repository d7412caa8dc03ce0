package debug

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"clinic/internal/compiler/ir"
)

// symbols is a kernel's symbol table: its statements, variables and types, as read from its marks.
type symbols struct {
	statements []statement
	headers    map[string]*ir.Pos     // where each function is declared, by its name
	locals     map[string][]*variable // by function, in the order of their declarations
	variables  map[*ir.Object]*variable
	types      map[string]*ir.DataType

	lifted     map[*ir.Object]*lifted
	liftedList []*lifted
	liftedSize uint64 // the sum of their sizes
}

// A statement identifies the mark of a statement, and is the same in every copy of the kernel. The header is the
// declaration of the function if this is its first statement, and otherwise nil.
type statement struct{ pos, header *ir.Pos }

func statementOf(mark *ir.Value) statement { return statement{mark.Pos, mark.Aux.(ir.Marker).Header} }

// A variable is a private variable of the source. OpenCL C has no recursion, so a work-item has at most one instance
// of it at a time.
type variable struct {
	*ir.Object
	number int
	formal bool // it is a parameter of its function
}

// A lifted is an object that the compiler has taken out of memory. The debugger keeps a copy of it for each work-item.
type lifted struct {
	*ir.Object
	start   uint64 // the offset of its copy in item.bytes
	address uint64 // made up, so that expressions can point to it
}

// The made-up addresses of lifted objects start at liftedAddresses, above all addresses that a kernel uses, and are
// liftedStride apart.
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
		case v.Op == ir.Recall, marker.Kind == ir.Assign, marker.Kind == ir.Forget,
			marker.Kind == ir.Returned && !marker.Pointer:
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
		s.liftedList = append(s.liftedList, s.lifted[o])
		s.liftedSize += o.Size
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
	seen[t] = true
	if t.Name != "" {
		s.types[t.Name] = t
	}
	s.addType(t.Element, seen)
	for _, m := range t.Members {
		s.addType(m.Type, seen)
	}
}

// visible yields the variables that are in scope at a place, the innermost first.
// A variable whose function is unknown, such as a register of an assembly language, is visible in every function.
func (s *symbols) visible(at *ir.Pos) iter.Seq[*variable] {
	return func(yield func(*variable) bool) {
		candidates := [][]*variable{s.locals[at.Function], s.locals[""]}
		for braces := at.Braces; ; braces = braces.Outer {
			for _, variables := range candidates {
				for _, v := range variables {
					if v.braces() == braces && v.isDeclaredBy(at) && !yield(v) {
						return
					}
				}
			}
			if braces == nil {
				return
			}
		}
	}
}

// named returns the variable that a name means at a place, or nil.
func (s *symbols) named(name string, at *ir.Pos) *variable {
	for v := range s.visible(at) {
		if v.Name == name {
			return v
		}
	}
	return nil
}

// declares reports whether a function has a variable of some name, in any of its blocks.
func (s *symbols) declares(name, function string) bool {
	return slices.ContainsFunc(s.locals[function], func(v *variable) bool { return v.Name == name })
}

// braces returns the block in which the variable is declared, or nil if it is visible in its whole function.
func (v *variable) braces() *ir.Braces {
	if v.formal || v.Pos == nil {
		return nil
	}
	return v.Pos.Braces
}

// isDeclaredBy reports whether the variable's declaration does not come after a place, as far as that is known.
func (v *variable) isDeclaredBy(at *ir.Pos) bool {
	if v.formal || v.Pos == nil || v.Pos.File != at.File {
		return true
	}
	return cmp.Or(v.Pos.Line-at.Line, v.Pos.Column-at.Column) <= 0
}
