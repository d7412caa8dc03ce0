package bench

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"clinic/internal/dev/bench/workload"
)

// A Platform is one of the things that are compared. Its Launcher is a command that goes before a host program,
// and makes this the only OpenCL platform that the host sees.
type Platform struct {
	Name     string
	Launcher []string
}

// A Comparison says what to measure.
type Comparison struct {
	Platforms []Platform // the first is the baseline, whose results the others must give
	Workloads []workload.Workload
	Size      workload.Size
	Rounds    int
	Once      bool     // only compare the results of one run
	Worker    []string // a command that calls Work with the argument after it
	Progress  io.Writer
}

// Results are the figures of a comparison.
type Results struct {
	platforms []string
	devices   []string
	rows      []row
}

// A row has a workload's figures on each platform.
type row struct {
	workload.Workload
	cells []cell
}

// A cell has the best times of all rounds, and the highest peak.
type cell struct {
	run time.Duration
	// The first two are for building and the first launch, and the others for the whole program.
	cold, cached, wholeCold, wholeCached time.Duration
	peak                                 int
	fault                                error
}

var errWrong = errors.New("wrong result")

// Run takes the figures. Each round goes through all workloads and platforms, so that a
// busy moment of the machine spoils no figure for good.
func (c *Comparison) Run() *Results {
	results := &Results{devices: make([]string, len(c.Platforms))}
	for _, p := range c.Platforms {
		results.platforms = append(results.platforms, p.Name)
	}
	for _, w := range c.Workloads {
		results.rows = append(results.rows, row{w, make([]cell, len(c.Platforms))})
	}
	for round := range c.Rounds {
		for _, r := range results.rows {
			fmt.Fprintf(c.Progress, "round %d of %d: %s\n", round+1, c.Rounds, r.Name)
			c.measureRow(r, results.devices)
		}
	}
	return results
}

func (c *Comparison) measureRow(r row, devices []string) {
	var baseline output
	for i, p := range c.Platforms {
		cell := &r.cells[i]
		if cell.fault != nil {
			continue
		}
		cold, cached, err := c.measure(p, r.Name)
		if err != nil {
			cell.fault = err
			continue
		}
		if i == 0 {
			baseline = cold.Output
		}
		if err := cmp.Or(cold.Output.compare(baseline), cached.Output.compare(baseline)); err != nil {
			cell.fault = fmt.Errorf("%w: %w", errWrong, err)
		}
		devices[i] = cold.Device
		cell.peak = max(cell.peak, cold.Peak)
		cell.run = best(cell.run, cold.Run)
		cell.cold = best(cell.cold, cold.Start)
		cell.cached = best(cell.cached, cached.Start)
		cell.wholeCold = best(cell.wholeCold, cold.Whole)
		cell.wholeCached = best(cell.wholeCached, cached.Whole)
	}
}

func best(soFar, next time.Duration) time.Duration { return min(cmp.Or(soFar, next), next) }

// measure starts two workers with the same new program, so that the second finds it in the platform's cache.
//
// A random name in the program defeats a cache of whole sources wherever it is kept, but not a cache of single
// kernels' machine code, such as clinic's. So the workers also get an empty directory for caches.
func (c *Comparison) measure(p Platform, name string) (cold, cached measurement, err error) {
	directory, err := os.MkdirTemp("", "clinic-bench-")
	if err != nil {
		return cold, cached, err
	}
	defer os.RemoveAll(directory)
	j := job{Workload: name, Size: c.Size, Nonce: rand.Text(), Repeat: !c.Once}
	if cold, err = c.work(p, j, directory); err != nil || c.Once {
		return cold, cold, err
	}
	j.Repeat = false
	cached, err = c.work(p, j, directory)
	return cold, cached, err
}

func (c *Comparison) work(p Platform, j job, directory string) (m measurement, err error) {
	path := filepath.Join(directory, "job")
	if err := save(path, j); err != nil {
		return m, err
	}
	words := slices.Concat(p.Launcher, c.Worker, []string{path})
	worker := exec.Command(words[0], words[1:]...)
	worker.Env = append(os.Environ(), "XDG_CACHE_HOME="+directory)
	start := time.Now()
	if printed, err := worker.CombinedOutput(); err != nil {
		return m, fmt.Errorf("%w\n%s", err, printed)
	}
	elapsed := time.Since(start)
	if err := load(path, &m); err != nil {
		return m, fmt.Errorf("the launcher did not run the host to its end: %w", err)
	}
	m.Whole = elapsed - m.Repeating
	return m, nil
}

// Faults names the workloads that failed or gave a wrong result.
func (r *Results) Faults() (err error) {
	for _, row := range r.rows {
		for i, c := range row.cells {
			if c.fault != nil {
				err = errors.Join(err, fmt.Errorf("%s on %s: %w", row.Name, r.platforms[i], c.fault))
			}
		}
	}
	return err
}

// A figure is one of the times of a cell.
type figure func(cell) time.Duration

func bestLaunch(c cell) time.Duration { return c.run }

// ratio returns a platform's best launch as a multiple of the baseline's, if both ran and gave the right result.
func (r row) ratio(platform int) (ratio float64, ok bool) {
	return r.ratioOf(bestLaunch, platform), r.cells[platform].fault == nil && r.cells[0].fault == nil
}

func (r row) ratioOf(f figure, platform int) float64 {
	return float64(f(r.cells[platform])) / float64(f(r.cells[0]))
}
