package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/limit"
	"clinic/internal/sys/process"
	"clinic/internal/tool/capture"
	"clinic/internal/tool/dump"
	"clinic/internal/tool/session"
	"clinic/internal/tool/sim"
)

// launch runs a launch file.
func launch(s *session.Session, args []string) error {
	run := func(j *job.Job) (kernel.Result, error) {
		start := time.Now()
		result, err := s.Run(j)
		if s.Finished != nil { // in place of a host's queue
			s.Finished(job.Command{Name: j.Kernel.Name, Kernel: true, Start: start, End: time.Now()})
		}
		return result, err
	}
	file, err := loadAlone(s, args[0])
	if err != nil {
		return unlessReported(err)
	}
	dumps := s.Options.Dumps
	if s.Options.DumpAll && file.Dump == nil { // a .sim file prints its buffers in Oclgrind's way
		dumps = slices.Concat(dump.Buffers(&file.Job), dumps)
	}
	if err := dump.Check(&file.Job, dumps); err != nil {
		return err
	}
	if completed := play(s, &file.Job, run); !completed {
		return nil
	}
	if file.Dump != nil {
		err = file.Dump(os.Stdout)
	}
	return errors.Join(err, dump.Write(os.Stdout, &file.Job, dumps))
}

// unlessReported drops an error that the user has already seen as a finding.
func unlessReported(err error) error {
	if errors.Is(err, sim.ErrReported) {
		return nil
	}
	return err
}

// requireSource refuses launch files if --build-options would reach none of their programs.
func requireSource(paths []string) error {
	for _, path := range paths {
		isRebuilt := options.IsCapture(path) && len(paths) == 1
		if isRebuilt || !options.IsCapture(path) && !sim.IsCompiled(path) {
			return nil
		}
	}
	return fmt.Errorf("--build-options has no effect on %s, as only a program in OpenCL C is built from source",
		strings.Join(paths, " or "))
}

// loadAlone is load for the only launch file of a command. The flags may have a capture's program built anew.
func loadAlone(s *session.Session, path string) (*job.File, error) {
	if options.IsCapture(path) && (s.Options.Source != "" || s.Options.NeedsSource) {
		return capture.LoadRebuilt(path, &s.Environment)
	}
	return load(s, path)
}

// load reads a launch file of either kind.
func load(s *session.Session, path string) (*job.File, error) {
	if inside, _ := fs.Glob(os.DirFS(path), "*"+options.CaptureExtension); len(inside) > 0 {
		return nil, fmt.Errorf("%s is a directory; name one of its captures, such as %s",
			path, filepath.Join(path, inside[0]))
	}
	if options.IsCapture(path) {
		return capture.Load(path, &s.Environment)
	}
	return sim.Load(path, &s.Environment)
}

// play runs a job and reports on it. It returns false if the job did not run to its end.
func play(s *session.Session, j *job.Job, run job.Runner) bool {
	if breach := limit.Launch(&s.Device, j.Kernel, j.Launch); breach != nil {
		s.Reporter.Report(breach.Finding, j.Program.Source)
		if breach.Refuses() {
			return false
		}
	}
	j.Unchecked = !s.Options.ChecksKernel(j.Kernel.Name)
	j.Stop = new(engine.Stop)
	defer watch(j.Stop, s.Options.Timeout)()
	result, err := run(j)
	if err != nil {
		s.Reporter.Failure(err)
		return false
	}
	_, _ = os.Stdout.Write(result.Output) // as with printf, a closed output is not the kernel's failure
	for _, f := range result.Findings {
		j.Describe(&f, &s.Device)
		if j.Call != nil { // a capture remembers it
			f.HostStack = j.Call.Stack()
		}
		s.Reporter.Report(f, j.Program.Source)
	}
	return !result.Stopped
}

// watch stops a launch at the first interrupt, or when it has run for the limit.
// It does so until the function that it returns is called.
func watch(stop *engine.Stop, limit time.Duration) (end func()) {
	interrupt, release := signal.NotifyContext(context.Background(), os.Interrupt, process.Terminate)
	context.AfterFunc(interrupt, release) // the next one ends the process
	endPolling := stop.RequestWhen(func() bool {
		return interrupt.Err() != nil || limit > 0 && stop.Running() >= limit
	})
	return func() {
		endPolling()
		release()
	}
}
