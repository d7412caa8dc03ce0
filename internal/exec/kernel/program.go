// Package kernel loads programs and runs their kernels. It is the way into the folder exec for all that lies above it.
//
// Four types follow a kernel on its way:
//
//   - A [Program] is loaded from a front end's code.
//   - A [Kernel] is one of its entry points, in object form and without checks.
//   - A [Build] is a kernel with one set of checks.
//   - A [Bound] is a [Launch] of a build whose objects have their memory. It runs ranges of groups, and gathers what
//     they print and find.
//
// [Kernel.Run] takes a launch through the last two steps. A tool that needs more control takes them itself:
//
//	build, err := k.Build(k.RecipeFor(launch))
//	bound := build.Bind(launch)
//	defer bound.Close()
//	finished, err := bound.Run(build, 0, launch.Grid.GroupCount(), 1)
//	result := bound.Result(finished)
//
// The work is done by four other packages: pipeline runs the compiler's passes, objects binds memory, dispatch chooses
// the engine, and threads deals the groups.
package kernel

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"clinic/internal/check"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/compiler/opt"
	"clinic/internal/core/fault"
	"clinic/internal/core/options"
	"clinic/internal/exec/objects"
	"clinic/internal/exec/pipeline"
)

// Settings apply to every kernel of a program.
type Settings struct {
	Checks        options.Checks
	Engine        options.Engine
	Threads       int
	WavefrontSize int // the device's
	// ComputeUnits is the device's, and says how many groups of a kernel that waits are resident.
	// If it is zero, that is usualComputeUnits.
	ComputeUnits uint32
	// MaxGroupSize is the device's. If it is zero, a group may have usualMaxGroupSize work-items.
	MaxGroupSize uint64
	// AssumeLockstep is check.Options.AssumeLockstep.
	AssumeLockstep bool
	// Debug keeps the marks of statements and variables that a debugger needs.
	Debug bool
	// Coverage prepares for Launch.WantCoverage. It does not go with Debug.
	Coverage bool

	// Passes says what to verify, print and time while kernels are compiled.
	Passes pipeline.Driver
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

	// Probes is nil without Settings.Coverage.
	Probes *opt.Probes

	settings  Settings
	constants []*ir.Object
	exported  map[string]*ir.Object
	variables objects.Variables
	outlines  outlines

	constructors []*Kernel
	constructed  atomic.Pointer[Result] // what they have printed and found, until a launch takes it
}

// A Kernel is an entry point of a program. It is safe for concurrent use.
type Kernel struct {
	ir.Signature

	program *Program
	// These do their work at the first call, as a program may have hundreds of kernels of which the host needs one.
	flat   func() (*flat, error)
	source func() *source

	mutex  sync.Mutex
	builds map[pipeline.Recipe]*Build

	uncompacted      atomic.Int32          // how many more launches go without packed shadows; see compact.go
	lastBuild        atomic.Pointer[Build] // see provedBuild
	hadPartialGroups atomic.Bool           // see needsRangeTest
	restrictChecks   atomic.Int32          // how many launches CheckRestrict has traced
}

// A flat is a kernel as one function in pointer form, with the sizes of its variables in bytes.
type flat struct {
	f                      *ir.Function
	localSize, privateSize uint64
}

// A source is a kernel before the checks. It is in object form, and calls only built-in functions.
type source struct {
	f *ir.Function
	// probed is f with the probes of Settings.Coverage.
	probed *ir.Function
	// writes says, by parameter, whether the kernel may write its memory.
	writes []bool
	// writesFound says that it may write memory which it reaches by address alone.
	writesFound bool

	// These do their work at the first call.
	ignoresGroups func() bool
	alignments    func() []uint64
	writings      func() []Writing
	movedParams   func() []bool // see uninit.MovedParams
}

// maxPrivateSize bounds the memory of one work-item, as a thread holds that of a whole group.
const maxPrivateSize = 1 << 20

// Load prepares the kernels of code that a front end takes. Its error belongs in the build log.
func Load(code []byte, settings Settings) (*Program, error) {
	module, err := settings.Passes.Import(code)
	if err != nil {
		return nil, err
	}
	return LoadModule(module, settings)
}

// LoadModule is Load for what a front end has made of the code. It changes the module.
func LoadModule(module *ir.Module, settings Settings) (_ *Program, err error) {
	defer fault.Recover(&err)
	target := pipeline.Target{
		WavefrontSize: settings.WavefrontSize,
		MaxGroupSize:  cmp.Or(settings.MaxGroupSize, usualMaxGroupSize),
		Debug:         settings.Debug,
		KeepsTypes:    settings.Checks.Has(options.Aliasing),
	}
	var probes *opt.Probes
	if settings.Coverage {
		if probes, err = settings.Passes.AddProbes(module); err != nil {
			return nil, err
		}
	}
	if err := settings.Passes.Lower(module, target); err != nil {
		return nil, err
	}
	p := &Program{
		GlobalSize: module.GlobalSize, Probes: probes,
		settings: settings, constants: module.Constants, exported: module.Exported,
	}
	for _, imported := range module.Kernels {
		k := &Kernel{Signature: imported.Signature, program: p, builds: map[pipeline.Recipe]*Build{}}
		k.flat = sync.OnceValues(func() (*flat, error) { return k.flatten(imported, target) })
		k.source = sync.OnceValue(k.resolve)
		if mayBeRefused(imported) {
			if _, err := k.flat(); err != nil {
				return nil, err
			}
		}
		if k.Constructs {
			p.constructors = append(p.constructors, k)
		} else {
			p.Kernels = append(p.Kernels, k)
		}
	}
	return p, p.construct()
}

// mayBeRefused reports whether flattening a kernel may give an error, which the build log has to show.
func mayBeRefused(imported *ir.Kernel) bool {
	size, err := opt.MeasureInlined(imported.Entry)
	return err != nil || size.Recursive || size.PrivateBytes > maxPrivateSize
}

func (k *Kernel) flatten(imported *ir.Kernel, target pipeline.Target) (*flat, error) {
	f, err := k.program.settings.Passes.Flatten(imported, target)
	if err != nil {
		return nil, err
	}
	result := &flat{f: f}
	result.measure()
	if result.privateSize > maxPrivateSize {
		return nil, ir.Errorf(k.Pos, "'%s' needs %d bytes of private memory, and the limit is %d",
			k.Name, result.privateSize, maxPrivateSize)
	}
	return result, nil
}

// flattened is flat for a kernel that has been loaded. That can fail only by a bug of clinic's, and then it panics.
func (k *Kernel) flattened() *flat {
	result, err := k.flat()
	if err != nil {
		panic(err)
	}
	return result
}

// LocalSize returns the bytes of the __local variables that the kernel declares.
func (k *Kernel) LocalSize() uint64 { return k.flattened().localSize }

// PrivateSize returns the bytes of private memory that a work-item needs.
func (k *Kernel) PrivateSize() uint64 { return k.flattened().privateSize }

// measure sums up the kernel's local and private variables.
func (k *flat) measure() {
	seen := map[*ir.Object]bool{}
	for v := range k.f.Values {
		if o, ok := v.Aux.(*ir.Object); ok && v.Op == ir.Addr && !seen[o] && !o.Internal {
			seen[o] = true
			switch o.Space {
			case ir.Local:
				k.localSize += o.Size
			case ir.Private:
				k.privateSize += o.Size
			}
		}
	}
}

// resolve brings the kernel into object form. That can fail only by a bug of clinic's, and then it panics.
func (k *Kernel) resolve() *source {
	f := k.flattened().f
	if err := k.program.settings.Passes.Resolve(f); err != nil {
		panic(err)
	}
	probed := f
	if k.program.settings.Coverage {
		f = probed.WithoutMarks()
	}
	written := check.Written(f)
	// Object 0 stands for whatever a pointer may lead to, and that may be any of the buffers.
	s := &source{f: f, probed: probed, writes: make([]bool, len(k.Params)), writesFound: written[0]}
	s.alignments = sync.OnceValue(func() []uint64 { return alignments(f, len(k.Params)) })
	s.writings = sync.OnceValue(func() []Writing { return writings(f, len(k.Params)) })
	s.ignoresGroups = sync.OnceValue(func() bool { return ignoresGroups(f) })
	s.movedParams = sync.OnceValue(func() []bool { return uninit.MovedParams(f, len(k.Params)) })
	for i, o := range f.Objects {
		if o.IsBuffer() {
			s.writes[o.Param.Index] = written[i] || s.writesFound
		}
	}
	return s
}

// Release frees the program's code and variables. No launch may be running.
func (p *Program) Release() {
	for _, k := range slices.Concat(p.Kernels, p.constructors) {
		for _, b := range k.builds {
			b.Release()
		}
		clear(k.builds)
	}
	p.outlines.release()
	p.variables.Free()
}
