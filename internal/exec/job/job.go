// Package job is the contract between launches and the tools that work on them, such as the debugger or the profiler.
//
// A launch may come from a host program or from a file. Either way it becomes a [Job], which passes through a chain of
// [Tool] values and ends in [Plain]. Each tool may look at the job before and after the rest of the chain has run it,
// or run it in its own way. Package session builds the chain.
package job

import (
	"io"
	"slices"
	"sync"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/source"
	"clinic/internal/exec/kernel"
)

// A Job is one launch. The jobs of a process run one at a time, and none may be used after it has run.
type Job struct {
	*kernel.Launch
	Kernel  *kernel.Kernel
	Program *Program
	Call    finding.HostCall // the call that enqueued it; nil if a launch file does not say
	// Number counts the launches of the kernel in the process, from 1. Package session sets it, unless a capture has.
	Number int
}

// A Program is what a kernel was made from. The jobs of one build share it.
type Program struct {
	// Source is the text that finding.ProgramFile stands for, if there is one.
	Source  string
	Options string
	// Code is what frontend.Import takes.
	Code []byte
	// SelfContained says that Source was given whole to one build, and not compiled and linked in parts.
	SelfContained bool
	// Recipe says how to build again a program that came as SPIR-V or in parts. It is nil for any other program, and
	// if no tool needs it.
	Recipe *source.Recipe

	whole  string      // the result of WholeSource
	macros *macroNotes // nil until there is a finding

	splitOptions sync.Once
	switches     []string
	findDefines  sync.Once
	definitions  []string
}

// WholeSource returns Source with the files that it includes in their places, as they were at the first call.
func (p *Program) WholeSource(d *device.Device) string {
	if p.whole == "" {
		p.whole = openclc.Flatten(openclc.Input{Source: p.Source, Options: p.Options}.For(d))
	}
	return p.whole
}

// Switches returns those of the options that take no value, such as -cl-mad-enable. The caller must not change them.
func (p *Program) Switches() []string {
	p.splitOptions.Do(func() { p.switches = openclc.Switches(p.Options) })
	return p.switches
}

// BuiltWith reports whether the program, or any of its units, was given an option that takes no value.
func (p *Program) BuiltWith(option string) bool {
	return slices.Contains(p.Switches(), option)
}

// A Runner runs a job to its end. Its caller reports the findings and prints the output.
type Runner func(*Job) (kernel.Result, error)

// Plain runs a job on the CPU, with no tool.
func Plain(j *Job) (kernel.Result, error) { return j.Kernel.Run(j.Launch) }

// A Tool stands between a process and its launches.
type Tool interface {
	// Run runs a job, usually by way of next.
	Run(j *Job, next Runner) (kernel.Result, error)
	// Close is called as the process ends, if it ends in order.
	Close()
}

// A File is a launch that was read from a file, ready to run.
type File struct {
	Job
	// Dump prints what the file asks to see afterwards. It may be nil.
	Dump func(io.Writer) error
}
