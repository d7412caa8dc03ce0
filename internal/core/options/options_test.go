package options

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/pflag"
)

var sameSettings = cmp.Options{
	cmp.Comparer(func(a, b *regexp.Regexp) bool { return a == b || a != nil && b != nil && a.String() == b.String() }),
	cmpopts.IgnoreUnexported(Options{}, Capture{}, Compare{}, Profile{}),
}

func TestEnvironmentReachesTheProcessesOfARun(t *testing.T) {
	dir := filepath.Join(t.TempDir(), `it's "é" $HOME; a\b`)
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	t.Setenv(Variable, `--checks all,nan --engine=jit --threads 3 --timeout 1m30s --kernels '^(a|b)\d'
		--source-dir . --suppressions "a b" --format msvc --color never --report r.jsonl --error-exitcode 0`)
	t.Setenv(RunVariable, "")
	t.Setenv("NO_COLOR", "1")
	got, err := FromEnvironment()
	want := Options{
		Checks: AllChecks | NaN, Engine: JIT, Threads: 3, Timeout: 90 * time.Second, Kernels: regexp.MustCompile(`^(a|b)\d`),
		SourceDirs: []string{dir}, Suppressions: []string{dir + "/a b"}, Format: MSVC, Color: ColorNever,
		Reports: []string{dir + "/r.jsonl"}, PlainTerminal: true, MaxPrinted: Default().MaxPrinted,
	}
	if diff := cmp.Diff(want, got, sameSettings); err != nil || diff != "" {
		t.Fatal(err, diff)
	}

	t.Chdir("/")
	t.Setenv(Variable, got.Inherited())
	got, err = FromEnvironment()
	want.Reports, want.ErrorExitCode = nil, 66 // those are the launcher's business
	if diff := cmp.Diff(want, got, sameSettings); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
}

func TestEachProcessCountsItsOwnCores(t *testing.T) {
	if o := Default(); strings.Contains(o.Inherited(), "--threads") {
		t.Error(o.Inherited())
	}
}

func TestChecks(t *testing.T) {
	for list, want := range map[string]Checks{"none": 0, "all": AllChecks, "api, bounds": Bounds | API, "races,uninit,sync,arith,nan": Races | Uninit | Sync | Arith | NaN} {
		got, err := parseChecks(list)
		again, _ := parseChecks(got.String())
		if err != nil || got != want || again != want {
			t.Errorf("%q gives %v, %v", list, got, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"--checks bound":       `there is no check "bound"`,
		"--checks=":            `there is no check ""`,
		"--engine gpu":         "choose one of auto, jit, interp",
		"--threads 0":          "from 1 to 1024",
		"--timeout 30":         "with its unit",
		"--timeout=-1s":        "with its unit",
		"--kernels '('":        "missing closing )",
		"--kernels a|b":        "put quotes around",
		"--kernels 'a":         "close every quote",
		"--report out.txt":     "must end in .jsonl, .sarif or .html",
		"--error-exitcode 256": "from 0 to 255",
		"--source-dir missing": "no such directory",
		"--thread 2":           "unknown flag: --thread",
		"--engine":             "needs an argument",
		"engine=jit":           `"engine=jit" is not a flag`,
	} {
		t.Setenv(Variable, line)
		if _, err := FromEnvironment(); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), Variable) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestManualListsTheFlags(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/usage.md")
	if err != nil {
		t.Fatal(err)
	}
	table := "| Flag | Meaning |\n|---|---|\n"
	new(Options).Flags().VisitAll(func(f *pflag.Flag) {
		argument, _ := pflag.UnquoteUsage(f)
		table += "| `--" + strings.TrimSpace(f.Name+" "+argument) + "` | " + f.Usage + " |\n"
	})
	if !strings.Contains(string(manual), table+"\n") {
		t.Errorf("docs/usage.md should have this table:\n%s", table)
	}
}
