package bitcode

import (
	"fmt"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// Link joins one or more compiled modules or libraries. Its error is worded for the build log. A symbol that stays
// undefined is no error here: Import or builtins.Lower reports it if a kernel needs it.
func Link(modules ...[]byte) ([]byte, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	var linked llvm.Module
	for i, data := range modules {
		module, err := parse(context, data)
		switch {
		case err != nil:
		case i == 0:
			linked = module
		default:
			err = join(linked, module)
		}
		if err != nil {
			return nil, err
		}
	}
	return linked.Bitcode(), nil
}

func parse(context llvm.Context, data []byte) (llvm.Module, error) {
	module, err := context.ParseBitcode(data)
	if err != nil {
		return module, fmt.Errorf("the program is not valid LLVM bitcode: %w", err)
	}
	return module, nil
}

// join links a module into those that have been linked so far.
func join(linked, module llvm.Module) error {
	for function := range module.Functions() {
		earlier := linked.FindFunction(function.Name())
		if earlier.IsNil() || !isExported(earlier) || !isExported(function) {
			continue
		}
		// An inline function has a body in each module that includes its header. Two definitions at one place in a
		// header are therefore allowed, and the linker keeps the first.
		place := function.Place()
		if function.IsKernel() || place.Line == 0 || place != earlier.Place() || place.File == module.SourceName() {
			var at *ir.Pos
			if place.Line > 0 {
				at = &ir.Pos{File: place.File, Line: place.Line}
			}
			return ir.Errorf(at, "the function '%s' is defined in two of the programs", function.Name())
		}
		function.MakeWeak()
	}
	if err := linked.Link(module); err != nil {
		return ir.Errorf(nil, "%w", err)
	}
	return nil
}

// isExported reports whether a function has a body that other modules can call.
func isExported(function llvm.Value) bool { return !function.IsDeclaration() && !function.IsInternal() }
