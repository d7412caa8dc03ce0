package jit

import (
	"fmt"
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/cache/cachetest"
	"clinic/internal/dev/testshort"
	"clinic/internal/exec/enginetest"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

// lateProgram compiles when it sees the launch, as the JIT must.
type lateProgram struct {
	f       *ir.Function
	options Options
}

func (p lateProgram) Start(launch *engine.Launch, host engine.Host) (engine.Runner, error) {
	p.options.Local, p.options.MaxGroups = launch.Grid.Local, MaxLanes
	p.options.Wavefront = 32
	p.options.Extents = make([]uint64, len(p.f.Objects))
	for i, o := range p.f.Objects {
		if o.Space == ir.Local {
			p.options.Extents[i] = launch.Objects[i].Fields[ir.FieldSize]
		}
	}
	program, err := Compile(p.f.Clone(), p.options)
	if err != nil {
		return nil, err
	}
	return program.Start(launch, host)
}

func TestEngineContract(t *testing.T) {
	host := llvm.Host()
	variants := []Options{{Target: host, SmallBuffers: true}, {Target: host, Lanes: 32}, {Target: host, Lanes: 8, SmallBuffers: true}}
	if host.Has("avx512f") {
		variants = append(variants, Options{Target: llvm.Target{Triple: host.Triple, CPU: "x86-64-v3", Features: "+avx2"}, SmallBuffers: true})
	}
	if host.Has("avx2") {
		variants = append(variants, Options{Target: llvm.Target{Triple: host.Triple, CPU: "x86-64", Features: "+sse2"}, SmallBuffers: true})
	}
	// What follows a breach of LLVM's limits.
	variants = append(variants, Options{Target: host, Lanes: 16, SmallBuffers: true, Unoptimised: "asked"})
	for i, options := range variants {
		t.Run(fmt.Sprint(options.Target.CPU, "/", options.Lanes), func(t *testing.T) {
			if i > 0 {
				testshort.Skip(t, "the host's usual code stands for the other widths and processors")
			}
			t.Parallel()
			enginetest.Run(t, func(f *ir.Function) (engine.Program, error) { return lateProgram{f, options}, nil })
		})
	}
}
