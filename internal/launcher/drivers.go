package launcher

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"clinic/internal/foreign"
)

// A driverWatch notices processes of the run that load another vendor's driver. That happens to a process that was
// started without the run's variables, as by "env -i" or tox. None of clinic's code is in such a process to tell.
//
// An ICD loader opens a driver's .icd file just before it loads the driver. So the watch sleeps until Linux says that
// somebody has opened such a file, and then looks for a while at what the launcher's descendants have mapped.
type driverWatch struct {
	drivers []string // the names of their libraries, up to ".so"
	opened  *os.File // has inotify's events
	done    chan struct{}
	causes  map[int]string // by process; the watch's goroutine owns it until done is closed
}

// After an .icd file was opened, the pause between two looks grows from the first of these to the second.
const (
	shortestPause = time.Millisecond
	longestPause  = 500 * time.Millisecond
)

// watchDrivers returns nil if there is nothing to watch, or no means to.
func watchDrivers() *driverWatch {
	w := &driverWatch{done: make(chan struct{}), causes: map[int]string{}}
	for _, library := range foreign.Installed() {
		name, _, _ := strings.Cut(filepath.Base(library), ".so")
		w.drivers = append(w.drivers, name+".so")
	}
	if len(w.drivers) == 0 {
		return nil
	}
	events, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	for _, directory := range foreign.VendorDirectories() {
		_, _ = unix.InotifyAddWatch(events, directory, unix.IN_OPEN) // it need not exist
	}
	w.opened = os.NewFile(uintptr(events), "inotify")
	go w.watch()
	return w
}

// stop ends the watch, and returns what it has to say of each process that had another driver and not clinic.
func (w *driverWatch) stop() map[int]string {
	if w == nil {
		return nil
	}
	// Closing waits for the kernel to retire the watches, which would add milliseconds to every run.
	go w.opened.Close()
	<-w.done
	return w.causes
}

func (w *driverWatch) watch() {
	defer close(w.done)
	events := make([]byte, 4096)
	for pause := longestPause; ; {
		var deadline time.Time // none
		if pause < longestPause {
			deadline = time.Now().Add(pause)
		}
		_ = w.opened.SetReadDeadline(deadline) // if the file is closed, Read says so
		switch _, err := w.opened.Read(events); {
		case err == nil:
			pause = shortestPause
		case os.IsTimeout(err):
			pause += pause / 2
		default:
			return
		}
		for _, pid := range descendants() {
			w.inspect(pid)
		}
	}
}

func (w *driverWatch) inspect(pid int) {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid)) // it may have ended
	has := func(name string) bool { return bytes.Contains(maps, []byte("/"+name)) }
	// With clinic's own libOpenCL a process cannot call a driver that it loads. clinic-vendor is meant to.
	if has(foreign.LoaderFolder+"/") || has("libclinic.so") || has("clinic-vendor") {
		delete(w.causes, pid)
		return
	}
	if i := slices.IndexFunc(w.drivers, has); i >= 0 && w.causes[pid] == "" {
		name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
		w.causes[pid] = fmt.Sprintf("%s used the driver %s, because it was started without the variables that clinic sets",
			bytes.TrimSpace(name), w.drivers[i])
	}
}

// descendants returns the processes below this one.
func descendants() []int {
	children := map[int][]int{}
	for _, pid := range allProcesses() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // it may have ended
		// The state and the parent follow the name, which is in parentheses and may hold anything.
		fields := strings.Fields(string(status[bytes.LastIndexByte(status, ')')+1:]))
		if len(fields) > 1 && pid != os.Getpid() {
			parent, _ := strconv.Atoi(fields[1])
			children[parent] = append(children[parent], pid)
		}
	}
	found := children[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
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
