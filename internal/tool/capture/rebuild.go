package capture

import (
	"errors"
	"fmt"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/limit"
)

// rebuild builds the program of LoadRebuilt, and returns it with the kernel that takes the place of the captured one.
func (r *record) rebuild(captured *kernel.Kernel, env *job.Environment) (*job.Program, *kernel.Kernel, error) {
	input, err := r.input(env.Options.Source)
	if err != nil {
		return nil, nil, err
	}
	input.Options = env.Options.WithBuildOptions(input.Options)
	output, breach, err := limit.Compile(&env.Device, input)
	if breach != nil {
		env.Reporter.Report(breach.Finding, input.Source)
	}
	from := &job.Program{Source: input.Source, Options: input.Options, Code: output.Bitcode, SelfContained: true}
	program, err := env.FinishBuild(from, output.Log, err)
	if errors.Is(err, job.ErrNotBuilt) {
		return nil, nil, fmt.Errorf("the source %w", job.ErrNotBuilt)
	} else if err != nil {
		return nil, nil, err
	}
	k := r.kernelIn(program)
	if k == nil {
		return nil, nil, fmt.Errorf("the source has no kernel '%s'", r.Kernel)
	}
	if err := r.checkSignature(k, captured); err != nil {
		return nil, nil, err
	}
	return from, k, program.RestoreVariablesByName(r.states)
}

// input returns the file at a path with the captured options, or the captured source if the path is empty.
func (r *record) input(path string) (openclc.Input, error) {
	if path == "" && (!r.SelfContained || r.source == "") {
		return openclc.Input{}, errors.New("--build-options needs a program that was built from one source " +
			"of OpenCL C; name such a source with --source")
	} else if path == "" {
		return openclc.Input{Source: r.source, Options: r.Options}, nil
	}
	input, err := openclc.ReadFile(path)
	input.Options = r.Options + " " + input.Options // so the headers that the host's options lead to come first
	return input, err
}

// checkSignature refuses a kernel that would misread the captured arguments, or that needs another size of group.
func (r *record) checkSignature(k, captured *kernel.Kernel) error {
	for i, old := range captured.Params[:min(len(k.Params), len(captured.Params))] {
		param := k.Params[i]
		changesMeaning := param.Kind == ir.ValueParam && isFloating(param.Type) != isFloating(old.Type)
		if param.Kind != old.Kind || param.ImageType != old.ImageType || changesMeaning {
			return fmt.Errorf("argument %d, '%s', was captured as %s %s, and is now %s %s",
				i, param.Name, old.Space, old.TypeName, param.Space, param.TypeName)
		}
	}
	if want := k.RequiredGroupSize; want[0] != 0 && want != r.Grid.Local {
		return fmt.Errorf("its local size is %v, and '%s' now requires %v", r.LocalSize, k.Name, want)
	}
	return nil
}

func isFloating(t *ir.DataType) bool {
	return t != nil && (t.Kind == ir.FloatData || t.Kind == ir.VectorData && isFloating(t.Element))
}
