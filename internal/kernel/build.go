package kernel

import (
	"fmt"
	"sync"

	"clinic/internal/builtins"
	"clinic/internal/check"
	"clinic/internal/check/prove"
	"clinic/internal/engine"
	"clinic/internal/engine/interp"
	"clinic/internal/ir"
	"clinic/internal/ir/transform"
	"clinic/internal/options"
)

// A build is a kernel with one set of checks, and what the engines have made of it.
type build struct {
	settings *Settings
	f        *ir.Function
	// bindings are those of f's objects, as far as they are the same in every launch.
	bindings      []engine.Binding
	spareBindings int // for what ir.Find may add
	interpreter   func() (engine.Program, error)

	mutex sync.Mutex
	tiers
}

// maxObjects bounds the objects of a launch, as a pointer in memory remembers its own in 16 bits.
const maxObjects = 1 << 16

// lower takes a lifted kernel to the form that the engines run.
func lower(lifted *ir.Function, checks options.Checks) (*ir.Function, error) {
	f := lifted.Clone()
	transform.Resolve(f)
	// The checks come before anything can remove an access, and while built-in functions are still
	// opaque: their insides are none of the user's business.
	check.Insert(f, checks)
	if f.Has(ir.Call) {
		var err error
		if f, err = transform.InlineLibrary(f, builtins.Define); err != nil {
			return nil, err
		}
		transform.Lift(f)
		transform.Resolve(f)
	}
	transform.Simplify(f)
	if len(f.Objects) > maxObjects/2 {
		return nil, fmt.Errorf("'%s' has %d variables in memory, and the limit is %d", f.Name, len(f.Objects), maxObjects/2)
	}
	return f, ir.Verify(f)
}

func (k *Kernel) build(checks options.Checks) (*build, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if b := k.builds[checks]; b != nil {
		return b, nil
	}
	f, err := lower(k.lifted, checks)
	if err != nil {
		return nil, err
	}
	b := &build{settings: &k.program.settings, f: f}
	b.interpreter = sync.OnceValues(func() (engine.Program, error) { return interp.Compile(f, b.settings.WavefrontSize) })
	if f.Has(ir.Find) {
		b.spareBindings = maxFound
	}
	if b.settings.Engine != options.Interp {
		b.prover = prove.New(f)
	}
	if b.bindings, err = k.program.fixedBindings(f); err != nil {
		return nil, err
	}
	k.builds[checks] = b
	return b, nil
}
