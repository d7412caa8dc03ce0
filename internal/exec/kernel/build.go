package kernel

import (
	"fmt"
	"sync"

	"clinic/internal/check"
	"clinic/internal/check/prove"
	"clinic/internal/check/suite"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
	"clinic/internal/core/options"
	"clinic/internal/exec/interp"
)

// A build is a kernel with one set of checks, and what the engines have made of it.
type build struct {
	settings *Settings
	f        *ir.Function
	inserted *check.Inserted
	// bindings are those of f's objects, as far as they are the same in every launch.
	bindings    []engine.Binding
	described   []int // for each shadow, the index of its object
	finds       bool  // it has an ir.Find
	foreign     bool  // see recipe
	interpreter func() (engine.Program, error)

	// These serve a Replay.
	surveyor *prove.Surveyor // nil until needed
	marked   func() *ir.Function
	probes   map[string]*build

	mutex sync.Mutex
	tiers
}

// maxObjects bounds the objects of a kernel, so that their indices stay below ir.ObjectBits with room to spare.
const maxObjects = 1 << 15

// A source is a kernel before the checks.
type source struct {
	f *ir.Function
	// writes says, by parameter, whether the kernel may write its memory.
	writes []bool
	// writesFound says that it may write memory which it reaches by address alone.
	writesFound bool
}

func resolve(f *ir.Function, params int) *source {
	opt.Resolve(f)
	written := check.Written(f)
	s := &source{f, make([]bool, params), written[0]}
	for i, o := range f.Objects {
		if o.IsBuffer() {
			s.writes[o.Param.Index] = written[i] || written[0]
		}
	}
	return s
}

// A recipe says what a build is for.
type recipe struct {
	check.Options
	// shared prepares for arguments that point anywhere into shared virtual memory.
	shared bool
	// foreign prepares for a vendor's compiler, which has the built-in functions itself.
	foreign bool
}

// assumeAligned makes every argument point to the start of an aligned object.
func assumeAligned(f *ir.Function) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if field := ir.Field(v.Int); v.Op == ir.Info && v.Args[0].Op == ir.Const && (field == ir.FieldEntry || field == ir.FieldSkew) {
			return b.Const(ir.I64, 0)
		}
		return v
	})
}

// lower takes the kernel to the form that the engines run, but for marks and simplification.
func (s *source) lower(r recipe) (*ir.Function, *check.Inserted, error) {
	// The checks come before anything can remove an access, and while built-in functions are still
	// opaque: their insides are none of the user's business.
	f, inserted := suite.Insert(s.f, r.Options)
	if !r.shared {
		assumeAligned(f)
	}
	if f.Has(ir.Call) {
		define := builtins.Define
		if r.foreign {
			define = builtins.DefineForeign
		}
		var err error
		if f, err = opt.InlineLibrary(f, define); err != nil {
			return nil, nil, err
		}
		opt.Lift(f)
		opt.Resolve(f)
	}
	if len(f.Objects) > maxObjects {
		return nil, nil, fmt.Errorf("'%s' has %d variables in memory, and the limit is %d", f.Name, len(f.Objects), maxObjects)
	}
	return f, inserted, nil
}

func (k *Kernel) build(r recipe) (*build, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if b := k.builds[r]; b != nil {
		return b, nil
	}
	lowered, inserted, err := k.source().lower(r)
	if err != nil {
		return nil, err
	}
	f := lowered.WithoutMarks()
	opt.Simplify(f)
	if err := ir.Verify(f); err != nil {
		return nil, err
	}
	b := newBuild(&k.program.settings, f, inserted)
	b.foreign = r.foreign
	b.marked = sync.OnceValue(func() *ir.Function {
		opt.Simplify(lowered)
		return lowered
	})
	if err := k.program.bindFixed(b); err != nil {
		return nil, err
	}
	k.builds[r] = b
	return b, nil
}

func newBuild(settings *Settings, f *ir.Function, inserted *check.Inserted) *build {
	b := &build{settings: settings, f: f, inserted: inserted, finds: f.Has(ir.Find)}
	b.interpreter = sync.OnceValues(func() (engine.Program, error) {
		return interp.Compile(unproved(f, inserted.Expand), settings.WavefrontSize)
	})
	if settings.Engine != options.Interp {
		b.prover, b.size, b.hasBarrier = prove.New(f), f.Size(), f.Has(ir.Barrier)
	}
	return b
}

// unproved returns the interpreter's copy of a form of the kernel.
func unproved(kernel *ir.Function, expandStamps func(*ir.Function)) *ir.Function {
	f := kernel.Clone()
	expandStamps(f)
	prove.DropProofs(f)
	opt.SimplifyLoops(f)
	return f
}
