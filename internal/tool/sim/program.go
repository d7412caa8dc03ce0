package sim

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"clinic/internal/compiler/frontend"
	"clinic/internal/compiler/frontend/amd"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/frontend/spirv"
	"clinic/internal/core/source"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/limit"
)

// build reads and builds the program, and returns it with the kernel that the file names.
func (d *description) build(launchFile string, env *job.Environment) (*job.Program, *kernel.Kernel, error) {
	path, data, err := d.readProgram(filepath.Dir(launchFile))
	if err != nil {
		return nil, nil, err
	}
	program, log, err := d.translate(path, data, env)
	loaded, err := env.FinishBuild(program, log, err)
	_, refused := errors.AsType[*limitError](err)
	switch {
	case refused:
		return nil, nil, err
	case errors.Is(err, job.ErrNotBuilt):
		return nil, nil, errorAt(d.program.line, "%v does not build", d.program)
	case err != nil:
		return nil, nil, errorAt(d.program.line, "%v: %v", d.program, err)
	}
	names := make([]string, len(loaded.Kernels))
	for i, k := range loaded.Kernels {
		if k.Name == d.kernel.text || k.Symbol() == d.kernel.text {
			return program, k, nil
		}
		names[i] = k.Name
	}
	return nil, nil, errorAt(d.kernel.line, "the program has no kernel %v; it has: %s",
		d.kernel, strings.Join(names, ", "))
}

// readProgram looks in the working directory, as Oclgrind does, and then beside the launch file.
func (d *description) readProgram(beside string) (path string, data []byte, err error) {
	path = d.program.text
	data, err = source.ReadRegular(path, source.MaxProgramSize)
	if errors.Is(err, fs.ErrNotExist) && !filepath.IsAbs(path) {
		path = filepath.Join(beside, path)
		data, err = source.ReadRegular(path, source.MaxProgramSize)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, errorAt(d.program.line,
			"there is no program %v in the working directory or beside this file", d.program)
	} else if err != nil {
		return "", nil, errorAt(d.program.line, "%v", err)
	}
	path, err = filepath.Abs(path)
	return path, data, err
}

// A language is what the file of a program holds.
type language int

const (
	openCLC language = iota
	bitcode
	spirV
	assembly
	unknownBinary
)

func languageOf(path string, data []byte) language {
	switch {
	case frontend.IsBitcode(data):
		return bitcode
	case spirv.Is(data):
		return spirV
	case !source.IsText(data):
		return unknownBinary
	case !strings.EqualFold(filepath.Ext(path), ".cl") && frontend.IsAssembly(data):
		return assembly
	}
	return openCLC
}

// IsCompiled reports whether a launch file names a program in SPIR-V, bitcode or assembly, which is not built from
// source. It returns false if either file cannot be read, and Load then says why.
func IsCompiled(launchFile string) bool {
	text, err := source.ReadRegular(launchFile, maxFileSize)
	if err != nil {
		return false
	}
	d, err := parse(text)
	if err != nil {
		return false
	}
	path, data, err := d.readProgram(filepath.Dir(launchFile))
	return err == nil && slices.Contains([]language{bitcode, spirV, assembly}, languageOf(path, data))
}

// translate turns the contents of a program's file into code for the front ends, and returns the compiler's messages.
// The program is not nil even if there is an error.
func (d *description) translate(
	path string, data []byte, env *job.Environment,
) (program *job.Program, log string, err error) {
	program = &job.Program{}
	language := languageOf(path, data)
	switch language {
	case bitcode:
		program.Code = data
		return program, "", nil
	case spirV:
		module, err := spirv.Parse(data)
		if err == nil {
			program.Options = env.Options.BuildOptions
			program.Code, err = module.Bitcode()
			unit := source.Unit{SPIRV: module.Bytes(), Options: openclc.PortableOptions(program.Options)}
			program.Recipe = source.Whole(unit)
		}
		return program, "", err
	case unknownBinary:
		return program, "", errors.New("the file is neither text, nor SPIR-V, nor LLVM bitcode")
	}
	text := source.Decode(data)
	input := openclc.FromFile(path, text)
	program.Source = input.Source
	if language == assembly {
		program.Code = amd.WithLaunch(text, d.forAssembly(path, env.Device.LocalMemory))
		return program, "", nil
	}
	if start := assemblyStarts[strings.ToLower(filepath.Ext(path))]; start != "" {
		return program, "", fmt.Errorf("the file does not start with %s", start)
	}
	input.Options = env.Options.WithBuildOptions(input.Options)
	program.Options = input.Options
	program.SelfContained = true
	output, breach, err := limit.Compile(&env.Device, input)
	program.Code = output.Bitcode
	if breach != nil {
		err = &limitError{breach, d.kernel.text, d.program.line}
	}
	return program, cmp.Or(output.Log, output.Unsequenced), err
}

// assemblyStarts says how a file with the extension of an assembly language must start, for the error if it does not.
var assemblyStarts = map[string]string{
	".il":  "'il_cs_2_0', as AMD IL does",
	".isa": "control-flow instruction 00, as a listing does",
}

// forAssembly describes the arguments as far as their headers show them, since a program in assembly may not declare
// them.
func (d *description) forAssembly(path string, localMemory uint64) amd.FileSettings {
	launch := amd.FileSettings{File: path, Kernel: d.kernel.text, LocalMemory: localMemory}
	for _, a := range d.arguments {
		described := amd.Argument{Size: a.size}
		values := a.values // a copy, so that looking ahead does not use up a value
		if a.element != nil {
			described.Type = a.element.name
		}
		next := values.next()
		switch {
		case a.isBuffer():
			described.Kind = amd.BufferArgument
		case !a.hasInitialiser() && (next.text == "" || next.isHeader()):
			described.Kind = amd.LocalArgument
			launch.LocalMemory -= min(a.size, launch.LocalMemory)
		}
		launch.Arguments = append(launch.Arguments, described)
	}
	return launch
}
