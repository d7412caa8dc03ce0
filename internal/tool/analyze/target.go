package analyze

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/device"
	"clinic/internal/sys/helper"
)

//go:embed nvptx.cl
var nvptxPrelude string

// targetOf returns how Clang compiles for a device that has a back end.
func targetOf(d *device.Device) (openclc.Target, error) {
	var t openclc.Target
	switch processor := d.Compiler.Processor; d.Compiler.Target {
	case device.R600:
		t.Arguments = []string{"--target=r600", "-mcpu=" + processor}
		t.Library = processor + "-r600--.bc"
	case device.AMDGCN:
		t.Arguments = []string{"--target=amdgcn-mesa-mesa3d", "-mcpu=" + processor}
		t.Library = processor + "-amdgcn-mesa-mesa3d.bc"
		if d.WavefrontSize == 64 {
			t.Arguments = append(t.Arguments, "-mwavefrontsize64")
		}
	default:
		t.Arguments = []string{"--target=nvptx64--nvidiacl", "-march=" + processor}
		t.Library = "nvptx64--nvidiacl.bc"
		t.Prelude = nvptxPrelude
	}
	t.Library = filepath.Join(filepath.Dir(helper.LibclcPath), t.Library)
	if _, err := os.Stat(t.Library); err != nil {
		return t, fmt.Errorf("libclc has no built-in functions for the processor %q: %s is missing",
			d.Compiler.Processor, t.Library)
	}
	return t, nil
}
