package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"clinic/internal/cli/launcher"
	"clinic/internal/core/device"
	"clinic/internal/core/options"
)

func (in *invocation) analyzeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "analyze [flags] FILE.cl",
		Short: "Show build messages, a GPU's machine code, registers and occupancy, without running",
		Example: `  clinic analyze sort.cl --device rx7900xtx
  clinic analyze sort.cl --device hd7770 --build-options "-DBITS=4" --group-size 128 --local-bytes 1024`,
	}
	flags := cmd.Flags()
	groupSize := flags.Uint32("group-size", 0,
		"the `N` work-items of a group, unless the kernel requires a size (default 256)")
	localBytes := flags.Uint32("local-bytes", 0, "the `N` bytes of all the __local arguments of a kernel")
	in.withOptions(cmd, func(library string, args []string) error {
		if len(args) != 1 || launcher.IsLaunchFile(args[0]) {
			return errors.New("name one file of OpenCL C: clinic analyze FILE.cl --device NAME")
		}
		if err := requireBackEnd(in.options.Device); err != nil {
			return err
		}
		worker := launcher.Worker(library, "analyze", args[0], fmt.Sprint(*groupSize), fmt.Sprint(*localBytes))
		return in.run(library, worker)
	})
	// The help lists only those of the common flags that have an effect here.
	flags.VisitAll(func(f *pflag.Flag) {
		f.Hidden = in.options.CheckFlag(f.Name, options.Use{Command: cmd.Name()}) != nil
	})
	flags.Lookup("kernels").Usage = "show only the kernels whose names match"
	flags.Lookup("timeout").Usage = "stop the back end after this long (default 30s)"
	return cmd
}

// requireBackEnd refuses a device that LLVM generates no code for.
func requireBackEnd(name string) error {
	chosen, err := device.Load(name)
	if err != nil || chosen.Compiler.Target != "" {
		return err
	}
	able := slices.DeleteFunc(device.Presets(), func(preset string) bool {
		d, err := device.Load(preset)
		return err != nil || d.Compiler.Target == ""
	})
	if name == "" {
		return fmt.Errorf("choose a GPU with --device: %s", strings.Join(able, ", "))
	}
	return fmt.Errorf("LLVM has no back end for the %s (--device %s); it has one for %s",
		chosen.Name, name, strings.Join(able, ", "))
}
