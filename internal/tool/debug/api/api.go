// Package api is what the debugger's front ends may ask of the service in a debugged process.
// All its types are plain data, so that they can cross a channel as JSON or gob.
package api

import "errors"

// ErrOnDevice refuses a program whose kernels would not run where the debugger can see them.
var ErrOnDevice = errors.New("the debugger runs kernels on the CPU, and cannot be used with --on")

// A Service debugs the kernels of one process. Launches wait until the first Resume.
//
// Configure, Breakpoints, Interrupt and Abandon may be called at any time, also while a Resume is waiting. The other
// methods need a stopped kernel, and fail with a message for the user otherwise. An error never changes anything.
type Service interface {
	// Configure replaces everything that makes a kernel stop. A breakpoint or watchpoint whose ID was in the last
	// Config keeps its hits. One that is wrong is left out, and its status says why.
	Configure(Config) ([]Status, error)
	// Breakpoints returns the status of each breakpoint and watchpoint, in the order of the Config.
	Breakpoints() ([]Status, error)

	// Resume lets the process go on, and waits for its next stop. Before the first stop, the motion must be Continue.
	Resume(Motion) (Stop, error)
	// Interrupt makes the launch in progress stop, or else the next one.
	Interrupt() error
	// Abandon is called before the process is killed. It reports what the launch in progress had found at its stops.
	Abandon() error

	// Focus chooses the work-item that steps. If that is in the stopped group, nothing runs, and the reason is Focused.
	// If it is in another group, the launch runs or is replayed up to that work-item's start.
	Focus(ID) (Stop, error)
	// WorkItems lists the group of the stop, in order.
	WorkItems() ([]WorkItem, error)
	// Stack returns the calls of a work-item of the group, innermost first, and then those of the host that enqueued
	// the launch. A work-item that has ended has none.
	Stack(ID) ([]Frame, error)

	// Scopes returns the variables that a frame can see.
	Scopes(FrameID) ([]Scope, error)
	// Children returns parts of a variable.
	Children(ChildrenRequest) ([]Variable, error)
	// Evaluate computes an OpenCL C expression. If it is an assignment, it sets a variable.
	Evaluate(Expression) (Variable, error)
	// EvaluateGroup computes an expression in each work-item of the group. In each, it uses that work-item's own call
	// of the function that the expression's frame is in.
	EvaluateGroup(Expression) ([]ItemValue, error)
	// TypeOf describes the type of an expression, or a type that is named in its place.
	TypeOf(Expression) (Type, error)
	// Printf formats a message.
	Printf(PrintfRequest) (string, error)
	// Set gives a variable, or a part of one, the value of an expression, and returns the changed variable.
	Set(Assignment) (Variable, error)
	// Locate finds the memory that an expression such as out[17] names, for a Watchpoint.
	Locate(Expression) (Region, error)
	// ReadMemory returns bytes as a work-item of the group sees them.
	ReadMemory(MemoryRequest) (Memory, error)
	// ReadValue returns the bytes of an expression's value. As in Locate, a pointer variable stands for its elements.
	ReadValue(Expression) (Memory, error)
	// Source returns the lines of a file that a Frame names, without their line breaks.
	Source(file string) ([]string, error)
}

// An ID is a global ID, a local ID or a group's ID, or a size. Unused dimensions are 0.
type ID [3]uint64

// A FrameID names a call in a work-item of the group. Depth 0 is the innermost.
type FrameID struct {
	Item  ID
	Depth int
}

// A Frame is a call in progress. File can be opened, unless the program has no source.
type Frame struct {
	Function     string
	File         string
	Line, Column int
	// Generated is the line that runs, if the file has only its template.
	Generated string
	// Host says that the call is the host's. It has no variables, and if its File is empty, Module has its code.
	Host   bool
	Module string
}

// A State says what a work-item is doing.
type State string

// The states.
const (
	NotStarted State = "not started"
	Paused     State = "paused"
	AtBarrier  State = "at a barrier"
	Ended      State = "ended"
)

// A WorkItem is a member of the stopped group.
type WorkItem struct {
	Global, Local ID
	State         State
	At            Frame // zero if it has ended
}

// A Launch describes the launch of a stop.
type Launch struct {
	Kernel                string
	Number                int // among this kernel's launches in the process, from 1, as in --capture-launches
	Dimensions            int
	Offset, Global, Local ID
}
