package helper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// Each limit is far more than any real program needs. They exist because a source's macros can take any amount of
// time and memory, and because a pipe that it includes may never end.
const (
	maxProcessorSeconds = 60
	maxMemory           = 4 << 30
	maxIdleSeconds      = 10
)

// A LimitError says how a program passed a limit. Its words follow the program's name, as in "needs more than 60 s".
type LimitError string

func (e LimitError) Error() string { return "it " + string(e) }

// A TimeoutError is the LimitError of a program that has passed its command's Limit.
type TimeoutError struct{ LimitError }

func (e TimeoutError) Unwrap() error { return e.LimitError }

// An Allowance is the processor time and the memory that a program may use.
type Allowance struct{ seconds, bytes uint64 }

// Allowance returns the command's limits, or those of the host where they are lower.
func (c Command) Allowance() Allowance {
	seconds := cmp.Or(c.Seconds, maxProcessorSeconds)
	if c.Unhurried {
		seconds = unlimited
	}
	own := ownAllowance()
	return Allowance{seconds: min(seconds, own.seconds), bytes: min(maxMemory, own.bytes)}
}

// failure returns why a program that has ended gave no result, or nil if it gave one.
// Its state is nil in a host that ignores SIGCHLD, so success is judged by the output and not by the exit status.
func (a Allowance) failure(state *os.ProcessState, hasOutput bool, log string) error {
	killed := state != nil && !state.Exited()
	switch {
	case hasOutput && !killed:
		return nil
	case ranOutOfMemory(log):
		return LimitError(fmt.Sprintf("needs more than %d MiB of memory", a.bytes>>20))
	case !killed:
		return ErrRejected
	case (state.UserTime() + state.SystemTime()).Seconds() > 0.75*float64(a.seconds):
		// The limit is counted in timer ticks, which on a busy machine add up to more than the time that is reported.
		return LimitError(fmt.Sprintf("needs more than %d s of processor time", a.seconds))
	}
	return errors.New(state.String())
}

// ranOutOfMemory looks for the last words of LLVM, of the C++ library and of Go's runtime.
func ranOutOfMemory(log string) bool {
	return strings.Contains(log, "LLVM ERROR: out of memory") ||
		strings.Contains(log, "std::bad_alloc") ||
		strings.Contains(log, "fatal error: runtime: out of memory")
}

// watchForIdleness gives up a program that sleeps for too long without running at all.
// It counts the times that it has looked, and not the time by the clock, because a debugger may stop the host.
func watchForIdleness(running context.Context, pid int, giveUp context.CancelCauseFunc) {
	var previous string
	for idle := 0; idle < maxIdleSeconds; idle++ {
		select {
		case <-running.Done():
			return
		case <-time.After(time.Second):
		}
		counters, asleep := activity(pid)
		if !asleep || counters != previous {
			idle = 0
		}
		previous = counters
	}
	giveUp(LimitError(fmt.Sprintf("has waited %d s for a file", maxIdleSeconds)))
}
