// Package codegen runs LLVM on a module in a process of its own, the program clinic-codegen.
//
// LLVM's time and memory grow faster than a function does, and nothing can interrupt it. A separate process can be
// limited and given up. It takes the two steps of llvm.Target.Compile, one in each run, so that the result of the
// first is still there if the second has to be repeated with less effort.
//
// This file is the client, and worker.go is the program. The step and the target travel as arguments, the module as
// standard input, and the result as standard output.
package codegen

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/compiler/llvm"
	"clinic/internal/core/fault"
	"clinic/internal/sys/helper"
	"clinic/internal/sys/install"
)

// FindWorker returns the path of clinic-codegen. Package testinstall replaces it, since tests have no installation.
var FindWorker = func() (string, error) { return install.Find(install.CodeGenerator) }

// limits are those of each step.
var limits = helper.Command{Limit: helper.TimeLimit, Seconds: 30}

// Allowance returns what a step may use. A step that has passed it would pass it again.
func Allowance() helper.Allowance { return limits.Allowance() }

// Optimise is llvm.Target.Optimise for a module in bitcode. Its error is a fault.LimitError.
func Optimise(target llvm.Target, bitcode []byte, passes string) ([]byte, error) {
	return run(optimiseStep, target, bitcode, passes)
}

// Generate is llvm.Target.Generate for a module in bitcode, with options for llvm.SetOptions.
// Its error is a fault.LimitError.
func Generate(target llvm.Target, bitcode []byte, level llvm.Level, options []string) (llvm.Object, error) {
	output, err := run(generateStep, target, bitcode, slices.Concat([]string{fmt.Sprint(level)}, options)...)
	if err != nil {
		return llvm.Object{}, err
	}
	object, err := llvm.DecodeObject(output)
	if err != nil {
		return llvm.Object{}, fault.LimitError(err.Error())
	}
	return object, nil
}

// ExceededAllowance reports whether the text of a step's error says that it needs more than its Allowance.
func ExceededAllowance(message string) bool { return strings.HasPrefix(message, "LLVM needs") }

func run(step string, target llvm.Target, bitcode []byte, arguments ...string) ([]byte, error) {
	path, err := FindWorker()
	if err != nil {
		return nil, fault.LimitError(err.Error())
	}
	command := limits
	command.Path = path
	command.Arguments = append([]string{step, target.Triple, target.CPU, target.Features}, arguments...)
	command.Input = bitcode
	output, log, err := command.Run()
	if limit, exceeded := errors.AsType[helper.LimitError](err); exceeded {
		return nil, fault.LimitError("LLVM " + string(limit))
	}
	if err != nil {
		cause, _, _ := strings.Cut(log, "\n")
		return nil, fault.LimitError(strings.TrimSpace(fmt.Sprintf("%v %s", err, cause)))
	}
	return output, nil
}
