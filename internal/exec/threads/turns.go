package threads

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/opt"
	"clinic/internal/core/fault"
)

// The groups of a kernel that waits cannot simply run to their ends one after another. As on a GPU, a number of them
// are resident at once, however few threads there are. Each thread has a share of those places. It gives its resident
// groups one turn after another, and starts further groups when those have paused.
//
// Groups start in order and one at a time, since each may wait for the one before it. A group stays on its thread.

// Waiting is what is needed to run a kernel that has an ir.Yield.
type Waiting struct {
	*opt.Yields
	// Resident is how many groups may have started and not ended.
	Resident uint64
	// HostMayWrite reports whether the host program may change memory on which the kernel waits.
	HostMayWrite func() bool
	// OnlyFirst says to run the first group, and no others but those that have to start for it to end.
	OnlyFirst bool
}

const (
	// A wavefront's patience starts at 0, so that races between groups show even in a short launch. It grows by 1
	// whenever the groups have each paused patienceStep times, so that a long launch loses little time to turns.
	patienceStep = 4
	// shortWait is how many turns each of a thread's groups may take, with none ending, before it starts more.
	shortWait = 32
	// finishedBatch is how many groups a thread finishes before it adds them to the launch's progress.
	finishedBatch = 16
)

// A scheduler is what the threads share while they run one Work whose kernel waits.
type scheduler struct {
	work   Work
	idlers idlers
	// abandoned says that a thread has failed, or that the launch is in a deadlock.
	abandoned atomic.Bool
	// starting counts the threads whose first groups have not had a turn yet. All wait for that, since a thread that
	// wakes late would otherwise find that the others have drawn all the work, and its groups could race with none.
	starting sync.WaitGroup
	// These are explained in retiring.go.
	unretired    atomic.Int64
	vacantPlaces atomic.Uint64

	_    [cacheLine]byte // the fields above are seldom written
	next atomic.Uint64   // the group that is to start next
	_    [cacheLine]byte

	mutex   sync.Mutex // guards the rest
	outcome Outcome
	err     error
}

const cacheLine = 64

// runInTurns is Run for a kernel that waits.
func runInTurns(work Work) (Outcome, error) {
	places := min(work.Waiting.Resident, work.End-work.First)
	// A thread that has no processor would only hold up the groups that wait for its own.
	threads := min(uint64(min(max(work.MaxThreads, 1), runtime.GOMAXPROCS(0))), places)
	if work.Expected > 0 {
		threads = min(threads, 1+uint64(work.Expected/worthAThread))
	}
	if work.Waiting.OnlyFirst {
		threads = 1
	}
	s := &scheduler{work: work}
	s.next.Store(work.First)
	s.idlers.init(int(threads))
	s.starting.Add(int(threads))
	s.unretired.Store(int64(threads))
	var helpers sync.WaitGroup
	for i := uint64(1); i < threads; i++ {
		helpers.Go(func() { s.runThread((places + threads - 1 - i) / threads) })
	}
	s.runThread((places + threads - 1) / threads)
	helpers.Wait()

	outcome := s.outcome
	outcome.Stopped = outcome.Stopped || s.abandoned.Load()
	slices.SortFunc(outcome.Deadlock, func(a, b engine.Pause) int { return a.First.Compare(b.First) })
	return outcome, s.err
}

// A thread runs some of the resident groups.
type thread struct {
	*scheduler
	idler
	host     Host
	started  time.Time
	reviewed review
	places   uint64 // how many resident groups it may have

	resident []*group // in the order in which they have started
	spare    []*group // whose runners have no group
	pauses   []engine.Pause

	turns    uint64 // that have ended in a pause
	finished uint64
	// fruitlessRounds counts how often each resident group has had a turn since one has finished.
	fruitlessRounds int
	allStarted      bool // it has found no group left to start
	stopped         bool // by the launch's Stop
	hasStarted      bool // see scheduler.starting
}

// A group is a resident work-group.
type group struct {
	runner engine.Runner
	pauses []engine.Pause // where its last turn has ended
}

func (s *scheduler) runThread(places uint64) {
	t := &thread{scheduler: s, started: time.Now(), places: places}
	err := fault.Catch(t.run)
	if err != nil {
		s.abandoned.Store(true)
	}
	t.awaitOthersStart()
	s.idlers.leave()

	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.err = cmp.Or(s.err, err)
	s.outcome.Time += time.Since(t.started) - t.waited
	s.outcome.Finished += t.finished
	s.outcome.Stopped = s.outcome.Stopped || t.stopped
	if s.abandoned.Load() {
		for _, g := range t.resident {
			s.outcome.Deadlock = append(s.outcome.Deadlock, g.pauses...)
		}
	}
}

// run does the thread's share of the work.
func (t *thread) run() error {
	t.host = t.work.NewHost()
	if err := t.runGroups(); err != nil {
		return err
	}
	if t.stopped {
		t.giveTurns() // in which each group only says where it stands
	}
	for _, g := range slices.Concat(t.resident, t.spare) {
		g.runner.Close()
	}
	t.work.Launch.Stop.Finished.Add(t.finished % finishedBatch)
	t.host.Commit()
	return nil
}

// runGroups returns when the thread has no more groups, or when the launch is stopped or abandoned.
func (t *thread) runGroups() error {
	for !t.stopped && !t.abandoned.Load() {
		t.takeVacantPlaces()
		progressed := t.giveTurns()
		for finished := t.finished; t.finished == finished && t.wantsAnotherGroup(); {
			progressed = true
			if err := t.startGroup(); err != nil {
				return err
			}
		}
		t.awaitOthersStart()
		switch {
		case progressed:
			t.idlers.noteProgress(&t.idler)
			if t.retires() {
				return nil
			}
		case t.canStartGroup():
		case len(t.resident) == 0:
			return nil
		case t.idlers.wait(&t.idler, t.work.Waiting.HostMayWrite):
			t.abandoned.Store(true)
		}
	}
	return nil
}

// awaitOthersStart waits, when it is first called, until all threads have called it.
func (t *thread) awaitOthersStart() {
	if !t.hasStarted {
		t.hasStarted = true
		t.starting.Done()
		t.starting.Wait()
	}
}

// giveTurns gives each resident group a turn, and reports whether any has made progress.
func (t *thread) giveTurns() (progressed bool) {
	t.fruitlessRounds++
	t.resident = slices.DeleteFunc(t.resident, func(g *group) bool {
		resident, idle := t.giveTurn(g)
		progressed = progressed || !idle
		return !resident
	})
	return progressed
}

// canStartGroup reports whether the thread has a free place, and there may be a group for it.
func (t *thread) canStartGroup() bool {
	hasDoneEnough := t.work.Waiting.OnlyFirst && t.finished > 0 && len(t.resident) == 0
	return uint64(len(t.resident)) < t.places && !t.allStarted && !t.stopped && !hasDoneEnough
}

// wantsAnotherGroup reports whether to start a group now. At first the thread fills all its places, so that races
// between groups show. Later it does so only if its groups wait for long, as each costs a turn while the others wait.
func (t *thread) wantsAnotherGroup() bool {
	early := t.turns < t.places && !t.work.Waiting.OnlyFirst
	return (len(t.resident) == 0 || early || t.fruitlessRounds >= shortWait) && t.canStartGroup()
}

// startGroup gives the next group its first turn, if one is left.
func (t *thread) startGroup() error {
	number := t.next.Add(1) - 1
	if number >= t.work.End {
		t.allStarted = true
		return nil
	}
	g, err := t.newGroup()
	if err != nil {
		return err
	}
	g.runner.Begin(number)
	if resident, _ := t.giveTurn(g); resident {
		t.resident = append(t.resident, g)
	}
	return nil
}

func (t *thread) newGroup() (*group, error) {
	if last := len(t.spare) - 1; last >= 0 {
		g := t.spare[last]
		t.spare = t.spare[:last]
		return g, nil
	}
	runner, err := t.work.Program.Start(t.work.Launch, t.host)
	return &group{runner: runner}, err
}

// giveTurn runs a group, and reports whether it is still resident, and whether the turn has changed nothing.
func (t *thread) giveTurn(g *group) (resident, idle bool) {
	waiting, size := t.work.Waiting, t.work.Launch.Grid.GroupSize()
	turn := engine.Turn{
		Patience:     min(t.turns/(patienceStep*t.places), engine.MaxPatience),
		IgnoreStalls: waiting.OutOfStep(g.pauses, size),
	}
	pauses, ok := g.runner.TakeTurn(turn, t.pauses[:0])
	t.pauses = g.pauses
	g.pauses = pauses
	if len(pauses) > 0 {
		t.turns++
		return true, waiting.Idle(t.pauses, pauses, size)
	}
	t.spare = append(t.spare, g)
	if !ok {
		t.stopped = true
		return false, false
	}
	t.finished++
	t.fruitlessRounds = 0
	if t.finished%finishedBatch == 0 {
		t.work.Launch.Stop.Finished.Add(finishedBatch)
	}
	return false, false
}
