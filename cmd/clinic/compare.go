package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"clinic/internal/cli/launcher"
	"clinic/internal/opencl/foreign"
	"clinic/internal/sys/directory"
)

func (in *invocation) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare [flags] --against LIBRARY -- PROGRAM [ARGUMENT...]",
		Short: "Run every launch on a real driver too, and say whether the kernel or the driver is to blame",
		Long: `Run every launch on clinic and on a real driver, from the same inputs, and show where the results differ.
Each mismatch has a verdict: the kernel has a bug, the result may legitimately vary, or the driver is suspect.
For a suspect driver, clinic writes a C program that reproduces the fault.

Given two launch files and no --against, compare two forms of one kernel.`,
		Example: `  clinic compare --against NVIDIA -- ./my_program input.dat
  clinic compare --against /etc/OpenCL/vendors/pocl.icd --tolerance rel=1e-5 scan-1.capture
  clinic compare permute_il.sim permute_isa.sim`,
	}
	cmd.Flags().SetInterspersed(false) // what follows the program is the program's
	cmd.Flags().AddFlagSet(in.options.Compare.Flags())
	return in.withOptions(cmd, in.compare)
}

func areTwoLaunchFiles(args []string) bool {
	return len(args) == 2 && launcher.IsLaunchFile(args[0]) && launcher.IsLaunchFile(args[1])
}

func (in *invocation) compare(library string, args []string) (err error) {
	o := &in.options.Compare
	switch twoFiles := areTwoLaunchFiles(args); {
	case twoFiles && o.Against == "":
		return in.run(library, launcher.Worker(library, "compare", args...))
	case twoFiles:
		return errors.New("--against takes one launch file; without it, two are compared with each other")
	case o.Against == "" || len(args) == 0:
		return errors.New("name a driver and a program, or two launch files: " +
			"clinic compare --against LIBRARY -- PROGRAM, or clinic compare A.sim B.sim")
	}
	if o.Against, err = foreign.Resolve(o.Against); err != nil {
		return fmt.Errorf("--against: %w", err)
	}
	// Reproducers go to the present directory by default, even if the program changes its own.
	// If that cannot be written, it is no error yet, as most runs write no reproducer.
	working, err := os.Getwd()
	if o.Reproducers == "" && err == nil && directory.CheckWritable(working) == nil {
		o.Reproducers = working
	}
	return in.run(library, launcher.Program(library, args))
}
