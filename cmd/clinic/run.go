package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"clinic/internal/cli/launcher"
	"clinic/internal/core/options"
)

// An invocation is what the commands share.
type invocation struct {
	// options are those of CLINIC_OPTIONS, with the command line applied over them.
	options        options.Options
	environmentErr error // a mistake in CLINIC_OPTIONS, which matters only to a command that uses them
	launchFile     bool  // the argument is a launch file, whatever its extension
	status         int   // to exit with
}

// withProgram makes a command take the common flags and then a program, or a launch file in its place.
// The action gets the path of the ICD and the command to run.
func (in *invocation) withProgram(cmd *cobra.Command, action func(library string, command []string) error) *cobra.Command {
	cmd.Flags().SetInterspersed(false) // what follows the program is the program's
	return in.withOptions(cmd, func(library string, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name the program to run: clinic %s", cmd.Use)
		}
		if in.launchFile {
			return action(library, launcher.Worker(library, "launch", args[0]))
		}
		return action(library, launcher.Program(library, args))
	})
}

// withOptions makes a command take the common flags. The action gets the path of the ICD and the arguments.
func (in *invocation) withOptions(cmd *cobra.Command, action func(library string, args []string) error) *cobra.Command {
	cmd.Flags().AddFlagSet(in.options.Flags())
	cmd.Flags().SortFlags = false
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if in.environmentErr != nil {
			return in.environmentErr
		}
		// A launch file has no arguments of its own, so flags may follow it.
		if flags := cmd.Flags(); len(args) > 1 && launcher.IsLaunchFile(args[0]) && cmd.ArgsLenAtDash() < 0 {
			flags.SetInterspersed(true)
			if err := flags.Parse(args); err != nil {
				return cmd.FlagErrorFunc()(cmd, err)
			}
			args = flags.Args()
		}
		if len(args) > 0 && cmd.Name() != "analyze" {
			if err := launcher.RefuseKernelSource(args[0]); err != nil {
				return err
			}
		}
		if err := in.options.CheckCommandLine(cmd.Flags(), in.use(cmd.Name(), args)); err != nil {
			return err
		}
		library, err := launcher.Library()
		if err == nil {
			err = launcher.Complete(&in.options)
		}
		if err != nil {
			return err
		}
		return action(library, args)
	}
	return cmd
}

// use says which command runs, and on which launch files if any. That decides which flags have an effect.
func (in *invocation) use(command string, args []string) options.Use {
	use := options.Use{Command: command}
	switch {
	case len(args) == 1 && (command == "kernel" || in.launchFile || launcher.IsLaunchFile(args[0])):
		use.LaunchFiles = args
	case command == "compare" && areTwoLaunchFiles(args):
		use.LaunchFiles = args
	}
	return use
}

func (in *invocation) run(library string, command []string) (err error) {
	in.status, err = launcher.Run(in.options, library, command)
	return err
}

func (in *invocation) runCommand() *cobra.Command {
	return in.withProgram(&cobra.Command{
		Use:   "run [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Run a program, and its children, with every check on",
		Long: `Run a program, and its children, with clinic as the only OpenCL platform.

The exit status is the program's own if that is not 0, and otherwise 66 if an error was found.`,
		Example: `  clinic run -- ./my_program input.dat
  clinic run --checks bounds --report findings.sarif -- ctest`,
	}, in.run)
}

func (in *invocation) kernelCommand() *cobra.Command {
	return in.withOptions(&cobra.Command{
		Use:   "kernel [flags] FILE",
		Short: "Run one launch with no host program: a .sim file or a capture",
		Long: `Run one launch with no host program. 'clinic run --capture DIR' saves captures. A .sim file is text:

    vecadd.cl                     # the program
    vecadd                        # the kernel
    1024 1 1                      # the global size
    64 1 1                        # the work-group size
    <size=4096 range=0:1:1023>    # then each argument, with its bytes and its values
    <size=4096 fill=1>
    <size=4096 noinit dump>`,
		Example: "  clinic kernel vecadd.sim",
	}, func(library string, args []string) error {
		if len(args) != 1 {
			return errors.New("name one .sim file or capture: clinic kernel [flags] FILE")
		}
		return in.run(library, launcher.Worker(library, "launch", args[0]))
	})
}
