package jit

import (
	"fmt"
	"sync"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/cache"
	"clinic/internal/core/fault"
	"clinic/internal/exec/jit/simd"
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
	main *code
	// single compiles, once, the code for groups that are left over where main has several in a vector.
	single  func() (*code, error)
	runners sync.Pool

	mutex  sync.Mutex // guards linked
	linked []*llvm.Code
}

// Compile makes a kernel in object form ready to run. The kernel should have been simplified. Compile changes f,
// which must not be used afterwards. The error holds a fault.LimitError if the kernel is too much for the JIT.
func Compile(f *ir.Function, options Options) (*Program, error) {
	if options.Target == (llvm.Target{}) {
		options.Target = llvm.Host()
	}
	prepare(f, &options)
	p := &Program{}
	layout := chooseLayout(f, options)
	if layout.Groups > 1 {
		spare := f.Clone()
		alone := options
		alone.MaxGroups = 1
		p.single = sync.OnceValues(func() (*code, error) {
			alone.Unoptimised = p.main.unoptimised
			return p.compile(spare, chooseLayout(spare, alone), alone)
		})
	}
	var err error
	p.main, err = p.compile(f, layout, options)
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

// compile calls generate on a stack that is large enough for LLVM.
func (p *Program) compile(f *ir.Function, layout simd.Layout, options Options) (result *code, err error) {
	err = onLargeStack(func() (err error) {
		result, err = p.generate(f, layout, options)
		return err
	})
	return result, err
}

// generate plans a prepared kernel, emits it, and loads its machine code.
func (p *Program) generate(f *ir.Function, layout simd.Layout, options Options) (*code, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module := context.NewModule()
	function, result := emit(context, module, newPlan(f, layout, options), options)

	// The key needs no version of this package, as any change in what it emits changes the bitcode.
	target := options.Target
	bitcode := module.Bitcode()
	key := cache.NewKey("measured machine code",
		llvm.Version, target.Triple, target.CPU, target.Features, passes, string(bitcode))
	symbol := "kernel_" + string(key)
	listener := llvm.Nobody
	if options.Lines != nil {
		symbol = fmt.Sprintf("%s.%.16s", options.Lines.Kernel.Function, key)
		listener = options.Lines.Listener
	}
	function.Rename(symbol)
	made, err := machineCode(module, key, len(bitcode), &options)
	if err != nil {
		return nil, fmt.Errorf("generating code for '%s': %w", f.Name, err)
	}
	linked, err := llvm.Link(made.file, symbol, listener)
	if err != nil {
		return nil, fault.LimitError(fmt.Sprintf("its code cannot be loaded: %v", err))
	}
	if linked.Stack > maxStack() {
		linked.Release()
		return nil, fault.LimitError(fmt.Sprintf("its code needs more than %d KiB of stack", maxStack()>>10))
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.linked = append(p.linked, linked)
	result.entry = linked.Entry
	result.stack = linked.Stack
	result.unoptimised = made.unoptimised
	return result, nil
}
