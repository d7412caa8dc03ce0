package main

import (
	"cmp"
	"fmt"

	"clinic/internal/core/options"
)

// The names under which the command takes Oclgrind's flags.
const (
	oclgrind       = "oclgrind"
	oclgrindKernel = "oclgrind-kernel"
)

// asOclgrind takes a command line of Oclgrind's. It turns the flags into options, and then runs the command of
// clinic's that does the same.
func (in *invocation) asOclgrind(name string, args []string) (err error) {
	if in.options, args, err = options.AsOclgrind(args, name == oclgrindKernel); err != nil {
		return fmt.Errorf("%w (see '%s --help')", err, name)
	}
	usage := name + " [flags] PROGRAM [ARGUMENT...]"
	if name == oclgrindKernel {
		usage = name + " [flags] FILE.sim"
	}
	asked := &in.options.Oclgrind
	switch {
	case asked.Version:
		_, err = fmt.Printf("clinic %s, in place of %s\n", version, name)
		return err
	case asked.Help:
		const help = "Usage: %s\n\nThis is clinic, with Oclgrind's flags. CLINIC_OPTIONS may add its own.\n\n%s"
		_, err = fmt.Printf(help, usage, new(options.Options).OclgrindFlags().FlagUsages())
		return err
	case len(args) == 0 || name == oclgrindKernel && len(args) > 1:
		return fmt.Errorf("usage: %s", usage)
	}
	line := []string{cmp.Or(asked.Command, "run")}
	if asked.Command == "debug" {
		line = append(line, "--ex", "start")
	}
	asked.Command = ""
	in.launchFile = name == oclgrindKernel
	root := in.rootCommand()
	root.SetArgs(append(append(line, "--"), args...))
	return root.Execute()
}
