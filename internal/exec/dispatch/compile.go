package dispatch

import (
	"errors"
	"fmt"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/options"
	"clinic/internal/exec/jit"
	"clinic/internal/exec/pipeline"
)

// machineCode is one variant of the kernel; see package variant.
type machineCode struct {
	*jit.Program
	used map[*ir.Object]bool // the objects that it accesses
}

// A launchShape is what machine code depends on besides the prover's facts.
type launchShape struct {
	local        [3]uint64
	maxGroups    uint64
	smallBuffers bool
	// Code that relies on a rehearsal or a precedent is kept apart. Otherwise the code with more checks would cover
	// those launches too, and the faster code would never be made.
	rehearsed, repeated bool
}

// exactVariants is how many variants of one shape are made to measure.
const exactVariants = 2

// compileFailures remembers that the kernel was too much for the JIT, so that no other variant waits to find that out.
type compileFailures struct {
	unoptimised string // why LLVM cannot optimise the kernel, if that is so
	err         error  // why no machine code can be made or loaded, if that is so
	notes       []string
}

// codeFor returns the code for a launch's groups from the given one on, or nil if the interpreter is to run them.
// If code cannot be made or loaded, the interpreter stands in, unless the user has insisted on the JIT.
func (d *Dispatcher) codeFor(launch *engine.Launch, p *plan, from uint64) (*machineCode, error) {
	grid := &launch.Grid
	err := fault.Catch(func() (err error) {
		if p.code == nil {
			p.code, err = d.findOrCompile(launch, p, grid.GroupCount()-from)
		}
		if p.code != nil {
			err = p.code.Prepare(grid, from)
		}
		return err
	})
	if err != nil {
		return nil, d.fail(err)
	}
	if p.code != nil && p.code.Unoptimised() != "" && d.failures.unoptimised == "" {
		d.failures.unoptimised = p.code.Unoptimised()
		d.note("runs as slower code, as it cannot be optimised", d.failures.unoptimised)
	}
	return p.code, nil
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

func (d *Dispatcher) shapeOf(launch *engine.Launch, p *plan) launchShape {
	return launchShape{
		local:        launch.Grid.Local,
		maxGroups:    min(jit.GroupsToMerge(&launch.Grid), d.groupsPerVector(&launch.Grid)),
		smallBuffers: jit.HasSmallBuffers(d.f, launch),
		rehearsed:    p.rehearsed,
		repeated:     p.repeated,
	}
}

// findOrCompile returns code for a launch that has so many groups left, or nil if compiling would not pay yet.
func (d *Dispatcher) findOrCompile(launch *engine.Launch, p *plan, groups uint64) (*machineCode, error) {
	grid := &launch.Grid
	shape := d.shapeOf(launch, p)
	if code, found := d.variants.Find(shape, p.facts); found {
		return code, nil
	}
	if d.failures.err != nil {
		return nil, d.failures.err
	}
	// The interpreter cannot hand over a group that it has started, which is why the estimate errs upwards.
	expected := float64(d.interpreted) + interpretTime(p.facts, groups*grid.GroupSize())
	if d.settings.Engine == options.Auto && !p.repeated && expected < float64(d.compileTime) {
		return nil, nil
	}
	d.interpreted = 0
	return d.variants.Add(shape, p.facts, func(facts *prove.Facts) (*machineCode, error) {
		return d.compile(shape, facts)
	})
}

func (d *Dispatcher) compile(shape launchShape, facts *prove.Facts) (*machineCode, error) {
	f, err := d.settings.Passes.Specialise(d.f, d.prover, facts, d.inserted)
	if err != nil {
		return nil, err
	}
	used := f.Accessed(ir.Read, ir.Write, ir.Update, ir.Locate)
	program, err := d.settings.Passes.MachineCode(f, jit.Options{
		Local:        shape.local,
		MaxGroups:    shape.maxGroups,
		Extents:      facts.Extents,
		SmallBuffers: shape.smallBuffers,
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
		d.settings.Compiled(f.Name, program.String())
	}
	return &machineCode{program, used}, nil
}
