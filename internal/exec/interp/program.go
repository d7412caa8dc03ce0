// Package interp runs kernels by interpreting their IR. It is the reference for what the IR means,
// and needs no time to start.
//
// A kernel is first decoded into blocks of instructions on registers (decode.go, lifetimes.go). A runner then runs one
// group at a time (runner.go), and takes each of the group's wavefronts in turn up to the next barrier (turns.go).
//
// A wavefront executes one instruction at a time for a set of its lanes (wavefront.go, execute.go). Where a branch
// sends lanes different ways, it goes on with those whose next block comes first in [ir.CFG.Order]. The others thus
// wait where the paths join, whatever the shape of the control flow. See Diamos and others, "SIMD re-convergence at
// thread frontiers" (2011). Where the processor allows, most instructions run on its own vectors (steps.go).
//
// Tools have two more ways to run a kernel: a [Stepper] can pause anywhere, for the debugger, and [CompileProbed]
// shows whole wavefronts to the GPU model.
package interp

import (
	"fmt"
	"sync"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// MaxWidth is the greatest number of lanes in a wavefront.
const MaxWidth = 64

// A program is a decoded kernel.
type program struct {
	width     int // the number of lanes of a wavefront
	objects   []*ir.Object
	entry     *block
	registers int // how many a wavefront has
	constants map[register]uint64

	spare sync.Pool // of *runner
}

// A register holds a value for each lane of a wavefront.
type register int32

// A block is straight-line code: an ir.Block, or a part of one that a barrier or a Yield ends or follows.
type block struct {
	rank  int // the block's place in the order in which a wavefront prefers them
	code  []instruction
	steps []step      // one for each instruction of the code, and then one without a routine
	last  instruction // a terminator, a barrier or a Yield
	edges []edge
	pos   *ir.Pos // the first position in the source that the block has
}

// An instruction is a value of the IR, with the registers of its result and its arguments.
type instruction struct {
	value  *ir.Value
	result register
	args   []register

	execute func(*wavefront, *instruction, mask) // nil for a block's last
	// compute is the function of an arithmetic operation, or the way an Update changes memory.
	compute func(a, b, c uint64) uint64
}

// An edge leads to a block, and sets its phis on the way.
type edge struct {
	to    *block
	moves []move
	steps []step // the same moves, or nil
	back  bool   // whether it is the back edge of a loop
}

type move struct{ to, from register }

// Compile prepares a kernel in object form to run in wavefronts of the given width.
func Compile(f *ir.Function, width int) (engine.Program, error) {
	if width < 1 || width > MaxWidth {
		return nil, fmt.Errorf("a wavefront has 1 to %d lanes, not %d", MaxWidth, width)
	}
	if len(f.Blocks) == 0 {
		return nil, fmt.Errorf("%s has no body", f.Name)
	}
	for v := range f.Values {
		if !supported(v) {
			return nil, fmt.Errorf("%s: the interpreter cannot run %v", f.Name, v)
		}
	}
	p := &program{width: width, objects: f.Objects, constants: map[register]uint64{}}
	decode(f, p)
	return p, nil
}

func supported(v *ir.Value) bool {
	return v.Op == ir.Phi || suspends(v) || v.Op.IsTerminator() || executor(v.Op) != nil
}
