// Command clinic runs OpenCL programs and tells you what is wrong with them.
//
// This package only reads the command line. The work is done by the packages in internal/cli, and by the library
// that they have the program load.
package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"clinic/internal/cli/doctor"
	"clinic/internal/core/options"
	"clinic/internal/report"
)

// version is read by the Makefile too.
const version = "0.1.0"

func main() {
	in := new(invocation)
	var err error
	if name := filepath.Base(os.Args[0]); name == oclgrind || name == oclgrindKernel {
		err = in.asOclgrind(name, os.Args[1:])
	} else {
		in.options, in.environmentErr = options.FromEnvironment()
		err = in.rootCommand().Execute()
	}
	if err != nil {
		report.Refuse(os.Stderr, err)
		in.status = cmp.Or(in.status, report.StatusFailure)
	}
	os.Exit(in.status)
}

func (in *invocation) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "clinic",
		Short: "An OpenCL platform that tells you what is wrong",
		Long: `clinic is an OpenCL platform that tells you what is wrong. It runs an unmodified program, and names
the line of each bad memory access, race, uninitialised value and misused call.`,
		Example: `  clinic run -- ./my_program
  clinic debug -- ./my_program`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			return fmt.Errorf("there is no command %q: see 'clinic --help', "+
				"or check a program with 'clinic run -- PROGRAM'", args[0])
		},
	}
	root.Flags().SetInterspersed(false)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
	})
	root.AddCommand(
		in.runCommand(), in.kernelCommand(), in.debugCommand(), in.dapCommand(), in.profileCommand(),
		in.analyzeCommand(), in.compareCommand(), in.mergeCommand(), in.devicesCommand(), in.doctorCommand(),
		manCommand(),
	)
	for _, cmd := range root.Commands() {
		completeFlags(cmd)
	}
	return root
}

func (in *invocation) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what is installed, what is missing, and the command that mends it",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			if !doctor.Examine(cmd.OutOrStdout()) {
				in.status = 1
			}
		},
	}
}
