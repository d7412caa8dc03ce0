package bitcode

import (
	"fmt"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// Link joins one or more compiled modules or libraries. Its error belongs in the build log.
// What stays undefined is no error here: Import and Lower name it, if a kernel needs it.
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

func join(linked, module llvm.Module) error {
	for function := range module.Functions() {
		earlier := linked.FindFunction(function.Name())
		if earlier.IsNil() || earlier.IsDeclaration() || earlier.IsInternal() || function.IsDeclaration() || function.IsInternal() {
			continue
		}
		// An inline function has a body in each module that includes its header.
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
