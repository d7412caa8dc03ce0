package openclc

import (
	"errors"
	"regexp"
	"slices"
	"time"

	"clinic/internal/compiler/llvm"
	"clinic/internal/sys/helper"
)

// A Target is a GPU that LLVM generates code for.
type Target struct {
	Arguments []string // for Clang's driver, which choose the GPU
	Library   string   // the bitcode of its built-in functions
	Prelude   string   // OpenCL C that comes before the source
}

// ErrBackEnd means that LLVM could not generate code. The log says why.
var ErrBackEnd = errors.New("the back end failed")

var errorMessage = regexp.MustCompile(`(?m)(^|: )(fatal )?error: `)

// Assemble returns optimised assembly for a GPU, with line directives. It gives no warnings, as Compile has those.
// Unless only is empty, it names the one kernel that the back end gets to see.
func Assemble(input Input, target Target, only string, limit time.Duration) (assembly, log string, err error) {
	options, err := parseOptions(input)
	if err != nil {
		return "", "", err
	}
	compiler, err := findClang()
	if err != nil {
		return "", "", err
	}
	quietly := []string{"-O2", "-nogpulib", "-w", "-fno-caret-diagnostics", "-fno-crash-diagnostics", "-o", "-"}
	arguments := slices.Concat(target.Arguments, quietly, options.languageArguments(), []string{
		"-cl-std=CL1.2", "-gline-tables-only",
		"-Xclang", "-mlink-builtin-bitcode", "-Xclang", target.Library, "-",
	}, deviceArguments(input, options), options.arguments, options.codeGeneration)
	for _, directory := range options.searchPath() {
		arguments = append(arguments, "-I", directory)
	}
	run := func(input []byte, arguments ...string) ([]byte, string, error) {
		command := helper.Command{Path: compiler.path, Arguments: arguments, Input: input, Limit: limit, Unhurried: true}
		output, log, err := command.Run()
		if errorMessage.MatchString(log) { // even without err, as the back end may have written a part of the assembly
			return nil, log, ErrBackEnd
		}
		return output, log, err
	}
	code := []byte(target.Prelude + "#line 1 " + quote(SourceName) + "\n" + clean(input.Source))
	if only != "" {
		if code, log, err = run(code, append(arguments, "-c", "-emit-llvm")...); err != nil {
			return "", log, err
		}
		if code, err = keepOnly(code, only); err != nil {
			return "", "", err
		}
		arguments = slices.Concat(target.Arguments, quietly, []string{"-Xclang", "-disable-llvm-passes", "-x", "ir", "-"})
	}
	code, log, err = run(code, append(arguments, "-S")...)
	return string(code), log, err
}

// keepOnly returns bitcode without all that one kernel does not need.
func keepOnly(bitcode []byte, kernel string) ([]byte, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.ParseBitcode(bitcode)
	if err != nil {
		return nil, err
	}
	if err := module.KeepOnly(kernel); err != nil {
		return nil, err
	}
	return module.Bitcode(), nil
}
