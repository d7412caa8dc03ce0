// Package kernel takes kernels from a front end through the checks to an engine, and runs them.
package kernel

import (
	"cmp"
	"sync"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/frontend"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/compiler/opt"
	"clinic/internal/core/fault"
	"clinic/internal/core/options"
)

// Settings apply to every kernel of a program.
type Settings struct {
	Checks        options.Checks
	Engine        options.Engine
	Threads       int
	WavefrontSize int // the device's
	// MaxGroupSize is the device's. If it is zero, a group may have usualMaxGroupSize work-items.
	MaxGroupSize uint64
	// Debug keeps what Kernel.Replay needs.
	Debug bool

	// Target is the processor that the JIT generates code for. If it is zero, that is the host.
	Target llvm.Target
	// Compiled, if set, gets the plan of each kernel that the JIT compiles.
	Compiled func(kernel, plan string)
}

const usualMaxGroupSize = 1024

// A Program is a set of kernels and the variables that they share. It is safe for concurrent use.
type Program struct {
	Kernels    []*Kernel
	GlobalSize uint64 // bytes of its variables in the global address space

	settings  Settings
	constants []*ir.Object
	mutex     sync.Mutex
	variables map[*ir.Object]*variable
}

// A Kernel is an entry point of a program. It is safe for concurrent use.
type Kernel struct {
	ir.Signature
	LocalSize   uint64 // bytes of the __local variables that it declares
	PrivateSize uint64 // bytes of private memory that a work-item needs

	program *Program
	// source gives the kernel in object form, with only built-in functions left to call.
	source func() *source

	mutex  sync.Mutex
	builds map[recipe]*build
}

// maxPrivateSize bounds the memory of one work-item, of which a thread holds a whole group.
const maxPrivateSize = 1 << 20

// Load prepares the kernels of code that a front end takes. Its error belongs in the build log.
func Load(code []byte, settings Settings) (program *Program, err error) {
	defer fault.Recover(&err)
	module, err := frontend.Import(code)
	if err != nil {
		return nil, err
	}
	return LoadModule(module, settings)
}

// LoadModule is Load for what a front end has made of the code. It changes the module.
func LoadModule(module *ir.Module, settings Settings) (program *Program, err error) {
	defer fault.Recover(&err)
	maxGroupSize := cmp.Or(settings.MaxGroupSize, usualMaxGroupSize)
	if err := builtins.Lower(module, settings.WavefrontSize, maxGroupSize); err != nil {
		return nil, err
	}
	if settings.Debug {
		for _, f := range module.Functions {
			opt.Mark(f)
		}
	}
	program = &Program{GlobalSize: module.GlobalSize, settings: settings, constants: module.Constants, variables: map[*ir.Object]*variable{}}
	for _, imported := range module.Kernels {
		k := &Kernel{Signature: imported.Signature, program: program, builds: map[recipe]*build{}}
		f, err := opt.Inline(imported.Entry)
		if err != nil {
			return nil, err
		}
		if settings.Debug {
			opt.LiftMarked(f, cmp.Or(k.Pos, &ir.Pos{Function: k.Name}))
		} else {
			opt.Lift(f)
		}
		k.measure(f)
		k.source = sync.OnceValue(func() *source { return resolve(f, len(k.Params)) })
		if k.PrivateSize > maxPrivateSize {
			return nil, ir.Errorf(k.Pos, "'%s' needs %d bytes of private memory, and the limit is %d", k.Name, k.PrivateSize, maxPrivateSize)
		}
		program.Kernels = append(program.Kernels, k)
	}
	return program, nil
}

func (k *Kernel) measure(f *ir.Function) {
	seen := map[*ir.Object]bool{}
	for v := range f.Values {
		if o, ok := v.Aux.(*ir.Object); ok && v.Op == ir.Addr && !seen[o] && !o.Internal {
			seen[o] = true
			switch o.Space {
			case ir.Local:
				k.LocalSize += o.Size
			case ir.Private:
				k.PrivateSize += o.Size
			}
		}
	}
}

// Release frees the program's code and variables. No launch may be running.
func (p *Program) Release() {
	for _, k := range p.Kernels {
		for _, b := range k.builds {
			b.release()
			b.releaseProbes()
		}
		clear(k.builds)
	}
	for _, v := range p.variables {
		v.Free()
	}
	clear(p.variables)
}
