// Package code stands in for a vendor's compiler. It optimises a kernel as those do, and says which instructions
// a GPU would issue for it. The result is no machine's real code, but has about its size and its dependences.
//
// [Compile] works in three stages. It optimises the kernel (optimise.go, loops.go). It gives each operation the cost
// of its instructions and cuts them into steps, each of which ends at an access, a branch or a barrier (select.go).
// Last, it makes a version of the kernel for the interpreter that has a probe at the end of each step (probed.go).
// A probe is a notice that tells the model which lanes came to the step, and with which address or condition.
package code

import (
	"clinic/internal/compiler/ir"
)

// Code is a kernel as the model of a GPU runs it.
type Code struct {
	Steps []Step
	// Probed is what the interpreter runs: the values that decide addresses and branches, and a probe for each step.
	// The probe of an access gives its object and its offset, and that of a branch its condition.
	Probed *ir.Function
	// Sites are the places of the instructions, one for each line and chain of calls. The first is the kernel's own.
	Sites []*ir.Pos

	// Values is a bound on the numbers in Instruction.Results and Instruction.Args.
	Values int
	// Registers is how many registers a work-item needs.
	Registers int
	// Decisive holds the objects whose contents may decide an address or a branch.
	Decisive map[*ir.Object]bool
	// Cooperates says that what a group does may depend on what others have done in the same launch.
	Cooperates bool
}

// A Step is a run of instructions that are issued one after another. The time of the last may depend on its addresses
// or its condition. That of the others depends only on the number of active lanes.
type Step struct {
	Instructions []Instruction
	Kind         Kind    // of the last
	Access       *Access // for Memory
	// Period says that a Branch is issued once in that many runs of the step. It is more than 1 in a loop that is
	// unrolled by a factor, and 0 if predicated instructions replace the branch.
	Period int
}

// Last returns the instruction that gives the step its kind.
func (s *Step) Last() *Instruction { return &s.Instructions[len(s.Instructions)-1] }

// A Kind says how a step ends.
type Kind uint8

// The kinds.
const (
	Plain Kind = iota
	Memory
	Branch
	Barrier
)

// An Instruction is an operation of the source, which may take any number of the hardware's, or none.
type Instruction struct {
	Name    string
	Site    int   // an index into Code.Sites
	Results []int // the numbers of the values that it computes
	Args    []int // and of those that it waits for
	Cost
}

// An Access is a load, store or atomic operation of each active lane.
type Access struct {
	Object *ir.Object // nil if only the running code knows
	Mode   ir.Mode
	Size   uint64
	// Ordered says that a load cannot start before the stores that precede it.
	Ordered bool
	// Uniform says that a compiler can see that all lanes have one address.
	Uniform bool
	// Increments says that an atomic operation adds 1.
	Increments bool
}

// Compile takes a kernel in object form whose built-in functions are still calls. It changes f, which the caller
// must not use again. Declared is the place of the kernel, and aliased says that its buffers may overlap.
func Compile(f *ir.Function, declared *ir.Pos, aliased bool) (*Code, error) {
	optimise(f)
	s := newSelector(f, declared)
	c := s.code
	c.Values = f.ValueCount()
	c.Registers = s.registers()
	s.selectAll()
	c.keepWhatProbesNeed(f, aliased)
	var err error
	c.Probed, err = runnable(f)
	return c, err
}
