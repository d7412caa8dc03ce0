// Package jit runs kernels as machine code, with one work-item in each lane of the host's vectors.
// Package simd plans that; this one emits the plan as LLVM IR, and runs what LLVM makes of it.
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

// Options say which launches a program is for.
type Options struct {
	// Local is the size of their groups.
	Local [3]uint64
	// MaxGroups is how many neighbouring groups may share a vector; see [GroupsToMerge].
	MaxGroups uint64
	// Extents says, by object, how many bytes of a local one they may access.
	Extents []uint64

	// SmallBuffers says that [HasSmallBuffers] holds for them.
	SmallBuffers bool

	// Wavefront is the device's, a power of two up to [MaxLanes]. A kernel that needs lockstep gets vectors of that size.
	Wavefront uint64

	// Unoptimised, unless empty, is why LLVM is not even to try to optimise the code.
	Unoptimised string
	// Lines may be nil.
	Lines *Lines
	// Describe keeps the text for Program.String.
	Describe bool
	// Target is the host if it is zero.
	Target llvm.Target
	// Lanes is the most lanes of a vector, a power of two up to [MaxLanes]. If it is 0, the JIT chooses.
	Lanes uint64
}

// MaxLanes is the widest vector.
const MaxLanes = 64

// GroupsToMerge returns the best Options.MaxGroups for a grid.
func GroupsToMerge(grid *engine.Grid) uint64 {
	if grid.Local[0] >= MaxLanes {
		return 1
	}
	across := grid.Groups()[0]
	if across >= 4*MaxLanes {
		return MaxLanes // the odd ones at the end of a row hardly matter
	}
	return min(across&-across, MaxLanes)
}

// A Program is the machine code of a kernel.
type Program struct {
	main *code
	// single has one group in a vector, for the groups that do not fill one of main.
	single  func() (*code, error)
	runners sync.Pool

	mutex  sync.Mutex
	linked []*llvm.Code
}

// code is one compiled function, and what its callers must know about it.
type code struct {
	entry       uintptr
	stack       uint64 // see llvm.Code
	unoptimised string // see object
	layout      simd.Layout
	// laneItems has each lane's work-item, counted from the first lane's.
	laneItems []engine.Item
	// vectorItems has the number in its group of each vector's first work-item.
	vectorItems []uint64
	scratch     scratchLayout
	sites       []site
	// barriers has the barrier that starts each region but the first.
	barriers    []*ir.Value
	scattered   bool
	description string
}

// Compile makes a kernel in object form ready to run, best one that is simplified. It spoils the function.
// The error holds a fault.LimitError if the kernel is too much for the JIT.
func Compile(f *ir.Function, options Options) (*Program, error) {
	if options.Target == (llvm.Target{}) {
		options.Target = llvm.Host()
	}
	prepare(f, &options)
	p, layout := &Program{}, chooseLayout(f, options)
	if layout.Groups > 1 {
		spare, alone := f.Clone(), options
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

// String returns the plan that the code follows, and how it makes each access, if the options asked for that.
func (p *Program) String() string { return p.main.description }

// Unoptimised returns why the code is, or "".
func (p *Program) Unoptimised() string { return p.main.unoptimised }

// Prepare compiles what else the groups of a grid need, from the given one on, so that no runner has to.
func (p *Program) Prepare(grid *engine.Grid, from uint64) (err error) {
	if step := p.Granularity(); grid.Groups()[0]%step != 0 || from%step != 0 {
		_, err = p.single()
	}
	return err
}

// onLargeStack leaves the calling thread, which may be one of the host's with a small stack.
func onLargeStack(work func() error) error {
	done := make(chan error)
	go func() { done <- fault.Catch(work) }()
	return <-done
}

func (p *Program) compile(f *ir.Function, layout simd.Layout, options Options) (result *code, err error) {
	err = onLargeStack(func() (err error) {
		result, err = p.generate(f, layout, options)
		return err
	})
	return result, err
}

func (p *Program) generate(f *ir.Function, layout simd.Layout, options Options) (*code, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module := context.NewModule()
	function, result := emit(context, module, simd.NewPlan(f, layout), options)

	// The module says all that the code depends on, this package's own version included.
	target, bitcode := options.Target, module.Bitcode()
	key := cache.NewKey("measured machine code", llvm.Version, target.Triple, target.CPU, target.Features, passes, string(bitcode))
	symbol, listener := "kernel_"+string(key), llvm.Nobody
	if options.Lines != nil {
		symbol, listener = fmt.Sprintf("%s.%.16s", options.Lines.Kernel.Function, key), options.Lines.Listener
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
	result.entry, result.stack, result.unoptimised = linked.Entry, linked.Stack, made.unoptimised
	return result, nil
}
