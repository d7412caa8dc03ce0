package debug

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"sync/atomic"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/exec/job"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/replay"
)

// A launch is one in progress.
type launch struct {
	service *Service
	job     *job.Job
	replay  *replay.Replay
	program *program
	grid    *engine.Grid
	// The launch is counted among those of the process, and for the user among those of its kernel.
	number, ordinal int

	// The groups before next have run. If there is a group, it is that one.
	next, total uint64
	group       *group
	spare       *group // whose stepper can serve again
	// scripts say how to repeat the groups that the user has seen.
	scripts map[uint64]*script
	edited  uint64 // no later group has an assignment
	// serial keeps sprints on one thread, so that atomic operations come in the same order each time.
	serial bool
	stride uint64 // the groups of the next sprint

	traps traps
	// goal takes the place of the configuration on the way to a work-item.
	goal     *configuration
	forecast forecast
	// eager says that the next group will probably stop, so that it needs no probing.
	eager bool
	// calm is the time before which the group does not obey an interrupt.
	calm uint64
	// timedOut says that --timeout has made the interrupt.
	timedOut atomic.Bool

	verdicts  map[check.Bug]*verdict // nil for the echo of another bug
	stoppedAt map[finding.Site]moment

	// The rest is about the present stop.
	focus      int
	halted     *halt
	references []reference
}

// A moment is a time in a launch.
type moment struct{ group, clock uint64 }

// A halt is a reason to stop.
type halt struct {
	reason api.Reason
	item   int
	at     *ir.Pos // where the work-item is to be shown, if that is not simply where it stands

	ids     []int
	access  *api.Access
	finding *api.Finding
	notes   []string
}

// never is a time that no group reaches.
const never = math.MaxUint64

func newLaunch(s *Service, j *job.Job, replay *replay.Replay, p *program) *launch {
	return &launch{
		service: s, job: j, replay: replay, program: p, number: s.launches, ordinal: s.counts[j.Kernel.Name],
		grid: &j.Grid, total: j.Grid.GroupCount(), eager: true,
		scripts: map[uint64]*script{}, verdicts: map[check.Bug]*verdict{}, stoppedAt: map[finding.Site]moment{},
	}
}

func (l *launch) isCutShort() bool {
	return l.job.Stop.Requested() || l.service.isClosed()
}

func (l *launch) hostStack() finding.Stack { return stackOf(l.job.Call) }

func linear(id, box [3]uint64) uint64 { return id[0] + box[0]*(id[1]+box[1]*id[2]) }

// find returns the work-item with a global id.
func (l *launch) find(id api.ID) (engine.Item, error) {
	var group, local [3]uint64
	for d := range id {
		inRange := id[d] - l.grid.Offset[d]
		if inRange >= l.grid.Global[d] {
			return engine.Item{}, fmt.Errorf("there is no such work-item: get_global_id(%d) goes from %d to %d in this launch",
				d, l.grid.Offset[d], l.grid.Offset[d]+l.grid.Global[d]-1)
		}
		group[d], local[d] = inRange/l.grid.Local[d], inRange%l.grid.Local[d]
	}
	return engine.Item{Group: linear(group, l.grid.Groups()), Local: linear(local, l.grid.Local)}, nil
}

func (l *launch) has(id api.ID) bool {
	_, err := l.find(id)
	return err == nil
}

// enter starts to step through a group.
func (l *launch) enter(number uint64) (err error) {
	if l.spare == nil {
		if l.spare, err = newGroup(l); err != nil {
			return err
		}
	}
	l.group = l.spare
	l.group.begin(number, cmp.Or(l.scripts[number], &script{}))
	return nil
}

// leave commits a group that has ended.
func (l *launch) leave() {
	if l.serial {
		l.scripts[l.next] = l.group.script
	}
	l.group.stepper.Commit()
	l.group, l.next = nil, l.next+1
}

// drop leaves a group as if it had never been entered.
func (l *launch) drop() {
	l.group.stepper.Discard()
	l.group = nil
}

// restart goes back to before the first group.
func (l *launch) restart() {
	l.replay.Restart()
	l.next, l.group, l.spare, l.references = 0, nil, nil, nil
}

// reach goes to the start of a group, through groups that are known to end. It returns those that a probe notices.
func (l *launch) reach(number uint64, probe *replay.Probe) (probed []uint64, err error) {
	if l.group != nil || l.next > number {
		l.restart()
	}
	for l.next < number {
		end := number
		for scripted := range l.scripts {
			if scripted >= l.next {
				end = min(end, scripted)
			}
		}
		var found []uint64
		if end > l.next {
			found, err = l.sprint(end, probe, endless)
		} else {
			found, err = []uint64{end}, l.repeat(listening{}, nil)
		}
		if probed = append(probed, found...); err != nil {
			return nil, err
		}
	}
	return probed, nil
}

// repeat runs the whole of the next group as it ran before.
func (l *launch) repeat(to listening, visit func(*event)) error {
	if err := l.enter(l.next); err != nil {
		return err
	}
	l.group.play(never, to, visit)
	l.leave()
	return nil
}

// travel goes to a moment that has been, and tells what happens in its group on the way.
func (l *launch) travel(m moment, to listening, visit func(*event)) error {
	var own *script
	if l.group != nil && l.group.number == m.group {
		if own = l.group.script; l.group.stepper.Undo() {
			l.group = nil
		}
	}
	if _, err := l.reach(m.group, nil); err != nil {
		return err
	}
	if err := l.enter(m.group); err != nil {
		return err
	}
	if own != nil {
		l.group.script = own
	}
	l.group.play(m.clock, to, visit)
	return nil
}

func (l *launch) now() moment { return moment{l.group.number, l.group.stepper.Clock()} }

// settle makes a halt the present: whatever came after it is forgotten.
func (l *launch) settle(h *halt) {
	now := l.now()
	l.forgetScriptsFrom(now.group + 1)
	maps.DeleteFunc(l.stoppedAt, func(_ finding.Site, m moment) bool {
		return m.group > now.group || m.group == now.group && m.clock > now.clock
	})
	if l.group.script.cut(now.clock) || l.edited > now.group {
		l.forgetFuture()
	}
	if l.timedOut.Swap(false) {
		h.notes = append(h.notes, "the launch has run for longer than --timeout allows")
	}
	l.scripts[now.group] = l.group.script
	l.focus, l.halted, l.references, l.eager, l.calm = h.item, h, nil, true, 0
}

func (l *launch) forgetScriptsFrom(first uint64) {
	maps.DeleteFunc(l.scripts, func(group uint64, _ *script) bool { return group >= first })
}

// forgetFuture is called when an assignment is made or undone. The caller holds the mutex.
func (l *launch) forgetFuture() {
	l.forecast, l.edited = forecast{}, l.group.number
	clear(l.verdicts)
	l.service.unreported = nil
	l.noteFindings()
}

func (l *launch) describe(h *halt) api.Stop {
	return api.Stop{
		Reason: h.reason, Group: engine.Coordinates(l.group.number, l.grid.Groups()), Item: l.workItem(l.focus),
		Launch: api.Launch{
			Kernel: l.program.kernel.Name, Number: l.ordinal, Dimensions: l.grid.Dimensions,
			Offset: l.grid.Offset, Global: l.grid.Global, Local: l.grid.Local,
		},
		IDs: h.ids, Access: h.access, Finding: h.finding, Notes: h.notes,
	}
}
