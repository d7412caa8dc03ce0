// Package analyze implements 'clinic analyze', which shows the code that LLVM's back ends generate for a GPU, and the
// registers and memory that this code needs. It takes a file of OpenCL C, one launch, or the launches of a running
// program.
//
// A source is compiled twice. The first build is clinic's own, which gives the usual build messages and lets the
// kernels be checked against the device's limits. The second has Clang produce assembly for the device's back end:
// r600, amdgcn or nvptx. The figures are then read from that assembly's comments and directives.
package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/limit"
	"clinic/internal/sys/helper"
)

const (
	defaultTimeLimit = 30 * time.Second
	usualGroupSize   = 256
)

// An analysis is the work on one program.
type analysis struct {
	*job.Environment
	title       string // what the output calls the program
	input       openclc.Input
	kernelCount int      // in the program, including those that are left out; 0 if that is not known
	launched    *job.Job // the launch whose sizes the figures assume, or nil

	// whole returns the assembly of the whole program. It runs the back end once, however many kernels are shown.
	whole  func() (string, error)
	target openclc.Target
}

func newAnalysis(title string, input openclc.Input, env *job.Environment) (*analysis, error) {
	target, err := targetOf(&env.Device)
	a := &analysis{Environment: env, title: title, input: input, target: target}
	a.whole = sync.OnceValues(func() (string, error) { return a.assemble("") })
	return a, err
}

// File reports the build messages and the broken limits of a file of OpenCL C, and writes the figures and the code of
// each kernel.
func File(out io.Writer, path string, env *job.Environment) error {
	input, err := openclc.ReadFile(path)
	if err != nil {
		return err
	}
	input.Options = env.Options.WithBuildOptions(input.Options)
	a, err := newAnalysis(path, input, env)
	if err != nil {
		return err
	}
	kernels, err := a.build()
	if err != nil {
		return err
	}
	return a.show(out, kernels)
}

// Launch is File for the kernel of one launch, with the options and the sizes that this has. The title names it.
func Launch(out io.Writer, title string, j *job.Job, env *job.Environment) error {
	if !env.Options.ChecksKernel(j.Kernel.Name) {
		return fmt.Errorf("--kernels %s does not select '%s', the kernel of %s",
			env.Options.Kernels, j.Kernel.Name, title)
	}
	a, err := analysisOf(title, j, env)
	if err != nil {
		return err
	}
	a.launched = j
	return a.show(out, []*kernel.Kernel{j.Kernel})
}

// analysisOf returns the analysis of a launch's program.
func analysisOf(title string, j *job.Job, env *job.Environment) (*analysis, error) {
	if !j.Program.SelfContained || j.Program.Source == "" {
		return nil, fmt.Errorf("the code of '%s' cannot be shown, "+
			"as its program was not built from one source of OpenCL C", j.Kernel.Name)
	}
	return newAnalysis(title, openclc.Input{Source: j.Program.Source, Options: j.Program.Options}, env)
}

func (a *analysis) show(out io.Writer, kernels []*kernel.Kernel) error {
	for _, k := range kernels {
		a.checkLimits(k)
	}
	compiled, failure := a.compile(kernels)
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

// compile returns the assembly of each kernel. If the back end fails on the program as a whole, it tries the kernels
// one by one, and returns those that compile together with an error that names the others.
func (a *analysis) compile(kernels []*kernel.Kernel) (compiled []compiledKernel, err error) {
	assembly, whole := a.whole()
	functions := readAssembly(assembly)
	var failed []string
	for _, k := range kernels {
		cause := whole
		if whole != nil && a.kernelCount != 1 {
			assembly, cause = a.assemble(k.Name)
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
	if len(failed) != a.kernelCount {
		what = strings.Join(failed, ", ")
	}
	return compiled, fmt.Errorf("%s builds, but LLVM's %s back end cannot compile %s for the %s: %w",
		a.title, a.Device.Compiler.Target, what, a.Device.Name, err)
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
		return nil, fmt.Errorf("%s %w", a.title, job.ErrNotBuilt)
	case err != nil:
		return nil, err
	case len(program.Kernels) == 0:
		return nil, fmt.Errorf("%s has no __kernel function", a.title)
	}
	a.kernelCount = len(program.Kernels)
	leftOut := func(k *kernel.Kernel) bool { return !a.Options.ChecksKernel(k.Name) }
	kernels := slices.DeleteFunc(program.Kernels, leftOut)
	if len(kernels) == 0 {
		return nil, fmt.Errorf("--kernels %s selects no kernel of %s", a.Options.Kernels, a.title)
	}
	return kernels, nil
}

// group returns the local size that the figures assume.
func (a *analysis) group(k *kernel.Kernel) [3]uint64 {
	if k.RequiredGroupSize[0] != 0 {
		return k.RequiredGroupSize
	}
	chosen := uint64(a.Options.Analyze.GroupSize)
	if chosen == 0 && a.launched != nil {
		return a.launched.Grid.Local
	}
	usual := min(usualGroupSize, limit.MaxGroupSize(&a.Device, k), a.Device.MaxGroupShape[0])
	return [3]uint64{cmp.Or(chosen, usual), 1, 1}
}

// localBytes returns the total size of the __local arguments that the figures assume.
func (a *analysis) localBytes() (bytes uint64) {
	if a.Options.Analyze.LocalBytes != 0 || a.launched == nil {
		return uint64(a.Options.Analyze.LocalBytes)
	}
	for _, arg := range a.launched.Args {
		bytes += arg.LocalSize
	}
	return bytes
}

// firstLocalParam returns the index of the first __local parameter, or -1. That one is given all of localBytes.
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
		launch.Args[i].LocalSize = a.localBytes()
	}
	if breach := limit.Launch(&a.Device, k, &launch); breach != nil {
		if breach.OnHost() && k.Pos != nil {
			breach.Stack = finding.Stack{{Function: k.Name, File: k.Pos.File, Line: k.Pos.Line}}
		}
		a.Reporter.Report(breach.Finding, a.input.Source)
	}
}

// assemble runs the back end on the kernel named only, or on the whole program if that is empty.
func (a *analysis) assemble(only string) (string, error) {
	input := a.input.For(&a.Device)
	if a.Device.Compiler.Target == device.R600 { // Clang's header would declare types that this target refuses
		isDoubles := func(name string) bool { return strings.HasSuffix(name, "_fp64") }
		input.Extensions = slices.DeleteFunc(input.Extensions, isDoubles)
	}
	assembly, log, err := openclc.Assemble(input, a.target, only, cmp.Or(a.Options.Timeout, defaultTimeLimit))
	if err == nil {
		return assembly, nil
	}
	cause := err.Error()
	if errors.Is(err, openclc.ErrBackEnd) {
		cause = openclc.FirstError(log)
	} else if _, late := errors.AsType[helper.TimeoutError](err); late {
		cause += "; --timeout gives it longer"
	}
	if a.Device.Compiler.Target == device.R600 {
		cause += " (it has no doubles and no constant samplers, among other gaps)"
	}
	return "", errors.New(cause)
}
