package bitcode

import (
	"slices"
	"strings"

	"clinic/internal/compiler/llvm"
)

// variableScope is the operand of a DILocalVariable that names its function or block.
const variableScope = 0

// describedParameters returns the DILocalVariable of each of a kernel's parameters, or null where it has none.
// An optimiser may have removed parameters, so their numbers in the debug information need not hold.
func (m *importer) describedParameters(kernel llvm.Value) []llvm.Node {
	parameters := kernel.Parameters()
	described := make([]llvm.Node, len(parameters))
	holders := slices.Clone(parameters) // the parameter itself, or the variable into which it is stored
	for v := range kernel.EntryBlock().Instructions() {
		if v.Operation() == llvm.OpStore && v.Operand(1).Operation() == llvm.OpAlloca {
			if i := slices.Index(parameters, v.Operand(0)); i >= 0 {
				holders[i] = v.Operand(1)
			}
		}
		if name := intrinsicName(v); name != "dbg.value" && name != "dbg.declare" {
			continue
		}
		variable, held := v.Operand(1).AsNode(), v.Operand(0).AsNode().Operand(0).AsValue()
		i := max(slices.Index(parameters, held), slices.Index(holders, held))
		if i >= 0 && described[i].IsNil() && variable.Operand(variableScope) == kernel.Attached(m.debug) {
			described[i] = variable
		}
	}
	return described
}

// parameterNames returns the name of each of a kernel's parameters, or "" where it has none of its own.
func (m *importer) parameterNames(kernel llvm.Value, described []llvm.Node) []string {
	names := make([]string, len(described))
	for i, variable := range described {
		name := m.attached(kernel, "kernel_arg_name").Operand(i).Text()
		if name == "" {
			name = variable.Operand(variableName).Text()
		}
		if isSYCLKernel(kernel.Name()) {
			name = strings.TrimPrefix(name, capturedPrefix)
		}
		if !slices.Contains(names, name) { // an accessor of SYCL is a pointer and three sizes, all with one name
			names[i] = name
		}
	}
	return names
}
