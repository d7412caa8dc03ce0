package simtest

import (
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/image"
	"clinic/internal/core/device"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
)

// LoadWithImage makes a launch that a launch file cannot describe. The source has one kernel, whose only parameter is
// a 2D image. That starts as zeros, and the launch has one work-item for each pixel, in one dimension.
func LoadWithImage(t *testing.T, source string, format image.Format, width, height uint64) *job.Job {
	t.Helper()
	gpu, settings := device.Default(), options.Default()
	settings.Engine = options.Interp
	output, err := openclc.Compile(openclc.Input{Source: source}.For(&gpu))
	if err != nil {
		t.Fatalf("%v\n%s", err, output.Log)
	}
	program, err := kernel.Load(output.Bitcode, job.Settings(&settings, &gpu))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(program.Release)

	row := width * format.Size()
	layout := image.Description{Format: format, Size: [3]uint64{width, height, 1}, Pitch: [2]uint64{row, row * height}}
	pixels := &memory.View{Allocation: memory.Adopt(make([]byte, row*height)), Size: row * height}
	items := [3]uint64{width * height, 1, 1}
	return &job.Job{
		Kernel:  program.Kernels[0],
		Program: &job.Program{Source: source, Code: output.Bitcode, SelfContained: true},
		Launch: &kernel.Launch{
			Grid: engine.Grid{Dimensions: 1, Global: items, Local: items},
			Args: []kernel.Arg{{Value: layout.Encode(), Buffer: pixels}},
		},
	}
}
