package job

import (
	"os"
	"time"

	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/pipeline"
	"clinic/internal/report"
)

// An Environment is what the tools of a process share.
type Environment struct {
	// Options and Device are the settings. Package session resolves them before it opens any tool, and
	// tools only read them.
	Options options.Options
	Device  device.Device

	Reporter *report.Reporter
	// Finished, if a tool sets it, is called for each command that a queue has finished.
	Finished func(Command)
	// HostFound, if a tool sets it, is called for each finding about the host that has been reported. That happens on
	// a thread of the host, at the end of its present or next call of OpenCL. No lock is held, so it may block.
	HostFound func(f finding.Finding, programSource string)
	// Built, if a tool sets it, is called for each program that a host has built. Calls may be concurrent.
	Built func(*kernel.Program, *Program)
}

// Settings returns how kernels run under some options on a device.
func Settings(o *options.Options, d *device.Device) kernel.Settings {
	return kernel.Settings{
		Checks: o.Checks, Engine: o.Engine, Threads: o.Threads, Debug: o.Debug.Channel != "",
		WavefrontSize: d.WavefrontSize, MaxGroupSize: d.MaxGroupSize, ComputeUnits: d.ComputeUnits,
		AssumeLockstep: o.AssumeLockstep, Coverage: o.CountsCoverage(),
		Passes: pipeline.Driver{PrintAfter: o.PrintAfter, Time: o.TimePasses, Output: os.Stderr},
	}
}

// A Command is one that a queue has finished. If it is a launch, its job is the one that ran last.
type Command struct {
	Queue  uint64 // tells the queues of a process apart
	Name   string // of the kernel, or such as "read buffer"
	Kernel bool
	// Bytes is how much it moved. Host says that it moved them from or to the host's memory.
	Bytes uint64
	Host  bool

	Start, End time.Time
}
