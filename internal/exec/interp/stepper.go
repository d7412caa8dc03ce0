package interp

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
)

// An Observer is told what a Stepper does, for one work-item at a time.
// A work-item is named by its number in the group.
type Observer interface {
	engine.Host
	// Mark delivers an ir.Mark. The arguments are valid only during the call.
	Mark(mark *ir.Value, item int, args []uint64)
	// Recall gives the result of an ir.Recall.
	Recall(recall *ir.Value, item int, value uint64) uint64
	// Access comes just before a Read, Write or Update.
	Access(access *ir.Value, item int, object uint32, offset uint64)
}

// Everyone stands for no work-item in particular.
const Everyone = -1

// A Stepper runs one group, and can pause between any two calls of its observer.
//
// Its clock counts the instructions that work-items have executed. The same calls of Run therefore lead
// to the same state at the same time, wherever they were paused.
type Stepper struct {
	*runner
	observer Observer
	// inLockstep says that the work-items of a wavefront cannot run apart, as they exchange values.
	inLockstep bool

	wavefronts []*steppedWavefront
	// current is the index of the first wavefront that may be able to run. Those before it rest, wait or have ended.
	current int
	clock   uint64
	// barrierChecked says that the first of the two steps across a barrier is done; see crossBarrier.
	barrierChecked bool
	paused         bool

	yields *opt.Yields // nil unless the kernel has an ir.Yield
	// These say where wavefronts have come to rest, in this turn and in the last.
	pauses, lastPauses []engine.Pause
	stuck              bool
}

// A steppedWavefront is a wavefront whose lanes may stand at any instruction, and not only between blocks.
type steppedWavefront struct {
	*wavefront
	// cursors has the lanes that can run. It is sorted so that those which are to run first come last.
	cursors []cursor
	// resting says that its turn is over.
	resting bool
}

// A cursor is the lanes that are about to execute one instruction.
type cursor struct {
	lanesAtBlock
	// index is that of the instruction in the block's code, or the code's length for the block's last instruction.
	index int
}

func (c *cursor) next() *instruction {
	if c.index == len(c.block.code) {
		return &c.block.last
	}
	return &c.block.code[c.index]
}

// NewStepper prepares to step through groups of a launch. Begin chooses the first.
func NewStepper(
	f *ir.Function, yields *opt.Yields, width int, launch *engine.Launch, observer Observer,
) (*Stepper, error) {
	p, err := Compile(f, width)
	if err != nil {
		return nil, err
	}
	started, err := p.Start(launch, observer)
	if err != nil {
		return nil, err
	}
	s := &Stepper{runner: started.(*runner), observer: observer, inLockstep: f.DependsOnWavefronts(), yields: yields}
	s.turn = engine.Turn{Patience: engine.MaxPatience}
	for first := 0; first < len(s.localIDs); first += width {
		s.wavefronts = append(s.wavefronts, &steppedWavefront{wavefront: newWavefront(s.runner)})
	}
	return s, nil
}

// Begin starts a group anew, and brings each of its work-items up to its first statement. The time is then 0.
func (s *Stepper) Begin(group uint64) {
	s.live = s.live[:0] // these are the stepper's own, and not for the runner to reuse
	s.runner.Begin(group)
	s.pauses = nil
	s.ForgetLastTurn()
	for i, w := range s.wavefronts {
		w.forgetMemories() // the launch may have been bound anew
		w.start(i*s.width, min(s.width, len(s.localIDs)-i*s.width))
		w.cursors = w.cursors[:0]
		w.resting = false
		w.takeReady()
		for at := len(w.cursors) - 1; at >= 0; at-- {
			if !w.cursors[at].next().value.IsStatement() {
				s.execute(w, at, w.cursors[at].lanes, ^uint64(0))
				at = len(w.cursors) // the cursors have changed, so the search starts again
			}
		}
	}
	s.current = 0
	s.clock = 0
	s.barrierChecked = false
}

// Clock returns the time.
func (s *Stepper) Clock() uint64 { return s.clock }

// Pause is for the observer to call. Run then returns as soon as the observed work-item has finished its instruction.
func (s *Stepper) Pause() { s.paused = true }

// Run goes on until the clock reaches a time or the observer pauses it. It returns false if the group or the
// favoured work-item ends first, or is [Stepper.Stuck]. It may overshoot a time at which it has not paused before.
//
// Work-items run in the same order as without a Stepper, unless one is favoured. That one runs alone while it can.
func (s *Stepper) Run(favoured int, until uint64) bool {
	s.paused = false
	s.stuck = false
	for !s.paused && s.clock < until {
		if favoured != Everyone {
			if _, next, _ := s.Where(favoured); next == nil {
				return false
			}
		}
		switch w, at, lanes := s.choose(favoured); {
		case w != nil:
			s.execute(w, at, lanes, until)
		case len(s.pauses) > 0:
			if !s.nextTurn() {
				return false
			}
		case !s.crossBarrier():
			return false
		}
	}
	return true
}

// choose returns the wavefront that is to run next, the index of its cursor, and the lanes.
// The wavefront is nil if no work-item can run.
func (s *Stepper) choose(favoured int) (w *steppedWavefront, at int, lanes mask) {
	if favoured != Everyone {
		w, lane := s.wavefrontOf(favoured)
		switch at := w.cursorOf(lane); {
		case w.resting:
		case at >= 0 && s.inLockstep:
			return w, len(w.cursors) - 1, w.cursors[len(w.cursors)-1].lanes
		case at >= 0:
			return w, at, 1 << lane
		}
	}
	for ; s.current < len(s.wavefronts); s.current++ {
		if w := s.wavefronts[s.current]; len(w.cursors) > 0 && !w.resting {
			return w, len(w.cursors) - 1, w.cursors[len(w.cursors)-1].lanes
		}
	}
	return nil, 0, 0
}

// crossBarrier takes one of the two steps across a barrier, and returns false if nobody waits at one. The first step
// checks that all work-items wait at the same barrier, and the second lets them go on. A pause can come in between.
func (s *Stepper) crossBarrier() bool {
	s.live = s.live[:0]
	for _, w := range s.wavefronts {
		if len(w.waiting) > 0 {
			s.live = append(s.live, w.wavefront)
		}
	}
	if len(s.live) == 0 {
		return false
	}
	s.clock++
	if !s.barrierChecked {
		s.barrierChecked = true
		s.checkBarrier()
		return true
	}
	s.barrierChecked = false
	for _, w := range s.wavefronts {
		w.release()
		w.takeReady()
	}
	s.current = 0
	return true
}

// execute runs one instruction in some lanes of a cursor. If a pause or the time comes first,
// it leaves out the rest of those lanes.
func (s *Stepper) execute(w *steppedWavefront, at int, lanes mask, until uint64) {
	from := w.cursors[at]
	switch in := from.next(); {
	case in.execute == nil:
		w.leave(from.block, lanes)
		s.endTurn(w)
		s.clock += uint64(lanes.count())
	case s.isObserved(in.value):
		lanes = s.observe(w, in, lanes, until)
	default:
		in.execute(w.wavefront, in, lanes)
		s.clock += uint64(lanes.count())
	}
	w.cursors[at].lanes &^= lanes
	if w.cursors[at].lanes == 0 {
		w.cursors = slices.Delete(w.cursors, at, at+1)
	}
	if from.index < len(from.block.code) {
		w.addCursor(cursor{lanesAtBlock{from.block, lanes}, from.index + 1})
	}
	w.takeReady()
}

func (s *Stepper) isObserved(v *ir.Value) bool {
	return v.Op == ir.Mark || v.Op == ir.Recall || v.Op == ir.Notify || v.Op.IsAccess() && v.Int&ir.Hidden == 0
}

// observe executes an instruction lane by lane, and tells the observer. It returns the lanes that it has done.
func (s *Stepper) observe(w *steppedWavefront, in *instruction, lanes mask, until uint64) (done mask) {
	for lane := range lanes.all {
		switch item := w.first + lane; in.value.Op {
		case ir.Mark:
			s.noticeArgs = s.noticeArgs[:0]
			for _, arg := range in.args {
				s.noticeArgs = append(s.noticeArgs, w.vector(arg)[lane])
			}
			s.observer.Mark(in.value, item, s.noticeArgs)
		case ir.Recall:
			w.vector(in.result)[lane] = s.observer.Recall(in.value, item, w.vector(in.args[0])[lane])
		case ir.Notify:
			w.notifyUncounted(in, lane)
		default:
			if enabled := w.vector(in.args[2])[lane] != 0; enabled {
				s.observer.Access(in.value, item, uint32(w.vector(in.args[0])[lane]), w.vector(in.args[1])[lane])
			}
			in.execute(w.wavefront, in, 1<<lane)
		}
		done |= 1 << lane
		s.clock++
		if s.paused || s.clock >= until {
			break
		}
	}
	return done
}

// takeReady gives cursors to the lanes that have come to the start of a block.
func (w *steppedWavefront) takeReady() {
	for _, c := range w.ready {
		w.addCursor(cursor{lanesAtBlock: c})
	}
	w.ready = w.ready[:0]
}

// addCursor inserts a cursor, or adds its lanes to the one that is at the same instruction.
func (w *steppedWavefront) addCursor(c cursor) {
	at, found := slices.BinarySearchFunc(w.cursors, c, func(a, b cursor) int {
		return cmp.Or(b.block.rank-a.block.rank, b.index-a.index)
	})
	if found {
		w.cursors[at].lanes |= c.lanes
	} else {
		w.cursors = slices.Insert(w.cursors, at, c)
	}
}

// cursorOf returns the index of a lane's cursor, or -1 if the lane waits at a barrier or has ended.
func (w *steppedWavefront) cursorOf(lane int) int {
	return slices.IndexFunc(w.cursors, func(c cursor) bool { return c.lanes.has(lane) })
}

func (s *Stepper) wavefrontOf(item int) (w *steppedWavefront, lane int) {
	return s.wavefronts[item/s.width], item % s.width
}

// Where returns the instruction that a work-item executes next, or nil if it has ended. It also returns the
// instruction before that in the same block, if there is one. For a work-item that waits, next is its barrier.
func (s *Stepper) Where(item int) (previous, next *ir.Value, waiting bool) {
	w, lane := s.wavefrontOf(item)
	if at := w.cursorOf(lane); at >= 0 {
		c := &w.cursors[at]
		if c.index > 0 {
			previous = c.block.code[c.index-1].value
		}
		return previous, c.next().value, false
	}
	for _, c := range w.waiting {
		if c.lanes.has(lane) {
			return nil, c.block.last.value, true
		}
	}
	return nil, nil, false
}

// Memory returns the bytes of an object as a work-item sees them.
func (s *Stepper) Memory(item int, object uint32) []byte {
	w, lane := s.wavefrontOf(item)
	memory := w.memoryOf(uint64(object))
	return memory.of(lane)
}
