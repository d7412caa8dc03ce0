package adapter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/go-dap"
	"golang.org/x/text/encoding/unicode"

	"clinic/internal/cli/launcher"
	"clinic/internal/cli/target"
	"clinic/internal/core/options"
)

func (s *server) initialize(arguments json.RawMessage) (any, error) {
	s.client = dap.InitializeRequestArguments{LinesStartAt1: true, ColumnsStartAt1: true, PathFormat: "path"}
	if err := json.Unmarshal(arguments, &s.client); err != nil {
		return nil, err
	}
	if s.client.PathFormat != "path" {
		return nil, fmt.Errorf("clinic knows files by their paths, not by %q", s.client.PathFormat)
	}
	s.raise("initialized", nil)
	return dap.Capabilities{
		SupportsConfigurationDoneRequest:  true,
		SupportsFunctionBreakpoints:       true,
		SupportsConditionalBreakpoints:    true,
		SupportsHitConditionalBreakpoints: true,
		SupportsDataBreakpoints:           true,
		SupportsEvaluateForHovers:         true,
		SupportsExceptionInfoRequest:      true,
		SupportsLogPoints:                 true,
		SupportsReadMemoryRequest:         true,
		SupportsSetExpression:             true,
		SupportsSetVariable:               true,
		SupportsStepBack:                  true,
		SupportsTerminateRequest:          true,
		SupportsValueFormattingOptions:    true,
		ExceptionBreakpointFilters: []dap.ExceptionBreakpointsFilter{
			{Filter: errorsFilter, Label: "Errors", Description: "Out-of-bounds accesses, races, uninitialised values and the like", Default: true},
			{Filter: warningsFilter, Label: "Warnings", Description: "Signed overflow, unordered writes of one value and the like"},
		},
	}, nil
}

// launchArguments are the attributes of a launch configuration.
type launchArguments struct {
	Program     string             `json:"program"`
	Args        []string           `json:"args"`
	Cwd         string             `json:"cwd"`
	Env         map[string]*string `json:"env"`
	Flags       []string           `json:"flags"`
	StopOnEntry bool               `json:"stopOnEntry"`
	PathMap     pathMap            `json:"pathMap"`
	NoDebug     bool               `json:"noDebug"`
}

// adopt makes the directory and the environment the adapter's own, so that all else is as under clinic run.
func (a launchArguments) adopt() (options.Options, error) {
	if a.Cwd != "" {
		dir, err := filepath.Abs(a.Cwd)
		if err := errors.Join(err, os.Chdir(dir), os.Setenv("PWD", dir)); err != nil {
			return options.Options{}, fmt.Errorf(`"cwd": %w`, err)
		}
	}
	for name, value := range a.Env {
		err := os.Unsetenv(name)
		if value != nil {
			err = os.Setenv(name, *value)
		}
		if err != nil {
			return options.Options{}, fmt.Errorf(`"env": cannot set %q: %w`, name, err)
		}
	}
	o, err := options.FromEnvironment()
	if err != nil {
		return o, err
	}
	flags := o.Flags()
	flags.SetOutput(io.Discard)
	if err := flags.Parse(a.Flags); err != nil {
		return o, fmt.Errorf(`"flags": %w`, err)
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf(`"flags": %q is not a flag`, flags.Arg(0))
	}
	use := options.Use{Command: "debug"}
	if len(a.Args) == 0 && launcher.IsLaunchFile(a.Program) {
		use.LaunchFiles = []string{a.Program}
	}
	if err := o.CheckCommandLine(flags, use); err != nil {
		return o, fmt.Errorf(`"flags": %w`, err)
	}
	err = launcher.Complete(&o)
	return o, err
}

func (s *server) launch(arguments launchArguments) (any, error) {
	switch {
	case s.launched:
		return nil, errors.New("an adapter debugs one run of one program")
	case arguments.Program == "":
		return nil, errors.New(`the launch configuration needs a "program": the host program, or a launch file`)
	}
	o, err := arguments.adopt()
	if err != nil {
		return nil, err
	}
	if err := launcher.RefuseKernelSource(arguments.Program); err != nil {
		return nil, err
	}
	library, err := launcher.Library()
	if err != nil {
		return nil, err
	}
	s.output = &output{wire: s.wire}
	stdout, outErr := s.output.pipe("stdout")
	stderr, errErr := s.output.pipe("stderr")
	var pid int
	if err = errors.Join(outErr, errErr); err == nil {
		command := launcher.Program(library, append([]string{arguments.Program}, arguments.Args...))
		pid, err = s.target.Start(launcher.Debuggee{Options: o, Library: library, Command: command, Stdout: stdout, Stderr: stderr})
	}
	if err != nil {
		s.output.close()
		return nil, err
	}
	s.launched, s.paths = true, arguments.PathMap
	for _, point := range s.target.Points() { // an editor may have set them before it launched
		point.File = s.paths.fromEditor(point.File)
	}
	s.raise("process", dap.ProcessEventBody{Name: arguments.Program, SystemProcessId: pid, IsLocalProcess: true, StartMethod: "launch"})
	if arguments.NoDebug {
		s.configured = true // an editor need not configure such a run
		return nil, s.target.Detach()
	}
	if arguments.StopOnEntry {
		return nil, s.target.Add(&target.Point{ID: target.Unnumbered, Temporary: true})
	}
	return nil, nil
}

func (s *server) configurationDone(json.RawMessage) (any, error) {
	s.configured = true
	return nil, nil
}

func (s *server) terminate(json.RawMessage) (any, error) {
	s.kill()
	return nil, nil
}

func (s *server) disconnect(json.RawMessage) (any, error) {
	s.kill()
	s.done = true
	return nil, nil
}

func (s *server) kill() {
	if s.target.Running() {
		s.target.Kill()
		s.exited(s.target.Status())
	}
}

func (s *server) exited(status int) {
	s.output.close()
	s.view = view{}
	s.raise("exited", dap.ExitedEventBody{ExitCode: status})
	s.raise("terminated", nil)
}

// An output turns what the program writes into events.
type output struct {
	wire             *wire
	readers, writers []*os.File
	copying          sync.WaitGroup
}

func (o *output) pipe(category string) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o.readers, o.writers = append(o.readers, reader), append(o.writers, writer)
	o.copying.Go(func() {
		defer reader.Close()
		// The decoder keeps a character from being split between two events.
		_, _ = io.Copy(stream{o.wire, category}, unicode.UTF8.NewDecoder().Reader(reader))
	})
	return writer, nil
}

// close waits until all has been passed on, but not for a daemon that still holds the pipes.
func (o *output) close() {
	const patience = 2 * time.Second
	for i, writer := range o.writers {
		_ = writer.Close()
		_ = o.readers[i].SetReadDeadline(time.Now().Add(patience)) // it may be closed by now
	}
	o.copying.Wait()
}

type stream struct {
	wire     *wire
	category string
}

func (s stream) Write(text []byte) (int, error) {
	s.wire.event("output", dap.OutputEventBody{Category: s.category, Output: string(text)})
	return len(text), nil
}
