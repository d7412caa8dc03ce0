// Package cl is OpenCL's object model in plain Go: contexts, queues, events, buffers, programs
// and kernels, and the checks on what the host does with them.
//
// One lock guards all objects. Platform.Do takes it, and every other function and field may
// be used only inside Do. A function that waits or compiles lets go of the lock meanwhile.
// The host's callbacks run without it, and may call OpenCL.
//
// A call that breaks a rule is refused: it returns an *Error, which gives the host its error code and the user a
// finding. A valid call that enqueues a command makes an Event, with the command's work. The scheduler runs one
// command at a time, and gives each launch to Config.Run as a job. Meanwhile the host's use of memory is checked:
// for commands that race (races.go), and for a host that touches or frees what it does not own (ownership.go).
package cl

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
)

// A Reporter takes what the platform has to tell the user. It is safe for concurrent use.
type Reporter interface {
	Report(f finding.Finding, programSource string)
	ReportLaunch(findings []finding.Finding, call finding.HostCall, describe func(*finding.Finding), source string)
	BuildLog(log, programSource string) string
	Note(message string)
	Failure(err error)
}

// Config is what a platform needs from the process around it.
type Config struct {
	Options  options.Options
	Device   device.Device
	Reporter Reporter
	Run      job.Runner
	Output   io.Writer // of printf

	// Retired is told when the host may no longer use an object. It is called under the lock.
	Retired func(Object)
	// LongLaunch is called with true when a launch has run for long enough that a user might interrupt
	// it, and with false when that launch is over. It is called under the lock.
	LongLaunch func(running bool)
	// Finished, unless nil, is told of each command that has run. It is called under the lock.
	Finished func(job.Command)
	// HostFound, unless nil, is as in job.Environment.
	HostFound func(f finding.Finding, programSource string)
	// Built, unless nil, is told of each program whose kernels are ready. It is called under the lock.
	Built func(*kernel.Program, *job.Program)
	// Progress shows a line about a launch that has run for seconds. An empty line removes it. Progress may be nil.
	Progress func(line string)
}

// A Platform is clinic's OpenCL platform, with its one device.
type Platform struct {
	Config
	// Caller is set by each call, as it begins to run.
	Caller       Caller
	started      time.Time
	hostFindings hostFindings

	mu      sync.Mutex
	changed sync.Cond           // signalled when an awaited command ends, and when the worker or the callbacks do
	serial  uint64              // of the newest object
	live    map[Object]struct{} // the objects that are not retired
	exiting bool

	scheduler scheduler
	callbacks callbacks
	races     races
	flushes   flushes
	ownership ownership
	watchdog  watchdog
	shared    sharedMemory
	selection selection

	spareExecution *execution // left by the last launch, for the next to reuse; may be nil
}

// NewPlatform returns a platform without any objects.
func NewPlatform(config Config) *Platform {
	p := &Platform{Config: config, started: time.Now(), live: map[Object]struct{}{}}
	p.changed.L = &p.mu
	p.shared.listing = map[*launch]bool{}
	return p
}

// A Call is the host's current call of an OpenCL function.
type Call interface {
	// Run does the call's work.
	Run() error
	// Site says where the host made the call. It may be nil.
	Site() finding.HostCall
}

// Do runs a call under the lock, reports it if it is refused, and returns its status.
func (p *Platform) Do(call Call) Code {
	p.mu.Lock()
	p.takeIncidents()
	code := Success
	p.flushes.callers++
	if err := catchFaults(call.Run); err != nil {
		code = p.reportError(err, call.Site())
	}
	p.flushes.callers--
	p.flushes.called = true
	due := p.callbacks.take()
	p.mu.Unlock()
	if p.HostFound != nil {
		p.hostFindings.tell(p.HostFound)
	}
	for _, callback := range due {
		callback()
	}
	return code
}

// unlocked runs something slow without the lock.
func (p *Platform) unlocked(slow func() error) error {
	p.sendCallbacks()
	p.mu.Unlock()
	defer p.mu.Lock()
	return catchFaults(slow)
}

// reportError tells the user why a call or its command failed, and returns the status for the host.
func (p *Platform) reportError(err error, at finding.HostCall) Code {
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		p.Reporter.Failure(fmt.Errorf("%s: %w", functionOf(at), err))
		return OutOfResources
	}
	if !refusal.quiet {
		f := refusal.finding
		f.Message = fmt.Sprintf("%s: %s (%s)", functionOf(at), refusal.Rule, refusal.Code)
		f.Status = refusal.Code.String()
		p.reportIn(refusal.source, f, at)
	}
	return refusal.Code
}

// checkOf says which check each kind of host-side finding belongs to. Any other is always reported.
var checkOf = map[finding.Kind]options.Checks{
	finding.APIMisuse:       options.API,
	finding.Leak:            options.API,
	finding.UseAfterFree:    options.Bounds,
	finding.AccessViolation: options.Bounds,
	finding.CommandRace:     options.Races,
}

// report passes on a host-side finding, if its check is on.
func (p *Platform) report(f finding.Finding, at finding.HostCall) { p.reportIn("", f, at) }

func (p *Platform) reportIn(programSource string, f finding.Finding, at finding.HostCall) {
	if check, optional := checkOf[f.Kind]; !optional || p.Options.Checks.Has(check) {
		f.Count = max(f.Count, 1)
		if f.Severity == finding.Error {
			p.ownership.sawError.Store(true)
		}
		p.reportPanics("reporting a finding", func() {
			f.SetCall(at)
			if at != nil {
				f.Call = at.Function()
			}
			p.Reporter.Report(f, programSource)
			if p.HostFound != nil {
				p.hostFindings.add(f, programSource)
			}
		})
	}
}

// Now returns the time of the device and of the host, in nanoseconds.
func (p *Platform) Now() uint64 { return uint64(time.Since(p.started)) }

func functionOf(at finding.HostCall) string {
	if at == nil {
		return "a call"
	}
	return at.Function()
}

func stackOf(at finding.HostCall) finding.Stack {
	if at == nil {
		return nil
	}
	return at.Stack()
}

// related names another call of the host: "the buffer was created by clCreateBuffer".
func related(role, text string, at finding.HostCall) finding.Related {
	return finding.Related{Role: role, Text: text + " by " + functionOf(at), Stack: stackOf(at), Host: true}
}
