package jit

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/compiler/opt"
	"clinic/internal/core/fault"
	"clinic/internal/exec/jit/simd"
)

// This file has the JIT's rows of the table of passes. They follow those in package pipeline, which runs them through
// Options.RunPass.

// A PassRunner does the work of a named pass, and returns its error. Afterwards it may ask for the pass's result, which
// is an *ir.Function or something that package fmt can print.
type PassRunner func(name string, work func() error, result func() any) error

type pass struct {
	name   string
	run    func(*unit) error
	result func(*unit) any
}

var (
	// preparation makes the optimisations that LLVM cannot make on vector code, and specialises the kernel.
	preparation = []pass{
		rewriting("hoist-reads", hoistReads),
		rewriting("reuse-reads", func(u *unit) { opt.ReuseReads(u.f) }),
		rewriting("share-tables", func(u *unit) { shareTables(u.f) }),
		rewriting("fix-group-size", func(u *unit) { fixGroupSize(u.f, &u.options) }),
		rewriting("expand-operations", func(u *unit) { expandMissingOperations(u.f, u.options.Target) }),
		rewriting("clear-private", func(u *unit) { clearPrivateObjects(u.f) }),
	}
	// The remaining passes run a second time if a launch needs code for single groups; see Program.single.
	layingOut = []pass{
		{"layout", (*unit).layOut, func(u *unit) any { return u.layout }},
	}
	generation = []pass{
		{"plan", (*unit).makePlan, func(u *unit) any { return u.plan }},
		{"emit", (*unit).emitModule, func(u *unit) any { return u.module }},
		{"llvm", (*unit).generateObject, (*unit).describeObject},
		{"link", (*unit).link, func(u *unit) any { return u.symbol }},
	}
)

// PassNames returns the names of the passes of Compile, in order.
func PassNames() (names []string) {
	for _, p := range slices.Concat(preparation, layingOut, generation) {
		names = append(names, p.name)
	}
	return names
}

// A unit is a kernel on its way to one function of machine code. The passes fill in its fields from top to bottom.
type unit struct {
	f       *ir.Function
	options Options
	layout  simd.Layout

	context llvm.Context
	module  llvm.Module

	plan     *plan
	function llvm.Value
	code     *code
	symbol   string
	object   object
	linked   *llvm.Code
}

func (u *unit) run(passes []pass) error {
	runPass := u.options.RunPass
	if runPass == nil {
		runPass = func(_ string, work func() error, _ func() any) error { return work() }
	}
	for _, p := range passes {
		if err := runPass(p.name, func() error { return p.run(u) }, func() any { return p.result(u) }); err != nil {
			return err
		}
	}
	return nil
}

// rewriting makes a pass of a function that changes the kernel and cannot fail.
func rewriting(name string, change func(*unit)) pass {
	run := func(u *unit) error {
		change(u)
		return nil
	}
	return pass{name, run, func(u *unit) any { return u.f }}
}

func hoistReads(u *unit) {
	u.f.NoObject()
	opt.HoistReads(u.f)
	opt.Simplify(u.f)
}

func (u *unit) layOut() error {
	u.layout = chooseLayout(u.f, u.options)
	return nil
}

func (u *unit) makePlan() error {
	u.plan = newPlan(u.f, u.layout, u.options)
	return nil
}

func (u *unit) emitModule() error {
	u.function, u.code = emit(u.context, u.module, u.plan, u.options)
	return nil
}

// generateObject has LLVM compile the module, unless the result is in the cache.
func (u *unit) generateObject() (err error) {
	key, size := keyOf(u.module, u.options.Target)
	u.symbol = "kernel_" + string(key)
	if lines := u.options.Lines; lines != nil {
		u.symbol = fmt.Sprintf("%s.%.16s", lines.Kernel.Function, key)
	}
	u.function.Rename(u.symbol)
	if u.object, err = machineCode(u.module, key, size, &u.options); err != nil {
		return fmt.Errorf("generating code for '%s': %w", u.f.Name, err)
	}
	return nil
}

func (u *unit) describeObject() any {
	return fmt.Sprintf("an object file of %d bytes", len(u.object.file.Encode()))
}

func (u *unit) link() (err error) {
	listener := llvm.Nobody
	if u.options.Lines != nil {
		listener = u.options.Lines.Listener
	}
	if u.linked, err = llvm.Link(u.object.file, u.symbol, listener); err != nil {
		return fault.LimitError(fmt.Sprintf("its code cannot be loaded: %v", err))
	}
	if u.linked.Stack > maxStack() {
		u.linked.Release()
		return fault.LimitError(fmt.Sprintf("its code needs more than %d KiB of stack", maxStack()>>10))
	}
	u.code.entry = u.linked.Entry
	u.code.stack = u.linked.Stack
	u.code.unoptimised = u.object.unoptimised
	return nil
}
