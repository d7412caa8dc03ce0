package ir

// A MarkKind says what a [Mark] tells a debugger.
type MarkKind uint8

// The kinds of mark. A variable that is lifted has no memory, so Assign and Forget let a debugger keep a copy.
const (
	// Statement stands where a line of the source starts.
	Statement MarkKind = iota
	// Returned stands after a call. Object, if any, is the callee's Result: where a points to, or without a, lifted.
	Returned
	// Declare says where a points to: the place of Object, a variable of the source, in the current call.
	Declare
	// Assign says that the lifted Object now holds a at Offset.
	Assign
	// Forget says that the lifted Object now holds nothing.
	Forget
)

// A Marker describes a [Mark] or a [Recall].
type Marker struct {
	Kind   MarkKind
	Object *Object
	Offset uint64

	// Header is the declaration of the function on its first Statement, and otherwise nil.
	Header *Pos
	// Formal says that the variable of a Declare is a parameter of its function.
	Formal bool

	// Pointer says that a is one. Once it is resolved, a is its offset. The object is then
	// a Mark's second argument, unless it is Target, which is lifted.
	Pointer bool
	Target  *Object
	// Poison says that the last argument has a bit set for each of the value's that is uninitialised.
	Poison bool
}

// IsStatement reports whether v is a mark of that kind.
func (v *Value) IsStatement() bool { return v.Op == Mark && v.Aux.(Marker).Kind == Statement }

// Unmarked returns the value that v stands for when no debugger interferes.
func (v *Value) Unmarked() *Value {
	for v.Op == Recall {
		v = v.Args[0]
	}
	return v
}

// WithoutMarks returns f if it has none, and otherwise a copy in which nothing serves a debugger.
func (f *Function) WithoutMarks() *Function {
	if !f.Has(Mark) {
		return f
	}
	plain := f.Clone()
	plain.Rewrite(func(_ *Builder, v *Value) *Value {
		if v.Op == Mark {
			return nil
		}
		return v.Unmarked()
	})
	plain.RemoveTrivialPhis()
	return plain
}
