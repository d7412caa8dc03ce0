package main

import (
	"os"

	"github.com/spf13/cobra"

	"clinic/internal/cli/launcher"
	"clinic/internal/cli/terminal"
)

func (in *invocation) debugCommand() *cobra.Command {
	var script terminal.Script
	cmd := &cobra.Command{
		Use:   "debug [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Debug a program's kernels, forwards and backwards, with GDB's commands",
		Long: `Debug the kernels of a program, or of a launch file, with GDB's commands. 'help' at the prompt lists them.

Commands come from the terminal or from a pipe. ` +
			`The debugger talks on standard error, and standard output is the program's.`,
		Example: `  clinic debug -- ./my_program input.dat
  clinic debug --batch --ex run --ex backtrace -- python3 train.py`,
	}
	cmd.Flags().StringArrayVarP(&script.Files, "command", "x", nil,
		"first run the commands in this `FILE`; may be repeated")
	cmd.Flags().StringArrayVar(&script.Commands, "ex", nil, "then run this `COMMAND`; may be repeated")
	cmd.Flags().BoolVar(&script.Batch, "batch", false, "quit after those, and leave standard input to the program")
	return in.withProgram(cmd, func(library string, command []string) (err error) {
		debuggee := launcher.Debuggee{
			Options: in.options, Library: library, Command: command, Stdout: os.Stdout, Stderr: os.Stderr,
		}
		in.status, err = terminal.Run(debuggee, script)
		return err
	})
}
