package jit

import (
	"testing"

	"clinic/internal/compiler/llvm"
	"clinic/internal/core/cache"
)

func TestLargeModulesAreOptimisedAndCached(t *testing.T) {
	context := llvm.NewContext()
	defer context.Dispose()
	module := context.NewModule()
	b := context.NewBuilder(module)
	defer b.Dispose()
	b.MoveTo(context.AddBlock(module.AddFunction("f", context.Int(32).Function())))
	signature := context.Int(32).Function()
	b.Return(b.Call(signature, module.AddFunction("g", signature)))

	key := cache.NewKey(t.Name())
	made, err := machineCode(module, key, maxInProcess+1, &Options{Target: llvm.Host()})
	if err != nil || made.unoptimised != "" || made.file.Frame == 0 {
		t.Fatalf("the code is unoptimised as %q, with a frame of %d bytes (%v)", made.unoptimised, made.file.Frame, err)
	}
	// No code could be made for this target.
	cached, err := machineCode(module, key, maxInProcess+1, &Options{Target: llvm.Target{Triple: "none"}})
	if err != nil || string(cached.file.Encode()) != string(made.file.Encode()) {
		t.Errorf("the cache gives other code (%v)", err)
	}
}
