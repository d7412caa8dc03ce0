package helper

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Each is far more than any real program needs. Macros can take any time and memory, and a pipe may never end.
const (
	maxProcessorSeconds = 60
	maxMemory           = 4 << 30
	maxIdleSeconds      = 10
	maxLog              = 4 << 20
)

// A LimitError says how a program passed a limit, in words that follow its name.
type LimitError string

func (e LimitError) Error() string { return "it " + string(e) }

// A TimeoutError is the LimitError of a program that has passed its command's Limit.
type TimeoutError struct{ LimitError }

func (e TimeoutError) Unwrap() error { return e.LimitError }

// An Allowance is what a program may use, which is less than the limits if the host has lower ones.
type Allowance struct{ seconds, bytes uint64 }

// Allowance returns that of the command.
func (c Command) Allowance() Allowance {
	lower := func(resource int, most uint64) uint64 {
		var inherited unix.Rlimit
		if unix.Getrlimit(resource, &inherited) == nil {
			most = min(most, inherited.Cur)
		}
		return most
	}
	seconds := cmp.Or(c.Seconds, maxProcessorSeconds)
	if c.Unhurried {
		seconds = unix.RLIM_INFINITY
	}
	return Allowance{lower(unix.RLIMIT_CPU, seconds), lower(unix.RLIMIT_DATA, maxMemory)}
}

// confine limits a program that has just started.
func (a Allowance) confine(pid int) {
	for resource, most := range map[int]uint64{unix.RLIMIT_CORE: 0, unix.RLIMIT_CPU: a.seconds, unix.RLIMIT_DATA: a.bytes} {
		_ = unix.Prlimit(pid, resource, &unix.Rlimit{Cur: most, Max: most}, nil) // it may have ended already
	}
}

// breach returns the limit that a failed program ran into, or nil. Its state may be nil.
func (a Allowance) breach(ended *os.ProcessState, log string) error {
	switch {
	case strings.Contains(log, "LLVM ERROR: out of memory") || strings.Contains(log, "std::bad_alloc"):
		return LimitError(fmt.Sprintf("needs more than %d MiB of memory", a.bytes>>20))
	case ended != nil && !ended.Exited() && (ended.UserTime()+ended.SystemTime()).Seconds() > 0.9*float64(a.seconds):
		return LimitError(fmt.Sprintf("needs more than %d s of processor time", a.seconds))
	}
	return nil
}

// watch cancels a program that sleeps for too long. It counts its own looks, as a debugger may stop the host.
func watch(running context.Context, pid int, cancel context.CancelCauseFunc) {
	var last []byte
	for idle := 0; idle < maxIdleSeconds; idle++ {
		select {
		case <-running.Done():
			return
		case <-time.After(time.Second):
		}
		now, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // without it, the time limit has to do
		if !bytes.Contains(now, []byte(") S ")) || !bytes.Equal(now, last) {
			idle = 0
		}
		last = now
	}
	cancel(LimitError(fmt.Sprintf("has waited %d s for a file", maxIdleSeconds)))
}

// A boundedLog keeps the start of a program's messages, and the end, which says why it failed.
type boundedLog struct {
	start, end []byte
	cut        bool
}

func (l *boundedLog) Write(text []byte) (int, error) {
	kept := min(len(text), maxLog/2-len(l.start))
	l.start, l.end = append(l.start, text[:kept]...), append(l.end, text[kept:]...)
	if extra := len(l.end) - maxLog/2; extra > 0 {
		l.end, l.cut = l.end[extra:], true
	}
	return len(text), nil
}

func (l *boundedLog) String() string {
	if l.cut {
		return fmt.Sprintf("%s\nnote: the log has more than %d MiB, and its middle is left out\n%s", l.start, maxLog>>20, l.end)
	}
	return string(l.start) + string(l.end)
}
