package jit

import (
	"slices"

	"clinic/internal/compiler/llvm"
)

// A vector that resumes jumps into the middle of its region, past the instructions that computed its values. So each
// value that may be used after such a jump is stored where it is computed, and loaded where it is used. This is done
// on the finished LLVM code, which shows exactly which values those are: the emitter computes many of them on demand.

// A saver has the state of saveAcrossPauses.
type saver struct {
	*emitter
	blocks     []llvm.Block // the region's
	successors [][]int      // by the index of a block, as are the next two
	resumed    []int
	// bypassed has, for a block, those that a resumed vector can reach without passing it. It is filled on demand.
	bypassed [][]bool

	index   map[llvm.Block]int
	defined map[llvm.Value]int // the block of each instruction
	places  map[llvm.Value]perVector
	loaded  map[valueInBlock]llvm.Value
}

type valueInBlock struct {
	value llvm.Value
	block int
}

// saveAcrossPauses repairs the blocks from start up to after, given those at which a vector may resume.
func (e *emitter) saveAcrossPauses(start, after llvm.Block, resumed []llvm.Block) {
	if len(resumed) == 0 {
		return
	}
	s := &saver{
		emitter: e,
		index:   map[llvm.Block]int{},
		defined: map[llvm.Value]int{},
		places:  map[llvm.Value]perVector{},
		loaded:  map[valueInBlock]llvm.Value{},
	}
	for _, b := range resumed {
		s.resumed = append(s.resumed, s.indexOf(b))
	}
	s.indexOf(start)
	var instructions []llvm.Value
	for len(s.successors) < len(s.blocks) { // indexOf appends the blocks that it finds
		i := len(s.successors)
		for instruction := range s.blocks[i].Instructions() {
			s.defined[instruction] = i
			instructions = append(instructions, instruction)
		}
		s.successors = append(s.successors, nil)
		for _, next := range s.blocks[i].Last().Successors() {
			if next != after {
				s.successors[i] = append(s.successors[i], s.indexOf(next))
			}
		}
	}
	s.bypassed = make([][]bool, len(s.blocks))
	for _, user := range instructions {
		s.repairOperands(user)
	}
}

func (s *saver) indexOf(b llvm.Block) int {
	if _, known := s.index[b]; !known {
		s.index[b] = len(s.blocks)
		s.blocks = append(s.blocks, b)
	}
	return s.index[b]
}

// repairOperands replaces by loads those operands of an instruction that a resumed vector may not have computed.
func (s *saver) repairOperands(user llvm.Value) {
	for i := range user.OperandCount() {
		operand := user.Operand(i)
		home, inRegion := s.defined[operand]
		at, reached := s.defined[user], true
		if user.Operation() == llvm.OpPhi {
			at, reached = s.index[user.IncomingBlock(i)]
		}
		if inRegion && reached && at != home && s.bypasses(home)[at] {
			user.SetOperand(i, s.load(operand, at))
		}
	}
}

// bypasses returns s.bypassed[home].
func (s *saver) bypasses(home int) []bool {
	if s.bypassed[home] != nil {
		return s.bypassed[home]
	}
	reached := make([]bool, len(s.blocks))
	for work := slices.Clone(s.resumed); len(work) > 0; work = work[1:] {
		if b := work[0]; b != home && !reached[b] {
			reached[b] = true
			work = append(work, s.successors[b]...)
		}
	}
	s.bypassed[home] = reached
	return reached
}

// load returns a value as loaded at the start of a block.
func (s *saver) load(v llvm.Value, block int) llvm.Value {
	key := valueInBlock{v, block}
	if s.loaded[key].IsNil() {
		place := s.placeOf(v)
		s.moveBefore(s.blocks[block].First())
		s.loaded[key] = s.Load(v.Type(), s.ofCurrentVector(place))
	}
	return s.loaded[key]
}

// placeOf returns where a value is saved. At the first call it reserves that place, and emits the store.
func (s *saver) placeOf(v llvm.Value) perVector {
	place, known := s.places[v]
	if !known {
		place.stride = s.module.Layout().Size(v.Type())
		place.start = s.plan.scratch.reserve(place.stride * s.plan.Layout.Vectors())
		s.places[v] = place
		s.moveBefore(v.Next())
		s.Store(s.ofCurrentVector(place), v)
	}
	return place
}

// moveBefore puts the builder before an instruction or, if that is a phi, after the last phi of its block.
func (s *saver) moveBefore(instruction llvm.Value) {
	for instruction.Operation() == llvm.OpPhi {
		instruction = instruction.Next()
	}
	s.MoveBefore(instruction)
}
