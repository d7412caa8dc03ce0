package llvm_test

import (
	"strings"
	"testing"

	"clinic/internal/compiler/llvm"
	"clinic/internal/core/fault"
)

// compileCallOf compiles a function that returns the result of another.
func compileCallOf(name string) error {
	context := llvm.NewContext()
	defer context.Dispose()
	module, signature := context.NewModule(), context.Int(32).Function()
	b := context.NewBuilder(module)
	defer b.Dispose()
	b.MoveTo(context.AddBlock(module.AddFunction("f", signature)))
	b.Return(b.Call(signature, module.AddFunction(name, signature)))
	_, err := llvm.Host().Compile(module, "verify")
	return err
}

func TestFatalErrorIsAPanicAndLLVMGoesOn(t *testing.T) {
	for range 3 {
		err := fault.Catch(func() error { return compileCallOf("llvm.nvvm.read.ptx.sreg.tid.x") })
		if err == nil || !strings.Contains(err.Error(), "LLVM: Cannot select") {
			t.Fatalf("another processor's instruction gives %v", err)
		}
		if err := compileCallOf("g"); err != nil {
			t.Fatal(err)
		}
	}
}
