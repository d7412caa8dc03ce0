package helper

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

// TimeLimit is far more than any real program takes to translate, even on a busy machine.
const TimeLimit = 5 * time.Minute

// A Command is one run of a program that turns its standard input into its standard output.
type Command struct {
	Path      string
	Arguments []string
	Input     []byte
	Files     []*os.File // the descriptors from 3 on
	// Limit is how long the run may take by the clock.
	Limit time.Duration
	// Seconds, unless it is 0, replaces the usual limit of processor time.
	Seconds uint64
	// Unhurried lifts the limit of processor time, for a Limit that the user has chosen.
	Unhurried bool
}

// ErrRejected means that the program ended by itself without output. Its log says why.
var ErrRejected = errors.New("no output")

// runWith runs the program once, with the given variables alone.
func (c Command) runWith(environment []string) (output []byte, log string, err error) {
	var stdout bytes.Buffer
	var stderr boundedLog
	process, err := Program{
		Path: c.Path, Arguments: c.Arguments, Environment: environment,
		Stdin: bytes.NewReader(c.Input), Stdout: &stdout, Stderr: &stderr, Files: c.Files,
	}.Start()
	if err != nil {
		return nil, "", fmt.Errorf("running %s: %w", c.Path, err)
	}
	allowance := c.Allowance()
	allowance.impose(process.command.Process.Pid)
	state, err := c.await(process)
	log = stderr.String()
	if err == nil {
		err = allowance.failure(state, stdout.Len() > 0, log)
	}
	if err != nil {
		return nil, log, fmt.Errorf("running %s: %w", c.Path, err)
	}
	return stdout.Bytes(), log, nil
}

// await waits for the program to end. If it takes too long or sleeps too long, await kills it and returns an error.
func (c Command) await(process *Process) (*os.ProcessState, error) {
	running, giveUp := context.WithCancelCause(context.Background())
	defer giveUp(nil)
	context.AfterFunc(running, process.Kill)
	timer := time.AfterFunc(c.Limit, func() {
		giveUp(TimeoutError{LimitError(fmt.Sprintf("did not finish within %v", c.Limit))})
	})
	defer timer.Stop()
	go watchForIdleness(running, process.command.Process.Pid, giveUp)
	state := process.Wait()
	return state, context.Cause(running)
}
