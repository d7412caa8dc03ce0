package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"

	"clinic/internal/dev/testbuild"
)

var updateTranscripts = flag.Bool("update-transcripts", false, "rewrite the debugger's transcripts")

func TestDebugTranscripts(t *testing.T) {
	buildCHost(t)
	buildRadixSort(t)
	buildLaunchesHost(t)
	runScripts(t, testscript.Params{Dir: "testdata/debug", UpdateScripts: *updateTranscripts})
}

var (
	typedLine = regexp.MustCompile(`(?m)^(?:\(clinic\) |>)(.*\n)`)
	varying   = regexp.MustCompile(`0x[0-9a-f]{9,}|(?i:process) \d+`)
)

// typedIn returns the lines that follow the debugger's prompts in a transcript.
func typedIn(transcript string) string {
	var commands strings.Builder
	for _, match := range typedLine.FindAllStringSubmatch(transcript, -1) {
		commands.WriteString(match[1])
	}
	return commands.String()
}

// typeTranscript is the command "type TRANSCRIPT STATUS ARGS". It pipes what follows the transcript's prompts into
// "clinic debug ARGS", and leaves what that says in the file "said", without what differs from run to run.
func typeTranscript(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs("typed"), []byte(typedIn(ts.ReadFile(args[0]))), 0o600))
	execWithStatus(ts, false, append([]string{args[1], "sh", "-c", `cat typed | clinic debug "$@"`, "sh"}, args[2:]...))
	said := strings.ReplaceAll(ts.ReadFile("stderr"), ts.Getenv("ROOT")+"/", "")
	ts.Check(os.WriteFile(ts.MkAbs("said"), []byte(varying.ReplaceAllString(said, "..")), 0o600))
}

// A console is "clinic debug" on a terminal of its own.
type console struct{ *session }

func startDebugger(t *testing.T, dir string, args ...string) console {
	t.Helper()
	cmd := exec.Command(testbuild.Command(t), append([]string{"debug"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(testbuild.Environ(), "TERM=xterm", "NO_COLOR=1", "TMPDIR="+dir)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		watchdog.Stop()
		_ = cmd.Process.Kill()
		_ = terminal.Close()
	})
	lines := bufio.NewScanner(terminal)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if strings.HasPrefix(string(data), "(clinic) ") { // no newline follows it
			return len("(clinic) "), []byte("PROMPT"), nil
		}
		return bufio.ScanLines(data, atEOF)
	})
	return console{&session{T: t, cmd: cmd, terminal: terminal, lines: lines}}
}

func (c console) press(keys string) {
	c.Helper()
	_, err := c.terminal.WriteString(keys)
	c.check(err)
}

// awaitSignals waits until Ctrl-C is a signal, or until it is a key for the line editor.
func (c console) awaitSignals(on bool) {
	c.Helper()
	for ; alive(c.cmd.Process.Pid); time.Sleep(time.Millisecond) {
		mode, err := unix.IoctlGetTermios(int(c.terminal.Fd()), unix.TCGETS)
		if c.check(err); on == (mode.Lflag&unix.ISIG != 0) {
			return
		}
	}
}

func (c console) awaitPrompt() {
	c.Helper()
	c.await("PROMPT")
	c.awaitSignals(false)
}

// enter types a line at the next prompt, and reads up to the answer.
func (c console) enter(keys, answer string) {
	c.Helper()
	c.awaitPrompt()
	c.press(keys + "\n")
	c.await(answer)
}

func (c console) awaitPID() int {
	c.Helper()
	c.await("pid ")
	pid, err := strconv.Atoi(strings.Fields(c.lines.Text())[1])
	c.check(err)
	return pid
}

func alive(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err == nil && !strings.Contains(string(status), "State:\tZ")
}

func withSpinningKernel(t *testing.T) (dir string) {
	t.Helper()
	return writeFiles(t, map[string]string{
		"spin.cl": "kernel void k(volatile global int *array) {\n  struct { int member; } box = {7};\n" +
			"  for (long n = 1; array[0] == 0 && n; n++) {}\n}\n",
	})
}

func TestDebugOnATerminal(t *testing.T) {
	dir := withSpinningKernel(t)
	c := startDebugger(t, dir, "--checks=bounds", buildCHost(t), "build", "spin.cl", "launch")
	c.enter("tbre\t 3", "Temporary breakpoint 1")
	c.enter("run", "array[0] == 0")
	c.enter("print bo\t.me\t + 1", "box.member + 1 = 8")
	c.enter("\x1b[A0", "box.member + 10 = 17")
	c.enter("half a line\x03list 1,1", "kernel void k")
	c.enter("", "int member") // the listing goes on
	c.enter("continue", "continue")
	c.awaitSignals(true)
	c.pressCtrlC()
	c.await("Interrupted.")
	c.enter("set var array[0] = 5", "array[0] = 5")
	c.enter("continue", "5 0 0 0 0 0 0 0")
	c.awaitPrompt()
	c.press("\x04")
	c.end(0)

	c = startDebugger(t, dir, "sh", "-c", `echo ask; read line; echo "got $line"; sleep 60`)
	c.enter("\x12box.m", "not running") // from the history of the last time
	c.enter("run", "ask")
	c.press("input\n")
	c.await("got input")
	c.pressCtrlC()
	c.await("No kernel has stopped yet")
	c.pressCtrlC()
	c.await("SIGINT")
	c.enter("quit", "quit")
	c.end(128 + int(syscall.SIGINT))
}

func TestDebuggerLeavesNoProcess(t *testing.T) {
	for name, end := range map[string]func(console){
		"quit":    func(c console) { c.press("quit\n"); c.end(0) },
		"SIGHUP":  func(c console) { c.check(c.cmd.Process.Signal(syscall.SIGHUP)); c.end(128 + int(syscall.SIGHUP)) },
		"SIGKILL": func(c console) { c.check(c.cmd.Process.Kill()); c.end(-1) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := withSpinningKernel(t)
			script := "setsid -w " + buildCHost(t) + " build spin.cl pid launch; true"
			if name != "SIGKILL" { // nothing can tell a process that does not use OpenCL
				script = "sleep 60 & echo pid $!; " + script
			}
			c := startDebugger(t, dir, "--ex", "start", "sh", "-c", script)
			pids := []int{c.awaitPID()}
			if name != "SIGKILL" {
				pids = append(pids, c.awaitPID())
			}
			c.awaitPrompt()
			end(c) // which waits until all have left the terminal
			if name != "SIGKILL" && !strings.Contains(c.screen, "not fully checked, as the debugger ended the program") {
				t.Errorf("the summary does not say that the run was cut short:\n%s", c.screen)
			}
			for _, pid := range pids {
				for deadline := time.Now().Add(10 * time.Second); alive(pid); time.Sleep(time.Millisecond) {
					if time.Now().After(deadline) {
						t.Fatalf("process %d is left", pid)
					}
				}
			}
			if left, _ := filepath.Glob(filepath.Join(dir, "clinic-run-*")); len(left) > 0 && name != "SIGKILL" {
				t.Errorf("%s is left", left[0])
			}
		})
	}
}

func TestDebuggerOutlivesTheProgram(t *testing.T) {
	c := startDebugger(t, withSpinningKernel(t), "--ex", "start", buildCHost(t), "build", "spin.cl", "pid", "launch")
	pid := c.awaitPID()
	c.awaitPrompt()
	c.check(syscall.Kill(pid, syscall.SIGKILL))
	c.press("continue\n")
	c.await("the run's status is 137")
	c.enter("start", "launch 1 of k")
	c.enter("quit", "quit")
	c.end(0)
}
