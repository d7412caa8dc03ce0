package adapter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/go-dap"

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
	s.queueEvent("initialized", nil)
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
			{
				Filter: errorsFilter, Label: "Errors", Default: true,
				Description: "Out-of-bounds accesses, races, uninitialised values and the like",
			},
			{
				Filter: warningsFilter, Label: "Warnings",
				Description: "Signed overflow, unordered writes of one value and the like",
			},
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

// apply gives this process the configuration's directory and environment, and returns the options of the run.
// Everything then behaves as if clinic run had been started there.
func (a launchArguments) apply() (options.Options, error) {
	if a.Cwd != "" {
		dir, err := filepath.Abs(a.Cwd)
		err = errors.Join(err, os.Chdir(dir), os.Setenv("PWD", dir))
		if err != nil {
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
	o, err := arguments.apply()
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
	command := launcher.Program(library, append([]string{arguments.Program}, arguments.Args...))
	pid, err := s.start(launcher.Debuggee{Options: o, Library: library, Command: command})
	if err != nil {
		return nil, err
	}
	s.launched = true
	s.paths = arguments.PathMap
	for _, point := range s.target.Points() { // an editor may have set them before it launched
		point.File = s.paths.fromEditor(point.File)
	}
	s.queueEvent("process", dap.ProcessEventBody{
		Name: arguments.Program, SystemProcessId: pid, IsLocalProcess: true, StartMethod: "launch",
	})
	if arguments.NoDebug {
		s.configured = true // an editor need not configure such a run
		return nil, s.target.Detach()
	}
	if arguments.StopOnEntry {
		return nil, s.target.Add(&target.Point{ID: target.InternalID, Temporary: true})
	}
	return nil, nil
}

// start starts the program, with its output going to the editor.
func (s *server) start(debuggee launcher.Debuggee) (pid int, err error) {
	s.output = &output{sender: s.sender}
	debuggee.Stdout, err = s.output.pipe("stdout")
	if err == nil {
		debuggee.Stderr, err = s.output.pipe("stderr")
	}
	if err == nil {
		pid, err = s.target.Start(debuggee)
	}
	if err != nil {
		s.output.close()
	}
	return pid, err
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
	s.queueEvent("exited", dap.ExitedEventBody{ExitCode: status})
	s.queueEvent("terminated", nil)
}
