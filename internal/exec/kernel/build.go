package kernel

import (
	"fmt"
	"sync"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/options"
	"clinic/internal/exec/dispatch"
	"clinic/internal/exec/jit"
	"clinic/internal/exec/objects"
	"clinic/internal/exec/pipeline"
)

// A Build is a kernel with one set of checks, and what the engines have made of it.
type Build struct {
	// Function is the checked and simplified kernel. Nothing may change it.
	Function *ir.Function
	Inserted *check.Inserted
	Layout   *objects.Layout

	kernel     *Kernel
	dispatcher *dispatch.Dispatcher // nil for the result of Kernel.Unchecked
	history    check.History
	marked     func() (*ir.Function, error)
	edited     map[string]*Build // see Edited
}

// RecipeFor returns the recipe that a launch needs.
func (k *Kernel) RecipeFor(launch *Launch) pipeline.Recipe {
	var recipe pipeline.Recipe
	recipe.Footprints = launch.WantFootprints
	recipe.Coverage = launch.WantCoverage
	recipe.Wavefront = uint64(k.WavefrontSize())
	recipe.PartialGroups = k.needsRangeTest(&launch.Grid)
	recipe.AssumeLockstep = k.program.settings.AssumeLockstep
	if !launch.Unchecked {
		recipe.Checks = k.program.settings.Checks
	}
	for i, writes := range k.source().writes {
		view := launch.Args[i].Buffer
		if param := k.Params[i]; param.Kind == ir.ImageParam {
			recipe.Formats = recipe.Formats.With(param, launch.Args[i].Value)
		}
		recipe.Shared = recipe.Shared || view != nil && view.Shared
		if writes && view != nil && k.suitsCompaction(recipe.Checks, engine.Volume(launch.Grid.Global), view.Size) {
			recipe.Compact = true
		}
		if recipe.Checks.Has(options.Uninit) && view.MayBeUnwritten() && k.source().movedParams()[i] {
			recipe.MovesUnwritten = true
		}
		for j, other := range launch.Args {
			recipe.Aliased = recipe.Aliased || writes && i != j && objects.Overlap(view, other.Buffer)
		}
	}
	if proved := k.provedBuild(); proved != nil {
		recipe.Compact = proved.Inserted.Compact
	}
	return recipe
}

// Build returns the kernel with the checks of a recipe. The kernel keeps the result until its program is released.
func (k *Kernel) Build(recipe pipeline.Recipe) (_ *Build, err error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if b := k.builds[recipe]; b != nil {
		return b, nil
	}
	defer fault.Recover(&err)
	source := k.source().f
	if recipe.Coverage {
		source = k.source().probed
	}
	b, err := k.BuildFrom(source, recipe)
	if err == nil {
		k.builds[recipe] = b
	}
	return b, err
}

// BuildFrom is Build for a changed copy of Kernel.Function. The caller must release the result.
func (k *Kernel) BuildFrom(source *ir.Function, recipe pipeline.Recipe) (*Build, error) {
	passes := &k.program.settings.Passes
	checked, inserted, err := passes.Check(source, recipe)
	if err != nil {
		return nil, err
	}
	if count := len(checked.Objects); count > objects.MaxCount {
		const format = "'%s' has %d variables in memory, and the limit is %d"
		return nil, fmt.Errorf(format, checked.Name, count, objects.MaxCount)
	}
	f, err := passes.Simplify(checked)
	if err != nil {
		return nil, err
	}
	if err := ir.Verify(f); err != nil { // even outside tests, as code that breaks the rules could crash the host
		return nil, err
	}
	b, err := k.newBuild(f, inserted, recipe.Foreign)
	if err != nil {
		return nil, err
	}
	if b.dispatcher, err = k.newDispatcher(f, inserted); err != nil {
		return nil, err
	}
	b.marked = sync.OnceValues(func() (*ir.Function, error) { return checked, passes.SimplifyMarked(checked) })
	return b, nil
}

// Unchecked makes a build of a function that a tool has derived from Kernel.Function by passes of its own.
// It serves to bind launches, which the tool then runs by itself.
func (k *Kernel) Unchecked(f *ir.Function) (*Build, error) {
	return k.newBuild(f, &check.Inserted{}, false)
}

func (k *Kernel) newBuild(f *ir.Function, inserted *check.Inserted, onDevice bool) (*Build, error) {
	options := objects.Options{Options: inserted.Options, OnDevice: onDevice, FreshStamps: k.program.settings.Debug}
	layout, err := objects.NewLayout(f, &k.program.variables, options)
	if err != nil {
		return nil, err
	}
	return &Build{Function: f, Inserted: inserted, Layout: layout, kernel: k}, nil
}

func (k *Kernel) newDispatcher(f *ir.Function, inserted *check.Inserted) (*dispatch.Dispatcher, error) {
	s := &k.program.settings
	return dispatch.New(f, inserted, dispatch.Settings{
		Engine:        s.Engine,
		WavefrontSize: k.WavefrontSize(),
		Debug:         s.Debug,
		Target:        s.Target,
		Compiled:      s.Compiled,
		Passes:        &s.Passes,
	})
}

// Marked returns Function with the marks of Settings.Debug. Nothing may change it. The build must have a recipe.
func (b *Build) Marked() (*ir.Function, error) { return b.marked() }

// maxEdited bounds the machine code that a build keeps for edits of the past.
const maxEdited = 8

// Edited returns the build that results if edit changes a copy of Marked. The key tells edits apart: edit is not called
// if the same key was used lately. The edit must add no object, so that the result can run groups of a launch that is
// bound for b. The result is valid until the next call, and calls must not be concurrent.
func (b *Build) Edited(key string, edit func(*ir.Function)) (*Build, error) {
	if known := b.edited[key]; known != nil {
		return known, nil
	}
	marked, err := b.Marked()
	if err != nil {
		return nil, err
	}
	f := marked.Clone()
	edit(f)
	k := b.kernel
	if f, err = k.program.settings.Passes.Simplify(f); err != nil {
		return nil, err
	}
	if b.edited == nil || len(b.edited) == maxEdited {
		b.releaseEdited()
		b.edited = map[string]*Build{}
	}
	dispatcher, err := k.newDispatcher(f, b.Inserted)
	if err != nil {
		return nil, err
	}
	b.edited[key] = &Build{Function: f, Inserted: b.Inserted, Layout: b.Layout, kernel: k, dispatcher: dispatcher}
	return b.edited[key], nil
}

// ShowLines gives line information to the machine code that is compiled from here on.
func (b *Build) ShowLines(lines *jit.Lines) { b.dispatcher.ShowLines(lines) }

// Release frees the build's machine code. No launch may be running.
func (b *Build) Release() {
	if b.dispatcher != nil {
		b.dispatcher.Release()
	}
	b.releaseEdited()
}

func (b *Build) releaseEdited() {
	for _, edited := range b.edited {
		edited.Release()
	}
	clear(b.edited)
}
