// Package lineinfo is the tool that shows GDB and perf the source lines of compiled kernels.
package lineinfo

import (
	"path/filepath"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/jit"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/report"
)

var listeners = map[options.LineInfo]llvm.Listener{options.GDB: llvm.GDB, options.Perf: llvm.Perf}

type tool struct {
	listener llvm.Listener
	reporter *report.Reporter
}

// Engine returns the engine that kernels run on under some options. GDB can stop only in machine code, so with it
// no kernel is interpreted.
func Engine(o *options.Options) options.Engine {
	if o.LineInfo == options.GDB {
		return options.JIT
	}
	return o.Engine
}

// Open returns the tool, or nil if the options do not ask for it.
func Open(env *job.Environment) (job.Tool, error) {
	listener, asked := listeners[env.Options.LineInfo]
	if !asked {
		return nil, nil
	}
	return &tool{listener, env.Reporter}, nil
}

// Run implements job.Tool.
func (t *tool) Run(j *job.Job, next job.Runner) (kernel.Result, error) {
	build, err := j.Kernel.Build(j.Kernel.RecipeFor(j.Launch))
	if err != nil {
		return kernel.Result{}, err
	}
	source := j.Program.Source
	locate := func(pos *ir.Pos) (file string, line int) {
		frame := finding.Frame{File: pos.File, Line: pos.Line, Column: pos.Column}
		t.reporter.LocateFrame(&frame, source)
		file, _ = filepath.Abs(frame.File) // without a working directory, the lines still have their numbers
		return file, frame.Line
	}
	build.ShowLines(&jit.Lines{Listener: t.listener, Kernel: j.Kernel.Pos, Locate: locate})
	return next(j)
}

// Close implements job.Tool.
func (*tool) Close() {}
