// Command bench times the same OpenCL workloads on several platforms, and prints the times side by side. For each
// platform it starts itself again, under that platform's launcher, as the host program that runs the workloads.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/cobra"

	"clinic/internal/dev/bench"
	"clinic/internal/dev/bench/workload"
)

// workerFlag makes this command act as the host program.
const workerFlag = "--worker"

func isWorker() bool { return len(os.Args) == 3 && os.Args[1] == workerFlag }

func main() {
	run := newCommand().Execute
	if isWorker() {
		run = func() error { return bench.Work(os.Args[2]) }
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

type settings struct {
	only       []string
	size, plot string
	rounds     int
	once       bool
}

func newCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use: "bench [flags] NAME=LAUNCHER...",
		Long: `Time the same OpenCL workloads on several platforms, and print a Markdown table.

A launcher is the command put before the host program, and must leave it one platform. The first
platform is the baseline: every other must give its results, and is shown as a multiple of its time.`,
		Example:       `  bench pocl='env OCL_ICD_VENDORS=pocl.icd' clinic='bin/clinic run --'`,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          s.run,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&s.only, "only", nil, "run only these `WORKLOADS`, separated by commas")
	flags.StringVar(&s.size, "size", string(workload.Full),
		"the `SIZE` of the launches: small, which suits interpreters, or full")
	flags.IntVar(&s.rounds, "rounds", 1, "measure everything `N` times, and keep the best times")
	flags.StringVar(&s.plot, "plot", "", "draw the ratios in this `FILE.svg`")
	flags.BoolVar(&s.once, "once", false, "only compare the results of one run, and print no times")
	cmd.MarkFlagsMutuallyExclusive("once", "plot")
	return cmd
}

func (s *settings) run(cmd *cobra.Command, args []string) error {
	c, err := s.comparison(args)
	if err != nil {
		return err
	}
	c.Progress = cmd.ErrOrStderr()
	results := c.Run()
	if !s.once {
		fmt.Fprint(cmd.OutOrStdout(), results.Table())
	}
	if s.plot != "" {
		err = results.Plot(s.plot)
	}
	return errors.Join(results.Faults(), err)
}

func (s *settings) comparison(args []string) (*bench.Comparison, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &bench.Comparison{
		Size: workload.Size(s.size), Rounds: s.rounds, Once: s.once, Worker: []string{self, workerFlag},
	}
	switch {
	case len(args) == 0:
		return nil, errors.New("name at least one platform (see --help)")
	case c.Size != workload.Small && c.Size != workload.Full:
		return nil, fmt.Errorf("--size is small or full, not %q", s.size)
	case s.rounds < 1:
		return nil, errors.New("--rounds must be at least 1")
	}
	for _, arg := range args {
		name, launcher, found := strings.Cut(arg, "=")
		words, err := shellwords.Parse(launcher)
		if !found || name == "" || err != nil {
			return nil, fmt.Errorf("%q is not of the form NAME=LAUNCHER", arg)
		}
		c.Platforms = append(c.Platforms, bench.Platform{Name: name, Launcher: words})
	}
	for _, name := range s.only {
		w, ok := workload.Named(name)
		if !ok {
			return nil, fmt.Errorf("there is no workload %q", name)
		}
		c.Workloads = append(c.Workloads, w)
	}
	if len(s.only) == 0 {
		c.Workloads = workload.All
	}
	return c, nil
}
