package capture

import (
	"fmt"
	"os"
	"slices"

	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
)

// Load reads a launch from a file. Unless the user has chosen a device, its kernel is built for the wavefront size that
// the launch had when it was captured. Load does not change the environment.
func Load(path string, env *job.Environment) (*job.File, error) { return load(path, env, false) }

// LoadRebuilt is Load with the program built anew: from the file that --source names, or else from the captured source,
// and with --build-options after the captured options.
func LoadRebuilt(path string, env *job.Environment) (*job.File, error) { return load(path, env, true) }

func load(path string, env *job.Environment, rebuilt bool) (*job.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var loaded *job.File
	r, err := read(file, info.Size())
	if err == nil {
		loaded, err = r.load(env, rebuilt)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot replay %s: %w", path, err)
	}
	return loaded, nil
}

func (r *record) load(env *job.Environment, rebuilt bool) (*job.File, error) {
	settings := job.Settings(&env.Options, &env.Device)
	if env.Options.Device == "" {
		settings.WavefrontSize = r.WavefrontSize
	}
	program, err := kernel.Load(r.code, settings)
	if err != nil {
		return nil, fmt.Errorf("its code does not load: %w", err)
	}
	k := r.kernelIn(program)
	if k == nil {
		return nil, fmt.Errorf("its code has no kernel '%s'", r.Kernel)
	}
	from := &job.Program{
		Source: r.source, Options: r.Options, Code: r.code, SelfContained: r.SelfContained, Recipe: r.Recipe,
	}
	if rebuilt {
		from, k, err = r.rebuild(k, env)
	} else {
		err = program.RestoreVariables(r.states)
	}
	if err != nil {
		return nil, err
	}
	if err := r.suits(from, k, &env.Device); err != nil {
		return nil, err
	}
	replay, err := r.Restore()
	if err != nil {
		return nil, err
	}
	for _, block := range r.Blocks {
		block.Bytes, block.Shadow = nil, nil // the replay has its own copy, and keeps the record alive
	}
	j := job.Job{Launch: &replay.Launch, Kernel: k, Program: from, Call: r.call(r.Call), Number: int(r.Launch)}
	return &job.File{Job: j}, nil
}

// kernelIn returns the kernel of the launch, or nil if a program does not have it.
func (r *record) kernelIn(program *kernel.Program) *kernel.Kernel {
	if i := slices.IndexFunc(program.Kernels, func(k *kernel.Kernel) bool { return k.Name == r.Kernel || k.Symbol() == r.Kernel }); i >= 0 {
		return program.Kernels[i]
	}
	return nil
}
