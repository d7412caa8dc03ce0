// Package analyze implements 'clinic analyze', which shows the code that LLVM's back ends generate for a GPU, and the
// registers and memory that this code needs. No kernel is run.
//
// The file is compiled twice. The first build is clinic's own, which gives the usual build messages and lets the
// kernels be checked against the device's limits. The second has Clang produce assembly for the device's back end:
// r600, amdgcn or nvptx. The figures are then read from that assembly's comments and directives.
package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/source"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/limit"
	"clinic/internal/sys/helper"
)

// A Request says what to analyze, and how its kernels would be launched.
type Request struct {
	Path       string
	GroupSize  uint64 // for kernels without reqd_work_group_size; 0 stands for usualGroupSize
	LocalBytes uint64 // the total size of a kernel's __local arguments
}

const (
	defaultTimeLimit = 30 * time.Second
	usualGroupSize   = 256
)

// An analysis is the work on one file.
type analysis struct {
	Request
	*job.Environment
	input       openclc.Input
	kernelCount int // in the file, including those that --kernels leaves out
}

// Run reports the build messages and the broken limits, and writes the figures and the code of each kernel.
func Run(out io.Writer, request Request, env *job.Environment) error {
	a := analysis{Request: request, Environment: env}
	target, err := targetOf(&env.Device)
	if err != nil {
		return err
	}
	if err := a.read(); err != nil {
		return err
	}
	kernels, err := a.build()
	if err != nil {
		return err
	}
	for _, k := range kernels {
		a.checkLimits(k)
	}
	compiled, failure := a.compile(kernels, target)
	if len(compiled) == 0 {
		return failure
	}
	return errors.Join(a.print(out, compiled), failure)
}

// A compiledKernel is a kernel with its assembly.
type compiledKernel struct {
	*kernel.Kernel
	functions []*function // the kernel's own, and then those that it calls
	missing   []string    // the functions that it calls, but that are not defined
}

// compile returns the assembly of each kernel. If the back end fails on the file as a whole, it tries the kernels one
// by one, and returns those that compile together with an error that names the others.
func (a *analysis) compile(kernels []*kernel.Kernel, target openclc.Target) (compiled []compiledKernel, err error) {
	assembly, whole := a.assemble(target, "")
	functions := readAssembly(assembly)
	var failed []string
	for _, k := range kernels {
		cause := whole
		if whole != nil && a.kernelCount > 1 {
			assembly, cause = a.assemble(target, k.Name)
			functions = readAssembly(assembly)
		}
		i := slices.IndexFunc(functions, func(f *function) bool { return f.name == k.Name })
		if cause == nil && i < 0 {
			cause = errors.New("it gave no code")
		}
		if cause != nil {
			failed = append(failed, "'"+k.Name+"'")
			err = cmp.Or(err, cause)
			continue
		}
		isVariable := func(name string) bool { return strings.Contains(assembly, name+",@object") }
		needed, missing := functions[i].callees(functions, isVariable)
		compiled = append(compiled, compiledKernel{k, needed, missing})
	}
	if err == nil {
		return compiled, nil
	}
	what := "it"
	if len(failed) < a.kernelCount {
		what = strings.Join(failed, ", ")
	}
	return compiled, fmt.Errorf("%s builds, but LLVM's %s back end cannot compile %s for the %s: %w",
		a.Path, a.Device.Compiler.Target, what, a.Device.Name, err)
}

func (a *analysis) read() error {
	path, err := filepath.Abs(a.Path)
	if err != nil {
		return err
	}
	data, err := source.ReadRegular(a.Path, source.MaxProgramSize)
	if err != nil {
		return err
	}
	if !source.IsText(data) {
		return fmt.Errorf("%s is not a text file: name a file of OpenCL C", a.Path)
	}
	a.input = openclc.FromFile(path, source.Decode(data))
	a.input.Options = a.Options.WithBuildOptions(a.input.Options)
	return nil
}

// build compiles as clinic's own platform does, for its messages and the kernels' signatures.
func (a *analysis) build() ([]*kernel.Kernel, error) {
	output, breach, err := limit.Compile(&a.Device, a.input)
	log := cmp.Or(output.Log, output.Unsequenced)
	program, err := a.FinishBuild(&job.Program{Source: a.input.Source, Code: output.Bitcode}, log, err)
	if breach != nil {
		a.Reporter.Report(breach.Finding, a.input.Source)
	}
	switch {
	case errors.Is(err, job.ErrNotBuilt):
		return nil, fmt.Errorf("%s %w", a.Path, job.ErrNotBuilt)
	case err != nil:
		return nil, err
	case len(program.Kernels) == 0:
		return nil, fmt.Errorf("%s has no __kernel function", a.Path)
	}
	a.kernelCount = len(program.Kernels)
	leftOut := func(k *kernel.Kernel) bool { return !a.Options.ChecksKernel(k.Name) }
	kernels := slices.DeleteFunc(program.Kernels, leftOut)
	if len(kernels) == 0 {
		return nil, fmt.Errorf("--kernels %s selects no kernel of %s", a.Options.Kernels, a.Path)
	}
	return kernels, nil
}

// group returns the local size that the figures assume.
func (a *analysis) group(k *kernel.Kernel) [3]uint64 {
	if k.RequiredGroupSize[0] != 0 {
		return k.RequiredGroupSize
	}
	usual := min(usualGroupSize, limit.MaxGroupSize(&a.Device, k), a.Device.MaxGroupShape[0])
	return [3]uint64{cmp.Or(a.GroupSize, usual), 1, 1}
}

// firstLocalParam returns the index of the first __local parameter, or -1. That one is given all of Request.LocalBytes.
func firstLocalParam(k *kernel.Kernel) int {
	return slices.IndexFunc(k.Params, func(p *ir.Param) bool { return p.Kind == ir.LocalParam })
}

// checkLimits reports a finding if a launch of one work-group of the kernel would break a limit of the device.
func (a *analysis) checkLimits(k *kernel.Kernel) {
	launch := kernel.Launch{
		Grid: engine.Grid{Dimensions: 3, Global: a.group(k), Local: a.group(k)},
		Args: make([]kernel.Arg, len(k.Params)),
	}
	if i := firstLocalParam(k); i >= 0 {
		launch.Args[i].LocalSize = a.LocalBytes
	}
	if breach := limit.Launch(&a.Device, k, &launch); breach != nil {
		if breach.OnHost() && k.Pos != nil {
			breach.Stack = finding.Stack{{Function: k.Name, File: k.Pos.File, Line: k.Pos.Line}}
		}
		a.Reporter.Report(breach.Finding, a.input.Source)
	}
}

// assemble runs the back end on the kernel named only, or on the whole file if that is empty.
func (a *analysis) assemble(target openclc.Target, only string) (string, error) {
	input := a.input.For(&a.Device)
	if a.Device.Compiler.Target == device.R600 { // Clang's header would declare types that this target refuses
		isDoubles := func(name string) bool { return strings.HasSuffix(name, "_fp64") }
		input.Extensions = slices.DeleteFunc(input.Extensions, isDoubles)
	}
	assembly, log, err := openclc.Assemble(input, target, only, cmp.Or(a.Options.Timeout, defaultTimeLimit))
	if err == nil {
		return assembly, nil
	}
	cause := err.Error()
	if errors.Is(err, openclc.ErrBackEnd) {
		_, cause, _ = strings.Cut(log, "error: ")
		cause, _, _ = strings.Cut(cause, "\n")
	} else if _, late := errors.AsType[helper.TimeoutError](err); late {
		cause += "; --timeout gives it longer"
	}
	if a.Device.Compiler.Target == device.R600 {
		cause += " (it has no doubles and no constant samplers, among other gaps)"
	}
	return "", errors.New(cause)
}
