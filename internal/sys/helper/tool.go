// Package helper runs the programs that front ends need, from inside a host's process.
package helper

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// TimeLimit is far more than any real program takes to translate, even on a busy machine.
const TimeLimit = 5 * time.Minute

// A Command is one run of a program that turns its standard input into its standard output.
type Command struct {
	Path      string
	Arguments []string
	Input     []byte
	Files     []*os.File // the descriptors from 3 on
	Limit     time.Duration
	// Seconds of the processor may stand in place of the usual limit.
	Seconds uint64
	// Unhurried lets it compute for all of Limit, which is then the user's choice.
	Unhurried bool
}

// ErrRejected means that the program ended by itself without output. Its log says why.
var ErrRejected = errors.New("no output")

// runWith runs the program once, with the given variables alone.
func (c Command) runWith(environment []string) (output []byte, log string, err error) {
	limited, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	var stdout bytes.Buffer
	var stderr boundedLog
	command := exec.CommandContext(limited, c.Path, c.Arguments...)
	command.Env = environment
	command.Stdin, command.Stdout, command.Stderr, command.ExtraFiles = bytes.NewReader(c.Input), &stdout, &stderr, c.Files
	// The program dies with the host, which Linux ties to the thread that starts it. Ctrl-C is for the host alone.
	command.SysProcAttr = &unix.SysProcAttr{Pdeathsig: unix.SIGKILL, Setpgid: true}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// The status is lost in a host that ignores SIGCHLD, so it is the output that tells success.
	if err := command.Start(); err != nil {
		return nil, "", fmt.Errorf("running %s: %w", c.Path, err)
	}
	defer time.AfterFunc(c.Limit, func() { cancel(TimeoutError{LimitError(fmt.Sprintf("did not finish within %v", c.Limit))}) }).Stop()
	granted := c.Allowance()
	granted.confine(command.Process.Pid)
	go watch(limited, command.Process.Pid, cancel)
	status := command.Wait()
	ended := command.ProcessState
	killed, breach := ended != nil && !ended.Exited(), granted.breach(ended, stderr.String())
	switch {
	case limited.Err() != nil:
		status = context.Cause(limited)
	case !killed && stdout.Len() > 0:
		return stdout.Bytes(), stderr.String(), nil
	case breach != nil:
		status = breach
	case !killed:
		status = ErrRejected
	}
	return nil, stderr.String(), fmt.Errorf("running %s: %w", c.Path, status)
}

// MemoryFile returns a file without a name, which a Command can open as /dev/fd/N.
func MemoryFile(contents string) (*os.File, error) {
	descriptor, err := unix.MemfdCreate("clinic", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("creating a file in memory: %w", err)
	}
	file := os.NewFile(uintptr(descriptor), "memory")
	if _, err := file.WriteAt([]byte(contents), 0); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
