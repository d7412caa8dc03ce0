package launcher

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"clinic/internal/core/options"
)

// IsLaunchFile reports whether a name is that of a launch file, which may stand in place of a program.
func IsLaunchFile(name string) bool {
	return filepath.Ext(name) == ".sim" || filepath.Ext(name) == options.CaptureExtension
}

// RefuseKernelSource returns an error if what the user named as the program is a file of OpenCL C.
func RefuseKernelSource(name string) error {
	if _, err := exec.LookPath(name); err == nil || filepath.Ext(name) != ".cl" {
		return nil
	}
	return fmt.Errorf("%s is only the kernels: name a program that launches them, "+
		"or a .sim file that gives one its sizes and arguments", name)
}

// Program returns the command to run for what the user named: a program with its arguments, or a launch file.
func Program(library string, args []string) []string {
	if len(args) == 1 && IsLaunchFile(args[0]) {
		return Worker(library, "launch", args[0])
	}
	return args
}
