package jit

import (
	"slices"
	"sync"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/fault"
)

// Options say which launches a program is for, and how it is to be compiled.
type Options struct {
	// Local is the size of the groups.
	Local [3]uint64
	// MaxGroups is how many neighbouring groups may share a vector; see [GroupsToMerge].
	MaxGroups uint64
	// Extents has, at the index of each local object, how many of its bytes the launches may access.
	Extents []uint64
	// SmallBuffers says that [HasSmallBuffers] holds for the launches.
	SmallBuffers bool
	// Wavefront is the size of the device's wavefronts, a power of two up to [MaxLanes].
	// A kernel that needs lockstep gets vectors of that size.
	Wavefront uint64

	// Unoptimised, unless it is empty, asks for unoptimised code and gives the reason.
	Unoptimised string
	// Lines, unless it is nil, asks for line information.
	Lines *Lines
	// Describe keeps the text of the plan for [Program.String].
	Describe bool
	// Target is the processor to compile for. If it is zero, that is the one on which the program runs.
	Target llvm.Target
	// Lanes is the most lanes of a vector, a power of two up to [MaxLanes]. If it is 0, the JIT chooses.
	Lanes uint64
	// RunPass, unless it is nil, is called to run each pass.
	RunPass PassRunner
}

// MaxLanes is the number of lanes of the widest vector.
const MaxLanes = 64

// GroupsToMerge returns the best Options.MaxGroups for a grid. Groups that share a vector lie in one row of the
// grid, so their number should divide the row's length.
func GroupsToMerge(grid *engine.Grid) uint64 {
	if grid.Local[0] >= MaxLanes {
		return 1
	}
	perRow := grid.Groups()[0]
	if perRow >= 4*MaxLanes {
		return MaxLanes // the groups that are left over at the end of so long a row hardly matter
	}
	return min(perRow&-perRow, MaxLanes) // the greatest power of two that divides it
}

// A Program is the machine code of a kernel.
type Program struct {
	target llvm.Target
	main   *code
	// single compiles, once, the code for groups that are left over where main has several in a vector.
	single  func() (*code, error)
	runners sync.Pool

	mutex  sync.Mutex // guards linked, and the counting routines of each code
	linked []*llvm.Code
}

// Compile makes a kernel in object form ready to run. The kernel should have been simplified. Compile changes f,
// which must not be used afterwards. The error holds a fault.LimitError if the kernel is too much for the JIT.
func Compile(f *ir.Function, options Options) (*Program, error) {
	if options.Target == (llvm.Target{}) {
		options.Target = llvm.Host()
	}
	u := &unit{f: f, options: options}
	if err := u.run(slices.Concat(preparation, layingOut)); err != nil {
		return nil, err
	}
	p := &Program{target: options.Target}
	if u.layout.Groups > 1 {
		alone := unit{f: f.Clone(), options: u.options}
		alone.options.MaxGroups = 1
		p.single = sync.OnceValues(func() (*code, error) {
			alone.options.Unoptimised = p.main.unoptimised
			return p.generate(alone, slices.Concat(layingOut, generation))
		})
	}
	var err error
	p.main, err = p.generate(*u, generation)
	return p, err
}

// Granularity returns the number of groups that share a vector.
func (p *Program) Granularity() uint64 { return p.main.layout.Groups }

// Release frees the machine code. No runner may be in use.
func (p *Program) Release() {
	for _, linked := range p.linked {
		linked.Release()
	}
	p.linked = nil
}

// String returns the plan that the code follows, with the method of each access, if the options asked for that.
func (p *Program) String() string { return p.main.description }

// Unoptimised returns the reason why the code is not optimised, or "" if it is.
func (p *Program) Unoptimised() string { return p.main.unoptimised }

// Prepare compiles the code for single groups, if running a grid from the given group on will need it.
// Otherwise a runner would compile it, and a time limit would count that as the kernel's time.
func (p *Program) Prepare(grid *engine.Grid, from uint64) (err error) {
	if step := p.Granularity(); grid.Groups()[0]%step != 0 || from%step != 0 {
		_, err = p.single()
	}
	return err
}

// onLargeStack does some work on one of Go's threads. The caller's may be the host program's, with a small stack.
func onLargeStack(work func() error) error {
	done := make(chan error)
	go func() { done <- fault.Catch(work) }()
	return <-done
}

// generate runs the last passes on a prepared kernel, on a stack that is large enough for LLVM.
// It takes a copy of the unit, so that nothing keeps the plan alive afterwards.
func (p *Program) generate(u unit, passes []pass) (*code, error) {
	err := onLargeStack(func() error {
		u.context = llvm.NewContext()
		defer u.context.Dispose()
		u.module = u.context.NewModule()
		return u.run(passes)
	})
	if err != nil {
		return nil, err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.linked = append(p.linked, u.linked)
	return u.code, nil
}
