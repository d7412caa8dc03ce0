package api

import "regexp"

// An Expression is OpenCL C, with the frame whose names it uses.
type Expression struct {
	Frame  FrameID
	Text   string
	Format Format
}

// A Format says how to show the scalars of a value. It is Natural, IntegersInHex, or one of FormatLetters.
type Format string

// The formats that are no letters.
const (
	Natural       Format = ""
	IntegersInHex Format = "hex"
)

// FormatLetters are GDB's: the bits in base 16, the same with all digits, as a signed number, as an unsigned one, in
// base 8, in base 2, as a character, as a floating-point number, as an address, and characters as a string.
const FormatLetters = "xzduotcfas"

// A Type describes a type. Definition has the lines that spell it out, with its members or its enumerators.
type Type struct {
	Name       string
	Definition []string
}

// A Message is a format of printf, with OpenCL C expressions as its arguments. As in GDB, %V shows any value.
type Message struct {
	Format    string
	Arguments []string
}

// DirectivePattern matches the directives in the format of a Message, including those that printf does not have.
var DirectivePattern = regexp.MustCompile(`%[-+ #.\d]*(?:v\d+)?[hlz]*.?`)

// A PrintfRequest asks for a message with the values that its arguments have in a frame.
type PrintfRequest struct {
	Frame FrameID
	Message
}

// A Ref stands for a variable until the kernel next moves. It is above 0.
type Ref int

// A Scope is a list of variables with one of the names below. Locals come innermost first. Empty scopes are left out.
type Scope struct {
	Name      string
	Variables []Variable
}

// The names of the scopes.
const (
	Arguments   = "Arguments"
	Locals      = "Locals"
	LocalMemory = "Local memory"
	Program     = "Program"
	IDs         = "Work-item"
)

// Result is the variable that holds what a function has returned, while the work-item is stopped just after the call.
const Result = "$result"

// A Variable is a value as the user sees it.
type Variable struct {
	Name string // "at", "[3]", "x"
	Type string
	// Value is one line, cut short if need be: "128", "(1, 2, <uninitialised>, 4)", "{x = 1, y = 2}", "&sums[0]".
	Value string
	// Expression gives the same value in the same frame. It is empty if there is none.
	Expression string

	Ref Ref
	// Named and Indexed count its children: members and components, or elements. At most one is above 0.
	Named, Indexed int
	// Address is where a pointer points, or else where the variable is; 0 if it is nowhere.
	Address uint64
}

// A ChildrenRequest asks for Count children from Start on. A Count of 0 means all, up to MaxChildren.
type ChildrenRequest struct {
	Ref          Ref
	Start, Count int
	Format       Format
}

// MaxChildren is the most that one request returns.
const MaxChildren = 10000

// An Assignment sets the variable Target to Value, which is evaluated in the frame that Target came from.
type Assignment struct {
	Target Ref
	Value  string
}

// An ItemValue is the value of an expression in one work-item, or the reason why it has none there.
type ItemValue struct {
	Global  ID
	Value   string
	Problem string
	// When is empty if Value is the work-item's present value. If the expression means nothing where this work-item
	// is stopped, Value is what it has on reaching the line at which the request's work-item is stopped.
	// When then says whether that is "earlier" or "later".
	When string
}

// A MemoryRequest asks for Size bytes at an address that a Variable gave, or near one.
type MemoryRequest struct {
	Item          ID
	Address, Size uint64
}

// Memory is the bytes from an address up to the end of its object, if that comes first.
type Memory struct {
	Bytes []byte
	// Uninitialised has an entry for each byte.
	Uninitialised []bool
}
