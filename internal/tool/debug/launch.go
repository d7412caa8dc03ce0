package debug

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"sync/atomic"
	"time"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/exec/job"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/replay"
)

// A launch is the debugger's state for one launch in progress. [Service] says which goroutine may use it when.
type launch struct {
	service *Service
	job     *job.Job
	replay  *replay.Replay
	program *program
	grid    *engine.Grid
	number  int // counts the launches of the process
	ordinal int // counts the launches of this kernel, and is what the user sees

	// Of the total number of groups, those before next have run.
	next, total uint64
	group       *group // the group next while it is being interpreted, and otherwise nil
	spare       *group // kept between groups, because its stepper takes time to make
	// histories say how to repeat the groups that the user has seen, by the group's number.
	histories       map[uint64]*history
	lastEditedGroup uint64 // the user has assigned to nothing in any later group
	// serial keeps batches on one thread, so that atomic operations come in the same order each time.
	serial    bool
	batchSize uint64 // how many groups the next batch may have

	points boundPoints
	// focusTarget replaces the user's configuration while Focus runs to a work-item of another group.
	focusTarget *configuration
	probed      probeResults
	// expectsStop says that the next group will probably stop. That is so after a stop, and at the start of a launch
	// unless its kernel has lately run without one. That group may be interpreted at once, which saves a probe.
	expectsStop bool
	// interruptibleFrom is the clock before which the group ignores an interrupt; see recoverFromStuck.
	interruptibleFrom uint64
	// timedOut says that the interrupt came from --timeout. The timer of a batch sets it.
	timedOut atomic.Bool
	deadlock deadlockState
	notes    []string // for the launch's result

	// verdicts has the bugs whose outcome is known. The entry is nil for a bug that gets no finding of its own.
	verdicts  map[check.Bug]*verdict
	stoppedAt map[finding.Site]moment // when the launch stopped at each finding

	firstHits map[int]moment // when each point that counts once in a launch was hit, by its id

	output    strings.Builder // the messages of breakpoints that the front end has not got yet
	flushedAt time.Time

	// The remaining fields describe the present stop.
	focus      int // the work-item that steps, by its number in the group
	cause      *stopCause
	references []reference // api.Ref n stands for references[n-1]
}

// A stopCause says why a launch stops, and in which work-item of the group. It becomes an api.Stop.
type stopCause struct {
	reason api.Reason
	item   int
	at     *ir.Pos // where the work-item is to be shown, if that is not simply where it stands

	ids     []int
	access  *api.Access
	finding *api.Finding
	notes   []string
}

func newLaunch(s *Service, j *job.Job, replay *replay.Replay, p *program) *launch {
	const quietLaunches = 4
	sinceStop := s.counts[j.Kernel.Name] - s.stoppedIn[j.Kernel.Name]
	return &launch{
		service: s, job: j, replay: replay, program: p, number: s.launches, ordinal: s.counts[j.Kernel.Name],
		grid: &j.Grid, total: j.Grid.GroupCount(), expectsStop: sinceStop <= quietLaunches,
		histories: map[uint64]*history{}, verdicts: map[check.Bug]*verdict{}, stoppedAt: map[finding.Site]moment{},
		firstHits: map[int]moment{}, flushedAt: time.Now(),
	}
}

// isCancelled reports whether the launch is to end early. Any goroutine may call it.
func (l *launch) isCancelled() bool {
	return l.job.Stop.Requested() || l.service.isClosed()
}

func (l *launch) hostStack() finding.Stack { return stackOf(l.job.Call) }

// linear returns the number of a point in a box, in which the first dimension varies fastest.
func linear(id, box [3]uint64) uint64 { return id[0] + box[0]*(id[1]+box[1]*id[2]) }

// find returns the work-item with a global id.
func (l *launch) find(id api.ID) (engine.Item, error) {
	var group, local [3]uint64
	for d := range id {
		inRange := id[d] - l.grid.Offset[d]
		if inRange >= l.grid.Global[d] {
			return engine.Item{}, fmt.Errorf(
				"there is no such work-item: get_global_id(%d) goes from %d to %d in this launch",
				d, l.grid.Offset[d], l.grid.Offset[d]+l.grid.Global[d]-1)
		}
		group[d] = inRange / l.grid.Local[d]
		local[d] = inRange % l.grid.Local[d]
	}
	return engine.Item{Group: linear(group, l.grid.Groups()), Local: linear(local, l.grid.Local)}, nil
}

func (l *launch) has(id api.ID) bool {
	_, err := l.find(id)
	return err == nil
}

// enter makes a group the one that is interpreted, at its start and with its history if it has one.
func (l *launch) enter(number uint64) (err error) {
	if l.spare == nil {
		if l.spare, err = newGroup(l); err != nil {
			return err
		}
	}
	l.group = l.spare
	l.group.begin(number, cmp.Or(l.histories[number], &history{}))
	return nil
}

// leave makes what the interpreted group has done a part of the launch. The group must have ended.
func (l *launch) leave() {
	if l.serial {
		l.histories[l.next] = l.group.history
	}
	l.group.stepper.Commit()
	l.group = nil
	l.next++
}

// drop leaves a group that has been entered but has not run.
func (l *launch) drop() {
	l.group.stepper.Discard()
	l.group = nil
}

// recordStop makes the current moment the present. If the user has gone back to it, the steps, assignments and stops
// at findings that came after it are forgotten.
func (l *launch) recordStop(cause *stopCause) {
	now := l.now()
	l.forgetHistoriesFrom(now.group + 1)
	maps.DeleteFunc(l.stoppedAt, func(_ finding.Site, m moment) bool { return m.isAfter(now) })
	for id, first := range l.firstHits {
		if first.isAfter(now) {
			delete(l.firstHits, id)
			l.probed = probeResults{} // it was made without this point
		}
	}
	undidEdit := l.group.history.cut(now.clock)
	if undidEdit || l.lastEditedGroup > now.group {
		l.forgetPredictions()
	}
	if l.timedOut.Swap(false) {
		cause.notes = append(cause.notes, "the launch has run for longer than --timeout allows")
	}
	l.histories[now.group] = l.group.history
	l.focus = cause.item
	l.cause = cause
	l.references = nil
	l.expectsStop = true
	l.interruptibleFrom = 0
}

func (l *launch) forgetHistoriesFrom(first uint64) {
	maps.DeleteFunc(l.histories, func(group uint64, _ *history) bool { return group >= first })
}

// forgetPredictions drops what probes and checks have shown of the rest of the launch. That may be wrong once the user
// has made an assignment, or has gone back to before one. The caller holds the mutex.
func (l *launch) forgetPredictions() {
	l.probed = probeResults{}
	l.lastEditedGroup = l.group.number
	clear(l.verdicts)
	l.service.unreported = nil
	l.saveUnreported()
}

func (l *launch) describe(cause *stopCause) api.Stop {
	return api.Stop{
		Reason: cause.reason, Group: engine.Coordinates(l.group.number, l.grid.Groups()), Item: l.workItem(l.focus),
		Launch: api.Launch{
			Kernel: l.program.kernel.Name, Number: l.ordinal, Dimensions: l.grid.Dimensions,
			Offset: l.grid.Offset, Global: l.grid.Global, Local: l.grid.Local,
		},
		IDs: cause.ids, Access: cause.access, Finding: cause.finding, Notes: cause.notes,
	}
}
