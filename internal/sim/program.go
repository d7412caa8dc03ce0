package sim

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"clinic/internal/frontend/openclc"
	"clinic/internal/frontend/spirv"
	"clinic/internal/job"
	"clinic/internal/kernel"
	"clinic/internal/source"
)

const maxProgramSize = 64 << 20

// build finds the program, makes it ready, and picks the kernel.
func (d *description) build(launchFile string, env *job.Environment) (*job.Program, *kernel.Kernel, error) {
	path, data, err := d.readProgram(filepath.Dir(launchFile))
	if err != nil {
		return nil, nil, err
	}
	program, log, err := d.translate(path, data, env)
	var loaded *kernel.Program
	if err == nil {
		if loaded, err = kernel.Load(program.Code, job.Settings(&env.Options, &env.Device)); err != nil {
			log += fmt.Sprintln(err)
		}
	}
	if env.Reporter.BuildLog(log, program.Source); err != nil && log != "" {
		return nil, nil, mistakeAt(d.program.line, "%v does not build", d.program)
	} else if err != nil {
		return nil, nil, mistakeAt(d.program.line, "%v: %v", d.program, err)
	}
	names := make([]string, len(loaded.Kernels))
	for i, k := range loaded.Kernels {
		if names[i] = k.Name; k.Name == d.kernel.text {
			return program, k, nil
		}
	}
	return nil, nil, mistakeAt(d.kernel.line, "the program has no kernel %v; it has: %s", d.kernel, strings.Join(names, ", "))
}

// readProgram looks in the working directory, as Oclgrind does, and then beside the launch file.
func (d *description) readProgram(beside string) (path string, data []byte, err error) {
	path = d.program.text
	if data, err = readFile(path, maxProgramSize); errors.Is(err, fs.ErrNotExist) && !filepath.IsAbs(path) {
		path = filepath.Join(beside, path)
		data, err = readFile(path, maxProgramSize)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, mistakeAt(d.program.line, "there is no program %v in the working directory or beside this file", d.program)
	} else if err != nil {
		return "", nil, mistakeAt(d.program.line, "%v", err)
	}
	path, err = filepath.Abs(path)
	return path, data, err
}

// translate gives a program its code, and returns the compiler's messages. There is a program even if it fails.
func (d *description) translate(path string, data []byte, env *job.Environment) (program *job.Program, log string, err error) {
	program = &job.Program{}
	if bytes.HasPrefix(data, []byte("BC\xc0\xde")) {
		program.Code = data
		return program, "", nil
	}
	if spirv.Is(data) {
		module, err := spirv.Parse(data)
		if err == nil {
			program.Code, err = module.Bitcode()
		}
		return program, "", err
	}
	// The directive names the file in findings, and still does in a capture of the launch.
	program.Source = fmt.Sprintf("#line 1 %q\n%s", path, source.Decode(data))
	program.Options, program.SelfContained = `-I "`+strings.ReplaceAll(filepath.Dir(path), `"`, `\"`)+`"`, true
	output, err := openclc.Compile(openclc.Input{
		Source: program.Source, Options: program.Options,
		DeviceVersion: 300, Extensions: slices.Concat(env.Device.Extensions, env.Device.Features),
	})
	program.Code = output.Bitcode
	return program, output.Log, err
}
