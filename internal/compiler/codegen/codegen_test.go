package codegen_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"clinic/internal/compiler/codegen"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/fault"
	_ "clinic/internal/dev/testinstall" // the test binary is the worker too
)

const arrayBytes = 100_000

// sample returns a function that passes an array on its stack to another function.
func sample(t *testing.T) llvm.Module {
	t.Helper()
	context := llvm.NewContext()
	t.Cleanup(context.Dispose)
	module := context.NewModule()
	b := context.NewBuilder(module)
	defer b.Dispose()
	b.MoveTo(context.AddBlock(module.AddFunction("f", context.Int(32).Function())))
	array := b.Alloca(context.Int(8).Array(arrayBytes), 1)
	signature := context.Int(32).Function(context.Pointer())
	b.Return(b.Call(signature, module.AddFunction("g", signature), array))
	return module
}

func TestWorkerGivesTheSameCodeAsTheProcess(t *testing.T) {
	const passes = "function(instcombine)"
	host := llvm.Host()
	module := sample(t)
	optimised, err := codegen.Optimise(host, module.Bitcode(), passes)
	if err != nil {
		t.Fatal(err)
	}
	got, err := codegen.Generate(host, optimised, llvm.Optimised, nil)
	if err != nil {
		t.Fatal(err)
	}
	want, err := host.Compile(module, passes)
	if err != nil || !bytes.Equal(got.Encode(), want.Encode()) {
		t.Errorf("the worker made %d bytes, and the process %d (%v)", len(got.File), len(want.File), err)
	}
}

func TestFrameIsMeasuredAtEachLevel(t *testing.T) {
	for _, level := range []llvm.Level{llvm.Unoptimised, llvm.Optimised} {
		object, err := codegen.Generate(llvm.Host(), sample(t).Bitcode(), level, nil)
		if err != nil || object.Frame < arrayBytes || object.Frame > arrayBytes+100 {
			t.Errorf("level %d: the frame has %d bytes (%v)", level, object.Frame, err)
		}
	}
}

func TestOptionsReachLLVM(t *testing.T) {
	bitcode := sample(t).Bitcode()
	plain, plainErr := codegen.Generate(llvm.Host(), bitcode, llvm.Optimised, nil)
	aligned, err := codegen.Generate(llvm.Host(), bitcode, llvm.Optimised, []string{"-align-all-functions=12"})
	if err := errors.Join(plainErr, err); err != nil || len(aligned.File) <= len(plain.File) {
		t.Errorf("%d bytes with the option, and %d without (%v)", len(aligned.File), len(plain.File), err)
	}
}

func TestFailureNamesItsCause(t *testing.T) {
	_, err := codegen.Optimise(llvm.Host(), sample(t).Bitcode(), "nonesuch")
	failure, _ := errors.AsType[fault.LimitError](err)
	if !strings.Contains(string(failure), "unknown pass name 'nonesuch'") || codegen.ExceededAllowance(string(failure)) {
		t.Errorf("got %v", err)
	}
}
