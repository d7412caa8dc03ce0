package process

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// readProc returns one of the files that describe a process, or nothing if the process has ended.
func readProc(pid int, file string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	return string(text)
}

func allProcesses() []int {
	var pids []int
	entries, _ := os.ReadDir("/proc") // without it, none can be found
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func parentOf(pid int) (parent int, ok bool) {
	stat := readProc(pid, "stat")
	// The state and the parent follow the name, which is in parentheses and may hold anything.
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) < 2 {
		return 0, false
	}
	parent, err := strconv.Atoi(fields[1])
	return parent, err == nil
}

func nameOf(pid int) string { return strings.TrimSpace(readProc(pid, "comm")) }

// readProcList is readProc for a file of strings, each of which ends in a zero byte.
func readProcList(pid int, file string) []string {
	return strings.Split(strings.TrimSuffix(readProc(pid, file), "\x00"), "\x00")
}

func readProcLink(pid int, link string) string {
	target, _ := os.Readlink(fmt.Sprintf("/proc/%d/%s", pid, link))
	return target
}

func argumentsOf(pid int) []string   { return readProcList(pid, "cmdline") }
func environmentOf(pid int) []string { return readProcList(pid, "environ") }
func executableOf(pid int) string    { return readProcLink(pid, "exe") }
func directoryOf(pid int) string     { return readProcLink(pid, "cwd") }

func openFilesOf(pid int) (paths []string) {
	descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	for _, descriptor := range descriptors {
		paths = append(paths, readProcLink(pid, "fd/"+descriptor.Name()))
	}
	return paths
}

func sessionMembers(session int) []int {
	return slices.DeleteFunc(allProcesses(), func(pid int) bool {
		id, err := unix.Getsid(pid)
		return err != nil || id != session || !isAlive(pid)
	})
}

func isAlive(pid int) bool {
	status := readProc(pid, "status")
	// A process whose first thread has ended looks like a zombie while its other threads run.
	isZombie := strings.Contains(status, "\nState:\tZ") && strings.Contains(status, "\nThreads:\t1\n")
	return status != "" && !isZombie
}

func ownTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used) // every Linux has this clock
	return time.Duration(used.Nano())
}
