// Package bench times the same workloads on several OpenCL platforms, side by side.
//
// Each measurement is taken by a worker: a process of its own, which sees one platform.
package bench

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"clinic/internal/dev/bench/host"
	"clinic/internal/dev/bench/workload"
	"clinic/internal/sys/pages"
)

// A worker repeats its launch until it reaches one of these.
const (
	maxRuns = 25
	maxTime = 600 * time.Millisecond
)

// A job is what a worker is asked to do.
type job struct {
	Workload string
	Size     workload.Size
	Nonce    string // random text for the program, so that no compile cache knows it yet
	Repeat   bool
}

// A measurement is a worker's answer.
type measurement struct {
	Device string
	Start  time.Duration // building, making the buffers and the first run
	Run    time.Duration // the best
	// Repeating is the time of all runs after the first. Whole is that of the worker with its launcher, apart from those.
	Repeating, Whole time.Duration
	Peak             int    // bytes of resident memory
	Output           output // of the first run
}

// Work does the job in a file, on the only platform, and replaces it with the measurement.
func Work(path string) error {
	runtime.LockOSThread()
	var j job
	if err := load(path, &j); err != nil {
		return err
	}
	var h host.Host
	m, err := j.measure(&h)
	if err := errors.Join(err, h.Close()); err != nil {
		return err
	}
	return save(path, m)
}

func (j job) measure(h *host.Host) (m measurement, err error) {
	w, ok := workload.Named(j.Workload)
	if !ok {
		return m, fmt.Errorf("there is no workload %q", j.Workload)
	}
	launch := w.Launch(j.Size)
	if err := h.Open(); err != nil {
		return m, err
	}
	m.Device = h.Device
	m.Output.Float = launch.Args[0].Float

	start := time.Now()
	source := fmt.Sprintf("%s\n__kernel void nonce_%s(void) {}\n", w.Source(), j.Nonce)
	if err := h.Prepare(source, w.Name, launch); err != nil {
		return m, err
	}
	if m.Run, err = timed(h.Run); err != nil {
		return m, err
	}
	m.Start = time.Since(start)
	if m.Output.Bytes, err = h.Output(); err != nil {
		return m, err
	}
	start = time.Now()
	for runs := 0; j.Repeat && runs < maxRuns && time.Since(start) < maxTime; runs++ {
		duration, err := timed(h.Run)
		if err != nil {
			return m, err
		}
		m.Run = min(m.Run, duration)
	}
	m.Repeating = time.Since(start)
	m.Peak, err = pages.PeakResident()
	return m, err
}

func timed(run func() error) (time.Duration, error) {
	start := time.Now()
	err := run()
	return time.Since(start), err
}

func save(path string, value any) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(value), file.Close())
}

func load(path string, value any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return gob.NewDecoder(file).Decode(value)
}
