package code

import (
	"bytes"
	"flag"
	"fmt"
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/dev/testshort"
	"clinic/internal/exec/interp"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
	"clinic/internal/exec/kernel/kerneltest/random"
	"clinic/internal/tool/profile/model/sandbox"
)

var programs = flag.Uint64("random.programs", 4, "how many random programs to optimise")

// The model's addresses and branches are only right if its optimiser keeps what a kernel computes.
func TestOptimisedKernelsComputeTheSame(t *testing.T) {
	for seed := range testshort.AtMost(1, *programs) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			compared := 0
			kerneltest.CompareForeign(t, random.Source(seed, 10), func(k *kernel.Kernel, launch *kernel.Launch) (kernel.Result, error) {
				box, f := runOptimised(t, k, launch)
				defer box.Close()
				result, err := k.Run(launch)
				for i, o := range f.Objects {
					if !o.IsBuffer() || len(result.Findings) > 0 {
						continue
					}
					view := launch.Args[o.Param.Index].Buffer
					if compared++; !bytes.Equal(box.Objects[i].Bytes(), view.Allocation.Bytes()[view.Offset:][:view.Size]) {
						t.Errorf("%s: '%s' differs once optimised", k.Name, o.Name)
					}
				}
				return result, err
			})
			if compared == 0 {
				t.Error("nothing was compared")
			}
		})
	}
}

type host struct{ *sandbox.Sandbox }

func (host) Notify(*ir.Value, engine.Item, []uint64) {}
func (host) Diverged(uint64, []*ir.Value)            {}
func (host) Stopped(engine.Item, *ir.Pos)            {}

func runOptimised(t *testing.T, k *kernel.Kernel, launch *kernel.Launch) (*sandbox.Sandbox, *ir.Function) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatalf("%s: %v", k.Name, err)
		}
	}
	f := sandbox.Function(k, sandbox.TraitsOf(launch))
	optimise(f)
	f, err := runnable(f)
	check(err)
	check(ir.Verify(f))
	program, err := interp.Compile(f, device.Default().WavefrontSize)
	check(err)
	box, err := sandbox.New(k, f, launch)
	check(err)
	runner, err := program.Start(&box.Launch, host{box})
	check(err)
	defer runner.Close()
	runner.Run(0, launch.Grid.GroupCount())
	return box, f
}
