package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
		Use:   "analyze [flags] FILE | -- PROGRAM [ARGUMENT...]",
		Short: "Show build messages, a GPU's machine code, registers and occupancy",
		Long: `Show build messages, a GPU's machine code, registers and occupancy.

The file is OpenCL C, a .sim file or a capture, and nothing runs. A program runs without checks, and each kernel that it
launches is shown with the options and the sizes that it really has.`,
		Example: `  clinic analyze sort.cl --device rx7900xtx
  clinic analyze sort.cl --device hd7770 --build-options "-DBITS=4" --group-size 128 --local-bytes 1024
  clinic analyze --device rx7900xtx -- python3 train.py`,
	}
	flags := cmd.Flags()
	flags.AddFlagSet(in.options.Analyze.Flags())
	in.withOptions(cmd, func(library string, args []string) error {
		if len(args) == 0 || len(args) > 1 && cmd.ArgsLenAtDash() != 0 {
			return errors.New("name one file, or a program after --: clinic analyze FILE.cl --device NAME")
		}
		if err := requireBackEnd(in.options.Device); err != nil {
			return err
		}
		isProgram := filepath.Ext(args[0]) != ".cl" && cmd.ArgsLenAtDash() == 0
		switch {
		case len(args) == 1 && launcher.IsLaunchFile(args[0]):
			return in.run(library, launcher.Worker(library, "analyze-launch", args[0]))
		case len(args) == 1 && !isProgram:
			return in.run(library, launcher.Worker(library, "analyze", args[0]))
		}
		return in.analyzeProgram(library, args)
	})
	// The help lists only those of the common flags that have an effect here.
	use := options.Use{Command: cmd.Name(), LaunchFiles: []string{options.CaptureExtension}}
	flags.VisitAll(func(f *pflag.Flag) { f.Hidden = in.options.CheckFlag(f.Name, use) != nil })
	flags.Lookup("kernels").Usage = "show only the kernels whose names match"
	flags.Lookup("timeout").Usage = "stop the back end after this long (default 30s)"
	return cmd
}

// analyzeProgram runs a program, and then prints the code of its kernels, so that the program's output stays apart.
func (in *invocation) analyzeProgram(library string, command []string) error {
	listing, err := os.CreateTemp("", "clinic-listing-")
	if err != nil {
		return err
	}
	defer os.Remove(listing.Name())
	defer listing.Close()
	in.options.Analyze.Listing = listing.Name()
	in.options.Checks = 0
	if err := in.run(library, command); err != nil {
		return err
	}
	size, err := io.Copy(os.Stdout, listing)
	if err == nil && size == 0 && in.status == 0 {
		return errors.New("the program launched no kernel whose code can be shown")
	}
	return err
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
