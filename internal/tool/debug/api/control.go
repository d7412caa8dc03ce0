package api

// A Config says where kernels stop. The front end chooses the IDs, which are above 0 and unique across both lists.
type Config struct {
	Breakpoints []Breakpoint
	Watchpoints []Watchpoint
	// Errors and Warnings stop at the first offending operation of each finding with that severity.
	// A finding that the process has stopped at before, or that is suppressed, does not stop it again.
	// A finding about the host stops it at the end of a call of OpenCL.
	Errors, Warnings bool
}

// A Filter narrows a breakpoint or watchpoint.
type Filter struct {
	// Item is the only work-item that counts, or nil.
	Item *ID
	// Condition is an OpenCL C expression that must hold, or empty.
	Condition string
	// Hits is a test of the number of hits so far, this one included, or empty. See ParseHits.
	Hits string
	// Launches is a test of Launch.Number, or empty. See ParseLaunches.
	Launches string
	// Once lets only the first hit of each launch count.
	Once bool
}

// A Breakpoint stops before a line, or else at the first statement of a function or kernel.
// With neither a line nor a function, it stops at the start of every launch. If it has only a File,
// it is bound to each function in that file.
type Breakpoint struct {
	ID int
	// File is a path, or the last elements of one. If it is empty, Line is in any file.
	File     string
	Line     int // moves down to the next line of its function that has code
	Function string
	// OnceIfKernel is like Filter.Once, but only in the launches of Function itself.
	OnceIfKernel bool
	Filter
	// Message, unless it is nil, is printed at each hit in place of a stop. Nothing is printed when going backwards.
	Message *Message
}

// A Watchpoint stops after an access to memory. When the kernel runs backwards, it stops before it.
type Watchpoint struct {
	ID int
	// Region is from Service.Locate. If it is nil, Expression is located anew in each launch, at the
	// kernel's entry, and launches in which it means nothing are not watched.
	Region        *Region
	Expression    string
	Reads, Writes bool
	Filter
}

// A Region is some bytes of memory. A local one lasts as long as its group. A private one belongs to one work-item, and
// lasts as long as the call in which it was located.
type Region struct {
	Expression     string
	Address, Size  uint64
	Local, Private bool
	Launch         int // identifies, for the service, the launch in which it was located
	Group, Item    ID
}

// A Status says what has become of a breakpoint or watchpoint.
type Status struct {
	ID int
	// Verified says that one of the kernels launched so far has code for it, at File and Line.
	Verified bool
	File     string
	Line     int
	Hits     uint64
	Problem  string // why it was left out, or empty
	// Expired says that a watchpoint's private memory is gone, as its call has returned or its launch has ended.
	Expired bool
}

// A Motion is a way to resume a kernel. A step moves the work-item in focus. The other work-items run only as far as
// a barrier requires, and meanwhile stop for findings and watchpoints, but not for breakpoints.
type Motion string

// The motions.
const (
	Continue Motion = "continue"
	StepInto Motion = "step"
	StepOver Motion = "next"
	StepOut  Motion = "finish"

	ReverseContinue Motion = "reverse-continue"
	ReverseStepInto Motion = "reverse-step"
	ReverseStepOver Motion = "reverse-next"
	ReverseStepOut  Motion = "reverse-finish"
)

// Continues reports whether a motion goes on until something stops it, in either direction.
func (m Motion) Continues() bool { return m == Continue || m == ReverseContinue }

// A Reason says why a kernel stopped.
type Reason string

// The reasons.
const (
	AtBreakpoint Reason = "breakpoint"
	AtWatchpoint Reason = "watchpoint"
	AtFinding    Reason = "finding"
	Stepped      Reason = "step"
	Interrupted  Reason = "interrupt"
	Focused      Reason = "focus"
	// ItemEnded says that a step left the kernel. Memory and the other work-items can still be inspected.
	ItemEnded Reason = "work-item ended"
	// HistoryStart says that a reverse motion came to the start of the launch, or of the work-item.
	HistoryStart Reason = "start of history"
	// LeftScope says that the call whose private memory was watched has returned.
	LeftScope Reason = "left scope"
	// AtHostFinding says that the host is stopped, and no kernel. The Stop has only a Finding. Stack gives the host's
	// calls for any ID, and the motion must be Continue.
	AtHostFinding Reason = "host finding"
	// Printed only delivers Stop.Output. The next call of Resume must have Continue, and carries on the last motion.
	Printed Reason = "printed"
	// Closed says that the process runs no more kernels. The Stop holds nothing else.
	Closed Reason = "closed"
)

// A Stop is a pause of a launch. Its work-item has the focus.
type Stop struct {
	Reason Reason
	Launch Launch
	Group  ID
	Item   WorkItem

	IDs     []int    // of the breakpoints or watchpoints that were hit
	Access  *Access  // for AtWatchpoint
	Finding *Finding // for AtFinding and AtHostFinding
	Output  string   // for Printed: the messages of breakpoints
	// Notes are for the user: that a condition could not be evaluated, for instance.
	Notes []string
}

// An Access is what set off a watchpoint. Old and New are in the order of the program, also when going backwards.
type Access struct {
	Expression string
	Write      bool
	Old, New   string
}

// A Finding is the first occurrence of a bug. The whole finding is reported as usual when its launch ends.
type Finding struct {
	Kind, Severity        string
	Message, Detail, Hint string
	// At is the operation that the message speaks of. The work-item may be stopped at another,
	// such as the second access of a race.
	At Frame
}
