package jit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/compiler/llvm"
	"clinic/internal/core/cache"
	"clinic/internal/core/fault"
	"clinic/internal/sys/helper"
)

// passes is short because the emitter has already done what matters most, and compile time is felt.
var passes = "function(" + strings.Join([]string{
	"sroa<modify-cfg>", "early-cse", "instcombine<no-verify-fixpoint>", "simplifycfg",
	"loop-mssa(loop-rotate,licm)", "instcombine<no-verify-fixpoint>", "loop(indvars,loop-deletion,loop-unroll-full)",
	"sroa<modify-cfg>", "early-cse<memssa>", "instcombine<no-verify-fixpoint>", "jump-threading", "simplifycfg",
	"dse", "loop-mssa(licm)", "sink",
}, ",") + ")"

// LLVM's time grows faster than a function does, and nothing can interrupt it. So only a small module
// is compiled in this process. For any other, LLVM's own programs run under limits, and can be given up.
const (
	// maxInProcess is in bytes of bitcode. That many take about a second, beside which starting the programs is cheap.
	maxInProcess = 96 << 10
	// Past maxHoisting bytes, constants stay where they are used, and live ranges are split with less care.
	// Thousands of values that live through all of the code take the register allocator quadratic time, and are spilled in any case.
	maxHoisting = 256 << 10
	// stepSeconds is the processor time for each of up to three runs of a program.
	stepSeconds = 30
)

var step = helper.Command{Limit: helper.TimeLimit, Seconds: stepSeconds}

// An object is machine code that is not linked yet.
type object struct {
	file []byte
	// unoptimised says why it is, unless it is empty.
	unoptimised string
}

// machineCode compiles a module, whose bitcode has the given key and size, or finds the result in the cache.
func machineCode(module llvm.Module, key cache.Key, size int, options *Options) (object, error) {
	if file, cached := cache.Get(key); cached {
		return object{file: file}, nil
	}
	secondBest := cache.NewKey(string(key), fmt.Sprint(step.Allowance()))
	if entry, cached := cache.Get(secondBest); cached {
		reason, file, _ := bytes.Cut(entry, []byte{0})
		return object{file, string(reason)}, nil
	}
	var made object
	err := module.Verify()
	if err == nil && size <= maxInProcess && options.Unoptimised == "" {
		made.file, err = options.Target.Compile(module, passes)
	} else if err == nil {
		made, err = compileApart(module.Bitcode(), options)
	}
	switch {
	case err != nil:
	case made.unoptimised == "":
		cache.Put(key, made.file)
	case options.Unoptimised == "" && strings.HasPrefix(made.unoptimised, overLimit): // any other failure may not come again
		cache.Put(secondBest, slices.Concat([]byte(made.unoptimised), []byte{0}, made.file))
	}
	return made, err
}

func compileApart(bitcode []byte, options *Options) (made object, err error) {
	arguments := []string{"-filetype=obj", "-relocation-model=pic", "-stack-size-section"}
	if len(bitcode) > maxHoisting {
		arguments = append(arguments, "-disable-machine-licm", "-grow-region-complexity-budget=500")
	}
	generate := func(level string) ([]byte, error) {
		return runLLVM("llc", options.Target, bitcode, append(arguments, level)...)
	}
	if made.unoptimised = options.Unoptimised; made.unoptimised == "" {
		optimised, err := runLLVM("opt", options.Target, bitcode, "-passes="+passes)
		if err == nil {
			bitcode = optimised
			made.file, err = generate("-O2")
		}
		if err == nil {
			return made, nil
		}
		made.unoptimised = err.Error()
	}
	made.file, err = generate("-O0")
	return made, err
}

const overLimit = "LLVM needs"

// runLLVM runs one of LLVM's programs. Its error is a fault.LimitError.
func runLLVM(name string, target llvm.Target, input []byte, arguments ...string) ([]byte, error) {
	name = fmt.Sprint(name, "-", llvm.MajorVersion)
	command := step
	var err error
	if command.Path, err = helper.Find(name); err != nil {
		return nil, fault.LimitError(name + " is not installed")
	}
	command.Input = input
	command.Arguments = append([]string{"-mtriple=" + target.Triple, "-mcpu=" + target.CPU, "-mattr=" + target.Features, "-disable-verify"}, arguments...)
	output, log, err := command.Run()
	if breach, passed := errors.AsType[helper.LimitError](err); passed {
		return nil, fault.LimitError("LLVM " + string(breach))
	}
	if err != nil {
		cause, _, _ := strings.Cut(log, "\n")
		return nil, fault.LimitError(strings.TrimSpace(fmt.Sprintf("%v %s", err, cause)))
	}
	return output, nil
}
