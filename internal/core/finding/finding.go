// Package finding defines what clinic reports about a program: a Finding is one bug, with its kind, its message and the
// places that explain it.
//
// Findings stay data until the packages under report print them, so that they can be merged, suppressed and counted.
// Two findings are the same bug if they have the same Site. The JSON tags are the format of a report in JSON Lines,
// which users' scripts read.
package finding

// Kind names a class of bug. The values are part of the report format.
type Kind string

// The kinds of finding.
const (
	OutOfBounds       Kind = "out-of-bounds"
	NullPointer       Kind = "null-pointer"
	UseAfterFree      Kind = "use-after-free"
	Misaligned        Kind = "misaligned"
	AccessViolation   Kind = "access-violation"
	DataRace          Kind = "data-race"
	CommandRace       Kind = "command-race"
	Uninitialized     Kind = "uninitialized"
	BarrierDivergence Kind = "barrier-divergence"
	AsyncCopy         Kind = "async-copy"
	DivisionByZero    Kind = "division-by-zero"
	Overflow          Kind = "overflow"
	Undefined         Kind = "undefined"
	Aliasing          Kind = "aliasing"
	APIMisuse         Kind = "api-misuse"
	Leak              Kind = "leak"
	NaN               Kind = "nan"
	Hang              Kind = "hang"
	Mismatch          Kind = "mismatch"
	DeviceLimit       Kind = "device-limit"
)

// Kinds lists every kind, with a sentence that says what it means.
var Kinds = map[Kind]string{
	OutOfBounds:       "An access lies outside the object that its pointer came from.",
	NullPointer:       "An access goes through a null pointer.",
	UseAfterFree:      "A memory object is used after its release, or a variable after the end of its scope.",
	Misaligned:        "An address is not aligned as its type requires.",
	AccessViolation:   "An access goes against a buffer's flags, or is made while the buffer is mapped.",
	DataRace:          "Two work-items touch the same bytes, one writing, in no guaranteed order.",
	CommandRace:       "Two commands touch the same bytes, one writing, in no guaranteed order.",
	Uninitialized:     "A value that was never written decides a branch or an address, or leaves the kernel.",
	BarrierDivergence: "The work-items of a group do not all reach the same barrier.",
	AsyncCopy:         "An asynchronous copy has differing arguments within a group, or is never waited for.",
	DivisionByZero:    "An integer is divided by zero.",
	Overflow:          "A signed operation or a conversion has a result that its type cannot hold.",
	Undefined:         "An expression or a call of a built-in function has no defined result.",
	Aliasing:          "Memory is written through one type and read through another.",
	APIMisuse:         "A call of the host breaks a rule of the OpenCL API.",
	Leak:              "An OpenCL object is never released.",
	NaN:               "An operation makes a NaN or an infinity from finite inputs.",
	Hang:              "A launch would have waited for ever, or was stopped before it ended.",
	Mismatch:          "A launch has different results on a real driver, or in another form of its kernel.",
	DeviceLimit:       "A call or a launch needs more than the chosen device has.",
}

// ProgramFile stands for the file name of a program's own text, in frames and build logs.
const ProgramFile = "<program>"

// Severity says whether a finding changes the exit status.
type Severity string

// Only errors change the exit status.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Finding is one bug at one site, however often it happened.
type Finding struct {
	Kind     Kind     `json:"kind"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Kernel   string   `json:"kernel"`
	Count    uint64   `json:"count"`

	Stack     Stack     `json:"stack"` // kernel frames; empty for a host-side finding
	Related   []Related `json:"related"`
	HostStack Stack     `json:"host_stack"` // the call or the launch

	Object *Object   `json:"object,omitempty"`
	First  *WorkItem `json:"first,omitempty"`  // the lowest work-item that did it
	Detail string    `json:"detail,omitempty"` // "element 128 is past the end: ..."
	Reach  string    `json:"reach,omitempty"`  // how far all occurrences went: "reaching element 255"
	Hint   string    `json:"hint,omitempty"`

	Launch     *Launch     `json:"launch,omitempty"`     // in which it first happened
	Comparison *Comparison `json:"comparison,omitempty"` // of a mismatch

	// Call is the OpenCL function that a finding in the host is about, and Status the error that it has returned.
	// Unlike the message, they stay the same from release to release.
	Call   string `json:"call,omitempty"`
	Status string `json:"status,omitempty"`

	// Tests names the tests that have met the finding. Where no test runner gives a name, it is a command line.
	Tests []string `json:"tests"`
	// Known says in which library clinic knows this finding, and what causes it there.
	Known string `json:"known,omitempty"`

	Race *Race `json:"-"` // of a data race

	// Serial, unless it is 0, is shared only by findings of one process that differ in nothing but their counts and
	// their host stacks. It spares comparing them. It means nothing in a finding that has variants.
	Serial uint64 `json:"-"`

	// Variants divides a finding that came about in several ways: through different calls of its function, with
	// different other accesses of a race, or from different uninitialised objects. Each variant is a whole finding with
	// its own count, and is suppressed separately. The finding describes the first. See Split.
	Variants []Finding `json:"-"`
	// Merged has the other findings of the site that Merge has counted into this one. They may need
	// suppressions of their own.
	Merged []Finding `json:"-"`
}

// A Stack lists frames, innermost first.
type Stack []Frame

// A Frame is a place in a kernel or in the host program.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Source   string `json:"source"`           // the whole line
	Module   string `json:"module,omitempty"` // the host's executable or library
	// Offset is the position of the call in the module's file. It tells calls apart where there is no debug
	// information.
	Offset uint64 `json:"-"`

	// These are set if File and Line are those of a template. They give the place in a saved copy of the program that
	// was made from it. Source and Column are then those of the line that ran.
	GeneratedFile string `json:"generated_file,omitempty"`
	GeneratedLine int    `json:"generated_line,omitempty"`
	Template      string `json:"-"` // the template's own line

	Python PythonCode `json:"python,omitempty"` // empty unless the frame is in the host's Python code
}

// PythonCode says whose code a frame of Python is in. The values are part of the report format.
type PythonCode string

// The kinds of Python code.
const (
	PythonScript   PythonCode = "script"   // the user's own
	PythonLibrary  PythonCode = "library"  // an installed package
	PythonBindings PythonCode = "bindings" // PyOpenCL, the standard library, or generated code
)

// Related is another place that explains a finding.
type Related struct {
	Role string `json:"role"` // "other-access", "origin", "created", "released", ...
	// Text is a phrase that " at FILE:LINE" can follow: "'sums' was sized by clSetKernelArg".
	Text  string    `json:"text"`
	Stack Stack     `json:"stack"`
	Host  bool      `json:"host,omitempty"` // Stack is the host's
	Item  *WorkItem `json:"work_item,omitempty"`
}

// MacroRole is the role of the definition of a macro that a finding's code was expanded from.
const MacroRole = "macro"

// Object is the memory that a finding is about.
type Object struct {
	Name  string `json:"name"`
	Space string `json:"space"` // "global", "constant", "local" or "private"
	Size  uint64 `json:"size"`
}

// A Race lists the lines that may have a part in a data race.
//
// A launch shows only some of the pairs of accesses that race for the same bytes, and which ones depends on timing.
// This list comes from the kernel's code instead, so a suppression that is made from it holds in every run.
type Race struct {
	Accesses []Access // in the order of the source
	// AcrossGroups says that the work-items were in different groups, so that the list does not end at barriers.
	AcrossGroups bool
	// Aliased says that some of the accesses reach the memory through another argument than the finding's object.
	Aliased bool
}

// An Access is a line that touches the object of a race, with the calls that lead to it.
type Access struct {
	Stack Stack
	Part  Part
}

// A Part says what an access has to do with a race.
type Part int

// The parts, from the least to the most certain.
const (
	Bystander Part = iota // it only reads the element that its own work-item writes in the race
	Suspect               // it may race too, and be hidden by the two accesses that were seen
	Witnessed             // it is one of the two accesses that were seen
)

// A HostCall remembers where the host called OpenCL. Recording one is cheap;
// names and lines are looked up only when a finding needs them.
type HostCall interface {
	// Function is the OpenCL function, such as "clCreateBuffer".
	Function() string
	Stack() Stack
}
