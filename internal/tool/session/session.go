// Package session sets up one process of a run: its options, its device, its reporter and its tools.
package session

import (
	"clinic/internal/core/device"
	"clinic/internal/core/fault"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/report"
	"clinic/internal/tool/capture"
	"clinic/internal/tool/compare"
	"clinic/internal/tool/debug"
	"clinic/internal/tool/lineinfo"
	"clinic/internal/tool/offload"
	"clinic/internal/tool/profile"
)

// openers lists the tools, innermost first. One that the options do not ask for gives nil.
var openers = []func(*job.Environment) (job.Tool, error){
	offload.Open, debug.Open, lineinfo.Open, profile.Open, compare.Open, capture.Open,
}

// A Session is clinic's state in a process, apart from OpenCL's objects.
type Session struct {
	job.Environment
	// Run runs a job through the tools.
	Run job.Runner

	tools []job.Tool
	// running is the job that runs on the CPU, or ran last. interim is reportInterim, made once for all jobs.
	running *job.Job
	interim func([]finding.Finding)
}

// Open starts the session that the process's environment describes.
func Open() (*Session, error) {
	s := new(Session)
	s.Run = s.runPlain
	s.interim = s.reportInterim
	var err error
	if s.Options, err = options.FromEnvironment(); err != nil {
		return nil, err
	}
	if s.Device, err = device.Load(s.Options.Device, s.Options.Limits...); err != nil {
		return nil, err
	}
	if s.Reporter, err = report.Open(s.Options); err != nil {
		return nil, err
	}
	for _, open := range openers {
		var tool job.Tool
		if err := fault.Catch(func() (err error) { tool, err = open(&s.Environment); return err }); err != nil {
			s.Reporter.Failure(err) // lest the run pass, as a program may go on without OpenCL
			return nil, err
		}
		if tool != nil {
			s.add(tool)
		}
	}
	// With --on, the device has taken the driver's limits, and --limit comes after those too.
	if err := s.Device.Override(s.Options.Limits); err != nil {
		s.Reporter.Failure(err)
		return nil, err
	}
	throughTools := s.Run
	s.Run = func(j *job.Job) (kernel.Result, error) {
		defer s.Reporter.WithdrawInterim() // the caller reports the final findings
		return throughTools(j)
	}
	return s, nil
}

func (s *Session) runPlain(j *job.Job) (kernel.Result, error) {
	s.running = j
	j.Interim = s.interim
	result, err := job.Plain(j)
	j.Interim = nil
	for _, note := range result.Notes {
		s.Reporter.Note(note)
	}
	return result, err
}

// reportInterim takes the findings so far of the job that is running.
func (s *Session) reportInterim(findings []finding.Finding) {
	j := s.running
	if j.Call != nil {
		for i := range findings {
			findings[i].HostStack = j.Call.Stack()
		}
	}
	s.Reporter.ReportInterim(j.Kernel.Name, findings, j.Program.Source)
}

func (s *Session) add(tool job.Tool) {
	next := s.Run
	s.tools = append(s.tools, tool)
	s.Run = func(j *job.Job) (kernel.Result, error) { return tool.Run(j, next) }
}

// Close takes the program's exit status, and returns the one to exit with.
func (s *Session) Close(status int) int {
	for _, tool := range s.tools {
		if err := fault.Catch(func() error { tool.Close(); return nil }); err != nil {
			s.Reporter.Failure(err)
		}
	}
	s.tools = nil
	return s.Reporter.Close(status)
}
