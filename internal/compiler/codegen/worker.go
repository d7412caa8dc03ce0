package codegen

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"

	"clinic/internal/compiler/llvm"
)

// The worker takes one of these command lines:
//
//	clinic-codegen optimise TRIPLE CPU FEATURES PASSES
//	clinic-codegen generate TRIPLE CPU FEATURES LEVEL [OPTION...]
//	clinic-codegen --version
const (
	optimiseStep = "optimise"
	generateStep = "generate"
	// versionOption is how package helper and 'clinic doctor' learn whether a program starts.
	versionOption = "--version"
)

// IsRequest reports whether a program's arguments, without its name, are one of the worker's command lines.
func IsRequest(arguments []string) bool {
	if len(arguments) == 1 {
		return arguments[0] == versionOption
	}
	return len(arguments) >= 5 && (arguments[0] == optimiseStep || arguments[0] == generateStep)
}

// Serve is the worker. It carries out a request that IsRequest accepts, and returns the status to exit with.
func Serve(arguments []string) int {
	// The client takes a sleeping main thread for a sign that the worker is stuck, so that thread does the work.
	runtime.LockOSThread()
	output, err := answer(arguments)
	if err == nil {
		_, err = os.Stdout.Write(output)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func answer(arguments []string) ([]byte, error) {
	if arguments[0] == versionOption {
		return []byte("LLVM " + llvm.Version + "\n"), nil
	}
	bitcode, err := io.ReadAll(os.Stdin)
	if err != nil {
		return nil, err
	}
	module, err := llvm.NewContext().ParseBitcode(bitcode) // the end of the process frees the context
	if err != nil {
		return nil, err
	}
	target := llvm.Target{Triple: arguments[1], CPU: arguments[2], Features: arguments[3]}
	if arguments[0] == optimiseStep {
		return optimise(target, module, arguments[4])
	}
	return generate(target, module, arguments[4], arguments[5:])
}

func optimise(target llvm.Target, module llvm.Module, passes string) ([]byte, error) {
	if err := target.Optimise(module, passes); err != nil {
		return nil, err
	}
	return module.Bitcode(), nil
}

func generate(target llvm.Target, module llvm.Module, level string, options []string) ([]byte, error) {
	number, err := strconv.Atoi(level)
	if err != nil {
		return nil, err
	}
	llvm.SetOptions(options)
	object, err := target.Generate(module, llvm.Level(number))
	return object.Encode(), err
}
