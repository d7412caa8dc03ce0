package main

import (
	"os"

	"github.com/spf13/cobra"

	"clinic/internal/cli/adapter"
)

func (*invocation) dapCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "dap",
		Short: "Serve the debugger to an editor, by the Debug Adapter Protocol on standard input and output",
		Long: `Serve the debugger to an editor, by the Debug Adapter Protocol on standard input and output.

The editor starts this command. Its launch configuration names the program and the flags.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return adapter.Serve(os.Stdin, os.Stdout) },
	}
}
