package compare

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"clinic/internal/core/cache/cachetest"
	"clinic/internal/core/device"
	"clinic/internal/core/options"
	_ "clinic/internal/dev/testinstall" // these tests compile kernels
	"clinic/internal/exec/job"
	"clinic/internal/opencl/foreign"
	"clinic/internal/report"
	"clinic/internal/tool/capture"
	"clinic/internal/tool/sim/simtest"
)

// These tests load no driver. They write the driver's results into a comparison by hand.
func TestMain(m *testing.M) { cachetest.Main(m) }

// loadLaunch loads a launch of the kernel k with one group of four work-items. The headers are those of a .sim file.
func loadLaunch(t *testing.T, source, headers string) *job.Job {
	t.Helper()
	file, err := simtest.Load(t, options.Interp, "k.cl", source, "k.cl k 4 1 1 4 1 1 "+headers)
	if err != nil {
		t.Fatal(err)
	}
	return &file.Job
}

// runOnClinic starts the comparison of a job, as far as its run on clinic.
func runOnClinic(t *testing.T, j *job.Job) *comparison {
	t.Helper()
	env := &job.Environment{Options: options.Default(), Device: device.Default()}
	env.Options.Engine = options.Interp
	env.Options.Compare.Reproducers = t.TempDir()
	var err error
	if env.Reporter, err = report.Open(env.Options); err != nil {
		t.Fatal(err)
	}
	tool := &comparer{
		env: env, tolerance: options.Tolerance{Auto: true}, programs: map[*job.Program]*program{},
		driver: &foreign.Driver{Facts: device.DriverInfo{Denormals: true}}, against: "Mock",
	}
	t.Cleanup(tool.forget)
	c := &comparison{comparer: tool, job: j, state: tool.stateOf(j)}
	c.inputs, _ = capture.Take(j, math.MaxUint64)
	if c.result, err = job.Plain(j); err != nil {
		t.Fatal(err)
	}
	return c
}

// compareJob returns a comparison in which the driver has the same results as clinic.
func compareJob(t *testing.T, j *job.Job) *comparison {
	t.Helper()
	c := runOnClinic(t, j)
	if err := c.layOut(); err != nil {
		t.Fatal(err)
	}
	for _, o := range c.objects {
		o.actual = slices.Clone(o.of(c.inputs.Allocations()[o.block].Bytes()))
	}
	return c
}

func compareLaunch(t *testing.T, source, headers string) *comparison {
	t.Helper()
	return compareJob(t, loadLaunch(t, source, headers))
}

// changeWord adds to the bits of one of the driver's 32-bit results.
func changeWord(o *object, index int, by uint32) {
	word := o.actual[4*index:]
	binary.LittleEndian.PutUint32(word, binary.LittleEndian.Uint32(word)+by)
}
