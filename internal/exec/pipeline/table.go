// Package pipeline has the one table of the passes that take a kernel from a front end to machine code, and the driver
// that runs them.
//
// The passes come in stages, as a kernel is not compiled all at once. Some stages run when a program is loaded, some
// for each set of checks, and the rest when a launch needs code that no earlier launch has left. Package kernel and
// package dispatch decide when, and keep the results.
//
// A pass is a plain function. The [Driver] verifies the IR after it, times it, prints its result, and names it if it
// panics. To see what a pass does to a kernel, run any command with --print-after and the pass's name.
//
// To add a pass, give it a row in its stage. If it relies on its place, say why in the table in order_test.go.
package pipeline

import (
	"cmp"
	"slices"

	"clinic/internal/check"
	"clinic/internal/check/prove"
	"clinic/internal/check/suite"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/frontend"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
	"clinic/internal/exec/jit"
)

// A pass is one row of the table.
type pass struct {
	name string
	run  func(*unit) error
	when func(*unit) bool // nil for always
}

// When a program is loaded.
var (
	importing = []pass{
		{"import", importCode, nil},
	}
	// This is only for --coverage.
	probing = []pass{
		{"add-probes", addProbes, nil},
	}
	lowering = []pass{
		{"lower-builtins", lowerBuiltins, nil},
		{"mark", markStatements, forDebugger},
	}
)

// When a kernel is first used, as a program may have hundreds of which the host needs one.
var (
	// These leave it one function.
	flattening = []pass{
		{"inline", inline, nil},
		{"lift", lift, nil},
	}
	resolving = []pass{
		{"resolve", resolve, nil},
	}
)

// For each set of checks.
var (
	fitting = []pass{
		{"skip-out-of-range", skipOutOfRange, forPartialGroups},
		{"fix-image-formats", fixImageFormats, hasImageFormats},
	}
	checking = slices.Concat(checkPasses(), []pass{
		{"notify-probes", plain(opt.NotifyProbes), forCoverage},
		{"assume-aligned", plain(AssumeAligned), unlessShared},
		{"inline-library", inlineLibrary, callsLibrary},
	})
	simplifying = []pass{
		{"drop-marks", dropMarks, dropsMarks},
		{"simplify", plain(opt.Simplify), nil},
	}
	// This is only for clinic's own engines.
	scheduling = []pass{
		{"add-yields", addYields, nil},
	}
)

// For a rehearsal and for --engine interp, which use no proof and so need one form for all launches.
var interpreting = []pass{
	{"expand-unproved", expandCopy, nil},
	{"drop-proofs", plain(prove.DropProofs), nil},
}

// For the interpreter, with or without proofs.
var decoding = []pass{
	{"simplify-loops", plain(opt.SimplifyLoops), nil},
}

// For the interpreter with proofs. Without them it is the reference, and runs the kernel as it is.
var hoisting = []pass{
	{"hoist-repeatable", plain(opt.HoistRepeatable), nil},
}

// For each launch that is unlike the earlier ones. The JIT's passes follow these. They work on its own types, so
// their rows are in jit/passes.go.
var (
	preparingProofs = []pass{
		{"prepare-prover", prepareProver, nil},
	}
	proving = []pass{
		{"prove", proveLaunch, nil},
	}
	specialising = []pass{
		{"specialise", specialise, nil},
		{"expand", expand, nil},
		{"keep-spans", plain(uninit.KeepSpans), nil},
	}
)

// Names returns the names of all passes, in the order in which they run.
func Names() (names []string) {
	for _, p := range slices.Concat(
		importing, probing, lowering, flattening, resolving,
		fitting, checking, simplifying, scheduling,
		interpreting, decoding, hoisting,
		preparingProofs, proving, specialising,
	) {
		names = append(names, p.name)
	}
	return append(names, jit.PassNames()...)
}

// checkPasses makes a pass of each row in the table of checks.
func checkPasses() (passes []pass) {
	for _, c := range suite.Checks() {
		insert := func(u *unit) error {
			u.inserted.Insert(c, u.f)
			return nil
		}
		// A check that is off has no work, unless it must remove the notices of built-in functions.
		hasWork := func(u *unit) bool { return c.Enabled(u.recipe.Options) || len(c.Adopts) > 0 }
		passes = append(passes, pass{"check-" + c.Name, insert, hasWork})
	}
	return passes
}

// A unit is what the passes of one stage work on. Each stage fills in only what its passes read.
type unit struct {
	kernel string // its name; empty while the passes work on a whole program

	code   []byte
	module *ir.Module
	target Target
	probes *opt.Probes

	f        *ir.Function
	declared *ir.Pos // where the kernel is

	recipe    Recipe
	inserted  *check.Inserted
	keepMarks bool
	yields    *opt.Yields
	expand    func(*ir.Function)

	prover   *prove.Prover
	launch   *engine.Launch
	launches *prove.Range
	suspects []bool
	facts    *prove.Facts
	proved   bool // the stage's result is the facts, and not f
}

// result returns what the last pass has left.
func (u *unit) result() any {
	switch {
	case u.proved:
		return *u.facts
	case u.f != nil:
		return u.f
	}
	return u.module
}

// plain makes a pass of a function that changes the kernel in place.
func plain(change func(*ir.Function)) func(*unit) error {
	return func(u *unit) error {
		change(u.f)
		return nil
	}
}

func forDebugger(u *unit) bool  { return u.target.Debug }
func unlessShared(u *unit) bool { return !u.recipe.Shared }
func callsLibrary(u *unit) bool { return u.f.Has(ir.Call) }
func dropsMarks(u *unit) bool   { return !u.keepMarks }

func forPartialGroups(u *unit) bool { return u.recipe.PartialGroups }
func forCoverage(u *unit) bool      { return u.recipe.Coverage }

func importCode(u *unit) (err error) {
	u.module, err = frontend.Import(u.code)
	return err
}

func addProbes(u *unit) error {
	u.probes = opt.AddProbes(u.module)
	return nil
}

func lowerBuiltins(u *unit) error {
	return builtins.Lower(u.module, u.target.WavefrontSize, u.target.MaxGroupSize)
}

func markStatements(u *unit) error {
	for _, f := range u.module.Functions {
		opt.Mark(f)
	}
	return nil
}

func inline(u *unit) (err error) {
	u.f, err = opt.Inline(u.f)
	return err
}

func lift(u *unit) error {
	lifting := opt.Lifting{KeepsTypes: u.target.KeepsTypes}
	if u.target.Debug {
		lifting.Declaration = cmp.Or(u.declared, &ir.Pos{Function: u.kernel})
	}
	lifting.Lift(u.f)
	return nil
}

func resolve(u *unit) error {
	opt.Resolve(u.f)
	u.f.Renumber() // lifting has removed most values, and each build starts from a clone
	return nil
}

func skipOutOfRange(u *unit) error {
	u.f = u.f.Clone()
	builtins.SkipOutOfRange(u.f)
	return nil
}

// AssumeAligned makes every argument of a kernel point to the start of an aligned object.
func AssumeAligned(f *ir.Function) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		field := ir.Field(v.Int)
		if v.Op == ir.Info && v.Args[0].Op == ir.Const && (field == ir.FieldEntry || field == ir.FieldMisalignment) {
			return b.Const(ir.I64, 0)
		}
		return v
	})
}

// inlineLibrary inlines the built-in functions that are still calls. Their bodies are in pointer form, so it also lifts
// and resolves them. Until then the kernel mixes the two forms, and would not verify.
func inlineLibrary(u *unit) (err error) {
	define := builtins.Define
	if u.recipe.Foreign {
		define = builtins.DefineForeign
	}
	if u.f, err = opt.InlineLibrary(u.f, define); err != nil {
		return err
	}
	opt.Lift(u.f)
	opt.Resolve(u.f)
	return nil
}

func dropMarks(u *unit) error {
	u.f = u.f.WithoutMarks()
	return nil
}

func addYields(u *unit) error {
	u.f, u.yields = opt.AddYields(u.f, u.inserted.Aliased)
	return nil
}

func expand(u *unit) error {
	u.expand(u.f)
	return nil
}

func expandCopy(u *unit) error {
	u.f = u.f.Clone()
	return expand(u)
}

func prepareProver(u *unit) error {
	u.prover = prove.New(u.f)
	return nil
}

func proveLaunch(u *unit) error {
	if u.suspects == nil {
		u.facts = u.prover.ProveRange(u.launch, u.launches)
	} else {
		u.facts = u.prover.AfterRehearsal(u.launch, u.launches, u.suspects)
	}
	u.proved = true
	return nil
}

func specialise(u *unit) error {
	u.f = u.prover.Specialise(u.facts)
	return nil
}
