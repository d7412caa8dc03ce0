package main

import (
	"github.com/spf13/cobra"

	"clinic/internal/core/options"
	"clinic/internal/report"
)

func (in *invocation) profileCommand() *cobra.Command {
	cmd := in.withProgram(&cobra.Command{
		Use:   "profile [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Show how the kernels would use a GPU, line by line",
		Long: `Run a program as 'clinic run' does, and show what a GPU would do with its kernels: counters for
each line, an estimated time, the bottleneck, and the lines most worth fixing.

--device chooses the GPU, and --kernels the kernels. Large launches are sampled unless --exact is given.`,
		Example: `  clinic profile --device h100 -- ./my_program
  clinic profile --device h100 --report profile.html --pprof profile.pb.gz -- ./my_program
  clinic profile --trace wavefront.txt --trace-only memory vecadd.sim`,
	}, func(library string, command []string) error {
		o := &in.options.Profile
		o.Record = options.RecordProfile
		if err := report.PrepareProfile(o); err != nil {
			return err
		}
		return in.run(library, command)
	})
	cmd.Flags().AddFlagSet(in.options.Profile.Flags())
	return cmd
}
