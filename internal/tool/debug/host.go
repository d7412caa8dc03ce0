package debug

import (
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/tool/debug/api"
)

// A hostStop is a thread of the host that waits at the end of a call of OpenCL, because of a finding.
type hostStop struct{ frames []api.Frame }

// stopHost is the job.Environment's HostFound. If the finding is to stop the process, it blocks until the next Resume.
// It lets the user finish a step of a kernel first.
func (s *Service) stopHost(f finding.Finding, programSource string) {
	if !s.configured.Load().stops[f.Severity] {
		return
	}
	f = f.Clone()
	suppressed := s.env.Reporter.Locate(&f, programSource)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if suppressed || s.seenOfHost[f.Site()] {
		return
	}
	s.seenOfHost[f.Site()] = true
	s.waitUntil(func() bool { return s.awaited && !s.stepping })
	stop := &hostStop{hostFrames(f.HostStack)}
	described := describeFinding(&f)
	if len(stop.frames) > 0 {
		described.At = stop.frames[0]
	}
	s.host = stop
	s.handOver(api.Stop{Reason: api.AtHostFinding, Finding: described})
	s.waitUntil(func() bool { return s.host != stop })
}

// stoppedHost returns the calls of the host, if that is stopped.
func (s *Service) stoppedHost() (frames []api.Frame, stopped bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.host == nil {
		return nil, false
	}
	return s.host.frames, true
}

// hostFrames converts a located stack of the host. It starts at the user's own call, and so leaves out the bindings
// through which that has reached OpenCL.
func hostFrames(stack finding.Stack) (frames []api.Frame) {
	for _, frame := range stack[max(slices.Index(stack, stack.CallSite()), 0):] {
		frames = append(frames, api.Frame{
			Function: frame.Function, File: frame.File, Line: frame.Line, Column: frame.Column,
			Host: true, Module: frame.Module,
		})
	}
	return frames
}
