// Package session sets up one process of a run: its options, its device, its reporter and its tools.
//
// Open works in two steps. It first resolves the settings, that is the options and the device. Only then does it open
// the tools, which read the settings and do not change them.
package session

import (
	"cmp"
	"fmt"
	"runtime"

	"clinic/internal/core/device"
	"clinic/internal/core/fault"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/pipeline"
	"clinic/internal/opencl/foreign"
	"clinic/internal/report"
	"clinic/internal/tool/analyze"
	"clinic/internal/tool/capture"
	"clinic/internal/tool/compare"
	"clinic/internal/tool/coverage"
	"clinic/internal/tool/debug"
	"clinic/internal/tool/lineinfo"
	"clinic/internal/tool/offload"
	"clinic/internal/tool/profile"
)

// openers lists the tools that stand between a host and whatever runs its kernels. A job passes through the last one
// first. An opener returns nil if the options do not ask for its tool.
var openers = []func(*job.Environment) (job.Tool, error){
	coverage.Open, debug.Open, lineinfo.Open, profile.Open, compare.Open, capture.Open, analyze.Open,
}

// A Session is clinic's state in a process, apart from OpenCL's objects.
type Session struct {
	job.Environment
	// Run runs a job through the tools.
	Run job.Runner

	tools []job.Tool
	// running is the job that is running on the CPU, or that ran there last.
	running *job.Job
	// interim is the method reportInterim. It is kept here because making a method value allocates.
	interim func([]finding.Finding)
}

// Open starts the session that the process's environment variables describe.
func Open() (*Session, error) { return OpenFor("") }

// OpenFor is Open for a process that runs one launch file. If that is a capture and the user has chosen no device,
// the device gets the wavefront size that the launch had.
func OpenFor(launchFile string) (*Session, error) {
	o, err := options.FromEnvironment()
	if err != nil {
		return nil, err
	}
	if err := pipeline.CheckNames(o.PrintAfter); err != nil {
		return nil, fmt.Errorf("--print-after: %w", err)
	}
	runtime.KeepAlive(ballast)
	o.Engine = lineinfo.Engine(&o)
	d, err := device.Load(o.Device, o.Limits...)
	if err != nil {
		return nil, err
	}
	reporter, err := report.Open(o)
	if err != nil {
		return nil, err
	}
	var s *Session
	err = fault.Catch(func() (err error) {
		s, err = start(o, d, reporter, launchFile)
		return err
	})
	if err != nil {
		// A program may go on without OpenCL, and the run must not pass then.
		reporter.Failure(err)
		return nil, err
	}
	return s, nil
}

// start does the part of Open whose errors can be reported. With --on, the device depends on the vendor's driver, so
// that is started before the settings are fixed.
func start(o options.Options, d device.Device, reporter *report.Reporter, launchFile string) (s *Session, err error) {
	var driver *foreign.Driver
	if o.On != "" {
		if driver, err = offload.OpenDriver(o.On); err != nil {
			return nil, err
		}
	}
	if driver != nil && o.Device == "" {
		if d, err = offload.DeviceLike(&driver.Facts, o.Limits); err != nil {
			return nil, err
		}
	}
	if o.Device == "" && options.IsCapture(launchFile) {
		if size, known := capture.WavefrontSize(launchFile); known {
			d.WavefrontSize = size
		}
	}
	s = &Session{Environment: job.Environment{Options: o, Device: d, Reporter: reporter}}
	return s, s.openTools(driver)
}

// openTools chains the tools that the options ask for. The kernels run on the driver, or on the CPU if it is nil.
func (s *Session) openTools(driver *foreign.Driver) error {
	s.Run = s.runPlain
	s.interim = s.reportInterim
	if driver != nil {
		s.add(offload.New(&s.Environment, driver))
	}
	for _, open := range openers {
		tool, err := open(&s.Environment)
		if err != nil {
			return err
		}
		if tool != nil {
			s.add(tool)
		}
	}
	throughTools := s.Run
	launches := map[string]int{} // by the kernel's name
	s.Run = func(j *job.Job) (kernel.Result, error) {
		launches[j.Kernel.Name]++
		j.Number = cmp.Or(j.Number, launches[j.Kernel.Name])
		s.Reporter.NoteLaunch()
		defer s.Reporter.WithdrawInterim() // the caller reports the final findings
		return throughTools(j)
	}
	return nil
}

// runPlain is the end of the chain of tools. It runs a job on the CPU.
func (s *Session) runPlain(j *job.Job) (kernel.Result, error) {
	s.running = j
	j.Interim = s.interim
	j.ReuseFindings = s.Options.Compare.Against == "" // a comparison quotes the findings of its own launch
	result, err := job.Plain(j)
	j.Interim = nil
	j.ReuseFindings = false
	for _, note := range result.Notes {
		s.Reporter.Note(note)
	}
	return result, err
}

// reportInterim takes the findings so far of the job that is running.
func (s *Session) reportInterim(findings []finding.Finding) {
	j := s.running
	for i := range findings {
		j.Describe(&findings[i], &s.Device)
		findings[i].SetCall(j.Call)
	}
	s.Reporter.ReportInterim(j.Kernel.Name, findings, j.Program.Source)
}

// add puts a tool in front of the others.
func (s *Session) add(tool job.Tool) {
	next := s.Run
	s.tools = append(s.tools, tool)
	s.Run = func(j *job.Job) (kernel.Result, error) { return tool.Run(j, next) }
}

// Close takes the program's exit status, and returns the one to exit with.
func (s *Session) Close(status int) int {
	for _, tool := range s.tools {
		err := fault.Catch(func() error {
			tool.Close()
			return nil
		})
		if err != nil {
			s.Reporter.Failure(err)
		}
	}
	s.tools = nil
	return s.Reporter.Close(status)
}
