package ir

import "fmt"

// A Pos is a place in the source, with the calls that led there. It is immutable.
type Pos struct {
	File         string
	Line, Column int
	Function     string
	Caller       *Pos    // the call of Function, once it is inlined
	Braces       *Braces // the innermost scope around the place, if that is known
	// Unused marks an instruction of an assembly language whose result nothing uses. Findings there are only
	// warnings.
	Unused bool
	// InLibrary says that the place is in the headers of SYCL or of C++. Its callers then are too; see CalledFrom.
	InLibrary bool
}

// CalledFrom returns the position with a further caller, outside all that it has. The call may be nil.
//
// Where there are places in the user's own code, it leaves out those in a library. What the library does for a line of the
// user's thus has the position of that line, as a built-in function has.
func (p *Pos) CalledFrom(call *Pos) *Pos {
	switch {
	case call == nil || call.InLibrary && !p.InLibrary:
		return p
	case p.InLibrary && !call.InLibrary:
		return call
	}
	called := *p
	called.Caller = call
	if p.Caller != nil {
		called.Caller = p.Caller.CalledFrom(call)
	}
	return &called
}

// Braces stand for a lexical scope. A variable is visible in the Braces of its declaration, and in those nested in
// them.
type Braces struct{ Outer *Braces }

// Errorf returns an error for the build log, in the form of Clang's own. The position may be nil.
func Errorf(at *Pos, format string, args ...any) error {
	if at == nil {
		return fmt.Errorf("error: "+format, args...)
	}
	return fmt.Errorf("%s:%d:%d: error: %w", at.File, at.Line, max(at.Column, 1), fmt.Errorf(format, args...))
}
