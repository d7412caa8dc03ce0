package pipeline

import (
	"slices"
	"strings"

	"clinic/internal/check"
	"clinic/internal/check/prove"
	"clinic/internal/check/suite"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
	"clinic/internal/core/options"
	"clinic/internal/exec/jit"
)

// A Target says what a program is loaded for.
type Target struct {
	WavefrontSize int
	MaxGroupSize  uint64
	// Debug marks the statements and variables, so that a debugger can find them.
	Debug bool
	// KeepsTypes prepares for the check of aliasing; see opt.Lifting.
	KeepsTypes bool
}

// A Recipe says which checks a kernel gets, and which launches it is prepared for.
type Recipe struct {
	check.Options
	// Shared prepares for arguments that point anywhere into shared virtual memory.
	Shared bool
	// PartialGroups prepares for partial groups a kernel whose language forbids them; see kernel.Kernel.IgnoresGroups.
	PartialGroups bool
	// Formats are those of the images. Any other image may have any format.
	Formats ImageFormats
	// Foreign prepares for a vendor's compiler, which has the built-in functions itself.
	Foreign bool
	// Coverage keeps the probes that AddProbes has added.
	Coverage bool
}

// ForeignChecks are those that a kernel has on a vendor's device.
const ForeignChecks = options.Bounds

// ForVendor returns the recipe for running the same launches on a vendor's device.
func (r Recipe) ForVendor() Recipe {
	r.Foreign = true
	r.Checks &= ForeignChecks
	r.Coverage = false
	r.Aliased = false
	r.Compact = false
	r.MovesUnwritten = false
	return r
}

// KernelName returns the name by which the user knows the kernel that a function was made from.
func KernelName(f *ir.Function) string { return strings.TrimSuffix(f.Name, ".entry") }

func unitOf(f *ir.Function) *unit { return &unit{kernel: KernelName(f), f: f} }

// Import turns code that a front end takes into a module.
func (d *Driver) Import(code []byte) (*ir.Module, error) {
	u := &unit{code: code}
	err := d.runStage(importing, u)
	return u.module, err
}

// AddProbes prepares a module that has just been imported for counting its coverage.
func (d *Driver) AddProbes(module *ir.Module) (*opt.Probes, error) {
	u := &unit{module: module}
	err := d.runStage(probing, u)
	return u.probes, err
}

// Lower turns the built-in functions of a module into operations, or leaves them as opaque calls.
func (d *Driver) Lower(module *ir.Module, target Target) error {
	return d.runStage(lowering, &unit{module: module, target: target})
}

// Flatten returns a kernel of a lowered module as one function, whose plain variables are SSA values.
func (d *Driver) Flatten(k *ir.Kernel, target Target) (*ir.Function, error) {
	u := &unit{kernel: k.Name, f: k.Entry, declared: k.Pos, target: target}
	err := d.runStage(flattening, u)
	return u.f, err
}

// Resolve brings the result of Flatten into object form.
func (d *Driver) Resolve(f *ir.Function) error { return d.runStage(resolving, unitOf(f)) }

// Check returns a copy of a kernel in object form, with its checks and with the built-in functions inlined.
func (d *Driver) Check(source *ir.Function, recipe Recipe) (*ir.Function, *check.Inserted, error) {
	u := unitOf(source)
	u.recipe = recipe
	if err := d.runStage(fitting, u); err != nil {
		return nil, nil, err
	}
	u.f, u.inserted = suite.Begin(u.f, recipe.Options)
	err := d.runStage(checking, u)
	return u.f, u.inserted, err
}

// Simplify returns a simplified copy of the result of Check, without the debugger's marks.
func (d *Driver) Simplify(checked *ir.Function) (*ir.Function, error) {
	u := unitOf(checked)
	err := d.runStage(simplifying, u)
	return u.f, err
}

// SimplifyMarked simplifies the result of Check in place, and keeps its marks.
func (d *Driver) SimplifyMarked(checked *ir.Function) error {
	u := unitOf(checked)
	u.keepMarks = true
	return d.runStage(simplifying, u)
}

// AddYields prepares a simplified kernel to wait for other work-items, and does not change it; see opt.AddYields.
func (d *Driver) AddYields(f *ir.Function, inserted *check.Inserted) (*ir.Function, *opt.Yields, error) {
	u := unitOf(f)
	u.inserted = inserted
	err := d.runStage(scheduling, u)
	return u.f, u.yields, err
}

// ForInterpreter returns the interpreter's copy of a simplified kernel. Expand is a method of its check.Inserted.
func (d *Driver) ForInterpreter(f *ir.Function, expand func(*ir.Function)) (*ir.Function, error) {
	u := unitOf(f)
	u.expand = expand
	err := d.runStage(slices.Concat(interpreting, decoding), u)
	return u.f, err
}

// ProvedForInterpreter returns the interpreter's copy of the result of Specialise.
func (d *Driver) ProvedForInterpreter(f *ir.Function) (*ir.Function, error) {
	u := unitOf(f.Clone())
	err := d.runStage(slices.Concat(decoding, hoisting), u)
	return u.f, err
}

// NewProver returns the prover for the launches of a simplified kernel.
func (d *Driver) NewProver(f *ir.Function) (*prove.Prover, error) {
	u := unitOf(f)
	err := d.runStage(preparingProofs, u)
	return u.prover, err
}

// Prove decides which checks of f cannot fail in a range of launches; see prove.Prover.ProveRange. Suspects is nil, or
// the result of a rehearsal; see prove.Prover.AfterRehearsal.
func (d *Driver) Prove(
	f *ir.Function, prover *prove.Prover, launch *engine.Launch, launches *prove.Range, suspects []bool,
) (*prove.Facts, error) {
	u := &unit{kernel: KernelName(f), prover: prover, launch: launch, launches: launches, suspects: suspects}
	err := d.runStage(proving, u)
	return u.facts, err
}

// Specialise returns a copy of f that has only the checks which the facts leave open.
func (d *Driver) Specialise(
	f *ir.Function, prover *prove.Prover, facts *prove.Facts, inserted *check.Inserted,
) (*ir.Function, error) {
	u := &unit{kernel: KernelName(f), prover: prover, facts: facts, expand: inserted.Expand}
	if err := d.runStage(specialising, u); err != nil {
		return nil, err
	}
	return u.f.Clone(), nil // u.f would keep alive all values of the general kernel, which were allocated as one
}

// MachineCode compiles the result of Specialise, which must not be used afterwards.
func (d *Driver) MachineCode(f *ir.Function, o jit.Options) (*jit.Program, error) {
	kernel := KernelName(f)
	o.RunPass = func(name string, work func() error, result func() any) error {
		return d.runPass(name, kernel, work, result)
	}
	return jit.Compile(f, o)
}
