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
	UseAfterFree:      "A memory object is used after its release.",
	Misaligned:        "An address is not aligned as its type requires.",
	AccessViolation:   "An access goes against a buffer's flags, or is made while the buffer is mapped.",
	DataRace:          "Two work-items touch the same bytes, one writing, in no guaranteed order.",
	CommandRace:       "Two commands touch the same bytes, one writing, in no guaranteed order.",
	Uninitialized:     "A value that was never written decides a branch or an address, or leaves the kernel.",
	BarrierDivergence: "The work-items of a group do not all reach the same barrier.",
	AsyncCopy:         "An asynchronous copy has differing arguments within a group, or is never waited for.",
	DivisionByZero:    "An integer is divided by zero.",
	Overflow:          "A signed operation or a conversion has a result that its type cannot hold.",
	APIMisuse:         "A call of the host breaks a rule of the OpenCL API.",
	Leak:              "An OpenCL object is never released.",
	NaN:               "An operation makes a NaN or an infinity from finite inputs.",
	Hang:              "A launch was stopped before it ended.",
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
	Detail string    `json:"detail,omitempty"` // "element 128 of 128: 0 bytes past the end of 512"
	Reach  string    `json:"reach,omitempty"`  // how far all occurrences went: "reaching element 255"
	Hint   string    `json:"hint,omitempty"`

	Comparison *Comparison `json:"comparison,omitempty"` // of a mismatch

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
}

// Related is another place that explains a finding.
type Related struct {
	Role string `json:"role"` // "other-access", "origin", "created", "released", ...
	// Text is a phrase that " at FILE:LINE" can follow: "'sums' was sized by clSetKernelArg".
	Text  string    `json:"text"`
	Stack Stack     `json:"stack"`
	Host  bool      `json:"host,omitempty"` // Stack is the host's
	Item  *WorkItem `json:"work_item,omitempty"`
}

// Object is the memory that a finding is about.
type Object struct {
	Name  string `json:"name"`
	Space string `json:"space"` // "global", "constant", "local" or "private"
	Size  uint64 `json:"size"`
}

// WorkItem identifies a work-item, with one number for each dimension of its launch.
type WorkItem struct {
	Global []uint64 `json:"global"`
	Local  []uint64 `json:"local"`
	Group  []uint64 `json:"group"`
}

// A HostCall remembers where the host called OpenCL. Recording one is cheap;
// names and lines are looked up only when a finding needs them.
type HostCall interface {
	// Function is the OpenCL function, such as "clCreateBuffer".
	Function() string
	Stack() Stack
}
