package offload

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/dev/testbuild"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
	"clinic/internal/opencl/foreign"
	"clinic/internal/report"
)

var (
	driverName = flag.String("driver", testbuild.RealDriver, "the vendor's driver")
	helper     = flag.String("helper", "", "a clinic-vendor that is built already")
	corpus     = flag.String("corpus", "testdata/*.cl", "the kernels to compare; ../../exec/kernel/testdata/*/*.cl takes minutes")
)

func TestMain(m *testing.M) { testbuild.Main(m) }

func openTool(t *testing.T) *tool {
	t.Helper()
	config := foreign.Config{Name: *driverName, Helper: *helper}
	if config.Helper == "" {
		config.Helper = testbuild.VendorHelper(t)
	}
	driver, err := foreign.Open(config)
	if err != nil {
		t.Fatal(err)
	}
	env := &job.Environment{Options: options.Default()}
	if env.Reporter, err = report.Open(env.Options); err != nil {
		t.Fatal(err)
	}
	tool := newTool(env, driver)
	t.Cleanup(tool.Close)
	return tool
}

func (t *tool) run(k *kernel.Kernel, launch *kernel.Launch) (kernel.Result, error) {
	return t.Run(&job.Job{Launch: launch, Kernel: k, Program: &job.Program{}}, nil)
}

// knownRefusals are those that docs/on-device.md lists.
var knownRefusals = regexp.MustCompile("sub-groups|not among its arguments")

// TestLikeTheCPU compares results and findings with the interpreter's. Package kerneltest describes the files.
func TestLikeTheCPU(t *testing.T) {
	paths, err := filepath.Glob(*corpus)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files (%v)", err)
	}
	tool := openTool(t)
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+strings.TrimSuffix(filepath.Base(path), ".cl"), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			kerneltest.CompareForeign(t, string(source), func(k *kernel.Kernel, launch *kernel.Launch) (kernel.Result, error) {
				before := map[*memory.Allocation][]byte{}
				for _, arg := range launch.Args {
					if arg.Buffer != nil && arg.Buffer.Allocation != nil {
						before[arg.Buffer.Allocation] = slices.Clone(arg.Buffer.Allocation.Bytes())
					}
				}
				result, err := tool.run(k, launch)
				if f := result.Findings; len(f) == 1 && f[0].Kind == finding.DeviceLimit && knownRefusals.MatchString(f[0].Message) {
					t.Log(f[0].Message)
					for allocation, bytes := range before {
						copy(allocation.Bytes(), bytes)
					}
					return k.Run(launch)
				}
				return result, err
			})
		})
	}
}
