package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"clinic/internal/report"
)

func (in *invocation) mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge [flags] REPORT.jsonl...",
		Short: "Join the reports of several runs into one report and one exit status",
		Long: `Join the JSON Lines reports of CI shards, or of MPI ranks on several machines.

The exit status is that of the first program that failed. Otherwise it is 125 if any run was killed or not
fully checked, and 66 if any had an error.`,
		Example: `  mpirun clinic run --report 'rank-%h-%p.jsonl' -- ./my_program
  clinic merge --report findings.sarif rank-*.jsonl`,
		RunE: func(_ *cobra.Command, reports []string) (err error) {
			if in.environmentErr != nil {
				return in.environmentErr
			}
			if len(reports) == 0 {
				return errors.New("name the reports to join: clinic merge [flags] REPORT.jsonl")
			}
			in.status, err = report.Merge(in.options, reports, os.Stderr)
			return err
		},
	}
	cmd.Flags().AddFlagSet(in.options.MergeFlags())
	cmd.Flags().SortFlags = false
	return cmd
}
