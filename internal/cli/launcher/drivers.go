package launcher

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"clinic/internal/opencl/foreign"
)

// A driverWatch notices processes of the run that load another vendor's driver. That happens to a process that was
// started without the run's variables, as by "env -i" or tox. None of clinic's code is in such a process to tell.
//
// An ICD loader reads a driver's .icd file just before it loads the driver. So the watch sleeps until Linux says that
// somebody has read such a file, and then looks for a while at what the launcher's descendants have mapped.
// It uses F_NOTIFY, because closing an inotify descriptor would add about ten milliseconds to every run.
type driverWatch struct {
	drivers     []string   // the names of their libraries, up to ".so"
	directories []*os.File // of the .icd files
	read        chan os.Signal
	causes      map[int]string // by process

	cancel   context.CancelFunc
	watching sync.WaitGroup
}

// After an .icd file was read, the pause between two looks grows from the first of these to the second.
const (
	shortestPause = 2 * time.Millisecond
	longestPause  = 500 * time.Millisecond
)

// The flags of F_NOTIFY for every read of a file in a directory.
const dnAccess, dnMultishot = 0x1, 0x80000000

func watchDrivers() *driverWatch {
	w := &driverWatch{read: make(chan os.Signal, 1), causes: map[int]string{}}
	for _, library := range foreign.Installed() {
		name, _, _ := strings.Cut(filepath.Base(library), ".so")
		w.drivers = append(w.drivers, name+".so")
	}
	signal.Notify(w.read, unix.SIGIO)
	for _, path := range foreign.VendorDirectories() {
		if directory, err := os.Open(path); err == nil {
			_, _ = unix.FcntlInt(directory.Fd(), unix.F_NOTIFY, dnAccess|dnMultishot) // a sandbox may refuse it
			w.directories = append(w.directories, directory)
		}
	}
	var running context.Context
	running, w.cancel = context.WithCancel(context.Background())
	w.watching.Go(func() { w.watch(running) })
	return w
}

// stop ends the watch, and returns what it has to say of each process that had another driver and not clinic.
// It may be called again.
func (w *driverWatch) stop() map[int]string {
	for _, directory := range w.directories {
		_ = directory.Close()
	}
	signal.Stop(w.read)
	w.cancel()
	w.watching.Wait()
	return w.causes
}

func (w *driverWatch) watch(running context.Context) {
	var look <-chan time.Time
	pause := longestPause
	for {
		select {
		case <-running.Done():
			return
		case <-w.read:
			if pause > shortestPause {
				pause = shortestPause
				look = time.After(pause)
			}
		case <-look:
			for _, pid := range descendants() {
				w.inspect(pid)
			}
			pause += pause / 2
			if pause < longestPause {
				look = time.After(pause)
			}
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
		const cause = "%s used the driver %s, because it was started without the variables that clinic sets"
		w.causes[pid] = fmt.Sprintf(cause, bytes.TrimSpace(name), w.drivers[i])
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
