package interp

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// An Observer follows a Stepper, one work-item at a time. Work-items go by their numbers in the group.
type Observer interface {
	engine.Host
	// Mark delivers an ir.Mark. The arguments are valid only during the call.
	Mark(mark *ir.Value, item int, args []uint64)
	// Recall gives the result of an ir.Recall.
	Recall(recall *ir.Value, item int, value uint64) uint64
	// Access comes just before a Read, Write or Update of memory that is not private.
	Access(access *ir.Value, item int, object uint32, offset uint64)
}

// Everyone stands for no work-item in particular.
const Everyone = -1

// A Stepper runs one group, and can pause between any two things that its observer hears.
//
// Its clock counts the instructions that work-items have executed. The same calls of Run therefore lead
// to the same state at the same time, wherever they were paused.
type Stepper struct {
	*runner
	observer Observer
	// inLockstep says that the work-items of a wavefront cannot run apart, as they exchange values.
	inLockstep bool

	fronts  []*front
	current int // the fronts before it cannot run
	clock   uint64
	checked bool // the barrier at which all wait
	paused  bool
}

// A front is a wavefront whose lanes may stand at any instruction.
type front struct {
	*wavefront
	stands []stand // the earliest place last
}

// A stand is the lanes that are about to execute one instruction.
type stand struct {
	cohort
	index int // in the block's code, whose length stands for its last instruction
}

func (s *stand) next() *instruction {
	if s.index == len(s.block.code) {
		return &s.block.last
	}
	return &s.block.code[s.index]
}

// NewStepper prepares to step through groups of a launch. Begin chooses the first.
func NewStepper(f *ir.Function, width int, launch *engine.Launch, observer Observer) (*Stepper, error) {
	p, err := Compile(f, width)
	if err != nil {
		return nil, err
	}
	started, err := p.Start(launch, observer)
	if err != nil {
		return nil, err
	}
	s := &Stepper{runner: started.(*runner), observer: observer, inLockstep: f.SeesWavefronts()}
	for first := 0; first < len(s.localIDs); first += width {
		s.fronts = append(s.fronts, &front{wavefront: newWavefront(s.runner)})
	}
	return s, nil
}

// Begin starts a group anew, and brings each of its work-items up to its first statement. The time is then 0.
func (s *Stepper) Begin(group uint64) {
	s.group, s.groupID = group, engine.Coordinates(group, s.grid.Groups())
	clear(s.local)
	for i, f := range s.fronts {
		f.start(i*s.width, min(s.width, len(s.localIDs)-i*s.width))
		f.stands = f.stands[:0]
		f.gather()
		for at := len(f.stands) - 1; at >= 0; at-- {
			if !f.stands[at].next().value.IsStatement() {
				s.execute(f, at, f.stands[at].lanes, ^uint64(0))
				at = len(f.stands)
			}
		}
	}
	s.current, s.clock, s.checked = 0, 0, false
}

// Clock returns the time.
func (s *Stepper) Clock() uint64 { return s.clock }

// Pause makes Run return as soon as the work-item that the observer is hearing of has finished its instruction.
func (s *Stepper) Pause() { s.paused = true }

// Run goes on up to a time or a pause, and returns false if the group or the favoured work-item ends first. It may
// overshoot a time at which it has not paused before. Work-items run in the order of any other run, unless one is
// favoured: that runs alone while it can.
func (s *Stepper) Run(favoured int, until uint64) bool {
	for s.paused = false; !s.paused && s.clock < until; {
		if favoured != Everyone {
			if _, next, _ := s.Where(favoured); next == nil {
				return false
			}
		}
		if f, at, lanes := s.choose(favoured); f != nil {
			s.execute(f, at, lanes, until)
		} else if !s.cross() {
			return false
		}
	}
	return true
}

func (s *Stepper) choose(favoured int) (f *front, at int, lanes mask) {
	if favoured != Everyone {
		f, lane := s.frontOf(favoured)
		switch at := f.standOf(lane); {
		case at >= 0 && s.inLockstep:
			return f, len(f.stands) - 1, f.stands[len(f.stands)-1].lanes
		case at >= 0:
			return f, at, 1 << lane
		}
	}
	for ; s.current < len(s.fronts); s.current++ {
		if f := s.fronts[s.current]; len(f.stands) > 0 {
			return f, len(f.stands) - 1, f.stands[len(f.stands)-1].lanes
		}
	}
	return nil, 0, 0
}

// cross takes one of the two steps across a barrier, and returns false if nobody waits at one.
func (s *Stepper) cross() bool {
	s.live = s.live[:0]
	for _, f := range s.fronts {
		if len(f.waiting) > 0 {
			s.live = append(s.live, f.wavefront)
		}
	}
	if len(s.live) == 0 {
		return false
	}
	s.clock++
	if s.checked = !s.checked; s.checked {
		s.checkBarrier()
		return true
	}
	for _, f := range s.fronts {
		f.release()
		f.gather()
	}
	s.current = 0
	return true
}

// execute runs one instruction in some lanes of a stand, or in the first few of them.
func (s *Stepper) execute(f *front, at int, lanes mask, until uint64) {
	from := f.stands[at]
	switch in := from.next(); {
	case in.execute == nil:
		f.leave(from.block, lanes)
		s.clock += uint64(lanes.count())
	case s.isObserved(in.value):
		lanes = s.observe(f, in, lanes, until)
	default:
		in.execute(f.wavefront, in, lanes)
		s.clock += uint64(lanes.count())
	}
	if f.stands[at].lanes &^= lanes; f.stands[at].lanes == 0 {
		f.stands = slices.Delete(f.stands, at, at+1)
	}
	if from.index < len(from.block.code) {
		f.place(stand{cohort{from.block, lanes}, from.index + 1})
	}
	f.gather()
}

func (s *Stepper) isObserved(v *ir.Value) bool {
	return v.Op == ir.Mark || v.Op == ir.Recall || v.Op == ir.Notify || v.Op.IsAccess()
}

// observe executes an instruction lane by lane, and returns the lanes that it got to.
func (s *Stepper) observe(f *front, in *instruction, lanes mask, until uint64) (done mask) {
	for lane := range lanes.all {
		switch item := f.first + lane; in.value.Op {
		case ir.Mark:
			s.noticeArgs = s.noticeArgs[:0]
			for _, arg := range in.args {
				s.noticeArgs = append(s.noticeArgs, f.vector(arg)[lane])
			}
			s.observer.Mark(in.value, item, s.noticeArgs)
		case ir.Recall:
			f.vector(in.result)[lane] = s.observer.Recall(in.value, item, f.vector(in.args[0])[lane])
		case ir.Notify:
			f.notify(in, 1<<lane)
		default:
			object := f.vector(in.args[0])[lane]
			if f.vector(in.args[2])[lane] != 0 && (object >= uint64(len(s.objects)) || s.objects[object].Space != ir.Private) {
				s.observer.Access(in.value, item, uint32(object), f.vector(in.args[1])[lane])
			}
			in.execute(f.wavefront, in, 1<<lane)
		}
		done |= 1 << lane
		if s.clock++; s.paused || s.clock >= until {
			break
		}
	}
	return done
}

// gather makes stands of the lanes that have come to the start of a block.
func (f *front) gather() {
	for _, c := range f.ready {
		f.place(stand{cohort: c})
	}
	f.ready = f.ready[:0]
}

func (f *front) place(s stand) {
	at, found := slices.BinarySearchFunc(f.stands, s, func(a, b stand) int {
		return cmp.Or(b.block.rank-a.block.rank, b.index-a.index)
	})
	if found {
		f.stands[at].lanes |= s.lanes
	} else {
		f.stands = slices.Insert(f.stands, at, s)
	}
}

func (f *front) standOf(lane int) int {
	return slices.IndexFunc(f.stands, func(s stand) bool { return s.lanes.has(lane) })
}

func (s *Stepper) frontOf(item int) (f *front, lane int) {
	return s.fronts[item/s.width], item % s.width
}

// Where returns the instruction that a work-item executes next, or nil if it has ended, and the one before it in its
// block, if any. If it is waiting, the next is its barrier.
func (s *Stepper) Where(item int) (previous, next *ir.Value, waiting bool) {
	f, lane := s.frontOf(item)
	if at := f.standOf(lane); at >= 0 {
		stand := &f.stands[at]
		if stand.index > 0 {
			previous = stand.block.code[stand.index-1].value
		}
		return previous, stand.next().value, false
	}
	for _, c := range f.waiting {
		if c.lanes.has(lane) {
			return nil, c.block.last.value, true
		}
	}
	return nil, nil, false
}

// Memory returns the bytes of an object as a work-item sees them.
func (s *Stepper) Memory(item int, object uint32) []byte {
	f, lane := s.frontOf(item)
	region := f.region(uint64(object))
	return region.of(lane)
}
