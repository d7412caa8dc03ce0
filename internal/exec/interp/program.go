// Package interp runs kernels by interpreting their IR. It is the reference for what the IR means,
// and needs no time to start.
//
// A wavefront executes one instruction at a time for a set of its lanes. Where lanes part, it goes on
// with those whose next block comes first in [ir.CFG.Order], so the others wait where the paths join,
// whatever the shape of the control flow (Diamos and others, "SIMD re-convergence at thread frontiers", 2011).
package interp

import (
	"fmt"
	"sync"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// MaxWidth is the greatest number of lanes in a wavefront.
const MaxWidth = 64

type program struct {
	width     int
	objects   []*ir.Object
	entry     *block
	registers int // how many a wavefront has
	constants map[register]uint64

	idle sync.Pool // of *runner
}

// A register holds a value for each lane of a wavefront.
type register int32

// A block is straight-line code: an ir.Block, or a part of one that a barrier ends or follows.
type block struct {
	rank  int
	code  []instruction
	last  instruction // a terminator or a barrier
	edges []edge
	pos   *ir.Pos // the first that the block has
}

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
	back  bool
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
	return v.Op == ir.Phi || v.Op == ir.Barrier || v.Op.IsTerminator() || executor(v.Op) != nil
}
