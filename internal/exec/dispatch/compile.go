package dispatch

import (
	"errors"
	"fmt"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/options"
	"clinic/internal/exec/interp"
	"clinic/internal/exec/jit"
	"clinic/internal/exec/pipeline"
)

// code is one variant of the kernel; see package variant.
type code struct {
	shape launchShape
	facts *prove.Facts
	used  map[*ir.Object]bool // the objects that it accesses
	f     *ir.Function        // without the checks that are proved; nothing may change it

	interpreter engine.Program // nil until it is needed
	payoff      payoff
	machine     *jit.Program // nil until it is compiled
	failed      bool         // some of its machine code cannot be made or loaded

	// perOperation is the nanoseconds that its last groups took for each operation of prove.Facts.Work, or 0.
	perOperation float64
}

// compileFailures remembers that the kernel was too much for the JIT, so that no other variant waits to find that out.
type compileFailures struct {
	unoptimised string // why LLVM cannot optimise the kernel, if that is so
	err         error  // why no machine code can be made or loaded, if that is so
	notes       []string
}

func (d *Dispatcher) newCode(shape launchShape, facts *prove.Facts) (_ *code, err error) {
	c := &code{shape: shape, facts: facts}
	for other := range d.variants.All { // only machine code depends on the shape
		if other.facts.Equals(facts) {
			c.f = other.f
			c.interpreter = other.interpreter
		}
	}
	if c.f == nil {
		if c.f, err = d.settings.Passes.Specialise(d.f, d.prover, facts, d.inserted); err != nil {
			return nil, err
		}
	}
	c.used = c.f.Accessed(ir.Read, ir.Write, ir.Update, ir.Locate)
	if d.settings.Engine == options.Auto {
		c.payoff.wasCompiled = d.archive.wasCompiled(shape, facts)
		c.payoff.price = priceOf(c.f.Size(), c.payoff.wasCompiled)
	}
	return c, nil
}

func (d *Dispatcher) interpreterFor(c *code) (engine.Program, error) {
	if c.interpreter != nil {
		return c.interpreter, nil
	}
	f, err := d.settings.Passes.ProvedForInterpreter(c.f)
	if err != nil {
		return nil, err
	}
	c.interpreter, err = interp.Compile(f, d.settings.WavefrontSize)
	return c.interpreter, err
}

// compile makes what machine code a variant still lacks for the groups of a grid from the given one on. If that cannot
// be made or loaded, the variant has failed and is left to the interpreter, unless the user has insisted on the JIT.
func (d *Dispatcher) compile(c *code, grid *engine.Grid, from uint64) error {
	err := fault.Catch(func() (err error) {
		if c.machine == nil {
			if c.machine, err = d.machineCode(c); err != nil {
				return err
			}
		}
		return c.machine.Prepare(grid, from)
	})
	c.failed = err != nil
	if err != nil {
		return d.fail(err)
	}
	if c.machine.Unoptimised() != "" && d.failures.unoptimised == "" {
		d.failures.unoptimised = c.machine.Unoptimised()
		d.note("runs as slower code, as it cannot be optimised", d.failures.unoptimised)
	}
	return nil
}

// fail records why there is no machine code. It returns the launch's error, which is nil if the interpreter stands in.
func (d *Dispatcher) fail(err error) error {
	isFirst := d.failures.err == nil
	d.failures.err = err
	if d.settings.Engine != options.JIT {
		if isFirst {
			d.note("is interpreted, which is far slower, as it cannot be compiled", err.Error())
		}
		return nil
	}
	if limit, ok := errors.AsType[fault.LimitError](err); ok {
		name := pipeline.KernelName(d.f)
		return fault.LimitError(fmt.Sprintf("kernel '%s' cannot be compiled for --engine jit: %v", name, limit))
	}
	return err
}

func (d *Dispatcher) note(what, reason string) {
	d.failures.notes = append(d.failures.notes, fmt.Sprintf("kernel '%s' %s: %s", pipeline.KernelName(d.f), what, reason))
}

// TakeNotes returns what the user has not been told yet about why the kernel is slower than it should be.
func (d *Dispatcher) TakeNotes() []string {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	notes := d.failures.notes
	d.failures.notes = nil
	return notes
}

func (d *Dispatcher) machineCode(c *code) (*jit.Program, error) {
	if d.failures.err != nil {
		return nil, d.failures.err
	}
	program, err := d.settings.Passes.MachineCode(c.f.Clone(), jit.Options{
		Local:        c.shape.local,
		MaxGroups:    c.shape.maxGroups,
		Extents:      c.facts.Extents,
		SmallBuffers: c.shape.smallBuffers,
		Wavefront:    uint64(d.settings.WavefrontSize),
		Target:       d.settings.Target,
		Describe:     d.settings.Compiled != nil,
		Lines:        d.lines,
		Unoptimised:  d.failures.unoptimised,
	})
	if err != nil {
		return nil, err
	}
	if d.settings.Compiled != nil {
		d.settings.Compiled(c.f.Name, program.String())
	}
	d.compiled++
	c.interpreter = nil
	d.archive.noteCompiled(c.shape, c.facts)
	return program, nil
}
