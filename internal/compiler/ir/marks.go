package ir

// A MarkKind says what a [Mark] tells a debugger.
type MarkKind uint8

// The kinds of mark. In their comments, a is the Mark's first argument and Object and Offset are fields of its
// [Marker]. A variable that has been lifted into SSA values has no memory, so Assign and Forget let a debugger keep
// a copy of it.
const (
	// Statement stands where a line of the source starts.
	Statement MarkKind = iota
	// Returned stands after a call. Object, if not nil, is the callee's Result. If there is an a, it points to the
	// result, and otherwise the result is lifted.
	Returned
	// Declare says that a points to Object, a variable of the source, in the current call.
	Declare
	// Assign says that the value a has been assigned at Offset in the lifted variable Object.
	Assign
	// Forget says that the lifted variable Object has become uninitialised.
	Forget
	// Probe is for --coverage, and not for a debugger. It counts the work-items that pass it while a is true.
	// Offset is the number of its counter.
	Probe
)

// A Marker describes a [Mark] or a [Recall].
type Marker struct {
	Kind   MarkKind
	Object *Object
	Offset uint64

	// Header is the position of the function's declaration on the function's first Statement, and otherwise nil.
	Header *Pos
	// Formal says that the variable of a Declare is a parameter of its function.
	Formal bool

	// Pointer says that a is a pointer. In object form, a is the pointer's offset, and the Mark's second argument
	// is its object. If the pointer leads to a lifted variable, that is Target, and there is no such argument.
	Pointer bool
	Target  *Object
	// Poison says that the Mark's last argument has a bit set for each uninitialised bit of a.
	Poison bool
}

// IsStatement reports whether v is a Mark of the kind Statement.
func (v *Value) IsStatement() bool { return v.Op == Mark && v.Aux.(Marker).Kind == Statement }

// Unmarked returns the value that v stands for when no debugger interferes.
func (v *Value) Unmarked() *Value {
	for v.Op == Recall {
		v = v.Args[0]
	}
	return v
}

// WithoutMarks returns a copy of f without its Mark and Recall operations, or f itself if it has no marks.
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
