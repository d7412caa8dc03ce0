package debug

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/finding"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/replay"
)

// A Service is an api.Service and a job.Tool.
//
// The goroutine that calls Run owns the launch while it moves, and looks at the two atomic fields now and then. At a stop
// it hands the launch over and waits for an order. Any goroutine that holds the mutex may then inspect the launch.
type Service struct {
	env *job.Environment

	starter replay.Starter // only Run uses it

	configured  atomic.Pointer[configuration]
	interrupted atomic.Bool

	mutex    sync.Mutex
	programs []*program
	byKernel map[*kernel.Kernel]*program
	launches int
	counts   map[string]int        // of launches, by kernel
	seen     map[finding.Site]bool // the findings that earlier launches have stopped at
	watched  map[api.Region]*ir.DataType

	current    *launch
	unreported map[check.Bug]finding.Finding // of the current launch
	paused     bool
	awaited    bool // a front end waits for the next stop
	resumed    *sync.Cond

	orders chan order
	stops  chan api.Stop
	closed chan struct{}
}

// An order makes a paused launch go on to its next stop.
type order func(*launch) (*halt, error)

var _ api.Service = (*Service)(nil)

// NewService returns a service with nothing to stop at. Its kernels must be loaded with kernel.Settings.Debug.
func NewService(env *job.Environment) *Service {
	s := &Service{
		env: env, counts: map[string]int{}, byKernel: map[*kernel.Kernel]*program{}, seen: map[finding.Site]bool{}, watched: map[api.Region]*ir.DataType{},
		orders: make(chan order, 1), stops: make(chan api.Stop, 1), closed: make(chan struct{}),
	}
	s.resumed = sync.NewCond(&s.mutex)
	s.configured.Store(&configuration{})
	return s
}

// errCutShort unwinds a launch that its host has stopped.
var errCutShort = errors.New("the launch was stopped")

// Run implements job.Tool. It runs the launch itself.
func (s *Service) Run(j *job.Job, _ job.Runner) (result kernel.Result, err error) {
	replay, err := s.starter.Start(j.Kernel, j.Launch)
	if err != nil {
		return kernel.Result{}, err
	}
	l := s.start(j, replay)
	defer func() {
		if problem := recover(); problem != nil {
			err = fault.Of(problem)
		}
		result = replay.Finish(l.next)
		s.end(l)
	}()
	h, err := l.resume()
	for h != nil && err == nil {
		h, err = s.pause(l, h)(l)
	}
	if errors.Is(err, errCutShort) {
		err = nil
	}
	return result, err
}

func (s *Service) start(j *job.Job, replay *replay.Replay) *launch {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for !s.awaited && !s.isClosed() {
		s.resumed.Wait()
	}
	p := s.byKernel[j.Kernel]
	if p == nil {
		p = newProgram(j, s.env.Reporter)
		s.byKernel[j.Kernel], s.programs = p, append(s.programs, p)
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
	s.current, s.unreported = nil, nil
}

func (s *Service) isClosed() bool {
	select {
	case <-s.closed:
		return true
	default:
		return false
	}
}

// pollInterval is how soon a launch that waits notices that its host has stopped it.
const pollInterval = 50 * time.Millisecond

// pause announces a stop, and returns the order that ends it.
func (s *Service) pause(l *launch, h *halt) order {
	s.announce(l, h)
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case next := <-s.orders:
			return next
		case <-ticker.C:
		}
		if l.isCutShort() {
			_ = s.give(func(*launch) (order, error) { // which fails if the user was first
				return func(*launch) (*halt, error) { return nil, errCutShort }, nil
			})
		}
	}
}

func (s *Service) announce(l *launch, h *halt) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	l.settle(h)
	l.noteFindings()
	s.interrupted.Store(false)
	s.stops <- l.describe(h)
	s.paused, s.awaited = true, false
}

var (
	errRunning  = errors.New("the program is running")
	errNoKernel = errors.New("no kernel is stopped")
)

// inspect calls a function with the paused launch.
func inspect[Result any](s *Service, look func(*launch) (Result, error)) (none Result, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.paused {
		return none, errNoKernel
	}
	return look(s.current)
}

// give ends a pause with the order that a function chooses, unless that is nil.
func (s *Service) give(choose func(*launch) (order, error)) error {
	_, err := inspect(s, func(l *launch) (struct{}, error) {
		next, err := choose(l)
		if next != nil {
			s.paused = false
			s.orders <- next
		}
		return struct{}{}, err
	})
	return err
}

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
	err := s.give(func(l *launch) (order, error) {
		next, err := l.orderFor(motion)
		s.awaited = err == nil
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

func (s *Service) admitLaunches() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.awaited || s.paused {
		return errRunning
	}
	s.awaited = true
	s.resumed.Broadcast()
	return nil
}

// Focus implements api.Service.
func (s *Service) Focus(id api.ID) (stop api.Stop, err error) {
	err = s.give(func(l *launch) (order, error) {
		item, err := l.find(id)
		if err != nil {
			return nil, err
		}
		if item.Group == l.group.number {
			l.focus = int(item.Local)
			stop = l.describe(&halt{reason: api.Focused})
			return nil, nil
		}
		s.awaited = true
		return func(l *launch) (*halt, error) { return l.visit(id, item) }, nil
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
