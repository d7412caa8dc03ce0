package helper

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const unlimited = unix.RLIM_INFINITY

// ownAllowance returns the limits of this process, which its children inherit.
func ownAllowance() Allowance {
	limit := func(resource int) uint64 {
		var current unix.Rlimit
		if err := unix.Getrlimit(resource, &current); err != nil {
			return unlimited
		}
		return current.Cur
	}
	return Allowance{seconds: limit(unix.RLIMIT_CPU), bytes: limit(unix.RLIMIT_DATA)}
}

// impose limits a program that has just started, and keeps it from leaving a core dump.
func (a Allowance) impose(pid int) {
	limits := map[int]uint64{unix.RLIMIT_CORE: 0, unix.RLIMIT_CPU: a.seconds, unix.RLIMIT_DATA: a.bytes}
	for resource, most := range limits {
		_ = unix.Prlimit(pid, resource, &unix.Rlimit{Cur: most, Max: most}, nil) // it may have ended already
	}
}

// activity returns a text that changes whenever a process has run, and whether that process is asleep.
func activity(pid int) (counters string, asleep bool) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // without it, the time limit has to do
	counters = string(stat)
	return counters, strings.Contains(counters, ") S ")
}
