// Command clinic runs OpenCL programs and tells you what is wrong with them.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"clinic/internal/doctor"
	"clinic/internal/finding"
	"clinic/internal/finding/text"
	"clinic/internal/launcher"
	"clinic/internal/options"
	"clinic/internal/report"
)

func main() {
	status := 0
	if err := newRootCommand(&status).Execute(); err != nil {
		fmt.Fprint(os.Stderr, text.Printer{}.Headline(finding.Frame{}, string(finding.Error), err.Error()))
		status = cmp.Or(status, report.StatusFailure)
	}
	os.Exit(status)
}

// newRootCommand returns the commands, which leave the exit status in *status.
func newRootCommand(status *int) *cobra.Command {
	root := &cobra.Command{
		Use:           "clinic",
		Short:         "An OpenCL platform that tells you what is wrong",
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			return fmt.Errorf("there is no command %q: see 'clinic --help', or check a program with 'clinic run -- PROGRAM'", args[0])
		},
	}
	root.Flags().SetInterspersed(false)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
	})
	root.AddCommand(newRunCommand(status), newDoctorCommand(status))
	return root
}

func newRunCommand(status *int) *cobra.Command {
	// The command line is applied over CLINIC_OPTIONS.
	settings, environmentErr := options.FromEnvironment()
	cmd := &cobra.Command{
		Use:   "run [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Run a program, and its children, with every check on",
		Long: `Run a program, and its children, with clinic as the only OpenCL platform.

The exit status is the program's own if that is not 0, and otherwise 66 if an error was found.`,
		Example: `  clinic run -- ./my_program input.dat
  clinic run --checks bounds --report findings.sarif -- ctest`,
		RunE: func(_ *cobra.Command, args []string) error {
			if environmentErr != nil {
				return environmentErr
			}
			if len(args) == 0 {
				return errors.New("name the program to run: clinic run [flags] -- PROGRAM [ARGUMENT...]")
			}
			library, err := launcher.Library()
			if err == nil {
				*status, err = launcher.Run(settings, library, args)
			}
			return err
		},
	}
	cmd.Flags().AddFlagSet(settings.Flags())
	cmd.Flags().SortFlags = false
	cmd.Flags().SetInterspersed(false) // what follows the program is the program's
	return cmd
}

func newDoctorCommand(status *int) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what is installed, what is missing, and the command that mends it",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			if !doctor.Examine(cmd.OutOrStdout()) {
				*status = 1
			}
		},
	}
}
