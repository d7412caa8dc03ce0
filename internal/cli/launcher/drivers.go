package launcher

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"clinic/internal/opencl/foreign"
	"clinic/internal/sys/filewatch"
	"clinic/internal/sys/install"
	"clinic/internal/sys/process"
	"clinic/internal/sys/procmaps"
)

// A driverWatch notices processes of the run that load one of the system's drivers. That happens to a process that was
// started without the run's variables, as by "env -i". Such a process knows nothing of the run, so it cannot report
// that itself. That holds even if the driver is clinic, registered with the system.
//
// An ICD loader reads a driver's .icd file just before it loads the driver. So the watch sleeps until the system says
// that somebody has read such a file, and then looks for a while at what the launcher's descendants have mapped.
type driverWatch struct {
	drivers []string       // the names of their libraries, up to ".so"
	causes  map[int]string // by process: why it was not checked

	cancel   context.CancelFunc
	watching sync.WaitGroup
}

// After an .icd file was read, the pause between two looks grows from the first of these to the second.
const (
	shortestPause = 2 * time.Millisecond
	longestPause  = 500 * time.Millisecond
)

func watchDrivers() *driverWatch {
	running, cancel := context.WithCancel(context.Background())
	w := &driverWatch{causes: map[int]string{}, cancel: cancel, drivers: []string{install.Library}}
	for _, library := range foreign.Installed() {
		name, _, _ := strings.Cut(filepath.Base(library), ".so")
		w.drivers = append(w.drivers, name+".so")
	}
	icdReads := filewatch.WatchReads(foreign.VendorDirectories())
	w.watching.Go(func() {
		defer icdReads.Stop()
		w.watch(running, icdReads.Events)
	})
	return w
}

// stop ends the watch, and returns a message for each process that had loaded a driver and not clinic's libOpenCL.
// It may be called again.
func (w *driverWatch) stop() map[int]string {
	w.cancel()
	w.watching.Wait()
	return w.causes
}

func (w *driverWatch) watch(running context.Context, icdReads <-chan struct{}) {
	var nextLook <-chan time.Time
	var family process.Family
	pause := longestPause
	for {
		select {
		case <-running.Done():
			return
		case <-icdReads:
			if pause >= longestPause {
				family = process.Family{} // IDs may have been reused while the watch slept
			}
			if pause > shortestPause {
				pause = shortestPause
				nextLook = time.After(pause)
			}
		case <-nextLook:
			for _, pid := range family.Descendants() {
				w.inspect(pid)
			}
			pause += pause / 2
			if pause < longestPause {
				nextLook = time.After(pause)
			}
		}
	}
}

func (w *driverWatch) inspect(pid int) {
	driver, checked := w.driverOf(pid)
	if checked {
		delete(w.causes, pid)
		return
	}
	if driver == "" || w.causes[pid] != "" {
		return
	}
	// The list of a process that exits or execs while it is read breaks off, perhaps before clinic's libOpenCL.
	// A second list of such a process lacks the driver too.
	name := process.Name(pid)
	if again, _ := w.driverOf(pid); again == driver {
		const cause = "%s used the driver %s, because it was started without the variables that clinic sets"
		w.causes[pid] = fmt.Sprintf(cause, name, driver)
	}
}

// driverOf returns a driver that a process has loaded, if any, unless the process is known to be part of the run.
func (w *driverWatch) driverOf(pid int) (driver string, checked bool) {
	mappings, _ := procmaps.ReadOf(pid) // the process may have ended
	has := func(name string) bool {
		return slices.ContainsFunc(mappings, func(m procmaps.Mapping) bool {
			// A debugger or a profiler maps the same files, but only to read them.
			return m.Executable && strings.Contains(m.Name, "/"+name)
		})
	}
	// A process with clinic's own libOpenCL is part of a run, and its loader gets no platform from another driver.
	// And clinic-vendor is meant to call one.
	if has(install.LoaderFolder+"/libOpenCL.so") || has(install.Vendor) {
		return "", true
	}
	if i := slices.IndexFunc(w.drivers, has); i >= 0 {
		return w.drivers[i], false
	}
	return "", false
}
