package jit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/compiler/codegen"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/cache"
)

// This file turns an LLVM module into machine code, which it keeps in the cache on disk.
//
// A small module is compiled in this process. A large one goes to package codegen, which runs LLVM under limits.
// If that fails, a second attempt makes unoptimised code. If that fails too, the caller turns to the interpreter.

// passes is a short pipeline, because the emitter has already done what matters most and users wait for it.
var passes = "function(" + strings.Join([]string{
	"sroa<modify-cfg>", "early-cse", "instcombine<no-verify-fixpoint>", "simplifycfg",
	"loop-mssa(loop-rotate,licm)", "instcombine<no-verify-fixpoint>", "loop(indvars,loop-deletion,loop-unroll-full)",
	"sroa<modify-cfg>", "early-cse<memssa>", "instcombine<no-verify-fixpoint>", "jump-threading", "simplifycfg",
	"dse", "loop-mssa(licm)", "sink",
}, ",") + ")"

// maxInProcess, in bytes of bitcode, takes a third of a second to compile. Beside that, starting another process is cheap.
const maxInProcess = 48 << 10

// optionsForLargeModules save a third of the time. They leave constants where they are used, split live ranges with
// less care, and do not move or duplicate instructions. Large kernels have hundreds of values that live through all of
// their code, which would take the register allocator quadratic time, and be spilled in any case.
var optionsForLargeModules = []string{
	"-disable-machine-licm", "-grow-region-complexity-budget=0", "-disable-machine-sink", "-enable-misched=0",
	"-disable-machine-cse", "-disable-early-taildup", "-disable-tail-duplicate",
}

// An object is machine code that is not linked yet.
type object struct {
	file llvm.Object
	// unoptimised says why the code is not optimised. It is empty if the code is.
	unoptimised string
}

// keyOf returns the key of a module's machine code in the cache, and the size of its bitcode.
// The key needs no version of this package, as any change in what it emits changes the bitcode.
func keyOf(module llvm.Module, target llvm.Target) (key cache.Key, size int) {
	bitcode := module.Bitcode()
	key = cache.NewKey("measured machine code",
		llvm.Version, target.Triple, target.CPU, target.Features, passes, fmt.Sprint(optionsForLargeModules),
		string(bitcode))
	return key, len(bitcode)
}

// machineCode compiles a module, whose bitcode has the given key and size, or finds the result in the cache.
func machineCode(module llvm.Module, key cache.Key, size int, options *Options) (object, error) {
	optimisedKey := cache.NewKey("optimised object", string(key))
	// Unoptimised code serves only as long as the limits that ruled out better code stay the same.
	unoptimisedKey := cache.NewKey("unoptimised object", string(key), fmt.Sprint(codegen.Allowance()))
	for _, key := range []cache.Key{optimisedKey, unoptimisedKey} {
		if entry, cached := cache.Get(key); cached {
			return decodeObject(entry)
		}
	}
	made, err := compileModule(module, size, options)
	switch {
	case err != nil:
		return object{}, err
	case made.unoptimised == "":
		cache.Put(optimisedKey, made.encode())
	case options.Unoptimised == "" && codegen.ExceededAllowance(made.unoptimised): // another failure may not recur
		cache.Put(unoptimisedKey, made.encode())
	}
	return made, nil
}

// encode returns the object as an entry of the cache: why it is unoptimised, a zero byte, and the code.
func (o object) encode() []byte {
	return slices.Concat([]byte(o.unoptimised), []byte{0}, o.file.Encode())
}

func decodeObject(entry []byte) (object, error) {
	reason, code, _ := bytes.Cut(entry, []byte{0})
	file, err := llvm.DecodeObject(code)
	return object{file, string(reason)}, err
}

func compileModule(module llvm.Module, size int, options *Options) (object, error) {
	if err := module.Verify(); err != nil {
		return object{}, err
	}
	if size > maxInProcess || options.Unoptimised != "" {
		return compileInWorker(module.Bitcode(), options)
	}
	file, err := options.Target.Compile(module, passes)
	return object{file: file}, err
}

func compileInWorker(bitcode []byte, options *Options) (object, error) {
	made := object{unoptimised: options.Unoptimised}
	if made.unoptimised == "" {
		optimised, err := codegen.Optimise(options.Target, bitcode, passes)
		if err == nil {
			bitcode = optimised // a second attempt starts from this too
			made.file, err = codegen.Generate(options.Target, bitcode, llvm.Optimised, optionsForLargeModules)
		}
		if err == nil {
			return made, nil
		}
		made.unoptimised = err.Error()
	}
	var err error
	made.file, err = codegen.Generate(options.Target, bitcode, llvm.Unoptimised, optionsForLargeModules)
	return made, err
}
