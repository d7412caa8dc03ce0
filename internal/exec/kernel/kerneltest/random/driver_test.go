package random_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/finding"
	"clinic/internal/dev/testbuild"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
	"clinic/internal/exec/kernel/kerneltest/random"
	"clinic/internal/opencl/foreign"
)

var (
	firstSeed = flag.Uint64("random.seed", 0, "the seed of the first random program")
	programs  = flag.Uint64("random.programs", 1, "how many random programs to run")
	kernels   = flag.Int("random.kernels", 6, "how many kernels each program has")
	keep      = flag.String("random.keep", "", "a `directory` for the sources of random programs")
	library   = flag.String("random.driver", testbuild.RealDriver, "the driver to compare with, as --against names it")
)

func TestMain(m *testing.M) { testbuild.Main(m) }

// TestAgainstDriver compares the interpreter, the JIT and a vendor's driver, on programs named by their seeds.
func TestAgainstDriver(t *testing.T) {
	// This way PoCL compiles fastest, and copes with barriers under conditions.
	t.Setenv("POCL_WORK_GROUP_METHOD", "cbs")
	t.Setenv("POCL_WORK_GROUP_SPECIALIZATION", "0")
	driver, err := foreign.Open(foreign.Config{Name: *library, Helper: testbuild.VendorHelper(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer driver.Close()
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			source := "// flags --checks " + []string{"all", "bounds", "none"}[seed%3] + "\n" + random.Portable(seed, *kernels)
			if *keep != "" {
				if err := os.WriteFile(filepath.Join(*keep, fmt.Sprint(seed, ".cl")), []byte(source), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			v := &vendor{driver: driver, source: source}
			for _, f := range kerneltest.CompareThree(t, source, llvm.Target{}, v.run) {
				if f.Kind != finding.Overflow && f.Kind != finding.DivisionByZero {
					t.Errorf("%s: false alarm: %s, at %v", f.Kernel, f.Message, f.Stack)
				}
			}
			if v.program == nil {
				t.Fatal("no kernel reached the driver")
			}
			v.program.Release()
		})
	}
}

// A vendor runs the kernels of one source, which its driver compiles by itself.
type vendor struct {
	driver  *foreign.Driver
	source  string
	program *foreign.Program
}

func (v *vendor) run(k *kernel.Kernel, launch *kernel.Launch) (result kernel.Result, err error) {
	if v.program == nil || v.program.Lost() {
		if v.program, err = v.driver.Build(v.source, "-w -cl-fp32-correctly-rounded-divide-sqrt -cl-opt-disable"); err != nil {
			return result, err
		}
	}
	theirs, err := v.program.Kernel(k.Name)
	if err != nil {
		return result, err
	}
	defer theirs.Release()
	args, buffers := make([]foreign.Arg, len(launch.Args)), map[*foreign.Buffer][]byte{}
	for i, arg := range launch.Args {
		if k.Params[i].Kind != ir.BufferParam {
			args[i] = foreign.Arg{Value: arg.Value, Local: arg.LocalSize}
			continue
		}
		buffer, err := v.driver.NewBuffer(arg.Buffer.Size, foreign.ReadWrite)
		if err != nil {
			return result, err
		}
		defer buffer.Release()
		args[i].Object, buffers[buffer] = &buffer.Object, arg.Buffer.Allocation.Bytes()
		if err := buffer.Write(0, buffers[buffer]); err != nil {
			return result, err
		}
	}
	if _, err := theirs.Run(launch.Grid, args, foreign.Patience{Limit: time.Minute}); err != nil {
		return result, err
	}
	for buffer, bytes := range buffers {
		err = errors.Join(err, buffer.Read(0, bytes))
	}
	return result, err
}
