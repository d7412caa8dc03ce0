package launcher

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/report"
	"clinic/internal/sys/process"
	"clinic/internal/sys/procmaps"
)

// hostVariable makes the test's own executable play a program that uses OpenCL.
const hostVariable = "LAUNCHER_TEST_HOST"

func TestMain(m *testing.M) {
	if steps, ok := os.LookupEnv(hostVariable); ok {
		playHost(strings.Fields(steps))
		return
	}
	os.Exit(m.Run())
}

// playHost joins the run, and takes the steps that some words name.
func playHost(steps []string) {
	o, err := options.FromEnvironment()
	if err != nil {
		panic(err)
	}
	reporter, err := report.Open(o)
	if err != nil {
		panic(err)
	}
	for _, step := range steps {
		switch step {
		case "bug":
			reporter.Report(finding.Finding{Kind: finding.APIMisuse, Severity: finding.Error, Message: "a bug"}, "")
		case "ready":
			_ = os.WriteFile("ready", nil, 0o600)
		case "linger":
			time.Sleep(100 * time.Millisecond)
		case "hang":
			time.Sleep(time.Minute)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fakeInstallation makes an installation of empty files in a directory, and returns the path of its ICD.
// The dynamic linker complains of such files, and goes on without them.
func fakeInstallation(t *testing.T, dir string) (library string) {
	t.Helper()
	library = filepath.Join(dir, "lib", "libclinic.so")
	for _, path := range []string{library, HeapLibrary(library), loaderLibrary(library), dlsymLibrary(library)} {
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, nil, 0o600))
	}
	return library
}

// A fixture is an installation and a working directory, in which the file "stderr" takes what a run prints.
type fixture struct {
	*testing.T
	library, temporary string
	stderr             *os.File
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{T: t, library: fakeInstallation(t, t.TempDir()), temporary: t.TempDir()}
	executable, err := os.Executable()
	check(t, err)
	t.Chdir(t.TempDir())
	t.Setenv("HOST", executable)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("TMPDIR", f.temporary)
	f.stderr, err = os.OpenFile("stderr", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	check(t, err)
	original := os.Stderr
	os.Stderr = f.stderr // Run gives the program the streams of this process
	t.Cleanup(func() {
		os.Stderr = original
		_ = f.stderr.Close()
	})
	return f
}

// shell returns the command for a script, in which "host STEP..." calls playHost.
func shell(script string) []string {
	const functions = `host() { ` + hostVariable + `="$*" "$HOST"; }; `
	return []string{"sh", "-c", functions + script}
}

// awaitReady is a command of a script that waits for the step "ready".
const awaitReady = "until [ -e ready ]; do sleep 0.01; done"

func (f *fixture) run(script string) int {
	f.Helper()
	status, err := Run(options.Default(), f.library, shell(script))
	check(f.T, err)
	return status
}

func (f *fixture) debug(script string) *Job {
	f.Helper()
	debuggee := Debuggee{
		Options: options.Default(), Library: f.library, Command: shell(script), Stdout: f.stderr, Stderr: f.stderr,
	}
	job, _, err := debuggee.Start(func(string) error { return nil })
	check(f.T, err)
	f.Cleanup(func() {
		job.Signal(os.Kill)
		<-job.Ended
	})
	return job
}

func (f *fixture) awaitReady() {
	f.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if _, err := os.Stat("ready"); err == nil {
			return
		}
	}
	f.Fatal("the host never got ready")
}

// expectEnd checks the status and the output of a run that has ended, and that its directory is gone.
func (f *fixture) expectEnd(status, wantStatus int, wantText string) {
	f.Helper()
	printed, err := os.ReadFile("stderr")
	check(f.T, err)
	text := string(printed)
	if status != wantStatus || !strings.Contains(text, wantText) || strings.Contains(text, "still using OpenCL") {
		f.Errorf("want status %d and %q, got %d after\n%s", wantStatus, wantText, status, text)
	}
	if left, _ := os.ReadDir(f.temporary); len(left) > 0 {
		f.Errorf("%s is left", left[0].Name())
	}
}

func TestRunAndDebuggerEndAlike(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		status int
		text   string
	}{
		"no OpenCL":  {"true", 0, "never used OpenCL"},
		"clean":      {"host", 0, "clinic: no errors"},
		"error":      {"host bug; host", 66, "clinic: 1 error"},
		"own status": {"host bug; exit 3", 3, "clinic: 1 error"},
		"signal":     {"host; kill -TERM $$", 143, "not fully checked, as SIGTERM ended the program"},
		"survivor":   {"host ready linger bug & " + awaitReady, 66, "clinic: 1 error"},
	} {
		t.Run("run "+name, func(t *testing.T) {
			f := newFixture(t)
			f.expectEnd(f.run(test.script), test.status, test.text)
		})
		t.Run("debug "+name, func(t *testing.T) {
			f := newFixture(t)
			job := f.debug(test.script)
			<-job.Ended
			f.expectEnd(job.Status(), test.status, test.text)
		})
	}
}

// In these two tests the script signals the launcher, which is the test's process.
func TestRunForwardsUserSignals(t *testing.T) {
	f := newFixture(t)
	status := f.run("trap 'exit 7' USR1; kill -USR1 $PPID; for i in $(seq 1000); do sleep 0.01; done")
	f.expectEnd(status, 7, "never used OpenCL")
}

func TestRunEndsSurvivorsWithTheProgramsSignal(t *testing.T) {
	f := newFixture(t)
	status := f.run("host bug ready hang & " + awaitReady + "; kill -TERM $PPID; wait")
	f.expectEnd(status, 143, "clinic: 1 error")
}

func TestDebuggerSignalsEveryProcess(t *testing.T) {
	f := newFixture(t)
	job := f.debug("trap : TERM; host ready hang; exit $?")
	f.awaitReady()
	job.Signal(process.Terminate)
	<-job.Ended
	f.expectEnd(job.Status(), 143, "clinic: no errors") // the shell lived on, and passed on the status of its child
}

func TestDebuggerKillsEveryProcess(t *testing.T) {
	f := newFixture(t)
	job := f.debug(`sleep 60 & echo $! >pids; ` + hostVariable + `="ready hang" setsid "$HOST" & echo $! >>pids; wait`)
	f.awaitReady()
	job.Signal(os.Kill)
	<-job.Ended
	f.expectEnd(job.Status(), 0, "not fully checked, as the debugger ended the program")
	pids, err := os.ReadFile("pids")
	check(t, err)
	for number := range strings.FieldsSeq(string(pids)) {
		pid, err := strconv.Atoi(number)
		check(t, err)
		// A process that has ended has no memory, even if nobody has reaped it.
		if mappings, _ := procmaps.ReadOf(pid); len(mappings) > 0 {
			t.Errorf("%s is still running", process.Name(pid))
		}
	}
}

func TestProgramThatCannotStart(t *testing.T) {
	f := newFixture(t)
	check(t, errors.Join(
		os.WriteFile("plain", []byte("text\n"), 0o600),
		os.WriteFile("garbage", []byte("text\n"), 0o700),
		os.WriteFile("script", []byte("#!/no/such/interpreter\n"), 0o700),
	))
	for _, test := range []struct {
		program string
		status  int
		message string
	}{
		{"no-such-program", statusNotFound, "no-such-program is not in PATH"},
		{"garbage", statusNotFound, "write ./garbage"},
		{"./missing", statusNotFound, "./missing does not exist"},
		{"./", statusCannotRun, "./ is a directory"},
		{"./plain", statusCannotRun, "./plain is not executable"},
		{"./script", statusCannotRun, "the interpreter that ./script names does not exist"},
		{"./garbage", statusCannotRun, "./garbage is neither a program"},
	} {
		status, err := Run(options.Default(), f.library, []string{test.program})
		if !strings.Contains(fmt.Sprint(err), test.message) {
			t.Errorf("%s gives %v", test.program, err)
		}
		f.expectEnd(status, test.status, "")
	}
}

func TestDebuggerThatCannotListenStartsNothing(t *testing.T) {
	f := newFixture(t)
	refusal := errors.New("no socket")
	debuggee := Debuggee{Options: options.Default(), Library: f.library, Command: shell("true"), Stderr: f.stderr}
	job, status, err := debuggee.Start(func(string) error { return refusal })
	if job != nil || !errors.Is(err, refusal) {
		t.Errorf("got %v, %v", job, err)
	}
	f.expectEnd(status, report.StatusFailure, "")
}

func TestKernelSourceIsNoProgram(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("tool.cl", []byte("#!/bin/sh\n"), 0o700))
	for name, refused := range map[string]bool{"./kernels.cl": true, "./tool.cl": false, "./host": false} {
		if err := RefuseKernelSource(name); (err != nil) != refused {
			t.Errorf("%s gives %v", name, err)
		}
	}
}
