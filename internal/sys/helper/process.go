// Package helper starts the programs that clinic needs, and finds those that come with LLVM.
//
// A helper is usually started from inside a host program, which knows nothing of it and must not be disturbed by it.
// Program.Start is the one way to start a helper. Command builds on it for a program such as Clang, which turns an
// input into an output under limits of time and memory.
package helper

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// A Program says how to start a helper.
type Program struct {
	Path        string
	Arguments   []string
	Environment []string // all of its variables; it inherits none

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Files          []*os.File // further files that it inherits, as the descriptors from 3 on
}

// A Process is a helper that has been started. It is safe for concurrent use.
type Process struct {
	command *exec.Cmd
	ended   chan struct{}
}

// Start starts the helper. It dies with this process, however that ends. It does not get the terminal's Ctrl-C,
// which is meant for the host and would look like a crash of the helper.
func (p Program) Start() (*Process, error) {
	command := exec.Command(p.Path, p.Arguments...)
	command.Env = append([]string{}, p.Environment...) // nil would inherit the host's
	command.Stdin = p.Stdin
	command.Stdout = p.Stdout
	command.Stderr = p.Stderr
	command.ExtraFiles = p.Files
	tieToParent(command)

	process := &Process{command: command, ended: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux kills the helper when the thread that started it ends, so that thread is kept until the helper ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(process.ended)
		err := command.Start()
		started <- err
		if err == nil {
			_ = command.Wait() // Process.Wait gives the state, if there is one
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return process, nil
}

// Kill ends the helper at once, unless it has ended already.
func (p *Process) Kill() {
	_ = p.command.Process.Kill() // this fails only if it has ended
}

// Wait waits until the helper has ended and all its output has arrived, and returns how it ended.
// The result is nil in a host that ignores SIGCHLD or collects the statuses of all its children.
func (p *Process) Wait() *os.ProcessState {
	<-p.ended
	return p.command.ProcessState
}

// CancelGently changes how a command from exec.CommandContext is cancelled: it is asked to end, and is killed only
// if it takes long. This suits the clinic command, which then passes the request on to its host program.
func CancelGently(command *exec.Cmd) {
	command.Cancel = func() error { return askToEnd(command.Process) }
	command.WaitDelay = 10 * time.Second
}

// MemoryFile returns a file that has no name and lies in memory. A helper that inherits it can open it as /dev/fd/N.
func MemoryFile(contents string) (*os.File, error) {
	file, err := newMemoryFile()
	if err != nil {
		return nil, fmt.Errorf("creating a file in memory: %w", err)
	}
	if _, err := file.WriteAt([]byte(contents), 0); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
