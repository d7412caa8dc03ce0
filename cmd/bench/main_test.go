package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clinic/internal/dev/bench/workload"
	"clinic/internal/dev/testbuild"
)

func TestMain(m *testing.M) {
	if isWorker() {
		main()
		return
	}
	testbuild.Main(m)
}

func execute(progress io.Writer, args ...string) error {
	cmd := newCommand()
	cmd.SetArgs(args)
	cmd.SetOut(progress)
	cmd.SetErr(progress)
	return cmd.Execute()
}

func TestWorkloadsAreCleanAndTheEnginesAgree(t *testing.T) {
	clinic := testbuild.Command(t)
	for _, variable := range testbuild.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	engines := []string{"interp", "jit"}
	for _, w := range workload.All {
		t.Run(w.Name, func(t *testing.T) {
			t.Parallel()
			args, reports := []string{"--once", "--size", "small", "--only", w.Name}, t.TempDir()
			report := func(engine string) string { return filepath.Join(reports, engine+".jsonl") }
			for _, engine := range engines {
				args = append(args, fmt.Sprintf("%s=%q run --checks all,nan --engine %[1]s --report %[3]q --", engine, clinic, report(engine)))
			}
			if err := execute(t.Output(), args...); err != nil {
				t.Fatal(err)
			}
			for _, engine := range engines {
				if findings, err := os.ReadFile(report(engine)); err != nil || len(findings) > 0 {
					t.Errorf("%s: want an empty report, got %q (%v)", engine, findings, err)
				}
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for args, want := range map[string]string{
		"--size small":           "at least one platform",
		"pocl":                   "NAME=LAUNCHER",
		"--size huge a=true":     `not "huge"`,
		"--rounds 0 a=true":      "at least 1",
		"--only sort a=true":     `no workload "sort"`,
		"--only saxpy a=false":   "saxpy on a: exit status 1",
		"--only saxpy idle=true": "saxpy on idle: the launcher did not run the host",
	} {
		if err := execute(io.Discard, strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
