package debug

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"clinic/internal/check"
	"clinic/internal/core/fault"
	"clinic/internal/core/finding"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/replay"
)

// A Service is the debugger of one process. To the front end it is an api.Service, and to the platform a job.Tool.
//
// These goroutines take part:
//
//   - The launch's goroutine is the one on which the platform calls Run, for one launch at a time. It blocks before a
//     launch until the front end has called Resume, and at each stop until it receives a command.
//   - Each request of the front end comes on a goroutine of its own. Resume, and Focus on another group, block until
//     the next stop or until Close. All other requests wait only for the mutex.
//   - While a batch of groups runs, the engine's threads execute it, and a timer's goroutine decides whether to give
//     it up (see runBatch). They are done with the batch when runBatch returns.
//   - A thread of the host blocks in stopHost while it is stopped at a finding. A launch may run on meanwhile, but each
//     stop needs a request that awaits it, so the next one waits.
//
// The launch has one owner at a time. While it runs, that is the launch's goroutine, which takes the mutex only for
// what it shares with requests, such as the programs. At a stop, it sets paused and sends the stop to the waiting
// request. From then on, whichever request holds the mutex owns the launch, and may inspect it, change it and even
// replay it. A request gives the launch back by clearing paused and sending a command.
//
// No goroutine stops a running launch by force. It sets a flag, which the launch's goroutine looks at between batches,
// and at least every pollClock instructions of an interpreted group. Interrupt sets interrupted, and so does --timeout;
// the launch then pauses. Configure replaces configured; the launch then goes on with the new breakpoints. Close, and
// the platform through the job's Stop, cancel the launch: Run then returns early, even from a pause.
type Service struct {
	env *job.Environment

	starter replay.Starter // only the launch's goroutine uses it

	builtins builtinTable

	configured  atomic.Pointer[configuration]
	interrupted atomic.Bool

	// The mutex guards the fields from here to resumed.
	mutex      sync.Mutex
	programs   []*program // in the order of their first launches
	byKernel   map[*kernel.Kernel]*program
	launches   int                          // how many have started
	counts     map[string]int               // how many launches have started, by the kernel's name
	stoppedIn  map[string]int               // the count of the last launch that has stopped, likewise
	seen       map[finding.Site]bool        // the findings that earlier launches have stopped at
	seenOfHost map[finding.Site]bool        // those that the host has stopped at
	watched    map[api.Region]watchedMemory // for each region that Locate has returned
	macros     map[*job.Program]*preprocessor

	current    *launch                       // nil between launches
	unreported map[check.Bug]finding.Finding // what the current launch has found so far, for Abandon
	paused     bool                          // the launch's goroutine waits for a command
	awaited    bool                          // a request waits for the next stop
	stepping   bool                          // that request's motion is not Continue
	host       *hostStop                     // nil unless the host is stopped
	resumed    *sync.Cond                    // wakes those who wait for a request

	// Each pause has one stop and one command, so these two channels with room for one never block a sender.
	commands chan command
	stops    chan api.Stop
	closed   chan struct{}
}

// A command runs a paused launch up to its next stop, on the launch's goroutine. It returns nil if the launch ends.
type command func(*launch) (*stopCause, error)

var _ api.Service = (*Service)(nil)

// NewService returns a service with nothing to stop at. Its kernels must be loaded with kernel.Settings.Debug.
func NewService(env *job.Environment) *Service {
	s := &Service{
		env:        env,
		counts:     map[string]int{},
		stoppedIn:  map[string]int{},
		byKernel:   map[*kernel.Kernel]*program{},
		seen:       map[finding.Site]bool{},
		seenOfHost: map[finding.Site]bool{},
		watched:    map[api.Region]watchedMemory{},
		macros:     map[*job.Program]*preprocessor{},
		builtins:   builtinTable{device: &env.Device, known: map[string]*builtin{}},
		commands:   make(chan command, 1),
		stops:      make(chan api.Stop, 1),
		closed:     make(chan struct{}),
	}
	s.resumed = sync.NewCond(&s.mutex)
	s.configured.Store(&configuration{})
	return s
}

// errCancelled ends the command of a launch that the platform has stopped, or whose service is closed.
var errCancelled = errors.New("the launch was stopped")

// Run implements job.Tool. It runs the launch itself.
func (s *Service) Run(j *job.Job, _ job.Runner) (result kernel.Result, err error) {
	replay, err := s.starter.Start(j.Kernel, j.Launch)
	if err != nil {
		return kernel.Result{}, err
	}
	l := s.start(j, replay)
	defer func() {
		if problem := recover(); problem != nil {
			err = fault.FromPanic(problem)
		}
		var finishErr error
		result, finishErr = replay.Finish(l.next)
		err = errors.Join(err, finishErr)
		result.Notes = append(result.Notes, l.notes...)
		s.end(l)
	}()
	cause, err := l.carryOut((*launch).resume)
	for cause != nil && err == nil {
		cause, err = l.carryOut(s.pause(l, cause))
	}
	l.flushOutput()
	if errors.Is(err, errCancelled) {
		err = nil
	}
	return result, err
}

// start waits until the front end is ready for a stop, and makes the launch the current one.
func (s *Service) start(j *job.Job, replay *replay.Replay) *launch {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.waitUntil(s.isAwaited)
	if s.macros[j.Program] == nil {
		s.macros[j.Program] = newPreprocessor(j.Program, &s.env.Device)
	}
	p := s.byKernel[j.Kernel]
	if p == nil {
		p = newProgram(j, s.env.Reporter, s.macros[j.Program])
		s.byKernel[j.Kernel] = p
		s.programs = append(s.programs, p)
	}
	s.launches++
	s.counts[j.Kernel.Name]++
	s.current = newLaunch(s, j, replay, p)
	return s.current
}

func (s *Service) end(l *launch) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for site := range l.stoppedAt {
		s.seen[site] = true
	}
	s.current = nil
	s.unreported = nil
	s.stepping = false
	s.resumed.Broadcast()
}

// waitUntil blocks until a test of the service's state holds, or the service is closed. The caller holds the mutex.
func (s *Service) waitUntil(test func() bool) {
	for !test() && !s.isClosed() {
		s.resumed.Wait()
	}
}

func (s *Service) isAwaited() bool { return s.awaited }

// handOver gives a stop to the request that awaits it, if one does. The caller holds the mutex.
func (s *Service) handOver(stop api.Stop) {
	if s.awaited && !s.isClosed() {
		s.stops <- stop
	}
	s.awaited = false
}

func (s *Service) isClosed() bool {
	select {
	case <-s.closed:
		return true
	default:
		return false
	}
}

// pollInterval is how often a paused launch looks whether it has been cancelled.
const pollInterval = 50 * time.Millisecond

// pause announces a stop, and blocks until there is a command. A cancelled launch sends one to itself.
func (s *Service) pause(l *launch, cause *stopCause) command {
	l.flushOutput()
	s.announce(l, cause)
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case next := <-s.commands:
			return next
		case <-ticker.C:
		}
		if l.isCancelled() {
			// This fails if a request has just sent a command, which the next round then receives.
			_ = s.sendCommand(func(*launch) (command, error) {
				return func(*launch) (*stopCause, error) { return nil, errCancelled }, nil
			})
		}
	}
}

// announce sends a stop to the front end, and hands the launch over to its requests.
func (s *Service) announce(l *launch, cause *stopCause) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.waitUntil(s.isAwaited)
	l.recordStop(cause)
	l.saveUnreported()
	s.interrupted.Store(false)
	s.handOver(l.describe(cause))
	s.stoppedIn[l.job.Kernel.Name] = l.ordinal
	s.paused = true
}

var (
	errRunning  = errors.New("the program is running")
	errNoKernel = errors.New("no kernel is stopped")
	errInHost   = fmt.Errorf("%w, only the host, which has no variables or steps here; continue to go on", errNoKernel)
)

// inspect calls a function with the paused launch, while it holds the mutex. It fails if no launch is paused.
func inspect[Result any](s *Service, look func(*launch) (Result, error)) (none Result, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.host != nil {
		return none, errInHost
	}
	if !s.paused {
		return none, errNoKernel
	}
	return look(s.current)
}

// sendCommand ends a pause with the command that choose returns. If that is nil, the launch stays paused.
func (s *Service) sendCommand(choose func(*launch) (command, error)) error {
	_, err := inspect(s, func(l *launch) (struct{}, error) {
		next, err := choose(l)
		if next != nil {
			s.paused = false
			s.commands <- next
		}
		return struct{}{}, err
	})
	return err
}

// await blocks until the next stop, or until the service is closed.
func (s *Service) await() api.Stop {
	select {
	case stop := <-s.stops:
		return stop
	case <-s.closed:
		return api.Stop{Reason: api.Closed}
	}
}

// Resume implements api.Service.
func (s *Service) Resume(motion api.Motion) (api.Stop, error) {
	err := s.sendCommand(func(l *launch) (command, error) {
		next, err := l.commandFor(motion)
		s.awaited = err == nil
		s.stepping = motion != api.Continue
		s.resumed.Broadcast()
		return next, err
	})
	if errors.Is(err, errNoKernel) && motion == api.Continue {
		err = s.admitLaunches()
	}
	if err != nil {
		return api.Stop{}, err
	}
	return s.await(), nil
}

// admitLaunches lets launches start, and lets those go on who have handed over a stop that paused no launch. It serves
// a Resume when there is no paused launch to send a command to.
func (s *Service) admitLaunches() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.awaited || s.paused {
		return errRunning
	}
	s.awaited = true
	s.host = nil
	s.resumed.Broadcast()
	return nil
}

// Focus implements api.Service.
func (s *Service) Focus(id api.ID) (stop api.Stop, err error) {
	err = s.sendCommand(func(l *launch) (command, error) {
		item, err := l.find(id)
		if err != nil {
			return nil, err
		}
		if item.Group == l.group.number {
			l.focus = int(item.Local)
			stop = l.describe(&stopCause{reason: api.Focused})
			return nil, nil
		}
		s.awaited = true
		s.stepping = true
		return func(l *launch) (*stopCause, error) { return l.focusOtherGroup(id, item) }, nil
	})
	if err != nil || stop.Reason != "" {
		return stop, err
	}
	return s.await(), nil
}

// Interrupt implements api.Service.
func (s *Service) Interrupt() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.interrupted.Store(!s.paused)
	return nil
}

// Abandon implements api.Service.
func (s *Service) Abandon() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, f := range inSourceOrder(s.unreported) {
		f.HostStack = s.current.hostStack()
		s.current.job.Describe(&f, &s.env.Device)
		s.env.Reporter.Report(f, s.current.program.source)
	}
	s.unreported = nil
	return nil
}

// Source implements api.Service.
func (s *Service) Source(file string) ([]string, error) {
	if lines := s.env.Reporter.Lines(file); lines != nil {
		return lines, nil
	}
	return nil, fmt.Errorf("cannot read %s", file)
}

// Close implements job.Tool.
func (s *Service) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.isClosed() {
		close(s.closed)
		s.resumed.Broadcast()
	}
}
