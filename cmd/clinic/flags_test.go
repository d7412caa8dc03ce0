package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"clinic/internal/dev/testbuild"
)

// The flags that have an effect in one use and not in another, in groups.
const (
	runningFlags    = "checks assume-lockstep engine threads "
	toolFlags       = "on line-info capture capture-kernels capture-launches capture-limit capture-size "
	driverFlags     = "against driver-timeout reproducers "
	launchFileFlags = "source dump dump-all "
	verdictFlags    = "fail-tests coverage baseline update-baseline show-known "
)

// uses has each command with each kind of input, and the flags of that command which it must refuse.
var uses = []struct{ line, refused string }{
	{"run ./program", launchFileFlags},
	{"run a.sim", "source fail-tests"},
	{"run a.capture", "fail-tests"},
	{"kernel a.sim", "source fail-tests"},
	{"kernel a.txt", "source fail-tests"},
	{"kernel a.capture", "fail-tests"},
	{"debug --batch --ex=run ./program", launchFileFlags + "on coverage"},
	{"debug --batch --ex=run a.sim", "source on fail-tests coverage"},
	{"debug --batch --ex=run a.capture", "on fail-tests coverage"},
	{"profile ./program", launchFileFlags},
	{"profile a.sim", "source fail-tests"},
	{"profile a.capture", "fail-tests"},
	{"compare --against=./driver.icd ./program", launchFileFlags},
	{"compare --against=./driver.icd a.sim", "source fail-tests"},
	{"compare --against=./driver.icd a.capture", "fail-tests"},
	{"compare a.sim b.sim", toolFlags + driverFlags + launchFileFlags + "fail-tests coverage"},
	{"compare a.capture b.sim", toolFlags + driverFlags + launchFileFlags + "fail-tests coverage"},
	{"compare a.capture b.capture", toolFlags + driverFlags + launchFileFlags + "build-options fail-tests coverage"},
	{"analyze --device=h100 a.cl", verdictFlags + runningFlags + toolFlags + launchFileFlags},
	{"analyze --device=h100 a.capture", verdictFlags + runningFlags + toolFlags + "dump dump-all"},
	{"merge missing.supp.jsonl", ""},
}

// flagValues has a valid value for every flag, and after it any other flag that it needs.
var flagValues = map[string]string{
	"checks": "bounds", "engine": "jit", "threads": "1", "kernels": "k", "timeout": "1s", "device": "h100",
	"limit": "local_memory=64", "build-options": "-DN", "dump-all": "true", "on": "./driver.icd", "report": "r.jsonl",
	"log": "/dev/stderr", "max-printed": "1", "error-exitcode": "1", "suppressions": "missing.supp",
	"generate-suppressions": "new.supp", "source-dir": ".", "line-info": "perf", "format": "msvc", "color": "never",
	"print-after": "lift", "time-passes": "true", "assume-lockstep": "true", "build-messages": "true",

	"coverage": "c.info", "fail-tests": "true", "show-known": "true",
	"baseline": "b.supp", "update-baseline": "true --baseline=b.supp",

	"capture": "saved", "capture-kernels": "k --capture=saved", "capture-launches": "all --capture=saved",
	"capture-limit": "1 --capture=saved", "capture-size": "1MB --capture=saved",

	"command": "/dev/null", "ex": "run", "batch": "true",

	"exact": "true", "json": "p.json", "pprof": "p.pb.gz", "timeline": "t.json", "trace": "t.txt",
	"trace-wavefront": "0 --trace=t.txt", "trace-only": "memory --trace=t.txt", "trace-lines": "1 --trace=t.txt",

	"against": "./driver.icd", "tolerance": "ulp=1", "driver-timeout": "1s", "reproducers": ".",

	"source": "k.cl", "dump": "out", "group-size": "64", "local-bytes": "64",
}

// refusal returns why clinic refuses a command line, or nothing if it takes the flags. Nothing is run either way: the
// inherited flags name a missing file of suppressions, which is the last thing that is checked before a run.
func refusal(t *testing.T, inherited string, args ...string) string {
	t.Helper()
	cmd := exec.Command(testbuild.Command(t), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(testbuild.Environ(), "CLINIC_OPTIONS=--suppressions=missing.supp "+inherited)
	if err := os.Symlink(testbuild.RealDriver, filepath.Join(cmd.Dir, "driver.icd")); err != nil {
		t.Fatal(err)
	}
	output, _ := cmd.CombinedOutput()
	if status := cmd.ProcessState.ExitCode(); status != 125 {
		t.Fatalf("clinic %v ends with status %d:\n%s", args, status, output)
	}
	if strings.Contains(string(output), "missing.supp") {
		return ""
	}
	return string(output)
}

func TestEveryFlagOfEveryCommandIsTakenOrRefused(t *testing.T) {
	for _, use := range uses {
		t.Run(use.line, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(use.line)
			command, _, err := new(invocation).rootCommand().Find(words[:1])
			if err != nil {
				t.Fatal(err)
			}
			command.Flags().VisitAll(func(f *pflag.Flag) {
				value, known := flagValues[f.Name]
				if !known {
					t.Fatalf("give --%s a value in this test, and list the uses that refuse it", f.Name)
				}
				given := strings.Fields("--" + f.Name + "=" + value)
				message := refusal(t, "", slices.Concat(words[:1], given, words[1:])...)
				if !slices.Contains(strings.Fields(use.refused), f.Name) {
					if message != "" {
						t.Errorf("--%s is refused: %s", f.Name, message)
					}
				} else if !strings.Contains(message, "--"+f.Name) {
					t.Errorf("--%s is not refused by name: %q", f.Name, message)
				}
			})
		})
	}
}

func TestFlagsThatDependOnOthers(t *testing.T) {
	for line, want := range map[string]string{
		"run --checks none --kernels k ./program":             "--kernels has no effect with --checks none",
		"profile --checks none --kernels k ./program":         "",
		"run --checks bounds --assume-lockstep ./program":     "--assume-lockstep has no effect unless --checks includes",
		"run --on ./driver.icd --coverage c.info ./program":   "--coverage has no effect with --on",
		"run --update-baseline ./program":                     "--update-baseline has no effect without --baseline",
		"run --fail-tests --error-exitcode 0 ./program":       "--fail-tests has no effect with --error-exitcode 0",
		"merge --suppressions s a.jsonl":                      "unknown flag: --suppressions",
		"run --capture-kernels k ./program":                   "--capture-kernels has no effect without --capture",
		"run --capture-launches 2 ./program":                  "--capture-launches has no effect without --capture",
		"run --capture-limit 2 ./program":                     "--capture-limit has no effect without --capture",
		"kernel a.sim --capture-size 1MB":                     "--capture-size has no effect without --capture",
		"run a.sim --capture-size 1MB":                        "--capture-size has no effect without --capture",
		"run --on ./driver.icd --engine jit ./program":        "--engine has no effect with --on",
		"profile --on ./driver.icd --threads 2 ./program":     "--threads has no effect with --on",
		"run --on ./driver.icd --line-info gdb ./program":     "--line-info describes clinic's own machine code",
		"run --line-info perf --engine interp ./program":      "--line-info has no effect with --engine interp",
		"profile --trace-wavefront 0 ./program":               "--trace-wavefront has no effect without --trace",
		"profile --trace-only memory ./program":               "--trace-only has no effect without --trace",
		"profile --trace-lines 1 ./program":                   "--trace-lines has no effect without --trace",
		"profile --record commands ./program":                 "unknown flag: --record",
		"run --line-info gdb --engine interp ./program":       "",
		"run ./program --capture-limit 2 --dump-all":          "",
		"compare --against ./driver.icd --engine jit program": "",
	} {
		if got := refusal(t, "", strings.Fields(line)...); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("clinic %s says %q, want %q", line, got, want)
		}
	}
}

func TestInheritedFlagsAreNotRefused(t *testing.T) {
	const inherited = "--checks bounds --engine jit --threads 1 --build-options -DN --dump-all --capture-limit 1 " +
		"--line-info perf --driver-timeout 1s --trace-only memory"
	for _, use := range uses {
		if message := refusal(t, inherited, strings.Fields(use.line)...); message != "" {
			t.Errorf("clinic %s: %s", use.line, message)
		}
	}
	if message := refusal(t, "--capture saved", "run", "--capture-limit=1", "./program"); message != "" {
		t.Errorf("an inherited --capture does not serve --capture-limit: %s", message)
	}
}

func TestLimitOverridesThoseOfADriver(t *testing.T) {
	cmd := exec.Command(testbuild.Command(t), "run", "--on", testbuild.RealDriver, "--limit", "compute_units=777",
		"--", "clinfo", "--raw")
	cmd.Env = testbuild.Environ()
	output, err := cmd.CombinedOutput()
	if err != nil || !regexp.MustCompile(`MAX_COMPUTE_UNITS +777\n`).Match(output) {
		t.Errorf("%v\n%s", err, output)
	}
}
