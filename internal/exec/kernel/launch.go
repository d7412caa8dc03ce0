package kernel

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/exec/objects"
)

// A Launch is one run of a kernel over a grid.
type Launch struct {
	Grid engine.Grid
	Args []Arg

	// Stop ends the launch early when another goroutine requests it. It may be nil.
	Stop *engine.Stop
	// Find returns the buffer that holds an address which a kernel read from
	// memory or made from an integer, or nil. It may be nil.
	Find func(address uint64) *memory.View

	// Interim gets all findings so far of a launch that has run for a second, and again whenever it has new ones.
	// It is called on another goroutine, but not after Run has returned. The result may lack some of those findings,
	// if they turn out to be consequences of a later one. It may be nil.
	Interim func([]finding.Finding)

	// ReuseFindings lets a finding that an earlier such launch has had come back with nothing new but its count.
	// That suits a caller who shows each finding once and then counts it; see check.History.
	ReuseFindings bool
	// Unchecked turns the checks off for this launch.
	Unchecked bool
	// WantFootprints asks for Result.Footprints, which takes time.
	WantFootprints bool
	// WantCoverage asks for Result.Coverage. It needs Settings.Coverage.
	WantCoverage bool
	// Followed says that another launch comes next, and that nobody waits for this one alone.
	Followed bool
}

// An Arg is the value of one parameter.
type Arg = objects.Arg

// A Result is what a launch leaves besides the contents of its buffers.
type Result struct {
	// Findings are merged by site. Their frames name openclc.SourceName for
	// the program's own text, and have no Source yet.
	Findings []finding.Finding
	// Output is what the kernel printed.
	Output []byte
	// Notes tell the user why the launch was slower than it should be.
	Notes []string
	// Stopped says that Launch.Stop or a deadlock ended the launch.
	Stopped bool
	// Footprints has an entry for each argument, if the launch wanted them. One follows for each buffer that Find gave.
	Footprints []Footprint
	// Coverage has the counts of Program.Probes by the numbers of their counters, if the launch wanted them.
	Coverage map[int]uint64
}

// A Footprint is the bytes of a buffer that a launch touched, in order, counted from the start of its view.
type Footprint struct {
	Read, Written []memory.Range
	Address       uint64 // of the view, only for a buffer that Launch.Find gave
}
